"""What a guard can read: the request, the text as it flows, or the finished turn."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime
from hashlib import sha256
from itertools import chain
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

from handrail_validators.cache import Memo, size_of
from handrail_validators.conversation import Conversation, Tool, Turn
from handrail_validators.documents.library import Library, Scope
from handrail_validators.findings import Report
from handrail_validators.lazy import cached_property
from handrail_validators.text.segment import Segment

if TYPE_CHECKING:
    from handrail_validators.documents.stale import StaleText

T = TypeVar("T")

_NO_DOCUMENTS = Library().scope()
_WORTH_REMEMBERING = 2000
"""Characters in a conversation."""
_PIECE = 65_536


def _in_pieces(text: str) -> Iterator[str]:
    """Of whole paragraphs. No other thread runs during a search, so each must be short."""
    start = 0
    while (end := text.find("\n\n", start + _PIECE)) >= 0:
        yield text[start:end]
        start = end
    yield text[start:]


def stale_text(scope: Scope) -> "StaleText | None":
    if not scope.out_of_force:
        return None
    from handrail_validators.documents.stale import StaleText  # numpy is slow to import.

    return scope.derived(StaleText)


def _identity(_scope: Scope) -> object:
    """Stands for a scope in a memo, which must not keep a replaced library alive."""
    return object()


@dataclass(frozen=True, slots=True)
class Lesson:
    """An earlier case, which may be quoted to the model."""

    id: str
    text: str
    topic: frozenset[int]
    documents: Sequence[tuple[str, str]] = ()
    """The versions that it rests on, by document."""

    def holds_in(self, scope: Scope) -> bool:
        return scope.has_in_force(self.documents)


@dataclass(frozen=True)
class Context:
    """What every guard may consult about one request."""

    conversation: Conversation = field(default_factory=Conversation)
    scope: Scope = _NO_DOCUMENTS
    role: str | None = None
    """The role on the caller's key. No text in the conversation can change it."""
    lessons: Sequence[Lesson] = ()
    noted: Sequence[Mapping[str, Any]] | None = None
    """Only in a replay, where no model may be consulted: what the guards noted the first time."""
    key: str | None = None
    """The name of the caller's key."""
    now: datetime = field(default_factory=lambda: datetime.now(UTC), compare=False)
    """When the request was made, which in a replay is in the past."""
    salt: bytes = field(default=b"", repr=False)
    """The tenant's own, which no provider knows. It keys the placeholders of secrets."""
    memo: Memo[Any] | None = field(default=None, repr=False, compare=False)
    """What was read in the messages of earlier requests."""

    @cached_property
    def evidence(self) -> str:
        return "\n\n".join(self._evidence)

    def read_evidence(self, read: Callable[[str], T]) -> list[T]:
        """What `read` makes of each message. A transcript that comes again is not read again.

        It must depend on the text alone, and give plain data that nobody changes.
        """
        return [self._remembered(read, text, read) for text in self._evidence]

    def skim_evidence(self, read: Callable[[str], T]) -> list[T]:
        """As `read_evidence`, for a slow `read` that can take a long message in pieces."""
        return [self._remembered(read, text, read) for text in self._pieces]

    def derived(self, make: Callable[..., T], *args: Hashable) -> T:
        """`make(conversation, *args)`, made once for all the request's checks."""
        if (make, args) not in self._derived:
            self._derived[make, args] = make(self.conversation, *args)
        made: T = self._derived[make, args]
        return made

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    def stale_in(self, text: str) -> list[tuple[str, str]]:
        """Each passage of a version that is not in force, and the name of that version."""
        stale = self.scope.derived(stale_text)
        if stale is None:
            return []

        def read(text: str) -> list[tuple[str, str]]:
            found = chain.from_iterable(map(stale.find, _in_pieces(text)))
            return [(each.text, str(each.document)) for each in found]

        return self._remembered(self.scope.derived(_identity), text, read)

    def without_stale(self, text: str) -> str:
        for passage, _ in self.stale_in(text):
            text = text.replace(passage, "")
        return text

    @cached_property
    def _evidence(self) -> list[str]:
        return [self.without_stale(turn.text) for turn in self.conversation.given]

    @cached_property
    def _pieces(self) -> list[str]:
        return [piece for text in self._evidence for piece in _in_pieces(text)]

    @cached_property
    def _is_long(self) -> bool:
        return sum(len(turn.text) for turn in self.conversation.turns) > _WORTH_REMEMBERING

    @cached_property
    def _digests(self) -> dict[str, bytes]:
        return {}

    def _remembered(self, topic: object, text: str, read: Callable[[str], T]) -> T:
        if self.memo is None or not self._is_long:
            return read(text)
        if text not in self._digests:
            self._digests[text] = sha256(self.salt + text.encode(errors="surrogatepass")).digest()
        key = topic, self._digests[text]
        kept: tuple[T] | None = self.memo.get(key)
        if kept is None:
            kept = (read(text),)
            self.memo.put(key, kept, size_of(kept))
        return kept[0]


class TextGuard(Protocol):
    """Reads one answer a segment at a time, remembering what it needs of earlier ones."""

    @property
    def held_from(self) -> int | None:
        """The earliest offset that it may still edit, or None if it is done with all it read."""

    def feed(self, segment: Segment) -> Iterable[Report]:
        """Read the next segment."""

    def flush(self) -> Iterable[Report]:
        """The answer has ended."""


RequestGuard = Callable[[Context], Iterable[Report]]
TurnGuard = Callable[[Turn, Context], Iterable[Report]]
"""Reads the model's finished turn, text and calls together.

It is `failed` if the model refused, `partial` if the provider only paused it, and `cut_off` if
the provider ended it early.
"""


class OwnTool(Protocol):
    """A tool that the proxy offers to the model, and runs itself."""

    def tool(self, conversation: Conversation) -> Tool:
        """Its declaration, under a name that the client's tools leave free."""

    def __call__(self, arguments: Mapping[str, object]) -> str: ...
