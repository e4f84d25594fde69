"""The unit that text guards read: a sentence, or a line of code."""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from handrail_validators.findings import Edit

MASK = "\ufffc"
_CODE_SPAN = re.compile(r"(?<!`)(`{1,8})(?!`).+?(?<!`)\1(?!`)")


class Segment(NamedTuple):
    """A sentence with its trailing space, or a line of code. A line break always ends one."""

    text: str
    start: int = 0
    code: bool = False
    whole: bool = True
    """False for the pieces of a sentence that was too long to hold."""
    offsets: Sequence[int] | None = None
    """Inside a JSON string, where `text` is unescaped: each character's offset, and the end's."""
    number: bool = False
    """A long number in JSON. What replaces it becomes a string."""

    @classmethod
    def joined(cls, parts: Sequence["Segment"]) -> "Segment":
        """Of segments that follow one another without a gap."""
        first = parts[0]
        if len(parts) == 1:
            return first
        offsets = [*(at for part in parts for at in (part.offsets or ())[:-1]), parts[-1].end]
        text = "".join(part.text for part in parts)
        return first._replace(text=text, offsets=first.offsets and offsets)

    def split(self, at: int) -> tuple["Segment", "Segment"]:
        head, tail = self._replace(text=self.text[:at]), self._replace(text=self.text[at:])
        if self.offsets is None:
            return head, tail._replace(start=self.start + at)
        tail = tail._replace(start=self.offsets[at], offsets=self.offsets[at:])
        return head._replace(offsets=self.offsets[: at + 1]), tail

    @property
    def end(self) -> int:
        return self.offsets[-1] if self.offsets else self.start + len(self.text)

    @property
    def prose(self) -> str:
        """`text` with all code masked, character for character."""
        if self.code:
            return MASK * len(self.text)
        return mask_code(self.text) if "`" in self.text else self.text

    def offset_of(self, at: int) -> int:
        """In the answer, of `self.text[at]`."""
        return self.start + at if self.offsets is None else self.offsets[at]

    def edit(self, start: int, end: int, text: str) -> Edit:
        """The edit to the answer that replaces `self.text[start:end]`."""
        if self.offsets is None:
            return Edit(self.start + start, self.start + end, text)
        if self.number:
            return Edit(self.start, self.end, json.dumps(text))
        escaped = json.dumps(text, ensure_ascii=False)[1:-1]
        return Edit(self.offsets[start], self.offsets[end], escaped)


def masked(text: str, start: int, end: int) -> str:
    """With that span hidden from later readers. Offsets hold."""
    return text[:start] + MASK * (end - start) + text[end:]


def mask_code(line: str) -> str:
    """Mask the `code spans` of one line."""
    return _CODE_SPAN.sub(lambda span: MASK * len(span[0]), line) if "`" in line else line
