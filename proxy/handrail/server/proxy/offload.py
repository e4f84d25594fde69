"""The one place that decides what runs off the event loop, and what it waits for."""

import asyncio
import sys
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from math import inf
from time import perf_counter
from typing import TypeVar

from handrail.gate.clock import Clock, NeverBegun
from handrail.jobs import Processes
from handrail_validators.findings import Job, Report

T = TypeVar("T")

# The cost of a byte in each kind of work. Guards that read text are the measure.
READING = 1.0
JUDGING = 1 / 2
"""A finished turn."""
SEARCHING = 1 / 4
"""A request, for sources."""
ENCODING = 1 / 8
PARSING = 1 / 32

_INLINE_COST = 8192
UNKNOWN_COST = _INLINE_COST + 1
"""Of work that is mostly small, but may be slow: on a thread, though not among the large."""
_HUGE_COST = 256 * 1024
_LANES = {"small": 2, "large": 1, "huge": 1, "waiting": 4, "killable": 2}
_LANES |= {"store": 2, "admin": 2, "playground": 2}
"""How much of each kind a tenant may have under way. Each busy thread delays the event loop."""
_PROCESSES = 8
"""For the killable jobs of all tenants. Each may hold a model, so they cannot grow with tenants."""
_LOOK_SECONDS = 0.05


def is_slow(cost: float) -> bool:
    return cost > _INLINE_COST


class Offload:
    """A worker's threads. Work waits for one only behind the same tenant's, of the same kind.

    A killable job also waits its turn once other tenants have all `_PROCESSES`.
    """

    def __init__(self, guard_seconds: float) -> None:
        self.guard_seconds, self.processes = guard_seconds, Processes()
        # The lanes bound them, and one is started only when none is idle.
        self._threads = ThreadPoolExecutor(sys.maxsize, "handrail")
        self._killable = ThreadPoolExecutor(_PROCESSES, "handrail-killable")
        self._slots: dict[tuple[str, str], asyncio.Semaphore] = {}

    async def in_lane(
        self,
        tenant: str,
        lane: str,
        work: Callable[..., T],
        *arguments: object,
        clock: Clock | None = None,
    ) -> T:
        """Work keeps its slot until it has really ended, so what hangs stalls only its tenant."""
        if (tenant, lane) not in self._slots:
            self._slots[tenant, lane] = asyncio.Semaphore(_LANES[lane])
        slots, loop = self._slots[tenant, lane], asyncio.get_running_loop()
        await slots.acquire()
        running = (self._killable if lane == "killable" else self._threads).submit(work, *arguments)
        running.add_done_callback(lambda _: loop.call_soon_threadsafe(slots.release))
        if clock:
            _watch(clock, running)
        return await asyncio.wrap_future(running)


def _watch(clock: Clock, running: Future[T]) -> None:
    """Work goes on after its client has hung up, so this does too."""
    if not running.done():
        clock.stop_if_late()
        asyncio.get_running_loop().call_later(_LOOK_SECONDS, _watch, clock, running)


@dataclass(slots=True)
class Share:
    """One request's use of them."""

    offload: Offload
    tenant: str
    jobs_wait: bool
    """Its policy has a guard that may spend its time waiting, as on a network."""
    size: int = 0
    """Of the request, in bytes. All the work on a large one counts as large."""

    async def run(
        self, cost: float, work: Callable[..., T], *arguments: object, clock: Clock | None = None
    ) -> T:
        """`cost` is its size in bytes, times the cost of a byte. `clock` times the guards in it."""
        if not is_slow(cost):
            return work(*arguments)
        lane = self._lane(cost)
        return await self.offload.in_lane(self.tenant, lane, work, *arguments, clock=clock)

    def in_store(self, work: Callable[..., T], *arguments: object) -> Awaitable[T]:
        """Work that waits for the database, on few of the connections that all tenants share."""
        return self.offload.in_lane(self.tenant, "store", work, *arguments)

    async def finish(self, job: Job, guards: Clock) -> list[Report]:
        processes = self.offload.processes
        cost = UNKNOWN_COST if job.size is None else job.size * JUDGING + self.size * PARSING
        if not (is_slow(cost) or self.jobs_wait):
            return processes.run(job)
        queued_at, begun_at = perf_counter(), inf

        def run() -> list[Report]:
            nonlocal begun_at
            begun_at = perf_counter()
            return processes.run(job)

        try:
            return await self._in_time(job, cost, run)
        except TimeoutError:
            if begun_at == inf:
                raise NeverBegun from None
            raise
        finally:
            guards.queued += min(begun_at, perf_counter()) - queued_at

    async def _in_time(self, job: Job, cost: float, run: Callable[[], T]) -> T:
        offload = self.offload
        async with asyncio.timeout(offload.guard_seconds + (job.kill_after or 0)):
            if job.kill_after:
                return await offload.in_lane(self.tenant, "killable", run)
            # The gate goes on without a job that is late, so that needs a clock of its own.
            clock = Clock(offload.guard_seconds)
            lane = "waiting" if self.jobs_wait else self._lane(cost)
            return await offload.in_lane(self.tenant, lane, clock.run, "job", run, clock=clock)

    def _lane(self, cost: float) -> str:
        cost = max(cost, self.size * SEARCHING)
        if cost > _HUGE_COST:
            return "huge"
        return "large" if cost > UNKNOWN_COST else "small"
