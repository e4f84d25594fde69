"""Drives the gate for one request to a model."""

import asyncio
from collections.abc import Callable
from time import perf_counter
from typing import TypeVar

from handrail.codec import Json
from handrail.dialects.dialect import Dialect, Request
from handrail.errors import Refusal, UpstreamFault
from handrail.gate.gate import Gate
from handrail.gate.judge import Pausing
from handrail.server.client import Client
from handrail.server.jobs import run_job
from handrail.server.relay import Relay
from handrail.server.service import Service
from handrail.server.visit import Visit
from handrail.upstreams.upstream import Incoming
from handrail_validators.guards import Context

T = TypeVar("T")

_INLINE_BYTES = 96 * 1024
"""More than this at once is worked through on a thread, so that other requests go on."""


class Exchange(Visit):
    def __init__(self, service: Service, client: Client, dialect: Dialect) -> None:
        super().__init__(service, client, dialect.name, dialect.error)
        self._dialect = dialect
        self._relay: Relay | None = None

    async def serve(self, body: Json) -> None:
        request = self._dialect.request(body)
        upstream = self.route(request.model, self._dialect.api)
        gate = self._open_gate(request)
        for text in await self._drive(gate.screen()):
            request.instruct(text)
        relay = self._relay = Relay(self._dialect, request, gate, self.service.limits.held_size)
        while True:
            async with self.ask(upstream, self._dialect.path, request.body) as incoming:
                if request.streamed and not self.client.streaming:
                    seconds = self.service.limits.keepalive_seconds
                    await self.client.start_stream(self.headers, relay.keepalive, seconds)
                await self._pump(incoming, relay)
            if not await self._drive(relay.close()):
                break
            await self.client.write(relay.take())
        ending = relay.finish(self.receipt.to_json())
        await self.record("completed")
        if request.streamed:
            await self.client.end_stream(ending)
        else:
            headers = self.headers | {"x-handrail-verdict": self.receipt.verdict}
            await self.client.respond(200, ending, headers)

    def stream_error(self, refusal: Refusal) -> bytes:
        return self._relay.fail(refusal) if self._relay else b""

    def _open_gate(self, request: Request) -> Gate:
        if request.wants_audio and self.guards.enforces_text:
            message = "Audio output cannot be checked, and this tenant checks text. Ask for text."
            raise Refusal(400, "audio_output", message)
        scope, self.summary.library = self.service.libraries.scope(
            self.caller.tenant, self.client.headers
        )
        context = Context(request.conversation(), scope, self.caller.key.role)
        return Gate(self.guards, context, self.receipt, self.service.limits.rounds)

    async def _pump(self, incoming: Incoming, relay: Relay) -> None:
        try:
            async for chunk in incoming.chunks:
                await self._work(relay.unread + len(chunk), relay.feed, chunk)
                await self.client.write(relay.take())
            await self._work(relay.unread, relay.drain)
        except UpstreamFault:
            await self.client.write(relay.take())
            raise
        finally:
            self.summary.tokens = relay.tokens

    async def _work(self, size: int, step: Callable[..., None], *arguments: bytes) -> None:
        started = perf_counter()
        if size > _INLINE_BYTES:
            await asyncio.to_thread(step, *arguments)
        else:
            step(*arguments)
        self.summary.working_seconds += perf_counter() - started

    async def _drive(self, pausing: Pausing[T]) -> T:
        try:
            job = next(pausing)
            while True:
                try:
                    reports = await run_job(job, self.service.limits.guard_seconds)
                except Exception as error:
                    job = pausing.throw(error)
                else:
                    job = pausing.send(reports)
        except StopIteration as done:
            result: T = done.value
            return result
