"""Tells which lines of Markdown are code, from their openings alone."""

import re

_OPENING = re.compile(
    r"(?P<quote>(?: {0,3}> ?)*+)(?P<indent>[ \t]*+)(?P<item>(?:[-*+]|\d{1,9}[.)]) {1,4})?"
    r"(?P<fence>`{3,}+|~{3,}+|<pre[ >])?"
)
_TAB = 4


class CodeBlocks:
    """Follows CommonMark, except that a fence in a list outlives a careless unindented line."""

    def __init__(self, indented_code: bool) -> None:
        self._indented_code = indented_code
        self._fence: re.Match[str] | None = None
        self._margins = [0]
        """Where the content of each open list item starts."""
        self._in_paragraph = self._after_blank = False

    def may_be_code(self, line: str) -> bool:
        if line[:1].isalpha():
            return bool(self._fence)
        opening = _opening(line)
        return bool(self._fence or opening["fence"] or self._is_indented(opening))

    def read(self, line: str) -> bool:
        """Take in the next line, and say whether it is code."""
        if not self._fence and (line[:1].isalpha() or line == "\n"):  # Most lines.
            self._in_paragraph, self._after_blank = line != "\n", line == "\n"
            self._margins = [0] if self._in_paragraph else self._margins
            return False
        opening = _opening(line)
        blank = not line[opening.end("indent") :].strip()
        after_blank, self._after_blank = self._after_blank, blank
        if self._fence and self._still_fenced(self._fence, opening, blank, after_blank):
            return True
        self._fence = None
        if blank:
            self._in_paragraph = False
            return False
        if self._is_indented(opening):
            return True
        indent, rest = _width(opening), line[opening.end() :]
        self._margins = [margin for margin in self._margins[:32] if margin <= indent]
        if opening["item"]:
            self._margins.append(indent + len(opening["item"]))
        mark = opening["fence"] or ""
        code = bool(mark) and not (mark[0] == "`" and "`" in rest)
        self._fence = opening if code and "</pre>" not in rest else None
        self._in_paragraph = not (code or rest.startswith("#"))
        return code

    def _still_fenced(
        self, fence: re.Match[str], line: re.Match[str], blank: bool, after_blank: bool
    ) -> bool:
        """A closing line is the block's last. A block also ends with its quote or list item."""
        indent, mark = _width(line), line["fence"] or ""
        if fence["fence"].startswith("<"):
            closes = "</pre>" in line.string
        else:
            alone = not line["item"] and not line.string[line.end() :].strip()
            level = indent < max(self._margins[-1], _width(fence)) + _TAB
            quoted = line["quote"].count(">") == fence["quote"].count(">")
            closes = mark.startswith(fence["fence"]) and alone and level and quoted
        if closes:
            self._fence = None
            return True
        left_item = after_blank and not blank and indent < self._margins[-1] <= self._depth(fence)
        return not left_item and line["quote"].count(">") >= fence["quote"].count(">")

    def _depth(self, fence: re.Match[str]) -> int:
        return _width(fence) + len(fence["item"] or "")

    def _is_indented(self, opening: re.Match[str]) -> bool:
        """An indented list item is far more often a nested list than code."""
        if not self._indented_code or self._in_paragraph or opening["item"] or opening["fence"]:
            return False
        indent = _width(opening)
        return indent >= max(margin for margin in self._margins if margin <= indent) + _TAB


def _opening(line: str) -> re.Match[str]:
    found = _OPENING.match(line)
    assert found, "every part of the pattern is optional"
    return found


def _width(opening: re.Match[str]) -> int:
    return len(opening["indent"].expandtabs(_TAB))
