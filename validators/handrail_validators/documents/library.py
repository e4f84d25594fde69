"""An immutable set of document versions, and the view of it that one request has."""

from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import TYPE_CHECKING, Any, TypeVar

from handrail_validators.documents.document import Document, Passage

if TYPE_CHECKING:
    from handrail_validators.documents.keywords import KeywordIndex
    from handrail_validators.documents.vectors import VectorIndex

T = TypeVar("T")


class UnknownVersion(LookupError):
    """A request pinned a version that the library does not have."""


class Library:
    vectors: "VectorIndex | None" = None
    """Set, and later replaced, as passages are embedded."""

    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self.documents = sorted(documents, key=lambda document: document.effective)
        changes = {day for d in self.documents for day in (d.effective, d.retired) if day}
        self._changes = [date.min, *sorted(changes)]
        self._scope = lru_cache(maxsize=32)(self._new_scope)

    @cached_property
    def passages(self) -> list[Passage]:
        return [passage for document in self.documents for passage in document.passages]

    @cached_property
    def index(self) -> "KeywordIndex":
        from handrail_validators.documents.keywords import KeywordIndex

        return KeywordIndex([document.postings for document in self.documents])

    def updated(self, documents: Iterable[Document]) -> "Library":
        """A library of `documents`, indexed, that reuses the work done on those unchanged."""
        identity = attrgetter(*Document.__dataclass_fields__)
        known = {identity(document): document for document in self.documents}
        library = Library(known.get(identity(document), document) for document in documents)
        _ = library.index, library.passages
        return library

    def scope(
        self,
        as_of: date | None = None,
        pins: Mapping[str, str] | None = None,
        collections: Iterable[str] | None = None,
    ) -> "Scope":
        """The versions in force on a date (today, in UTC), but for those pinned by id."""
        day = self._changes[bisect_right(self._changes, as_of or datetime.now(UTC).date()) - 1]
        limit = None if collections is None else frozenset(collections)
        return self._scope(day, frozenset((pins or {}).items()), limit)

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
    _derived: dict[object, Any] = field(default_factory=dict)

    def __contains__(self, document: Document) -> bool:
        return self.in_force.get(document.id) is document

    def has_derived(self, build: Callable[["Scope"], object]) -> bool:
        return build in self._derived or not (self.in_force or self.out_of_force)

    def derived(self, build: Callable[["Scope"], T]) -> T:
        """What `build` makes of this scope, made once."""
        if build not in self._derived:
            self._derived[build] = build(self)
        made: T = self._derived[build]
        return made
