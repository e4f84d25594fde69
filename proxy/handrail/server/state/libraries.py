"""Each tenant's documents in memory: an immutable snapshot, swapped when the store changes."""

import ctypes
import logging
import os
import threading
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from handrail.codec import Json
from handrail.errors import HandrailError
from handrail.policy.config import Config
from handrail.policy.tenant import Caller
from handrail.server.state.scopes import view_of
from handrail.store.documents import DocumentStore
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Library, Scope

if TYPE_CHECKING:
    from handrail.ingest.vectors import VectorKeeper


class _Snapshot(NamedTuple):
    revision: int
    library: Library
    withheld: Sequence[str] = ()
    faults: int = 0
    stale_at: float = 0


INDEX_FOLDER = "HANDRAIL_WORKER_INDEXES"
"""The variable that names where several workers keep what they share."""

_EMPTY = _Snapshot(0, Library())
_KEPT_PARSED = 256
"""Versions of each library. A citation that names no document may be sought in 200."""
_RETRY_SECONDS = 600
_RECHECK_SECONDS, _RECHECK_FAULTS_SECONDS = 600, 5
"""A change off the record, and its mending, leave the revision as it was."""

log = logging.getLogger("handrail")


def vector_keeper(config: Config, store: DocumentStore, cores: int = 1) -> "VectorKeeper | None":
    """None if embeddings are switched off. Raises HandrailError if the model cannot be had."""
    if not config.settings.embeddings:
        return None
    from handrail.embedding import Embedder
    from handrail.ingest.vectors import VectorKeeper

    return VectorKeeper(Embedder(config.settings.embeddings, config.folder, cores), store)


def _return_freed_memory() -> None:
    """glibc would keep the tens of megabytes that joining an index needs for a moment."""
    with suppress(AttributeError, OSError, TypeError):  # Other C libraries have no such call.
        ctypes.CDLL(None).malloc_trim(0)


class Libraries:
    def __init__(self, config: Config, store: DocumentStore) -> None:
        self._config, self._store = config, store
        self._snapshots: dict[str, _Snapshot] = {}
        self._keeper: VectorKeeper | None = None
        self._next_try = 0.0
        self._vectors_lock = threading.Lock()

    def start(self) -> None:
        """Also finds the tenants whose revision was removed."""
        for tenant in self._store.tenants():
            self._load(tenant)

    def refresh(self) -> None:
        for tenant, revision in (
            dict.fromkeys(self._snapshots, 0) | self._store.revisions()
        ).items():
            old = self._snapshots.get(tenant, _EMPTY)
            if revision != old.revision or monotonic() >= old.stale_at:
                self._load(tenant)
            self.of(tenant).keep_parsed(_KEPT_PARSED)

    def faults(self) -> dict[str, int]:
        """By tenant: how many versions are not as their records say."""
        return {tenant: snapshot.faults for tenant, snapshot in self._snapshots.items()}

    def _load(self, tenant: str) -> None:
        held, old = self._store.holdings(tenant), self._snapshots.get(tenant, _EMPTY)
        if held.wants_carrying:
            self._store.complete_record(tenant)
        if old is _EMPTY and (held.unverifiable or held.unsigned):
            fields = {"tenant": tenant, "purged": held.unverifiable[:20], "unsealed": held.unsigned}
            log.warning("unverifiable documents are served", extra={"fields": fields})
        library = old.library
        if held.revision != old.revision or {*map(str, held.documents)} != {
            *map(str, library.documents)
        }:
            library = self._indexed(tenant, library, held.documents)
            if self._keeper and old.library.vectors:
                with self._vectors_lock:
                    self._keeper.attach(tenant, library)
        wait = _RECHECK_FAULTS_SECONDS if held.faults else _RECHECK_SECONDS
        self._snapshots[tenant] = _Snapshot(
            held.revision, library, held.withheld, len(held.faults), monotonic() + wait
        )
        if library is not old.library:
            old.library.forget_scopes()
            for document in set(old.library.documents).difference(library.documents):
                document.kept.forget()  # Its passages refer back to it too.
            _return_freed_memory()

    def _indexed(self, tenant: str, former: Library, documents: Sequence[Document]) -> Library:
        from handrail.ingest.shelf import StoredShelf  # numpy is slow to import.

        folder = os.environ.get(INDEX_FOLDER)
        shelf = StoredShelf(self._store, tenant, Path(folder) if folder else None)
        shelf.stock(documents)
        return former.updated(documents, shelf)

    def embed(self, tenants: Iterable[str], seconds: float) -> None:
        """Work for a while on the vectors that each tenant lacks. Keywords serve meanwhile."""
        for tenant in tenants:
            library = self.of(tenant)
            done = library is _EMPTY.library or (library.vectors and library.vectors.complete)
            if done or not (keeper := self._load_keeper()):
                continue
            batches, deadline = keeper.embed(tenant, library), monotonic() + seconds
            while monotonic() < deadline:
                with self._vectors_lock:
                    if not next(batches, None):
                        break
            with self._vectors_lock:
                keeper.attach(tenant, library)
            _return_freed_memory()

    def of(self, tenant: str) -> Library:
        return self._snapshots.get(tenant, _EMPTY).library

    def scope(self, caller: Caller, headers: Mapping[str, str]) -> tuple[Scope, Json | None]:
        """The request's view of the library, and what the audit record needs to rebuild it."""
        held = self._snapshots.get(caller.tenant, _EMPTY)
        return view_of(held.library, held.revision, headers, caller.key.collections, held.withheld)

    def as_viewed(self, tenant: str, view: Json) -> Scope | None:
        """From the `library` of an audit record, unless the documents have changed since."""
        held, as_of = self._snapshots.get(tenant, _EMPTY), date.fromisoformat(view["as_of"])
        if held.revision != view["revision"] or held.withheld or view.get("withheld"):
            return None
        return held.library.scope(as_of, view["pins"], view["collections"])

    def _load_keeper(self) -> "VectorKeeper | None":
        if self._keeper is None and monotonic() >= self._next_try:
            self._next_try = monotonic() + _RETRY_SECONDS
            try:
                self._keeper = vector_keeper(self._config, self._store)
            except HandrailError as error:
                log.warning(
                    "retrieval uses keywords only", extra={"fields": {"problem": str(error)}}
                )
        return self._keeper
