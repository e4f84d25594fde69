"""What the Chat reader tells the Chat writer, through the gate, besides text and calls."""

from dataclasses import dataclass
from typing import NamedTuple

from handrail.codec import Json

UNSTATED = "unstated"
"""The finish reason where the provider gave none for all that it sent."""


@dataclass(slots=True)
class Envelope:
    """A chunk's own fields, whenever they change."""

    fields: Json


@dataclass(slots=True)
class Extras:
    """Fields of a choice and of its delta that we have no part in."""

    choice: Json
    delta: Json


@dataclass(slots=True)
class Spelling:
    """Fields such as `logprobs`, which spell out the reply as the model wrote it."""

    fields: Json


class Lane(NamedTuple):
    """Where the text that follows belongs."""

    field: str = "content"
    part: Json | None = None
    """If it goes in a list of parts: the other fields of its part."""


CONTENT = Lane()


@dataclass(slots=True)
class Finish:
    reason: str
    annotations: list[Json]
    cut_a_call: bool
    extras: Json
    """The choice's other fields that came with its finish reason, or after it."""


@dataclass(slots=True)
class Usage:
    counts: Json
    apart: bool
    """Whether it came in a chunk of its own, as it does only when asked for."""
