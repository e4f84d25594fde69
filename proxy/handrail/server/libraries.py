"""Each tenant's documents in memory: an immutable snapshot, swapped when the store changes."""

import logging
import threading
from collections.abc import Iterable, Mapping
from datetime import UTC, date, datetime
from time import monotonic
from typing import TYPE_CHECKING

from handrail.codec import Json
from handrail.errors import HandrailError, Refusal
from handrail.policy.config import Config
from handrail.policy.tenant import Caller
from handrail.store.documents import DocumentStore
from handrail_validators.documents.library import Library, Scope, UnknownVersion

if TYPE_CHECKING:
    from handrail.ingest.vectors import VectorKeeper

_EMPTY = (0, Library())
_RETRY_SECONDS = 600
_MOST_LISTED = 25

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
                library = old.updated(self._store.load(tenant))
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
        as_of = _read_date(headers.get("x-handrail-as-of", "").strip())
        pins, collections = (
            _read_pins(headers.get("x-handrail-versions", "")),
            caller.key.collections,
        )
        try:
            scope = library.scope(as_of, pins, collections)
        except UnknownVersion as error:
            raise Refusal(400, "unknown_version", f"X-Handrail-Versions: {error}.") from None
        view = {"revision": revision, "as_of": str(as_of), "pins": pins, "collections": collections}
        return scope, view | {"in_force": scope.derived(_versions)} if revision else None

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


def _versions(scope: Scope) -> list[str] | None:
    """Of a larger library they follow from the revision, and would swell every record."""
    return list(map(str, scope.in_force.values())) if len(scope.in_force) <= _MOST_LISTED else None


def describe(scope: Scope) -> list[Json]:
    """Every version that the scope may know of."""
    versions = sorted(
        [*scope.in_force.values(), *scope.out_of_force], key=lambda d: (d.id, d.effective)
    )
    return [
        {"id": d.id, "version": d.version, "title": d.title, "effective": str(d.effective)}
        | {
            "retired": d.retired and str(d.retired),
            "collections": list(d.collections),
            "in_force": d in scope,
        }
        for d in versions
    ]


def _read_date(text: str) -> date:
    try:
        return date.fromisoformat(text) if text else datetime.now(UTC).date()
    except ValueError:
        message = f"X-Handrail-As-Of should be a date such as 2024-06-30, not `{text[:40]}`."
        raise Refusal(400, "invalid_date", message) from None


def _read_pins(text: str) -> dict[str, str]:
    pins: dict[str, str] = {}
    for pin in filter(None, map(str.strip, text.split(","))):
        name, _, version = pin.partition("@")
        if not (name and version) or pins.setdefault(name, version) != version:
            message = "X-Handrail-Versions should list `id@version`, once for each document."
            raise Refusal(400, "invalid_pin", message)
    return pins
