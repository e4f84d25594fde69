"""Tells a JSON answer from prose by its opening, and segments it accordingly."""

import re

from handrail_validators.text.json_strings import JsonSplitter
from handrail_validators.text.markdown import MarkdownSplitter
from handrail_validators.text.segment import Segment

_ARRAYS = r"\[(?:[\s\[\d,.+-]|\]\s?,|[eE](?=[\d+-])|null|true|false){0,200}"
_JSON = re.compile(rf'\s{{0,200}}(?:(?:{_ARRAYS})?\{{\s{{0,200}}["}}]|{_ARRAYS}")')
_UNDECIDED = re.compile(r"\s{0,200}(?:\[[\s\[\]\d,.+Eaeflnrstu-]{0,1000})?(?:\{\s{0,200})?")
_SLICE = 4096


class Segmenter:
    """Segments come out the same however the text was cut on its way in."""

    def __init__(self) -> None:
        self._splitter: MarkdownSplitter | JsonSplitter | None = None
        self._opening = ""
        self._start = 0

    @property
    def settled(self) -> int:
        """The offset up to which text has come out as segments or cannot be edited."""
        return self._splitter.settled if self._splitter else self._start

    def feed(self, text: str) -> list[Segment]:
        if len(text) > _SLICE:
            slices = (text[at : at + _SLICE] for at in range(0, len(text), _SLICE))
            return [segment for piece in slices for segment in self.feed(piece)]
        if isinstance(self._splitter, MarkdownSplitter):
            return self._splitter.feed(text)
        segments = []
        while text:
            if self._splitter is None:
                text = self._choose_splitter(text)
            if self._splitter is not None:
                segments += self._splitter.feed(text)
                text = self._after_json()
        return segments

    def flush(self) -> list[Segment]:
        """End a passage. Text that follows starts afresh, with its offsets running on."""
        segments = []
        while self._splitter or self._opening:
            if self._splitter is None:
                self._splitter = MarkdownSplitter(self._start)
                segments += self._splitter.feed(self._opening)
                self._opening = ""
            segments += self._splitter.flush()
            rest = self._after_json()
            self._start, self._splitter = self.settled, None
            segments += self.feed(rest)
        return segments

    def _choose_splitter(self, text: str) -> str:
        text, self._opening = self._opening + text, ""
        if _JSON.match(text):
            self._splitter = JsonSplitter(self._start)
        elif _UNDECIDED.fullmatch(text):
            text, self._opening = "", text
        else:
            self._splitter = MarkdownSplitter(self._start)
        return text

    def _after_json(self) -> str:
        splitter = self._splitter
        if not isinstance(splitter, JsonSplitter) or splitter.rest is None:
            return ""
        self._start, self._splitter = splitter.settled, None
        return splitter.rest


def segments_of(text: str) -> list[Segment]:
    """Segment a complete text."""
    segmenter = Segmenter()
    return segmenter.feed(text) + segmenter.flush()
