"""Drives the gate for one request to a model."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import TypeVar

from handrail.codec import Json
from handrail.dialects.dialect import Dialect, Request
from handrail.errors import Refusal, UpstreamFault
from handrail.gate.answer import Terms
from handrail.gate.approval import ApprovalRequest, Decision
from handrail.gate.gate import Gate
from handrail.gate.judge import Pausing
from handrail.jobs import run_job
from handrail.server.approvals import await_decision
from handrail.server.asides import Asides
from handrail.server.asking import Asking
from handrail.server.client import Client
from handrail.server.lessons import from_refusals, subject_of
from handrail.server.relay import Relay
from handrail.server.service import Service
from handrail.server.visit import Visit
from handrail.store.database import Write, together
from handrail.upstreams.upstream import Incoming
from handrail_validators.conversation import Conversation
from handrail_validators.findings import Job, Report
from handrail_validators.guards import Context

T = TypeVar("T")

_INLINE_BYTES = 8192
"""More text than this at once is worked through on a thread, so that other requests go on."""
_FRAMING = 200
_LINGER_SECONDS = 0.25

# Apart from the default pool, so that slow guards cannot keep audit records waiting.
_THREADS = ThreadPoolExecutor(4, "handrail-guard")
# Apart again, so that a client's endless pattern keeps no other guard waiting.
_KILLABLE = ThreadPoolExecutor(4, "handrail-killable")


class Exchange(Visit):
    def __init__(self, service: Service, client: Client, dialect: Dialect) -> None:
        super().__init__(service, client, dialect.name, dialect)
        self._relay: Relay | None = None

    async def serve(self, body: Json) -> None:
        request, asking = await self.admit(body)
        store = self.service.responses(self.caller.tenant)
        asides = Asides(store, self.dialect.name, self.caller.key.name or "")
        context = await self._context(request)
        has_calls = self.guards.tools and any(turn.calls for turn in context.conversation.turns)
        if has_calls and await asyncio.to_thread(asides.put_back, request, context.conversation):
            context = await self._context(request)
        gate_on = partial(Gate, self.guards, context, self.receipt)
        if changes := await self._drive(gate_on(Terms()).screen()):
            await self.on_request(request.change, changes)
        extras, terms = self._prepare(request, context.conversation)
        converse = partial(self._converse, request, extras, asking, partial(gate_on, terms))
        relay = await asking.with_fallbacks(converse)
        self.client.close()
        if self.guards.tools and ("tools" in asking.rejected or not request.offered):
            self.receipt.remarks["calculator"] = "rejected" if request.offered else "not_offered"
        ending = relay.finish(self.receipt.to_json())
        writes = [asides.saving(relay.aside, context.conversation)] if relay.aside else []
        if kept := relay.delivery:
            writes.append(store.saving(kept.id, kept.parent, kept.asked, kept.answered))
        writes += self._lessons(context.conversation.question)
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
        return extras, Terms(request.streamed, structured, self.service.limits.rounds, own)

    def _lessons(self, question: str) -> list[Write]:
        if not self.caller.profile.lessons:
            return []
        subject = self.summary.subject = subject_of(question, self.receipt)
        cases = from_refusals(self.caller, self.receipt, subject)
        return list(map(self.service.lessons.saving, cases))

    async def _context(self, request: Request) -> Context:
        if request.wants_audio and self.guards.enforces_text:
            message = "Audio output cannot be checked, and this tenant checks text. Ask for text."
            raise Refusal(400, "audio_output", message)
        libraries, guarded = self.service.libraries, self.guards.names or self.summary.keeps_text
        scope, self.summary.library = libraries.scope(self.caller, self.client.headers)
        conversation = (
            await self.on_request(request.conversation_with_sources) if guarded else Conversation()
        )
        caller, lessons, self.summary.conversation = self.caller, [], conversation
        if settings := caller.profile.lessons:
            owner = None if settings.shared else caller.key.label
            lessons = await asyncio.to_thread(self.service.lessons.usable, caller.tenant, owner)
        return Context(conversation, scope, caller.key.role, lessons)

    async def _converse(
        self, request: Request, extras: Json, asking: Asking, new_gate: Callable[[], Gate]
    ) -> Relay:
        """All the rounds with one upstream."""
        limits = self.service.limits
        relay = self._relay = Relay(self.dialect, request, new_gate(), limits.held_size)
        while True:
            async with asking.send(self.dialect.path, request.body, extras) as incoming:
                self.headers = incoming.headers | {"x-handrail-id": self.receipt.id}
                if request.streamed:
                    self.client.expect_stream(
                        self.headers, relay.keepalive, limits.keepalive_seconds
                    )
                await self._pump(incoming, relay, request.streamed)
            if not await self._drive(relay.close()):
                return relay
            asking.may_fall_back = False
            if request.streamed:
                await self.client.write(relay.take())

    async def _pump(self, incoming: Incoming, relay: Relay, streamed: bool) -> None:
        try:
            async for chunk in incoming.chunks:
                dense = len(chunk) > _INLINE_BYTES and len(chunk) - _FRAMING * chunk.count(b"data:")
                await self._work(relay.unread + dense, relay.feed, chunk)
                if streamed and relay.began:
                    await self.client.write(relay.take())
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

    async def _work(self, size: int, step: Callable[..., None], *arguments: bytes) -> None:
        started = perf_counter()
        if size > _INLINE_BYTES:
            self.client.busy = True  # A keep-alive would use the relay from this thread meanwhile.
            await asyncio.get_running_loop().run_in_executor(_THREADS, step, *arguments)
            self.client.busy = False
        else:
            step(*arguments)
        self.summary.working_seconds += perf_counter() - started

    async def _drive(self, pausing: Pausing[T]) -> T:
        try:
            job = next(pausing)
            while True:
                if isinstance(job, ApprovalRequest):
                    job = pausing.send(await self._await_approval(job))
                    continue
                try:
                    reports = await self._run(job)
                except Exception as error:
                    job = pausing.throw(error)
                else:
                    job = pausing.send(reports)
        except StopIteration as done:
            result: T = done.value
            return result

    async def _await_approval(self, request: ApprovalRequest) -> Decision:
        started = perf_counter()
        decision = await await_decision(self.service.approvals, self.caller, request, self.receipt)
        self.summary.approval_seconds += perf_counter() - started
        return decision

    async def _run(self, job: Job) -> list[Report]:
        async with asyncio.timeout(self.service.limits.guard_seconds + (job.kill_after or 0)):
            pool = _KILLABLE if job.kill_after else _THREADS
            return await asyncio.get_running_loop().run_in_executor(pool, run_job, job)


async def _linger(incoming: Incoming) -> None:
    """The reply is complete. Reading to the end of the body lets its connection be used again."""
    with suppress(TimeoutError, UpstreamFault):
        async with asyncio.timeout(_LINGER_SECONDS):
            async for _ in incoming.chunks:
                pass
