"""Whatever one tenant has under way, another's work starts."""

import asyncio
import time
from threading import Event

import pytest

from handrail.gate.clock import Clock, NeverBegun
from handrail.gate.receipt import Receipt
from handrail.gate.referee import Referee
from handrail.guards import OnTurn
from handrail.server.proxy.offload import UNKNOWN_COST, Offload, Share
from handrail_validators.findings import Consultation, Job

KINDS = {
    "small": lambda share, work: share.run(UNKNOWN_COST, work),
    "large": lambda share, work: share.run(100_000, work),
    "huge": lambda share, work: share.run(10_000_000, work),
    "job": lambda share, work: share.finish(Job(work), Clock()),
    "killable": lambda share, work: share.finish(Job(work, kill_after=60), Clock()),
    "store": lambda share, work: share.in_store(work),
}


@pytest.mark.parametrize("kind", KINDS)
def test_work_starts_while_other_tenants_hold_all_that_they_can(kind):
    offload, ending, start = Offload(60), Event(), KINDS[kind]
    offload.processes.run = lambda job: job.run()  # It is the threads that run out.
    others = 3 if kind == "killable" else 40

    async def race():
        shares = [Share(offload, f"other{number}", True) for number in range(others)]
        held = asyncio.gather(*(start(share, ending.wait) for share in shares * 10))
        await asyncio.sleep(0)
        try:
            return await asyncio.wait_for(start(Share(offload, "acme", True), lambda: ["ran"]), 10)
        finally:
            ending.set()
            await held

    assert asyncio.run(race()) == ["ran"]


def test_a_guard_is_not_charged_for_the_time_that_its_job_is_queued():
    share, receipt = Share(Offload(60), "acme", False, size=200_000), Receipt("", clock=Clock(0.5))
    pausing = Referee(receipt).hand_over(OnTurn(tuple, name="instant"), tuple, size=None)

    async def queue():
        ahead = asyncio.create_task(share.run(50_000, time.sleep, 0.6))
        await asyncio.sleep(0)
        return await asyncio.gather(share.finish(next(pausing), receipt.clock), ahead)

    with pytest.raises(StopIteration):
        pausing.send(asyncio.run(queue())[0])
    assert (list(receipt.clock.seconds), receipt.clock.overdue) == (["instant"], set())


def test_a_job_whose_time_runs_out_in_the_queue_says_so():
    share, receipt = Share(Offload(0.1), "acme", False, size=200_000), Receipt("", clock=Clock(0.1))
    pausing = Referee(receipt).hand_over(OnTurn(tuple, "block", name="instant"), tuple, size=None)

    async def queue():
        ending = Event()
        ahead = asyncio.create_task(share.run(50_000, ending.wait))
        await asyncio.sleep(0)
        with pytest.raises(TimeoutError) as late:
            await share.finish(next(pausing), receipt.clock)
        ending.set()
        await ahead
        return late.value

    with pytest.raises(StopIteration):
        pausing.throw(asyncio.run(queue()))
    [ruling] = receipt.rulings
    assert (ruling.action, receipt.clock.overdue) == ("block", set())
    assert "still waiting for its turn" in ruling.message


def test_a_judge_that_was_never_asked_is_not_blamed():
    receipt, check = Receipt(""), OnTurn(tuple, "block", name="grounding")
    pausing = Referee(receipt).consult(check, Consultation("judge", "", {}, {}, tuple))
    next(pausing)
    with pytest.raises(StopIteration):
        pausing.throw(NeverBegun())
    [ruling] = receipt.rulings
    assert ruling.message.endswith("still waiting for its turn, behind other work.")
