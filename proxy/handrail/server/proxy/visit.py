"""An authenticated request: where its work runs, and its audit record, whatever becomes of it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress
from time import perf_counter
from typing import TypeVar

from handrail.codec import Json, dumps
from handrail.dialects.dialect import Dialect
from handrail.dialects.wire import string
from handrail.errors import Refusal, UpstreamError, UpstreamFault, store_unavailable
from handrail.gate.approval import ApprovalRequest
from handrail.gate.clock import Clock
from handrail.gate.inquiry import Inquiry
from handrail.gate.receipt import Receipt
from handrail.gate.referee import Pausing
from handrail.policy.model import lineup_of
from handrail.server.proxy.approvals import await_decision
from handrail.server.proxy.body import decompress, parse
from handrail.server.proxy.connection import Client, HungUp
from handrail.server.proxy.offload import PARSING, READING, UNKNOWN_COST, Share, is_slow
from handrail.server.state.lessons import from_refusals, subject_of
from handrail.server.telemetry.audit_entry import Summary
from handrail.server.worker import Worker
from handrail.store.database import StoreError, Write, together
from handrail.store.record import Record
from handrail_validators.findings import Job

T = TypeVar("T")

Serve = Callable[["Visit", Json], Awaitable[None]]

_FINDING_BYTES = 100

log = logging.getLogger("handrail")


class Visit:
    """The parts of a request's way read from this, and add only to `receipt` and `summary`."""

    def __init__(self, worker: Worker, client: Client, name: str, dialect: Dialect) -> None:
        """Raises Refusal for a bad key. With no tenant, that has no record."""
        self.worker, self.client, self.dialect = worker, client, dialect
        self.caller, self.credentials = worker.authenticate(client.headers)
        self.lineup = lineup_of(self.caller.profile)
        receipt_id, clock = next(worker.receipt_ids), Clock(worker.limits.guard_seconds)
        digest, mask = self.caller.profile.digest, self.lineup.needs.mask
        self.receipt = Receipt(digest, receipt_id, mask=mask, clock=clock)
        self.summary = Summary(self.caller, name, self.receipt, self.lineup.names)
        self.work = Share(worker.offload, self.caller.tenant, self.lineup.needs.waits)
        client.pass_on({"x-handrail-id": receipt_id})
        self.interactive = False
        """Whether a person sits at the client's prompt."""
        self._must_record = worker.config.settings.audit.required
        self._recorded = False

    async def run(self, serve: Serve) -> None:
        """`serve` is to call `record` before the last of its answer goes out."""
        try:
            await self._unless_hung_up(serve, await self._read_body())
        except HungUp:
            await self._record_if_possible("aborted")
        except Refusal as refusal:
            await self._refuse(refusal)
        except StoreError:
            await self._refuse(store_unavailable())
        except asyncio.CancelledError:
            message = "The server stopped before the reply was complete. Send the request again."
            await self._refuse(Refusal(503, "shutting_down", message))
        except Exception as error:
            log.error("request failed", exc_info=error, extra={"fields": {"id": self.receipt.id}})
            await self._refuse(Refusal(500, "internal_error", "Handrail failed. See its log."))
        finally:
            self.client.stop_keepalives()

    async def _unless_hung_up(self, serve: Serve, body: Json) -> None:
        """Cancelling `serve` closes the upstream connection, which stops the model."""

        async def watch() -> None:
            await self.client.hangs_up()
            if not self._recorded:
                hang_up.reschedule(0)

        try:
            async with asyncio.timeout(None) as hang_up:
                watcher = asyncio.create_task(watch())
                try:
                    await serve(self, body)
                finally:
                    watcher.cancel()
        except TimeoutError:
            if hang_up.expired():
                raise HungUp from None
            raise

    async def _read_body(self) -> Json:
        """And count the request against its quotas."""
        limits = self.worker.limits
        raw = await self.client.read(limits.request_size)
        encoding = self.client.headers.get("content-encoding", "").strip().lower()
        if encoding not in ("", "identity"):
            most = limits.request_size
            raw = await self.work.run(UNKNOWN_COST, decompress, raw, encoding, most)
        self.summary.size = self.work.size = len(raw)
        body = await self.by_request_size(parse, raw, limits)
        self.summary.started = perf_counter()
        self.summary.model = string(body.get("model"))[:512] or None
        if self._must_record and not self.worker.store_is_up:
            raise StoreError
        await self.worker.quotas.admit(self.caller, self.work)
        return body

    def by_request_size(self, work: Callable[..., T], *arguments: object) -> Awaitable[T]:
        """Work that grows with the size of the request."""
        return self.work.run(self.summary.size * PARSING, work, *arguments)

    async def step(self, cost: float, work: Callable[..., T], *arguments: object) -> T:
        """Work on the relay or the gate, which a keep-alive must not touch meanwhile."""
        if not is_slow(cost):
            return work(*arguments)
        self.client.busy = True
        try:
            return await self.work.run(cost, work, *arguments, clock=self.receipt.clock)
        finally:
            self.client.busy = False

    async def drive(self, pausing: Pausing[T], cost: float = 0) -> T:
        """Runs the gate to its end, getting it each job's reports and each decision it asks for."""
        answer: object = None
        while True:
            wanted = await self.step(cost, _resume, pausing, answer)
            if isinstance(wanted, StopIteration):
                result: T = wanted.value
                return result
            if isinstance(wanted, ApprovalRequest):
                started = perf_counter()
                answer = await await_decision(
                    self.worker.approvals,
                    self.caller,
                    wanted,
                    self.receipt,
                    interactive=self.interactive,
                    in_store=self.work.in_store,
                    end_user=self.summary.end_user,
                    public_url=self.worker.roster.public_url,
                )
                self.summary.approval_seconds += perf_counter() - started
                continue
            try:
                answer = await self._fulfil(wanted)
            except Exception as error:
                answer = error

    async def complete(self, writes: list[Write]) -> None:
        """Records a model's reply, with `writes` and whatever the guards need kept of it."""
        summary = self.summary
        if self.lineup.needs.lessons and summary.conversation is not None:
            summary.subject = subject_of(summary.conversation, self.receipt)
            cases = from_refusals(self.caller, self.receipt, summary.subject, summary.end_user)
            writes = [*writes, *map(self.worker.lessons.saving, cases)]
        await self.record("completed", together(writes))

    def _fulfil(self, wanted: Job | Inquiry) -> Awaitable[object]:
        if isinstance(wanted, Job):
            return self.work.finish(wanted, self.receipt.clock)
        # A tenant's own provider key goes only to the upstream that the client meant it for.
        upstream, key = self.summary.upstream, self.credentials.provider_key
        return self.worker.consultant.ask(wanted, {upstream: key} if upstream and key else {})

    async def record(self, status: str, also: Write | None = None) -> None:
        self._recorded = True
        summary, worker = self.summary, self.worker
        record = await self._draw_up(status)
        try:
            await worker.recorder.commit(record, also)
        except StoreError as error:
            log.error("audit failed", extra={"fields": {"id": record.id, "problem": str(error)}})
            worker.metrics.unrecorded.inc()
            if self._must_record:
                summary.report("failed", worker.metrics)
                message = "The audit record could not be written, so the reply is withheld."
                raise Refusal(503, "audit_unavailable", message) from None
        summary.report(status, worker.metrics)
        if worker.traces:
            worker.traces.add(record, self.client.headers)

    async def _draw_up(self, status: str) -> Record:
        """A server that is stopping would close the store before a thread had finished this."""
        summary, task = self.summary, asyncio.current_task()
        cost = _FINDING_BYTES * len(self.receipt.rulings) * READING
        if summary.keeps_text:  # Taking secrets out reads every character.
            cost += summary.text_size * (READING if self.receipt.mask else PARSING)
        if task and not task.cancelling():
            with suppress(asyncio.CancelledError):
                return await self.work.run(cost, summary.record, status)
        return summary.record(status)

    async def _refuse(self, refusal: Refusal) -> None:
        if self.client.answered:  # The server is stopping, and work after the reply is given up.
            return
        self.client.stop_keepalives()
        self.summary.error = refusal.code
        failed = isinstance(refusal, UpstreamFault) or refusal.status >= 500
        await self._record_if_possible("failed" if failed else "refused")
        if self.client.streaming:
            await self.client.fail_stream(refusal)
        elif isinstance(refusal, UpstreamError):
            await self.client.respond(refusal.status, refusal.body, refusal.headers)
        else:
            body = dumps(self.dialect.error(refusal))
            await self.client.respond(refusal.status, body, refusal.headers)

    async def _record_if_possible(self, status: str) -> None:
        if not self._recorded:
            with suppress(Refusal):
                await self.record(status)


def _resume(pausing: Pausing[T], answer: object) -> Job | Inquiry | ApprovalRequest | StopIteration:
    try:
        return pausing.throw(answer) if isinstance(answer, Exception) else pausing.send(answer)
    except StopIteration as done:
        return done
