"""An immutable set of document versions, and the view of it that one request has."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import lru_cache
from itertools import accumulate, chain
from operator import attrgetter
from typing import TYPE_CHECKING, TypeVar, overload

from handrail_validators.documents.derived import Derived
from handrail_validators.documents.document import Document, Passage
from handrail_validators.documents.words import plain
from handrail_validators.lazy import cached_property

if TYPE_CHECKING:
    from handrail_validators.documents.extracts import Figures
    from handrail_validators.documents.keywords import LibraryIndex
    from handrail_validators.documents.phrases import PhraseIndex
    from handrail_validators.documents.shelf import Shelf
    from handrail_validators.documents.shingles import ShingleIndex
    from handrail_validators.documents.vectors import VectorIndex

T = TypeVar("T")

_MANY = 200
"""Documents, of which a catalogue takes about 50 ms."""


class UnknownVersion(LookupError):
    """A request pinned a version that the library does not have."""


class Passages(Sequence[Passage]):
    """All of a library's, in order. A version is parsed when one of its own is first asked for."""

    def __init__(self, documents: Sequence[Document], bounds: Sequence[int]) -> None:
        self._documents, self._bounds = documents, bounds

    def __len__(self) -> int:
        return self._bounds[-1]

    @overload
    def __getitem__(self, position: int) -> Passage: ...
    @overload
    def __getitem__(self, position: slice) -> list[Passage]: ...
    def __getitem__(self, position: int | slice) -> Passage | list[Passage]:
        at = range(len(self))[position]
        return self.at(at) if isinstance(at, range) else self.at([at])[0]

    def at(self, positions: Iterable[int]) -> list[Passage]:
        found: list[Passage] = []
        start = end = 0
        for position in positions:
            if not start <= position < end:
                number = bisect_right(self._bounds, position) - 1
                start, end = self._bounds[number : number + 2]
                own = self._documents[number].passages
            found.append(own[position - start])
        return found

    def document_of(self, position: int) -> Document:
        return self._documents[bisect_right(self._bounds, position) - 1]


class Library:
    """Its indexes are made at first use, and import numpy only then, since that is slow."""

    vectors: "VectorIndex | None" = None
    """Set, and later replaced, as passages are embedded."""

    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self.documents = sorted(documents, key=lambda document: document.effective)
        changes = {day for d in self.documents for day in (d.effective, d.retired) if day}
        self._changes = [date.min, *sorted(changes)]
        self._scope = lru_cache(maxsize=32)(Library._new_scope)

    @cached_property
    def shelf(self) -> "Shelf":
        from handrail_validators.documents.shelf import Shelf

        return Shelf()

    @cached_property
    def numbers(self) -> dict[Document, int]:
        """By which the indexes know the versions."""
        return {document: number for number, document in enumerate(self.documents)}

    @cached_property
    def passages(self) -> Passages:
        return Passages(self.documents, self.index.bounds)

    @cached_property
    def index(self) -> "LibraryIndex":
        from handrail_validators.documents.keywords import LibraryIndex

        return LibraryIndex(self.documents, self.shelf)

    @cached_property
    def shingles(self) -> "ShingleIndex":
        from handrail_validators.documents.shingles import ShingleIndex

        return ShingleIndex(self.documents, self.shelf)

    @cached_property
    def phrases(self) -> "PhraseIndex":
        from handrail_validators.documents.phrases import PhraseIndex

        return PhraseIndex(self.documents, self.shelf)

    @cached_property
    def figures(self) -> "Figures":
        from handrail_validators.documents.extracts import Figures

        return Figures(self.documents, self.shelf)

    def updated(self, documents: Iterable[Document], shelf: "Shelf | None" = None) -> "Library":
        """A library of `documents`, indexed, that need not parse again those unchanged."""
        identity = attrgetter(*Document.__dataclass_fields__)
        known = {identity(document): document for document in self.documents}
        library = Library(known.get(identity(document), document) for document in documents)
        library.shelf = shelf or self.shelf
        _ = library.passages, library.shingles, library.phrases, library.figures
        return library

    def keep_parsed(self, count: int) -> None:
        """Lets go of all but that many versions' parses, those that were used last."""
        if len(self.documents) > count:
            kept = [document.kept for document in self.documents if document.kept.made]
            for derived in sorted(kept, key=attrgetter("last_used"), reverse=True)[count:]:
                derived.forget()

    def forget_scopes(self) -> None:
        """They refer back to it, so a library that `gc.freeze` has seen would never be freed."""
        self._scope.cache_clear()

    def scope(
        self,
        as_of: date | None = None,
        pins: Mapping[str, str] | None = None,
        collections: Iterable[str] | None = None,
    ) -> "Scope":
        """The versions in force on a date (today, in UTC), but for those pinned by id."""
        day = self._changes[bisect_right(self._changes, as_of or datetime.now(UTC).date()) - 1]
        limit = None if collections is None else frozenset(collections)
        return self._scope(self, day, frozenset((pins or {}).items()), limit)

    def _new_scope(
        self, day: date, pins: frozenset[tuple[str, str]], limit: frozenset[str] | None
    ) -> "Scope":
        visible = {d: None for d in self.documents if limit is None or limit & {*d.collections}}
        latest = {d.id: d for d in self.documents if d.effective <= day}.values()
        in_force = {d.id: d for d in latest if d in visible and day < (d.retired or date.max)}
        for name, version in sorted(pins):
            versions = {d.version: d for d in visible if d.id == name}
            if version not in versions:
                listed = ", ".join(versions)
                known = f"its versions are {listed}" if versions else "no such document"
                raise UnknownVersion(f"{name}@{version} is not in the library: {known}")
            in_force[name] = versions[version]
        return Scope(self, in_force, [d for d in visible if in_force.get(d.id) is not d])


@dataclass(frozen=True, eq=False)
class Scope:
    library: Library
    in_force: Mapping[str, Document]
    out_of_force: list[Document]
    """The other versions that this caller may know of."""
    _kept: Derived = field(default_factory=Derived)

    def __contains__(self, document: Document) -> bool:
        return self.in_force.get(document.id) is document

    def __deepcopy__(self, _memo: object) -> "Scope":
        """It never changes, and what it has derived holds locks."""
        return self

    def has_in_force(self, versions: Iterable[tuple[str, str]]) -> bool:
        """All of these, each given by its document's id and its version."""
        in_force = self.in_force
        return all(name in in_force and in_force[name].version == v for name, v in versions)

    def may_have(self, phrase: str) -> list[Document]:
        """The versions in force that have its words in a row, and few others. None is parsed."""
        documents = self.library.documents
        holders = (documents[number] for number in self.library.phrases.holders(phrase))
        return [document for document in holders if document in self]

    def says(self, phrase: str) -> bool:
        """Whether a version in force reads so somewhere, but for case and punctuation."""
        wanted = plain(phrase)
        return any(wanted in document.plain_text for document in self.may_have(phrase))

    def has_unparsed(self, size: int) -> bool:
        """Whether over `size` characters of its versions are yet to be parsed."""
        versions = chain(self.in_force.values(), self.out_of_force)
        totals = accumulate(len(version.text) for version in versions if not version.is_parsed)
        return any(total > size for total in totals)

    def has_derived(self, build: Callable[["Scope"], object]) -> bool:
        return build in self._kept.made or not (self.in_force or self.out_of_force)

    def derived(self, build: Callable[["Scope"], T]) -> T:
        """What `build` makes of this scope, made once."""
        if build not in self._kept.made:
            return self._kept.get(build, self, is_long=len(self.in_force) > _MANY)
        made: T = self._kept.made[build]
        return made
