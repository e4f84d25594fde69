"""Where work runs that would hold up the event loop. Each kind waits only behind its own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from handrail.jobs import run_job
from handrail_validators.findings import Job, Report

T = TypeVar("T")

INLINE_BYTES = 8192
_HUGE_BYTES = 256 * 1024

_GUARDS = ThreadPoolExecutor(4, "handrail-guard")
_HUGE = ThreadPoolExecutor(2, "handrail-huge")
_KILLABLE = ThreadPoolExecutor(4, "handrail-killable")


async def by_size(size: int, work: Callable[..., T], *arguments: object) -> T:
    """`size` is how many bytes of text it has to get through."""
    if size <= INLINE_BYTES:
        return work(*arguments)
    pool = _HUGE if size > _HUGE_BYTES else _GUARDS
    return await asyncio.get_running_loop().run_in_executor(pool, work, *arguments)


async def finish_job(job: Job, seconds: float) -> list[Report]:
    async with asyncio.timeout(seconds + (job.kill_after or 0)):
        pool = _KILLABLE if job.kill_after else _GUARDS
        return await asyncio.get_running_loop().run_in_executor(pool, run_job, job)
