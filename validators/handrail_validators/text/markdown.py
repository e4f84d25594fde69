"""Splits Markdown into sentences and lines of code as it arrives."""

import re

from handrail_validators.text.code_blocks import CodeBlocks
from handrail_validators.text.segment import Segment, mask_code
from handrail_validators.text.sentences import is_full_stop

LONGEST = 2000
"""A longer sentence is cut at a space, which bounds both the delay and the work per segment."""

# One set of characters comes first, since the engine scans for that much faster than for branches.
_BOUNDARY = re.compile(
    r"""[\n.!?。！？](?:(?<=\n)|(?<=[.!?])["'”’)\]*_]{0,4} {1,4}(?=\S)"""
    r"|(?<=[。！？])(?=[^\s」』）]))"
)
_BOUNDARY_WIDTH = 10
_OPEN_QUOTE = re.compile(r'(?:^|[\s(\[*_])"[^"]*$')
_OPENER = re.compile(r'[`"(\[“]')


class MarkdownSplitter:
    """Every cut depends only on the text up to one character past it."""

    def __init__(self, start: int = 0, *, indented_code: bool = True) -> None:
        self.settled = start
        """The offset up to which text has come out as segments."""
        self._buffer = ""
        self._searched = 0
        self._line_start = True
        self._overlong = False
        self._code_line = False
        self._blocks = CodeBlocks(indented_code)

    def feed(self, text: str) -> list[Segment]:
        self._buffer += text
        segments = []
        while True:
            if end := self._boundary():
                segments.append(self._cut(end, overlong=False))
            elif len(self._buffer) >= LONGEST:
                end = self._buffer.rfind(" ", LONGEST // 2, LONGEST) + 1 or LONGEST
                segments.append(self._cut(end, overlong=True))
            else:
                self._searched = max(0, len(self._buffer) - _BOUNDARY_WIDTH)
                return segments

    def flush(self) -> list[Segment]:
        return [self._cut(len(self._buffer), overlong=False)] if self._buffer else []

    def _boundary(self) -> int:
        at = self._searched
        while found := _BOUNDARY.search(self._buffer, at, LONGEST):
            at = found.end()
            if found[0] == "\n" or (
                not self._keeps_line_whole() and _ends_sentence(self._buffer, found.start(), at)
            ):
                return at
        return 0

    def _keeps_line_whole(self) -> bool:
        if not self._line_start:
            return self._code_line
        return self._buffer.startswith("|") or self._blocks.may_be_code(self._buffer)

    def _cut(self, end: int, *, overlong: bool) -> Segment:
        text, self._buffer, self._searched = self._buffer[:end], self._buffer[end:], 0
        if self._line_start:
            self._code_line = self._blocks.read(text)
        segment = Segment(text, self.settled, self._code_line, not (overlong or self._overlong))
        self.settled += end
        self._line_start, self._overlong = text.endswith("\n"), overlong
        return segment


def _ends_sentence(text: str, stop: int, end: int) -> bool:
    """When in doubt, no: a sentence that runs on costs only a little delay."""
    following = text[end]
    if following.islower() or not (following.isalnum() or following in "\"“'*_`$€£"):
        return False
    if text[stop] == "." and not is_full_stop(text[:stop], if_in_doubt=False):
        return False
    if not _OPENER.search(text, 0, end):
        return True
    sentence = mask_code(text[:end])
    return not (
        "`" in sentence
        or ('"' in sentence and _OPEN_QUOTE.search(sentence))
        or sentence.count("(") > sentence.count(")")
        or sentence.count("[") > sentence.count("]")
        or sentence.count("“") > sentence.count("”")
    )
