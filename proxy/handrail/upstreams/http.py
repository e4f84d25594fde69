"""A provider that speaks OpenAI's or Anthropic's API, reached with aiohttp."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import aiohttp

from handrail.codec import dumps
from handrail.errors import UpstreamError, UpstreamFault
from handrail.policy.config import UpstreamSettings
from handrail.upstreams.headers import for_client
from handrail.upstreams.upstream import Incoming, Outgoing

_LARGEST_ERROR = 2**20
_TIMEOUT = aiohttp.ClientTimeout(sock_connect=10, sock_read=600)


def new_session() -> aiohttp.ClientSession:
    """Tenants share it, so it keeps no cookies."""
    connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=4)
    return aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())


class HttpUpstream:
    def __init__(
        self, name: str, settings: UpstreamSettings, key: str | None, session: aiohttp.ClientSession
    ) -> None:
        self.name = name
        self._api, self._session = settings.api, session
        base, _, self._query = settings.base_url.partition("?")
        self._base = base.rstrip("/")
        self._headers = {"content-type": "application/json"}
        if settings.api == "anthropic":
            self._base = self._base.removesuffix("/v1") + "/v1"
            self._headers |= {"anthropic-version": "2023-06-01"} | (
                {"x-api-key": key} if key else {}
            )
        elif key:
            self._headers["authorization"] = f"Bearer {key}"

    def speaks(self, api: str) -> bool:
        return api == self._api

    @asynccontextmanager
    async def send(self, request: Outgoing) -> AsyncIterator[Incoming]:
        query = "&".join(filter(None, [self._query, request.query]))
        try:
            response = await self._session.request(
                "GET" if request.body is None else "POST",
                f"{self._base}{request.path}{'?' if query else ''}{query}",
                data=None if request.body is None else dumps(request.body),
                headers={**self._headers, **request.headers},
                allow_redirects=False,
                timeout=_TIMEOUT,
            )
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._fault(error, "unreachable", "could not be reached") from None
        async with response:
            incoming = Incoming(for_client(response.headers), self._chunks(response))
            if 300 <= response.status < 400:
                message = f"Upstream `{self.name}` redirects elsewhere. Check its `base_url`."
                raise UpstreamFault("redirect", message)
            if response.status >= 400:
                headers = incoming.headers | {"content-type": response.content_type}
                raise UpstreamError(response.status, await incoming.read(_LARGEST_ERROR), headers)
            yield incoming

    async def _chunks(self, response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
        try:
            while chunk := await response.content.readany():
                yield chunk
        except (aiohttp.ClientError, TimeoutError) as error:
            raise self._fault(error, "cut_short", "broke off its reply") from None

    def _fault(self, error: Exception, code: str, what: str) -> UpstreamFault:
        if isinstance(error, TimeoutError):
            return UpstreamFault("timeout", f"Upstream `{self.name}` timed out.", 504)
        return UpstreamFault(code, f"Upstream `{self.name}` {what} ({type(error).__name__}).")
