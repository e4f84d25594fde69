"""A provider that speaks OpenAI's or Anthropic's API, reached with aiohttp."""

import asyncio
import math
import ssl
from contextlib import aclosing
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import aiohttp

from handrail.codec import dumps
from handrail.errors import UpstreamError, UpstreamFault
from handrail.policy.config import UpstreamSettings
from handrail.upstreams.headers import for_client
from handrail.upstreams.upstream import Incoming, Outgoing, Upstream, Within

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

    async def send(self, request: Outgoing) -> Incoming:
        query = "&".join(filter(None, [self._query, request.query]))
        started = asyncio.get_running_loop().time()
        async with Within(self, "first_byte"):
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
                raise _fault(self, "unreachable", "could not be reached", error) from None
        reply = _Reply(self, response, started)
        if response.status < 300:
            return reply
        async with aclosing(reply):
            if response.status < 400:
                message = f"Upstream `{self.name}` redirects elsewhere. Check its `base_url`."
                raise UpstreamFault("redirect", message)
            headers = reply.headers | {"content-type": response.content_type}
            raise UpstreamError(response.status, await reply.read(_LARGEST_ERROR), headers)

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


class _Reply(Incoming):
    """One timer watches the whole body, since setting one for each token is costly."""

    def __init__(self, upstream: Upstream, response: aiohttp.ClientResponse, asked: float) -> None:
        self.headers = for_client(response.headers)
        self._upstream, self._response = upstream, response
        self._timeouts, self._loop = upstream.settings.timeouts, asyncio.get_running_loop()
        self._wait, self._deadline = "first_byte", asked + self._timeouts.first_byte
        self._timer: asyncio.TimerHandle | None = None

    async def more(self) -> bytes:
        content = self._response.content
        if content.at_eof():
            return b""
        if self._wait == "idle":
            self._deadline = self._loop.time() + self._timeouts.idle
        if not (self._timer or content.is_eof()):
            self._look()
        try:
            return await content.readany()
        except aiohttp.ClientError as error:
            raise _fault(self._upstream, "cut_short", "broke off its reply", error) from None
        finally:  # Time that a slow client takes is not counted.
            self._wait, self._deadline = "idle", math.inf

    async def aclose(self) -> None:
        if self._timer:
            self._timer.cancel()
        self._response.release()

    def _look(self) -> None:
        now = self._loop.time()
        if now >= self._deadline:
            self._response.content.set_exception(self._upstream.timed_out(self._wait))
        else:
            at = min(self._deadline, now + self._timeouts.idle)
            self._timer = self._loop.call_at(at, self._look)


def _fault(upstream: Upstream, code: str, what: str, error: Exception) -> UpstreamFault:
    return UpstreamFault(code, f"Upstream `{upstream.name}` {what} ({type(error).__name__}).")


def proxy_for(url: str) -> str | None:
    """Read once: aiohttp's own `trust_env` would do it on a thread for each request."""
    parts = urlsplit(url)
    proxy = getproxies().get(parts.scheme)
    if not proxy or proxy_bypass(parts.netloc):
        return None
    return proxy if "://" in proxy else f"http://{proxy}"
