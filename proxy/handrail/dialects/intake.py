"""Turns the bytes of a provider's reply into frames."""

from collections.abc import Callable, Iterable, Iterator

from handrail.codec import Json, loads
from handrail.dialects.sse import SseDecoder
from handrail.dialects.wire import DONE
from handrail.errors import unreadable


class Intake:
    """A provider may stream when asked not to, and the reverse, so the first byte decides."""

    def __init__(self, explode: Callable[[Json], Iterable[Json]]) -> None:
        self.received = 0
        self._explode = explode
        self._decoder, self._body = SseDecoder(), bytearray()
        self._is_stream: bool | None = None

    @property
    def held(self) -> int:
        return len(self._body) + self._decoder.held

    def feed(self, chunk: bytes) -> Iterator[Json]:
        self.received += len(chunk)
        if not self._is_stream:
            self._body += chunk
            if self._is_stream is None and (opening := chunk.lstrip(b"\xef\xbb\xbf \t\r\n")):
                self._is_stream = not opening.startswith(b"{")
            if not self._is_stream:
                return iter(())
            chunk, self._body = bytes(self._body), bytearray()
        return _parse(self._decoder.feed(chunk))

    def flush(self) -> Iterator[Json]:
        if self._is_stream:
            yield from _parse(self._decoder.flush())
        elif self._is_stream is False:
            for body in _parse([bytes(self._body)]):
                yield from self._explode(body)


def _parse(payloads: Iterable[bytes]) -> Iterator[Json]:
    for payload in payloads:
        if payload == b"[DONE]":
            yield DONE
        elif payload:
            try:
                frame = loads(payload)
            except ValueError:
                raise unreadable("it is not valid JSON, or was cut short") from None
            yield frame
