"""Runs the gate's steps for one request, and gets it what it pauses for."""

from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

from handrail.gate.approval import ApprovalRequest, Decision
from handrail.gate.judge import Pausing
from handrail.server.proxy.approvals import await_decision
from handrail.server.proxy.connection import Client
from handrail.server.proxy.offload import by_size, finish_job
from handrail.server.telemetry.audit_entry import Summary
from handrail.server.worker import Worker
from handrail_validators.findings import Job

T = TypeVar("T")


class Driver:
    def __init__(self, worker: Worker, client: Client, summary: Summary) -> None:
        self._worker, self._client, self._summary = worker, client, summary

    async def step(self, size: int, step: Callable[..., T], *arguments: object) -> T:
        self._client.busy = True  # A keep-alive would use the relay from the loop meanwhile.
        try:
            return await by_size(size, step, *arguments)
        finally:
            self._client.busy = False

    async def drive(self, pausing: Pausing[T], size: int = 0) -> T:
        answer: object = None
        while True:
            wanted = await self.step(size, _resume, pausing, answer)
            if isinstance(wanted, StopIteration):
                result: T = wanted.value
                return result
            if isinstance(wanted, ApprovalRequest):
                answer = await self._await_approval(wanted)
                continue
            tenant, seconds = self._summary.caller.tenant, self._worker.limits.guard_seconds
            try:
                answer = await finish_job(wanted, tenant, seconds)
            except Exception as error:
                answer = error

    async def _await_approval(self, request: ApprovalRequest) -> Decision:
        summary, started = self._summary, perf_counter()
        approvals = self._worker.approvals
        decision = await await_decision(approvals, summary.caller, request, summary.receipt)
        summary.approval_seconds += perf_counter() - started
        return decision


def _resume(pausing: Pausing[T], answer: object) -> Job | ApprovalRequest | StopIteration:
    try:
        return pausing.throw(answer) if isinstance(answer, Exception) else pausing.send(answer)
    except StopIteration as done:
        return done
