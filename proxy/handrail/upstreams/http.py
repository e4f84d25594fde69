"""A provider that speaks OpenAI's or Anthropic's API, reached with aiohttp."""

import asyncio
import math
import ssl
from collections.abc import AsyncGenerator, AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from handrail.codec import dumps
from handrail.errors import UpstreamError, UpstreamFault
from handrail.policy.config import UpstreamSettings
from handrail.upstreams.headers import for_client
from handrail.upstreams.upstream import Incoming, Outgoing, Upstream

_LARGEST_ERROR = 2**20


def new_session() -> aiohttp.ClientSession:
    """Tenants share it, so it keeps no cookies."""
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


class HttpUpstream(Upstream):
    session: aiohttp.ClientSession
    """Given once there is an event loop."""

    def __init__(
        self, name: str, settings: UpstreamSettings, key: str | None, tls: ssl.SSLContext | None
    ) -> None:
        super().__init__(name, settings)
        base, _, self._query = (settings.base_url or "").partition("?")
        self._base, self._key, self._tls = base.rstrip("/"), key, tls
        if settings.api == "anthropic":
            self._base = self._base.removesuffix("/v1") + "/v1"
        self._proxy = proxy_for(base)
        self._timeout = aiohttp.ClientTimeout(connect=settings.timeouts.connect)

    @asynccontextmanager
    async def send(self, request: Outgoing) -> AsyncIterator[Incoming]:
        query = "&".join(filter(None, [self._query, request.query]))
        started = asyncio.get_running_loop().time()
        async with self.within("first_byte"):
            try:
                response = await self.session.request(
                    "GET" if request.body is None else "POST",
                    f"{self._base}{request.path}{'?' if query else ''}{query}",
                    data=None if request.body is None else dumps(request.body),
                    headers=self._headers(request),
                    allow_redirects=False,
                    timeout=self._timeout,
                    proxy=self._proxy,
                    ssl=self._tls or True,
                )
            except aiohttp.ConnectionTimeoutError:
                raise self.timed_out("connect") from None
            except aiohttp.ClientError as error:
                raise self._fault("unreachable", "could not be reached", error) from None
        async with response, aclosing(self._chunks(response, started)) as chunks:
            incoming = Incoming(for_client(response.headers), chunks)
            if 300 <= response.status < 400:
                message = f"Upstream `{self.name}` redirects elsewhere. Check its `base_url`."
                raise UpstreamFault("redirect", message)
            if response.status >= 400:
                headers = incoming.headers | {"content-type": response.content_type}
                raise UpstreamError(response.status, await incoming.read(_LARGEST_ERROR), headers)
            yield incoming

    def _headers(self, request: Outgoing) -> dict[str, str]:
        headers = {"content-type": "application/json", **request.headers}
        key, anthropic = request.key or self._key, self.settings.api == "anthropic"
        if anthropic:
            headers.setdefault("anthropic-version", "2023-06-01")
        if key and anthropic and not key.startswith("sk-ant-oat"):  # That is an OAuth token.
            headers["x-api-key"] = key
        elif key:
            headers["authorization"] = f"Bearer {key}"
        return headers

    async def _chunks(
        self, response: aiohttp.ClientResponse, started: float
    ) -> AsyncGenerator[bytes]:
        content, loop = response.content, asyncio.get_running_loop()
        timeouts = self.settings.timeouts
        watch = _Watch(self, content, started + timeouts.first_byte)
        try:
            while not content.at_eof():
                if not (chunk := content.read_nowait()):
                    if watch.timer is None:
                        watch.look()
                    chunk = await content.readany()
                # Time that a slow client takes is not counted.
                watch.wait, watch.deadline = "idle", math.inf
                if chunk:
                    yield chunk
                watch.deadline = loop.time() + timeouts.idle
        except aiohttp.ClientError as error:
            raise self._fault("cut_short", "broke off its reply", error) from None
        finally:
            if watch.timer:
                watch.timer.cancel()

    def _fault(self, code: str, what: str, error: Exception) -> UpstreamFault:
        return UpstreamFault(code, f"Upstream `{self.name}` {what} ({type(error).__name__}).")


@dataclass(slots=True)
class _Watch:
    """One timer for a whole body, since setting one for each token is costly."""

    upstream: Upstream
    content: aiohttp.StreamReader
    deadline: float
    wait: str = "first_byte"
    timer: asyncio.TimerHandle | None = None

    def look(self) -> None:
        loop, idle = asyncio.get_running_loop(), self.upstream.settings.timeouts.idle
        if loop.time() >= self.deadline:
            self.content.set_exception(self.upstream.timed_out(self.wait))
        else:
            self.timer = loop.call_at(min(self.deadline, loop.time() + idle), self.look)


def proxy_for(url: str) -> str | None:
    """Read once: aiohttp's own `trust_env` would do it on a thread for each request."""
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
