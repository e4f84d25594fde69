"""An authenticated request, from its first byte to its audit record, whatever becomes of it."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter
from typing import TypeVar

from handrail.codec import Json, dumps
from handrail.dialects.dialect import Dialect, Request
from handrail.dialects.wire import string
from handrail.errors import Refusal, UpstreamError, UpstreamFault, store_unavailable
from handrail.gate.lineup import guards_of
from handrail.gate.receipt import Receipt
from handrail.server.proxy.admission import admit_ids, admit_models, admit_tools
from handrail.server.proxy.connection import Client, HungUp
from handrail.server.proxy.driver import Driver
from handrail.server.proxy.offload import by_size
from handrail.server.proxy.providers import Asking
from handrail.server.telemetry.audit_entry import Summary
from handrail.server.worker import Worker
from handrail.store.database import StoreError, Write
from handrail_validators.conversation import Conversation
from handrail_validators.guards import Context

T = TypeVar("T")

_FINDING_BYTES = 100

log = logging.getLogger("handrail")


class Visit(ABC):
    def __init__(self, worker: Worker, client: Client, name: str, dialect: Dialect) -> None:
        """Raises Refusal for a bad key. With no tenant, that has no record."""
        self.worker, self.client, self.dialect = worker, client, dialect
        self.caller, self._credentials = worker.authenticate(client.headers)
        self.guards = guards_of(self.caller.profile)
        self.receipt = Receipt(self.caller.profile.digest, mask=self.guards.mask)
        self.summary = Summary(self.caller, name, self.receipt, self.guards.names)
        self.driver = Driver(worker, client, self.summary)
        self.headers = {"x-handrail-id": self.receipt.id}
        self._must_record = worker.config.settings.audit.required
        self._recorded = False

    @abstractmethod
    async def serve(self, body: Json) -> None:
        """Answer the request, calling `record` before the last of the answer goes out."""

    async def run(self) -> None:
        try:
            body = await self.client.read_json(self.worker.limits)
            self.summary.started = perf_counter()
            self.summary.model = string(body.get("model"))[:512] or None
            if self._must_record and not self.worker.store_is_up:
                raise StoreError
            await self.worker.quotas.admit(self.caller)
            await self._unless_hung_up(body)
        except HungUp:
            await self._record_if_possible("aborted")
        except Refusal as refusal:
            await self._fail(refusal)
        except StoreError:
            await self._fail(store_unavailable())
        except asyncio.CancelledError:
            message = "The server stopped before the reply was complete. Send the request again."
            await self._fail(Refusal(503, "shutting_down", message))
        except Exception as error:
            log.error("request failed", exc_info=error, extra={"fields": {"id": self.receipt.id}})
            await self._fail(Refusal(500, "internal_error", "Handrail failed. See its log."))
        finally:
            self.client.close()

    def route(self, model: str) -> Asking:
        admit_models([model], self.caller.profile)
        upstreams = self.worker.router.route(model, self.dialect.api)
        return Asking(upstreams, self.client, self._credentials, self.summary, self.worker.metrics)

    async def admit(self, body: Json) -> tuple[Request, Asking]:
        """Read a request for a model, and make it stand on its own."""
        request, profile = await self.on_request(self.dialect.request, body), self.caller.profile
        self.summary.user = request.end_user
        asking = self.route(request.model)
        admit_models(request.models, profile)
        if not asking.on_own_account:
            await self.on_request(admit_ids, body, profile)
        if request.refers_back:
            await asyncio.to_thread(request.recall, self.worker.responses(self.caller.tenant))
        await self.on_request(admit_tools, request.provider_tools(), profile)
        return request, asking

    async def context(self, request: Request) -> Context:
        caller, summary, lessons = self.caller, self.summary, []
        scope, summary.library = self.worker.libraries.scope(caller, self.client.headers)
        summary.conversation = Conversation()
        if self.guards.names or summary.keeps_text:
            summary.conversation = await self.on_request(request.conversation_with_sources)
        if settings := caller.profile.lessons:
            owner = None if settings.shared else caller.key.label
            lessons = await asyncio.to_thread(self.worker.lessons.usable, caller.tenant, owner)
        return Context(summary.conversation, scope, caller.key.role, lessons)

    async def on_request(self, work: Callable[..., T], *arguments: object) -> T:
        """Work that grows with the request. For a big one it runs on a thread."""
        if self.client.is_big:
            return await asyncio.to_thread(work, *arguments)
        return work(*arguments)

    async def record(self, status: str, also: Write | None = None) -> None:
        self._recorded = True
        summary, worker = self.summary, self.worker
        size = _FINDING_BYTES * len(self.receipt.rulings)
        if summary.keeps_text:  # Taking secrets out reads every character.
            size += self.client.size // (1 if self.guards.mask else 32)
        record = await by_size(size, summary.record, status)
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

    def stream_error(self, refusal: Refusal) -> bytes:
        return b""

    async def _unless_hung_up(self, body: Json) -> None:
        """Cancelling `serve` closes the upstream connection, which stops the model."""
        try:
            async with asyncio.timeout(None) as hang_up:
                watcher = asyncio.create_task(self._watch(hang_up))
                try:
                    await self.serve(body)
                finally:
                    watcher.cancel()
        except TimeoutError:
            if hang_up.expired():
                raise HungUp from None
            raise

    async def _watch(self, hang_up: asyncio.Timeout) -> None:
        await self.client.hangs_up()
        if not self._recorded:
            hang_up.reschedule(0)

    async def _fail(self, refusal: Refusal) -> None:
        self.client.close()
        self.summary.error = refusal.code
        failed = isinstance(refusal, UpstreamFault) or refusal.status >= 500
        await self._record_if_possible("failed" if failed else "refused")
        if self.client.streaming:
            await self.client.end_stream(self.stream_error(refusal))
            return
        body = (
            refusal.body
            if isinstance(refusal, UpstreamError)
            else dumps(self.dialect.error(refusal))
        )
        await self.client.respond(refusal.status, body, {**self.headers, **refusal.headers})

    async def _record_if_possible(self, status: str) -> None:
        if not self._recorded:
            with suppress(Refusal):
                await self.record(status)
