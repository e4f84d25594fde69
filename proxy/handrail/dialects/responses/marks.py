"""What the Responses reader tells the Responses writer, through the gate, besides text."""

from dataclasses import dataclass

from handrail.codec import Json


@dataclass(slots=True, eq=False)
class Item:
    """An output item as it was opened. Its identity ties its other marks together."""

    opening: Json


@dataclass(slots=True, eq=False)
class Part:
    """A message's content part. As a mark, it says that the text which follows is its own."""

    item: Item
    kind: str


@dataclass(slots=True)
class PartDone:
    part: Part
    final: Json


@dataclass(slots=True)
class ItemDone:
    item: Item
    final: Json


@dataclass(slots=True)
class Logprobs:
    """Those of the text that follows."""

    entries: list[Json]


@dataclass(slots=True)
class Frame:
    """A frame that needs only new numbers."""

    fields: Json
    item: Item | None = None


@dataclass(slots=True)
class Opening:
    """`response.created`, and those like it."""

    fields: Json


@dataclass(slots=True)
class End:
    """One round's terminal frame."""

    fields: Json
    cut_a_call: bool
