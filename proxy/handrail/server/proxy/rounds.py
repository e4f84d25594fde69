"""The rounds with one provider: its bytes go into the relay, and what is released to the client."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from time import perf_counter

from handrail.codec import Json
from handrail.dialects.dialect import Request
from handrail.dialects.relay import Relay
from handrail.errors import UpstreamFault
from handrail.gate.gate import Gate
from handrail.server.proxy.offload import (
    ENCODING,
    PARSING,
    READING,
    SEARCHING,
    UNKNOWN_COST,
    is_slow,
)
from handrail.server.proxy.providers import Provider
from handrail.server.proxy.visit import Visit
from handrail.upstreams.upstream import Incoming

_FRAMING = 200
"""Bytes of each streamed frame that are no text."""
_LINGER_SECONDS = 0.25


class Rounds:
    def __init__(
        self, visit: Visit, provider: Provider, request: Request, extras: Json, gate: Gate
    ) -> None:
        self.provider = provider
        self.relay = Relay(visit.dialect, request, gate, visit.worker.limits.held_size)
        self.must_ask_again = False
        """The request has been extended with results or objections, for another round."""
        self._visit, self._request, self._extras = visit, request, extras
        # At any sentence, a guard that looks for sources may read the whole request.
        seeks_sources = any(check.derives for check in visit.lineup.text)
        weight = SEARCHING if seeks_sources else PARSING
        self._least_cost = (
            min(visit.summary.size * weight, UNKNOWN_COST) if visit.lineup.text else 0
        )
        if gate.is_slow:
            self._least_cost = UNKNOWN_COST

    async def play(self) -> None:
        visit, request, relay = self._visit, self._request, self.relay
        if self.must_ask_again and request.streamed:
            await visit.client.write(relay.take())
        await self.provider.ask(visit.dialect.path, request.body, self._extras, self._read)
        cost = max(relay.size * ENCODING, self._least_cost)
        self.must_ask_again = await visit.drive(relay.close(), cost)

    async def _read(self, incoming: Incoming) -> None:
        visit, relay = self._visit, self.relay
        visit.client.pass_on(incoming.headers | {"x-handrail-id": visit.receipt.id})
        if self._request.streamed:
            visit.client.expect_stream(relay, visit.worker.limits.keepalive_seconds)
        try:
            await self._pump(incoming)
        except UpstreamFault:
            if released := relay.take():
                await visit.client.write(released)
            raise
        finally:
            visit.summary.tokens = relay.tokens

    async def _pump(self, incoming: Incoming) -> None:
        client, relay = self._visit.client, self.relay
        while chunk := await incoming.more():
            size = relay.unread + len(chunk)
            if is_slow(size * READING):
                size -= _FRAMING * chunk.count(b"data:")
            await self._work(size, relay.feed, chunk)
            if self._request.streamed and relay.began:
                released = relay.take()
                if released or not client.streaming:
                    await client.write(released)
            if relay.complete:
                await _linger(incoming)
                break
        await self._work(relay.unread, relay.drain)

    async def _work(self, size: int, step: Callable[..., None], *arguments: object) -> None:
        started = perf_counter()
        try:
            await self._visit.step(max(size * READING, self._least_cost), step, *arguments)
        finally:
            self._visit.summary.working_seconds += perf_counter() - started


async def _linger(incoming: Incoming) -> None:
    """The reply is complete. Reading to the end of the body lets its connection be used again."""
    with suppress(TimeoutError, UpstreamFault):
        async with asyncio.timeout(_LINGER_SECONDS):
            while await incoming.more():
                pass
