"""Server-sent events: an incremental reader, and writers."""

from collections.abc import Iterable

from handrail.codec import Json, dumps


def encode(frames: Iterable[Json]) -> bytes:
    return b"".join([b"data: %b\n\n" % dumps(frame) for frame in frames])


def encode_named(frames: Iterable[Json]) -> bytes:
    """Anthropic's SDK skips a frame that has no `event:` line."""
    event = b"event: %b\ndata: %b\n\n"
    return b"".join([event % (dumps(frame["type"])[1:-1], dumps(frame)) for frame in frames])


class SseDecoder:
    """Gives the data of each event. Works on bytes, so a character may be cut between reads."""

    def __init__(self) -> None:
        self.held = 0
        self._partial: list[bytes] = []
        self._data: list[bytes] = []
        self._after_cr = False

    def feed(self, chunk: bytes) -> list[bytes]:
        if not chunk:
            return []
        if self._after_cr and chunk.startswith(b"\n"):
            chunk = chunk[1:]
        self._after_cr = chunk.endswith(b"\r")
        if b"\r" in chunk:
            chunk = chunk.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        *lines, rest = chunk.split(b"\n")
        if lines and self._partial:
            lines[0] = b"".join([*self._partial, lines[0]])
            self._partial = []
        events = []
        for line in lines:
            if line.startswith((b"data:", b"\xef\xbb\xbfdata:")):
                self._data.append(line.partition(b":")[2])
            elif not line and self._data:
                events.append(b"\n".join(self._data).strip())
                self._data = []
        if rest:
            self._partial.append(rest)
        if self._partial or self._data:
            self.held = len(chunk) if events else self.held + len(chunk)
        else:
            self.held = 0
        return events

    def flush(self) -> list[bytes]:
        """Some servers leave out the last blank line."""
        return self.feed(b"\n\n\n")
