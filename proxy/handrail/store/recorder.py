"""Makes records durable. All that arrive during one commit share the next."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from handrail.store import tallies
from handrail.store.database import Database, StoreError, Write
from handrail.store.record import EVERY_TENANT, Record


class _Waiting(NamedTuple):
    record: Record
    also: Write | None
    committed: asyncio.Future[None]


class Recorder:
    def __init__(self, database: Database) -> None:
        self.failing = False
        """From a commit that failed until `probe` finds that the database takes writes again."""
        self._database = database
        self._waiting: list[_Waiting] = []
        self._writer: asyncio.Task[None] | None = None
        self._thread = ThreadPoolExecutor(1, "handrail-audit")

    async def commit(self, record: Record, also: Write | None = None) -> None:
        """Returns once both are durable."""
        if self.failing:
            raise StoreError("The store has not recovered yet.")
        committed = asyncio.get_running_loop().create_future()
        self._waiting.append(_Waiting(record, also, committed))
        if self._writer is None:
            self._writer = asyncio.create_task(self._write_groups())
        await committed

    async def drain(self) -> None:
        if self._writer:
            await self._writer

    def probe(self) -> None:
        """Raises StoreError while the database is away. A gap in the records is put on record."""
        if not self.failing:
            self._database.ping()
            return
        with self._database.writing() as connection:
            self._database.note(connection, EVERY_TENANT, "store_recovered", {})
        self.failing = False

    async def _write_groups(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            group, self._waiting = self._waiting, []
            failure = None
            try:
                await loop.run_in_executor(self._thread, self._insert, group)
            except Exception as error:
                failure, self.failing = error, True
                group, self._waiting = [*group, *self._waiting], []
            for *_, committed in group:
                if committed.cancelled():
                    continue
                if failure:
                    committed.set_exception(failure)
                else:
                    committed.set_result(None)
        self._writer = None

    def _insert(self, group: Sequence[_Waiting]) -> None:
        added = [waiting.record for waiting in group]
        with self._database.writing() as connection:
            self._database.chain.append(connection, added)
            tallies.add(connection, added)
            for waiting in group:
                if waiting.also:
                    waiting.also(connection)
