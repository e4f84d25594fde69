"""Each tenant's documents in memory: an immutable snapshot, swapped when the store changes."""

import logging
import threading
from collections.abc import Iterable, Mapping
from time import monotonic
from typing import TYPE_CHECKING

from handrail.codec import Json
from handrail.errors import HandrailError
from handrail.policy.config import Config
from handrail.policy.tenant import Caller
from handrail.server.state.scopes import view_of
from handrail.store.documents import DocumentStore
from handrail_validators.documents.library import Library, Scope

if TYPE_CHECKING:
    from handrail.ingest.vectors import VectorKeeper

_EMPTY = (0, Library())
_RETRY_SECONDS = 600


log = logging.getLogger("handrail")


def vector_keeper(config: Config, store: DocumentStore) -> "VectorKeeper | None":
    """None if embeddings are switched off. Raises HandrailError if the model cannot be had."""
    if not config.settings.embeddings:
        return None
    from handrail.embedding import Embedder
    from handrail.ingest.vectors import VectorKeeper

    return VectorKeeper(Embedder(config.settings.embeddings, config.folder), store)


class Libraries:
    def __init__(self, config: Config, store: DocumentStore) -> None:
        self._config, self._store = config, store
        self._snapshots: dict[str, tuple[int, Library]] = {}
        self._keeper: VectorKeeper | None = None
        self._next_try = 0.0
        self._vectors_lock = threading.Lock()

    def refresh(self) -> None:
        for tenant, revision in self._store.revisions().items():
            loaded, old = self._snapshots.get(tenant, _EMPTY)
            if revision != loaded:
                revision, documents = self._store.snapshot(tenant)
                library = old.updated(documents)
                if self._keeper and old.vectors:
                    with self._vectors_lock:
                        self._keeper.attach(tenant, library)
                self._snapshots[tenant] = revision, library

    def embed(self, tenants: Iterable[str], seconds: float) -> None:
        """Work for a while on the vectors that these tenants lack. Keywords serve meanwhile."""
        deadline = monotonic() + seconds
        for tenant in tenants:
            library = self.of(tenant)
            done = library is _EMPTY[1] or (library.vectors and library.vectors.complete)
            if done or not (keeper := self._load_keeper()):
                continue
            batches = keeper.embed(tenant, library)
            while monotonic() < deadline:
                with self._vectors_lock:
                    if not next(batches, None):
                        break
            with self._vectors_lock:
                keeper.attach(tenant, library)

    def of(self, tenant: str) -> Library:
        return self._snapshots.get(tenant, _EMPTY)[1]

    def scope(self, caller: Caller, headers: Mapping[str, str]) -> tuple[Scope, Json | None]:
        """The request's view of the library, and what the audit record needs to rebuild it."""
        revision, library = self._snapshots.get(caller.tenant, _EMPTY)
        return view_of(library, revision, headers, caller.key.collections)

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
