"""Drives the gate for one request to a model."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import TypeVar

from handrail.codec import Json
from handrail.dialects.dialect import Dialect, Request
from handrail.dialects.relay import Relay
from handrail.errors import Refusal, UpstreamFault
from handrail.gate.answer import Terms
from handrail.gate.gate import Gate, screen
from handrail.server.proxy.connection import Client
from handrail.server.proxy.hidden_calls import Asides
from handrail.server.proxy.offload import INLINE_BYTES, by_size
from handrail.server.proxy.providers import Asking
from handrail.server.proxy.visit import Visit
from handrail.server.state.lessons import from_refusals, subject_of
from handrail.server.worker import Worker
from handrail.store.database import Write, together
from handrail.upstreams.upstream import Incoming
from handrail_validators.conversation import Conversation

T = TypeVar("T")

_FRAMING = 200
_LINGER_SECONDS = 0.25


class Exchange(Visit):
    def __init__(self, worker: Worker, client: Client, dialect: Dialect) -> None:
        super().__init__(worker, client, dialect.name, dialect)
        self._relay: Relay | None = None
        self._least_work = 0

    async def serve(self, body: Json) -> None:
        request, asking = await self.admit(body)
        if request.wants_audio and self.guards.enforces_text:
            message = "Audio output cannot be checked, and this tenant checks text. Ask for text."
            raise Refusal(400, "audio_output", message)
        if self.client.is_big and any(guard.needs for guard in self.guards.text):
            self._least_work = INLINE_BYTES + 1  # At any sentence, they may read the whole request.
        store = self.worker.responses(self.caller.tenant)
        asides = Asides(store, self.dialect.name, self.caller.key.label)
        context = await self.context(request)
        has_calls = self.guards.tools and any(turn.calls for turn in context.conversation.turns)
        if has_calls and await asyncio.to_thread(asides.put_back, request, context.conversation):
            context = await self.context(request)
        gate_on = partial(Gate, self.guards, context, self.receipt)
        if changes := await self.driver.drive(screen(self.guards, context, self.receipt)):
            await self.on_request(request.change, changes)
        extras, terms = self._prepare(request, context.conversation)
        converse = partial(self._converse, request, extras, asking, partial(gate_on, terms))
        relay = await asking.with_fallbacks(converse)
        self.client.close()
        if self.guards.tools and ("tools" in asking.rejected or not request.offered):
            self.receipt.remarks["calculator"] = "rejected" if request.offered else "not_offered"
        ending = await by_size(relay.size // 8, lambda: relay.finish(self.receipt.to_json()))
        writes = [asides.saving(relay.aside, context.conversation)] if relay.aside else []
        if kept := relay.delivery:
            writes.append(store.saving(kept.id, kept.parent, kept.asked, kept.answered))
        writes += self._lessons(context.conversation)
        await self.record("completed", together(writes))
        if request.streamed:
            await self.client.end_stream(ending)
        else:
            headers = self.headers | {"x-handrail-verdict": self.receipt.verdict}
            await self.client.respond(200, ending, headers)

    def stream_error(self, refusal: Refusal) -> bytes:
        return self._relay.fail(refusal) if self._relay else b""

    def _prepare(self, request: Request, conversation: Conversation) -> tuple[Json, Terms]:
        """The fields that we add if the provider takes them, and the gate's terms."""
        tools = [guard.check.tool(conversation) for guard in self.guards.tools]
        extras = request.prepare() | request.offer(tools)
        if request.constraint and not request.structured:
            extras |= request.constrain(request.constraint)
        own = dict(zip(request.offered, self.guards.tools, strict=False))
        structured = request.structured or bool(request.constraint)
        return extras, Terms(request.streamed, structured, self.worker.limits.rounds, own)

    def _lessons(self, conversation: Conversation) -> list[Write]:
        if not self.caller.profile.lessons:
            return []
        subject = self.summary.subject = subject_of(conversation, self.receipt)
        cases = from_refusals(self.caller, self.receipt, subject)
        return list(map(self.worker.lessons.saving, cases))

    async def _converse(
        self, request: Request, extras: Json, asking: Asking, new_gate: Callable[[], Gate]
    ) -> Relay:
        """All the rounds with one upstream."""
        limits = self.worker.limits
        relay = self._relay = Relay(self.dialect, request, new_gate(), limits.held_size)
        while True:
            async with asking.send(self.dialect.path, request.body, extras) as incoming:
                self.headers = incoming.headers | {"x-handrail-id": self.receipt.id}
                if request.streamed:
                    self.client.expect_stream(
                        self.headers, relay.keepalive, limits.keepalive_seconds
                    )
                await self._pump(incoming, relay, request.streamed)
            if not await self.driver.drive(relay.close(), max(relay.size // 8, self._least_work)):
                return relay
            asking.may_fall_back = False
            if request.streamed:
                await self.client.write(relay.take())

    async def _pump(self, incoming: Incoming, relay: Relay, streamed: bool) -> None:
        try:
            async for chunk in incoming.chunks:
                dense = len(chunk) > INLINE_BYTES and len(chunk) - _FRAMING * chunk.count(b"data:")
                await self._work(relay.unread + dense, relay.feed, chunk)
                if (
                    streamed
                    and relay.began
                    and ((due := relay.take()) or not self.client.streaming)
                ):
                    await self.client.write(due)
                if relay.complete:
                    await _linger(incoming)
                    break
            await self._work(relay.unread, relay.drain)
        except UpstreamFault:
            if last := relay.take():
                await self.client.write(last)
            raise
        finally:
            self.summary.tokens = relay.tokens

    async def _work(self, size: int, step: Callable[..., T], *arguments: object) -> T:
        started = perf_counter()
        try:
            return await self.driver.step(max(size, self._least_work), step, *arguments)
        finally:
            self.summary.working_seconds += perf_counter() - started


async def _linger(incoming: Incoming) -> None:
    """The reply is complete. Reading to the end of the body lets its connection be used again."""
    with suppress(TimeoutError, UpstreamFault):
        async with asyncio.timeout(_LINGER_SECONDS):
            async for _ in incoming.chunks:
                pass
