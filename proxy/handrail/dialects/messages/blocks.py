"""What the Messages reader tells the Messages writer, through the gate, besides text."""

from dataclasses import dataclass, field

from handrail.codec import Json


@dataclass(slots=True, eq=False)
class Block:
    """A content block. As a mark, it says that the text which follows is its own."""

    start: Json
    """Its opening frame. A text block's has no text in it."""
    held: list[Json] = field(default_factory=list)
    """The other frames of a call."""

    @property
    def content(self) -> Json:
        content: Json = self.start["content_block"]
        return content


@dataclass(slots=True)
class Frame:
    """A frame that needs at most a new index."""

    fields: Json
    block: Block | None = None


@dataclass(slots=True)
class End:
    """One round's `message_delta` and `message_stop`, and its whole usage."""

    delta: Json
    stop: Json
    usage: Json
    cut_a_call: bool
