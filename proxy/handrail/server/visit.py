"""An authenticated request, from its first byte to its audit record, whatever becomes of it."""

import asyncio
import logging
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from time import perf_counter
from urllib.parse import unquote

from handrail.codec import Json, dumps
from handrail.errors import Refusal, UpstreamError, UpstreamFault
from handrail.gate.guards import guards_of
from handrail.gate.receipt import Receipt
from handrail.server.client import Client, HungUp
from handrail.server.service import Service, presented_key
from handrail.server.summary import Summary
from handrail.store.database import StoreError
from handrail.upstreams.headers import for_provider
from handrail.upstreams.router import matches
from handrail.upstreams.upstream import Incoming, Outgoing, Upstream

log = logging.getLogger("handrail")


class Visit(ABC):
    def __init__(
        self, service: Service, client: Client, api: str, error: Callable[[Refusal], Json]
    ) -> None:
        """Raises Refusal for a bad key. With no tenant, that has no record."""
        self.service, self.client = service, client
        self.caller = service.authenticate(client.headers)
        self.guards = guards_of(self.caller.profile)
        self.receipt = Receipt(self.caller.profile.digest)
        self.summary = Summary(self.caller, api, self.receipt, [g.name for g in self.guards])
        self.headers = {"x-handrail-id": self.receipt.id}
        self._error = error
        self._recorded = False

    @abstractmethod
    async def serve(self, body: Json) -> None:
        """Answer the request, calling `record` before the last of the answer goes out."""

    async def run(self) -> None:
        try:
            body = await self.client.read_json(self.service.limits)
            self.summary.started = perf_counter()
            await self._unless_hung_up(body)
        except HungUp:
            await self._record_if_possible("aborted")
        except Refusal as refusal:
            await self._fail(refusal)
        except asyncio.CancelledError:  # The server is stopping.
            await self._record_if_possible("aborted")
            raise
        except Exception as error:
            log.error("request failed", exc_info=error, extra={"fields": {"id": self.receipt.id}})
            await self._fail(Refusal(500, "internal_error", "Handrail failed. See its log."))
        finally:
            self.client.close()

    def route(self, model: str, api: str) -> Upstream:
        self.summary.model = model
        if not matches(model, self.caller.profile.models):
            raise Refusal(403, "model_not_allowed", f"This key may not use the model `{model}`.")
        return self.service.router.route(model, api)

    @asynccontextmanager
    async def ask(self, upstream: Upstream, path: str, body: Json) -> AsyncIterator[Incoming]:
        key = presented_key(self.client.headers)
        query = "&".join(part for part in self.client.query.split("&") if key not in unquote(part))
        request = Outgoing(path, body, for_provider(self.client.headers, key), query)
        self.summary.upstream, started = upstream.name, perf_counter()
        try:
            async with upstream.send(request) as incoming:
                self.headers = incoming.headers | self.headers
                yield incoming
        except UpstreamFault as fault:
            self.service.metrics.upstream_failed(upstream.name, fault)
            raise
        finally:
            self.summary.upstream_seconds += perf_counter() - started

    async def record(self, status: str) -> None:
        self._recorded = True
        record = self.summary.record(status)
        try:
            await self.service.audit.commit(record)
        except StoreError as error:
            log.error("audit failed", extra={"fields": {"id": record.id, "problem": str(error)}})
            self.summary.report("failed", self.service.metrics)
            message = "The audit record could not be written, so the reply is withheld."
            raise Refusal(503, "audit_unavailable", message) from None
        self.summary.report(status, self.service.metrics)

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
        self.summary.error = refusal.code
        failed = isinstance(refusal, UpstreamFault) or refusal.status >= 500
        await self._record_if_possible("failed" if failed else "refused")
        if self.client.streaming:
            await self.client.end_stream(self.stream_error(refusal))
        elif isinstance(refusal, UpstreamError):
            headers = self.headers | dict(refusal.headers)
            await self.client.respond(refusal.status, refusal.body, headers)
        else:
            await self.client.respond(refusal.status, dumps(self._error(refusal)), self.headers)

    async def _record_if_possible(self, status: str) -> None:
        if not self._recorded:
            try:
                await self.record(status)
            except Refusal:
                return
