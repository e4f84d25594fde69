"""One request's dealings with providers: its headers, aliases and fallbacks."""

from collections.abc import AsyncIterator, Awaitable, Callable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from time import perf_counter
from typing import TypeVar
from urllib.parse import unquote

from handrail.codec import Json
from handrail.dialects.extras import LASTING, blamed
from handrail.errors import UpstreamFault
from handrail.server.auth import Credentials
from handrail.server.proxy.connection import Client
from handrail.server.telemetry.audit_entry import Summary
from handrail.server.telemetry.metrics import Metrics
from handrail.upstreams.headers import for_provider
from handrail.upstreams.upstream import Incoming, Outgoing, Upstream

T = TypeVar("T")

_MOST_REMEMBERED = 1000
_unwanted: dict[tuple[str, str, str], set[str]] = {}
"""The extras that each upstream's models have rejected, on each path."""


class Asking:
    def __init__(
        self,
        upstreams: Sequence[Upstream],
        client: Client,
        credentials: Credentials,
        summary: Summary,
        metrics: Metrics,
    ) -> None:
        self.may_fall_back = True
        self.rejected: set[str] = set()
        """The extras that the provider would not take."""
        self._client, self._summary, self._metrics = client, summary, metrics
        self._credentials = credentials
        # A tenant's own key is for one provider, and must not be shown to another.
        self._upstreams = upstreams[:1] if credentials.provider_key else upstreams
        self._upstream = upstreams[0]

    @property
    def on_own_account(self) -> bool:
        """litellm may ignore a key, and sign in as the server."""
        return bool(self._credentials.provider_key) and self._upstream.settings.api != "litellm"

    async def with_fallbacks(self, attempt: Callable[[], Awaitable[T]]) -> T:
        for upstream in self._upstreams[:-1]:
            self._upstream = upstream
            try:
                return await attempt()
            except UpstreamFault as fault:
                passing = fault.status in (408, 429) or fault.status >= 500
                if not (passing and self.may_fall_back) or self._client.streaming:
                    raise
                self._client.close()
                self.rejected.clear()
        self._upstream = self._upstreams[-1]
        return await attempt()

    @asynccontextmanager
    async def send(self, path: str, body: Json, extras: Json) -> AsyncIterator[Incoming]:
        """`extras` are fields that we can do without, if this provider rejects them."""
        upstream, key, own_key = (
            self._upstream,
            self._credentials.key,
            self._credentials.provider_key,
        )
        model = upstream.settings.aliases.get(body["model"]) or body["model"]
        query = self._client.query
        query = query and "&".join(part for part in query.split("&") if key not in unquote(part))
        headers = for_provider(self._client.headers, key, own_account=bool(own_key))
        request = Outgoing(path, body | {"model": model}, headers, query, own_key)
        self._summary.upstream, started = upstream.name, perf_counter()
        try:
            async with upstream.within("total"), AsyncExitStack() as stack:
                yield await self._open(stack, request, extras, (upstream.name, path, model))
        except UpstreamFault as fault:
            self._metrics.upstream_failed(upstream.name, fault)
            raise
        finally:
            self._summary.upstream_seconds += perf_counter() - started

    async def _open(
        self, stack: AsyncExitStack, request: Outgoing, extras: Json, kind: tuple[str, str, str]
    ) -> Incoming:
        self.rejected |= _unwanted.get(kind, set())
        while True:
            kept = {key: value for key, value in extras.items() if key not in self.rejected}
            try:
                extended = replace(request, body=(request.body or {}) | kept) if kept else request
                incoming = await stack.enter_async_context(self._upstream.send(extended))
            except UpstreamFault as fault:
                if not (rejected := blamed(fault, kept)):
                    raise
                self.rejected |= rejected
                continue
            if self.rejected & LASTING and len(_unwanted) < _MOST_REMEMBERED:
                _unwanted[kind] = self.rejected & LASTING
            return incoming
