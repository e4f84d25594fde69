"""Finds the prose inside a JSON answer as it arrives, so that edits stay within strings."""

import json
import re

from handrail_validators.text.markdown import MarkdownSplitter
from handrail_validators.text.segment import Segment

_SCALARS = re.compile(r"[\s\d.+\-Eaeflnrstu]*")  # Numbers, true, false and null.
_PLAIN = re.compile(r'[^"\\]+')
_ESCAPE = re.compile(
    r'\\u[dD][89abAB][\da-fA-F]{2}\\u[dD][c-fC-F][\da-fA-F]{2}|\\u[\da-fA-F]{4}|\\["\\/bfnrt]'
)
_LONG_NUMBER = re.compile(r"(?<!\S)\d{9,19}(?!\S)")
_LONGEST_ESCAPE = 12
_LONGEST_SCALARS = 4096


class JsonSplitter:
    """Reads one JSON value. What follows it, or shows that it is not JSON, is left in `rest`."""

    def __init__(self, start: int) -> None:
        self.rest: str | None = None
        self._buffer = ""
        self._offset = start
        self._containers: list[str] = []
        self._key_next = False
        self._string: MarkdownSplitter | None = None
        self._offsets: list[int] = []

    @property
    def settled(self) -> int:
        """The offset up to which text has come out as segments or cannot be edited."""
        return self._offsets[0] if self._offsets else self._offset

    def feed(self, text: str, *, final: bool = False) -> list[Segment]:
        self._buffer += text
        segments: list[Segment] = []
        while self._buffer and self.rest is None:
            if self._string is None:
                if not self._read_structure(segments, final):
                    break
            elif self._buffer[0] == '"':
                segments += self._placed(self._string.flush())
                self._string = None
                self._skip(1)
            elif characters := self._read_characters(final):
                segments += self._placed(self._string.feed(characters))
            else:
                break
        return segments

    def flush(self) -> list[Segment]:
        segments = self.feed("", final=True)
        return segments + (self._placed(self._string.flush()) if self._string else [])

    def _read_structure(self, segments: list[Segment], final: bool) -> bool:
        """Return False if it has to wait for the rest of a number."""
        scalars = _SCALARS.match(self._buffer)
        end = scalars.end() if scalars else 0
        if end == len(self._buffer) and end < _LONGEST_SCALARS and not final:
            return False
        for found in _LONG_NUMBER.finditer(self._buffer, 0, end):
            offsets = range(self._offset + found.start(), self._offset + found.end() + 1)
            segments.append(Segment(found[0], offsets[0], True, True, offsets, number=True))
        self._skip(end)
        self._read_mark()
        return True

    def _read_mark(self) -> None:
        mark = self._buffer[:1]
        match mark:
            case "":
                return
            case '"':
                self._string = MarkdownSplitter(indented_code=False)
            case "{" | "[":
                self._containers.append(mark)
                self._key_next = mark == "{"
            case "}" | "]":
                self._containers.pop()
            case "," | ":":
                self._key_next = mark == "," and self._containers[-1] == "{"
            case _:
                self.rest = self._buffer
                return
        self._skip(1)
        if not self._containers:
            self.rest = self._buffer

    def _read_characters(self, final: bool) -> str:
        if plain := _PLAIN.match(self._buffer):
            self._offsets += range(self._offset, self._offset + plain.end())
            self._skip(plain.end())
            return plain[0]
        if len(self._buffer) < _LONGEST_ESCAPE and not final:
            return ""
        escape = _ESCAPE.match(self._buffer)
        self._offsets.append(self._offset)
        self._skip(escape.end() if escape else 1)
        return str(json.loads(f'"{escape[0]}"')) if escape else "\\"

    def _skip(self, length: int) -> None:
        self._buffer = self._buffer[length:]
        self._offset += length

    def _placed(self, segments: list[Segment]) -> list[Segment]:
        """Give segments of a string their offsets in the answer. Keys are code."""
        placed = []
        for segment in segments:
            size = len(segment.text)
            offsets = [*self._offsets[: size + 1], self._offset][: size + 1]
            del self._offsets[:size]
            code = segment.code or self._key_next
            placed.append(segment._replace(start=offsets[0], code=code, offsets=offsets))
        return placed
