"""Runs the gate's jobs off the event loop, within a time limit."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from handrail_validators.findings import Job, Report

# Apart from the default pool, so that slow guards cannot keep audit records waiting.
_THREADS = ThreadPoolExecutor(4, "handrail-job")


async def run_job(job: Job, seconds: float) -> list[Report]:
    async with asyncio.timeout(seconds):
        return await asyncio.get_running_loop().run_in_executor(_THREADS, lambda: list(job.run()))
