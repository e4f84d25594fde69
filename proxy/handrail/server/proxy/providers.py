"""One request's dealings with providers: its headers, aliases and fallbacks."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import aclosing
from dataclasses import replace
from time import perf_counter
from typing import TypeVar
from urllib.parse import unquote

from handrail.codec import Json
from handrail.dialects.extras import LASTING, send_with
from handrail.errors import UpstreamFault
from handrail.server.proxy.visit import Visit
from handrail.upstreams.headers import for_provider
from handrail.upstreams.upstream import Incoming, Outgoing, Upstream, Within

T = TypeVar("T")

_MOST_REMEMBERED = 1000


class Provider:
    def __init__(self, visit: Visit, upstream: Upstream) -> None:
        self._visit, self._upstream = visit, upstream
        self.rejected: set[str] = set()
        """The extras that it would not take."""

    async def ask(
        self, path: str, body: Json, extras: Json, read: Callable[[Incoming], Awaitable[T]]
    ) -> T:
        """`extras` are fields that we can do without, if this provider rejects them."""
        visit, upstream = self._visit, self._upstream
        key, own_key = visit.credentials.key, visit.credentials.provider_key
        model = upstream.settings.aliases.get(body["model"]) or body["model"]
        query = visit.client.query
        if query:
            query = "&".join(part for part in query.split("&") if key not in unquote(part))
        headers = for_provider(visit.client.headers, key, own_account=bool(own_key))
        request = Outgoing(path, body | {"model": model}, headers, query, own_key)
        visit.summary.upstream, started = upstream.name, perf_counter()
        try:
            async with Within(upstream, "total"):
                incoming = await self._send(request, extras, (upstream.name, path, model))
                async with aclosing(incoming):
                    return await read(incoming)
        except UpstreamFault as fault:
            visit.worker.metrics.upstream_failed(upstream.name, fault)
            raise
        finally:
            visit.summary.upstream_seconds += perf_counter() - started

    async def _send(self, request: Outgoing, extras: Json, kind: tuple[str, str, str]) -> Incoming:
        if not extras:
            return await self._upstream.send(request)
        remembered = self._visit.worker.rejected_extras
        self.rejected.update(remembered.get(kind, ()))

        def send(kept: Json) -> Awaitable[Incoming]:
            return self._upstream.send(replace(request, body=(request.body or {}) | kept))

        incoming = await send_with(extras, self.rejected, send)
        if self.rejected & LASTING and len(remembered) < _MOST_REMEMBERED:
            remembered[kind] = self.rejected & LASTING
        return incoming


async def first_to_answer(
    visit: Visit, upstreams: Sequence[Upstream], attempt: Callable[[Provider], Awaitable[T]]
) -> T:
    """The next is tried after a passing fault, unless the client has been sent anything."""
    *firsts, last = upstreams
    for upstream in firsts:
        try:
            return await attempt(Provider(visit, upstream))
        except UpstreamFault as fault:
            if visit.client.streaming or not fault.may_pass:
                raise
            visit.client.stop_keepalives()
    return await attempt(Provider(visit, last))
