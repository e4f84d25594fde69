"""Joins lines of text, undoing the hyphens that only break a word."""

import re
from collections.abc import Iterable
from itertools import pairwise

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]+)-$")
_SOFT_HYPHEN = "\xad"


class Spelling:
    """The document is its own dictionary, so this works in any language."""

    def __init__(self, lines: list[str]) -> None:
        self._words: set[str] = set()
        breaks = []
        for last, line in pairwise(["", *lines]):
            words = _WORD.findall(line.lower())
            if words and (broken := _BROKEN.search(last)):
                breaks.append((broken[1].lower(), words.pop(0)))
            self._words.update(words[:-1] if line.endswith("-") else words)
        joined = sum(head + tail in self._words for head, tail in breaks)
        self._hyphenates = joined > len(breaks) / 5
        """Whether the typesetter broke words at all. Word, for one, does not unless asked."""

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in filter(None, lines):
            if parts:
                parts[-1] = self._ending(parts[-1], line)
            parts.append(line)
        # Within a line, a soft hyphen that was drawn is a hyphen.
        return "".join(parts).replace(_SOFT_HYPHEN, "-")

    def _ending(self, last: str, line: str) -> str:
        """The last line as it ends when this one follows."""
        last = re.sub(f"{_SOFT_HYPHEN}$", "-", last)
        if not last.endswith("-") or last.endswith(" -") or last == "-":
            return f"{last} "
        broken, rest = _BROKEN.search(last), _WORD.match(line)
        if not broken or not rest:
            return last
        head, tail = broken[1].lower(), rest[0].lower()
        if head + tail in self._words and f"{head}-{tail}" not in self._words:
            return last[:-1]
        if tail in ("and", "or"):  # As in "pre- and post-operative".
            return f"{last} "
        compound = f"{head}-{tail}" in self._words or {head, tail} <= self._words
        if compound or not self._hyphenates or rest[0][0].isupper() != broken[1].isupper():
            return last
        return last[:-1]
