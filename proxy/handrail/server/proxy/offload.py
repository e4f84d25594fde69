"""Where work runs that would hold up the event loop. Each kind waits only behind its own."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from handrail.jobs import run_job
from handrail_validators.findings import Job, Report

T = TypeVar("T")

INLINE_BYTES = 8192
_HUGE_BYTES = 256 * 1024

_LARGE = ThreadPoolExecutor(4, "handrail-large")
_HUGE = ThreadPoolExecutor(2, "handrail-huge")
_KILLABLE = ThreadPoolExecutor(4, "handrail-killable")
_JOBS = ThreadPoolExecutor(1024, "handrail-job")
"""A thread is only started when none is idle."""
_turns: defaultdict[str, asyncio.Semaphore] = defaultdict(lambda: asyncio.Semaphore(4))
"""By tenant. A thread cannot be stopped, so a job keeps its turn until it has really ended."""


async def by_size(size: int, work: Callable[..., T], *arguments: object) -> T:
    """`size` is how many bytes of text it has to get through."""
    if size <= INLINE_BYTES:
        return work(*arguments)
    pool = _HUGE if size > _HUGE_BYTES else _LARGE
    return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)


async def finish_job(job: Job, tenant: str, seconds: float) -> list[Report]:
    """Jobs that hang use up their own tenant's turns, and nobody else's."""
    turns, pool = _turns[tenant], _KILLABLE if job.kill_after else _JOBS
    loop = asyncio.get_running_loop()
    async with asyncio.timeout(seconds + (job.kill_after or 0)):
        await turns.acquire()
        running = pool.submit(run_job, job)
        running.add_done_callback(lambda _: loop.call_soon_threadsafe(turns.release))
        return await asyncio.wrap_future(running)
