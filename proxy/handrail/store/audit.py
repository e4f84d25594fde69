"""Finds audit records."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Executable, Row, select

from handrail.codec import dumps, loads
from handrail.errors import Refusal
from handrail.store.columns import storable
from handrail.store.database import Database, StoreError
from handrail.store.record import Record
from handrail.store.schema import records

_PAGE = 100


@dataclass(frozen=True, slots=True)
class Search:
    """A record must meet every condition that is given."""

    tenants: Collection[str] | None = None
    verdict: str | None = None
    status: str | None = None
    key: str | None = None
    user: str | None = None
    finding: str | None = None
    """A guard, a code, or both as `guard:code`."""
    text: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    before: str | None = None
    """A record's id, for the next page."""

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        c = records.c
        equal = {c.verdict: self.verdict, c.status: self.status}
        equal |= {c.key_name: self.key, c.end_user: self.user}
        yield from (column == storable(value) for column, value in equal.items() if value)
        if self.tenants is not None:
            yield c.tenant.in_(list(map(storable, self.tenants)))
        if finding := storable(self.finding or ""):
            forms = (f" {finding}:", f":{finding} ", f" {finding} ")
            first, second, third = (c.findings.contains(form, autoescape=True) for form in forms)
            yield first | second | third
        if text := storable(self.text or ""):
            yield c.entry.icontains(dumps(text).decode()[1:-1], autoescape=True) | (c.id == text)
        yield from [c.created >= self.since] if self.since else ()
        yield from [c.created < self.until] if self.until else ()


class AuditTrail:
    def __init__(self, database: Database) -> None:
        self._database = database

    def get(self, record_id: str, tenant: str | None = None) -> Record | None:
        row = self._row(record_id)
        return _record(row) if row and tenant in (None, row.tenant) else None

    def find(self, search: Search, *, oldest_first: bool = False) -> Iterator[Record]:
        """A page at a time, so that neither memory nor a transaction grows with the result."""
        seq, query = records.c.seq, select(records).where(*search.conditions())
        if search.before:
            if not (last := self._row(search.before)):
                raise Refusal(404, "record_not_found", f"There is no record {search.before[:80]}.")
            query = query.where(seq < last.seq)
        rest = query = query.order_by(seq if oldest_first else seq.desc()).limit(_PAGE)
        while True:
            page = self._read(rest)
            yield from map(_record, page)
            if len(page) < _PAGE:
                return
            rest = query.where(seq > page[-1].seq if oldest_first else seq < page[-1].seq)

    def _row(self, record_id: str) -> Row[*tuple[Any, ...]] | None:
        return next(
            iter(self._read(select(records).where(records.c.id == storable(record_id)))), None
        )

    def _read(self, query: Executable) -> Sequence[Row[*tuple[Any, ...]]]:
        with self._database.reading() as connection:
            try:
                return connection.execute(query).all()
            except (ValueError, TypeError):
                raise StoreError("A record cannot be read. Run `handrail audit verify`.") from None


def _record(row: Row[*tuple[Any, ...]]) -> Record:
    try:
        entry = dict(loads(row.entry))
    except (ValueError, TypeError):
        raise StoreError(f"{row.id} cannot be read. Run `handrail audit verify`.") from None
    return Record(
        row.id, row.tenant, row.status, row.verdict, entry, row.created, row.number, row.hash
    )
