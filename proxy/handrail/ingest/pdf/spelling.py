"""Undoes what typesetting does to words: hyphens at the ends of lines, and squeezed spaces."""

import re
from collections.abc import Iterable
from itertools import pairwise

from handrail.ingest.markdown.contents import letters
from handrail.ingest.pdf.lines import Line, words_of
from handrail.ingest.pdf.page import Word

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_BROKEN = re.compile(r"(?<![^\W\d_])([^\W\d_]+)-$")


class Spelling:
    """The document is its own dictionary, so this works in any language."""

    def __init__(self, lines: list[Line]) -> None:
        self._words: set[str] = set()
        self._whole = {letters(word.text) for word in words_of(lines) if not word.parts}
        breaks = []
        for last, line in pairwise(["", *(line.text for line in lines)]):
            words = _WORD.findall(line.lower())
            broken = _BROKEN.search(last)
            if words and broken:
                breaks.append((broken[1].lower(), words.pop(0)))
            self._words.update(words[:-1] if line.endswith("-") else words)
        joined = sum(head + tail in self._words for head, tail in breaks)
        self._hyphenates = joined > len(breaks) / 5
        """Whether the typesetter broke words at all. Word, for one, does not unless asked."""

    def spaced(self, word: Word) -> str:
        """Its narrow gaps are spaces if they part known words, and never inside a figure."""
        if not word.parts or letters(word.text) in self._whole:
            return word.text
        known = sum(letters(part) in self._whole for part in word.parts)
        if known <= len(word.parts) / 2:
            return word.text
        text = word.parts[0]
        for part in word.parts[1:]:
            between_words = text[-1:].isalpha() or part[:1].isalpha()
            text += f" {part}" if between_words and part[:1].isalnum() else part
        return text

    def join(self, lines: Iterable[str]) -> str:
        parts: list[str] = []
        for line in filter(None, lines):
            if parts:
                parts[-1] = self._ending(parts[-1], line)
            parts.append(line)
        return "".join(parts)

    def _ending(self, last: str, line: str) -> str:
        """The last line as it ends when this one follows."""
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
