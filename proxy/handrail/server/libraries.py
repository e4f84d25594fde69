"""Each tenant's documents in memory: an immutable snapshot, swapped when the store changes."""

from collections.abc import Mapping
from datetime import UTC, date, datetime

from handrail.codec import Json
from handrail.errors import Refusal
from handrail.store.documents import DocumentStore
from handrail_validators.documents.library import Library, Scope, UnknownVersion

_EMPTY = (0, Library())


class Libraries:
    def __init__(self, store: DocumentStore) -> None:
        self._store = store
        self._snapshots: dict[str, tuple[int, Library]] = {}

    def refresh(self) -> None:
        for tenant, revision in self._store.revisions().items():
            loaded, library = self._snapshots.get(tenant, _EMPTY)
            if revision != loaded:
                self._snapshots[tenant] = revision, library.updated(self._store.load(tenant))

    def scope(self, tenant: str, headers: Mapping[str, str]) -> tuple[Scope, Json | None]:
        """The request's view of the library, and what the audit record needs to rebuild it."""
        revision, library = self._snapshots.get(tenant, _EMPTY)
        as_of = _read_date(headers.get("x-handrail-as-of", "").strip())
        pins = _read_pins(headers.get("x-handrail-versions", ""))
        try:
            scope = library.scope(as_of, pins)
        except UnknownVersion as error:
            raise Refusal(400, "unknown_version", f"X-Handrail-Versions: {error}.") from None
        view = {"revision": revision, "as_of": as_of.isoformat(), "pins": pins}
        return scope, view if revision else None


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
