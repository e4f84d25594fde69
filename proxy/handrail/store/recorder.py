"""Makes records durable. All that arrive during one commit share the next."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from time import thread_time
from typing import NamedTuple

from handrail.store import tallies
from handrail.store.database import Database, StoreError, Write
from handrail.store.record import EVERY_TENANT, Record

_COMMON = None
"""The queue of all tenants. One that is found locked waits in its own, and holds up no other."""
_WAITING_THREADS = 4
_GATHERING_SECONDS, _IDLE_TURN_SECONDS = 0.008, 0.00005


class _Waiting(NamedTuple):
    record: Record
    also: Write | None
    committed: asyncio.Future[None]

    def tell(self, failure: Exception | None = None) -> None:
        if self.committed.cancelled():
            return
        if failure:
            self.committed.set_exception(failure)
        else:
            self.committed.set_result(None)


class Recorder:
    def __init__(self, database: Database) -> None:
        self.failing = False
        """From a common commit that failed until `probe` finds that writes are taken again."""
        self._has_gap = False
        self._database = database
        self._queues: dict[str | None, list[_Waiting]] = {}
        self._writers: dict[str | None, asyncio.Task[None]] = {}
        self._common_thread = ThreadPoolExecutor(1, "handrail-audit")
        self._waiting_threads = ThreadPoolExecutor(_WAITING_THREADS, "handrail-audit-waiting")

    async def commit(self, record: Record, also: Write | None = None) -> None:
        """Returns once both are durable. `also` may touch only the rows of the record's tenant."""
        if self.failing:
            raise StoreError("The store has not recovered yet.")
        committed = asyncio.get_running_loop().create_future()
        queue = record.tenant if record.tenant in self._queues else _COMMON
        self._join(queue, _Waiting(record, also, committed))
        await committed

    async def drain(self) -> None:
        while self._writers:
            await asyncio.wait(self._writers.values())

    def probe(self) -> None:
        """Raises StoreError while the database is away. A gap in the records is put on record."""
        if not (self.failing or self._has_gap):
            self._database.ping()
            return
        with self._database.writing(EVERY_TENANT) as connection:
            self._database.note(connection, EVERY_TENANT, "store_recovered", {})
        self.failing = self._has_gap = False

    def _join(self, queue: str | None, waiting: _Waiting) -> None:
        if queue not in self._queues:
            self._queues[queue] = []
            self._writers[queue] = asyncio.create_task(self._write_groups(queue))
        self._queues[queue].append(waiting)

    async def _write_groups(self, queue: str | None) -> None:
        loop, own = asyncio.get_running_loop(), queue is not _COMMON
        threads = self._waiting_threads if own else self._common_thread
        while self._queues[queue]:
            await _until_idle()
            group, self._queues[queue] = self._queues[queue], []
            try:
                locked = await loop.run_in_executor(threads, self._insert, group, own)
            except Exception as error:
                self._has_gap = True
                if not own:  # The store is away. Otherwise the next group gets its own wait.
                    self.failing = True
                    group, self._queues[queue] = [*group, *self._queues[queue]], []
                for waiting in group:
                    waiting.tell(error)
                continue
            for waiting in group:
                if waiting.record.tenant in locked:
                    self._join(waiting.record.tenant, waiting)
                else:
                    waiting.tell()
        del self._queues[queue], self._writers[queue]

    def _insert(self, group: Sequence[_Waiting], wait: bool) -> set[str]:
        """Gives the tenants that it left out, because another writer has their lock."""
        tenants = {waiting.record.tenant for waiting in group}
        with self._database.writing_some(tenants, wait=wait) as (connection, locked):
            if free := [waiting for waiting in group if waiting.record.tenant not in locked]:
                added = [waiting.record for waiting in free]
                self._database.chain.append(connection, added)
                tallies.add(connection, added)
            for waiting in free:
                if waiting.also:
                    waiting.also(connection)
        return locked


async def _until_idle() -> None:
    """A commit costs far more than a record in it, and a busy loop is about to bring more."""
    enough = thread_time() + _GATHERING_SECONDS
    while (before := thread_time()) < enough:
        await asyncio.sleep(0)
        if thread_time() - before < _IDLE_TURN_SECONDS:
            return
