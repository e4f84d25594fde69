"""What a dialect provides.

A *frame* is the JSON of one server-sent event. Readers and writers deal only in frames: an
unstreamed body is exploded into frames on its way in and assembled from them on its way out.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Protocol

from handrail.codec import Json
from handrail.errors import Refusal
from handrail.gate.events import Event
from handrail_validators.conversation import Conversation


class Request(ABC):
    """A client's request. Changes are made to its own JSON, so unknown fields survive."""

    def __init__(self, body: Json) -> None:
        self.body = body
        self.model = model_of(body)
        if not isinstance(body.get("stream"), bool | None):
            raise Refusal(400, "invalid_request", "`stream` should be true or false.")
        self.streamed = bool(body.get("stream"))

    @property
    def wants_audio(self) -> bool:
        return False

    @abstractmethod
    def conversation(self) -> Conversation: ...

    @abstractmethod
    def instruct(self, text: str) -> None:
        """Put `text` before the user's last message. What precedes that stays cacheable."""

    @abstractmethod
    def continue_with(self, reply: Json, results: Mapping[str, str]) -> None:
        """Append the model's unstreamed `reply` and a result for each of its calls, by id."""


class Reader(Protocol):
    """Reads the frames of one reply."""

    @property
    def held(self) -> int:
        """The bytes that it has taken in and not yet made into events."""

    @property
    def tokens(self) -> tuple[int, int]:
        """Input and output tokens, as far as the provider has reported them."""

    def read(self, frame: Json) -> list[Event]: ...

    def close(self) -> list[Event]:
        """Raises UpstreamFault unless the reply was complete."""


class Writer(Protocol):
    """Writes the client's one reply, which may span several rounds with the model."""

    def write(self, events: Iterable[Event]) -> list[Json]: ...

    def finish(self, receipt: Json) -> list[Json]: ...

    def fail(self, error: Json) -> list[Json]:
        """End a stream with `error`, which is in this API's error shape."""

    def keepalive(self) -> bytes: ...


@dataclass(frozen=True, slots=True)
class Dialect:
    name: str
    path: str
    """Below /v1."""
    api: str
    """The `api` of the upstreams that speak it."""
    request: Callable[[Json], Request]
    reader: Callable[[str], Reader]
    """Takes a unique seed, for ids that the provider left out."""
    writer: Callable[[Request, str, bool], Writer]
    """Takes the receipt's id, and whether the gate may change the reply."""
    explode: Callable[[Json], Iterable[Json]]
    assemble: Callable[[Iterable[Json]], Json]
    encode: Callable[[Iterable[Json]], bytes]
    error: Callable[[Refusal], Json]
    terminator: bytes = b""


def model_of(body: Json) -> str:
    model = body.get("model")
    if not isinstance(model, str) or not 0 < len(model) <= 512:
        raise Refusal(400, "invalid_request", "`model` is required, and should be a model's name.")
    return model
