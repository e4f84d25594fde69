"""The audit trail: one record for each exchange, and for each decision of a person."""

import asyncio
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from sqlalchemy import Connection, Row, insert, select

from handrail.codec import Json
from handrail.store.database import Database, Write, now
from handrail.store.schema import records


@dataclass(frozen=True, slots=True)
class Record:
    id: str
    tenant: str
    status: str
    """completed, refused, failed or aborted; or for an event, what happened."""
    verdict: str | None
    """Only a completed exchange has one."""
    entry: Json
    created: datetime = field(default_factory=now)

    def to_json(self) -> Json:
        created = f"{self.created.isoformat(timespec='milliseconds')}Z"
        head = {"id": self.id, "created": created, "tenant": self.tenant, "status": self.status}
        return head | {"verdict": self.verdict} | self.entry


class AuditTrail:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._waiting: list[tuple[Record, Write | None, asyncio.Future[None]]] = []
        self._failing = False
        self._writer: asyncio.Task[None] | None = None

    async def commit(self, record: Record, also: Write | None = None) -> None:
        """Returns once both are durable. All that arrive during one commit share the next."""
        committed = asyncio.get_running_loop().create_future()
        self._waiting.append((record, also, committed))
        if self._writer is None:
            self._writer = asyncio.create_task(self._write_groups())
        await committed

    async def drain(self) -> None:
        if self._writer:
            await self._writer

    def probe(self) -> None:
        """After a failed commit, raises StoreError until the database takes writes again."""
        if self._failing:
            with self._database.writing() as connection:
                connection.execute(select(records.c.seq).limit(1))
            self._failing = False

    def get(self, record_id: str, tenant: str | None = None) -> Record | None:
        query = select(records).where(records.c.id == record_id)
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return _record(row) if row and tenant in (None, row.tenant) else None

    def latest(self, tenant: str | None, limit: int) -> list[Record]:
        query = select(records).order_by(records.c.seq.desc()).limit(limit)
        with self._database.reading() as connection:
            rows = connection.execute(query.where(records.c.tenant == tenant) if tenant else query)
            return list(map(_record, rows))

    async def _write_groups(self) -> None:
        while self._waiting:
            group, self._waiting = self._waiting, []
            failure = None
            try:
                await asyncio.to_thread(self._insert, [entry[:2] for entry in group])
            except Exception as error:
                failure = error
            self._failing = failure is not None
            for *_, committed in group:
                if committed.cancelled():
                    continue
                if failure:
                    committed.set_exception(failure)
                else:
                    committed.set_result(None)
        self._writer = None

    def _insert(self, group: Sequence[tuple[Record, Write | None]]) -> None:
        rows = [{name: getattr(record, name) for name in Record.__slots__} for record, _ in group]
        with self._database.writing() as connection:
            connection.execute(insert(records), rows)
            for _, also in group:
                if also:
                    also(connection)


def record_event(connection: Connection, tenant: str, what: str, entry: Json) -> None:
    """Something that a person did, in the same transaction as its effect."""
    event = {"id": f"evt_{secrets.token_hex(12)}", "tenant": tenant, "created": now()}
    connection.execute(insert(records).values(**event, status=what, entry=entry))


def _record(row: Row[*tuple[object, ...]]) -> Record:
    return Record(row.id, row.tenant, row.status, row.verdict, row.entry, row.created)
