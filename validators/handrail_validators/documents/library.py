"""An immutable set of document versions, and the view of it that one request has."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping
from dataclasses import astuple, dataclass
from datetime import UTC, date, datetime
from functools import cached_property, lru_cache

from handrail_validators.documents.document import Document, Passage
from handrail_validators.documents.keywords import KeywordIndex
from handrail_validators.documents.words import terms


class UnknownVersion(LookupError):
    """A request pinned a version that the library does not have."""


class Library:
    def __init__(self, documents: Iterable[Document] = ()) -> None:
        self.documents = sorted(documents, key=lambda document: document.effective)
        self._dates = [document.effective for document in self.documents]
        self._scope = lru_cache(maxsize=64)(self._new_scope)

    @cached_property
    def index(self) -> KeywordIndex:
        return KeywordIndex([p for document in self.documents for p in document.passages])

    def updated(self, documents: Iterable[Document]) -> "Library":
        """A library of `documents`, indexed, that reuses the work done on those unchanged."""
        known = {astuple(document): document for document in self.documents}
        library = Library(known.get(astuple(document), document) for document in documents)
        _ = library.index
        return library

    def scope(self, as_of: date | None = None, pins: Mapping[str, str] | None = None) -> "Scope":
        """The versions in force on a date (today, in UTC), but for those pinned by id."""
        effective = bisect_right(self._dates, as_of or datetime.now(UTC).date())
        return self._scope(effective, frozenset(pins.items()) if pins else frozenset())

    def _new_scope(self, effective: int, pins: frozenset[tuple[str, str]]) -> "Scope":
        in_force = {document.id: document for document in self.documents[:effective]}
        for name, version in sorted(pins):
            versions = {d.version: d for d in self.documents if d.id == name}
            if version not in versions:
                known = (
                    f"its versions are {', '.join(versions)}" if versions else "no such document"
                )
                raise UnknownVersion(f"{name}@{version} is not in the library: {known}")
            in_force[name] = versions[version]
        return Scope(self, in_force)


@dataclass(frozen=True, eq=False)
class Scope:
    library: Library
    in_force: Mapping[str, Document]

    def __contains__(self, document: Document) -> bool:
        return self.in_force.get(document.id) is document

    def search(self, query: str, limit: int) -> list[Passage]:
        """The best passages of the versions in force."""
        return self.library.index.search(terms(query), self.__contains__, limit)
