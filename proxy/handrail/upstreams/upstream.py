"""What is asked of a provider, and what comes back."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Mapping
from dataclasses import dataclass, field
from typing import Any

from handrail.codec import Json
from handrail.errors import UpstreamFault
from handrail.policy.config import UpstreamSettings


@dataclass(slots=True)
class Outgoing:
    path: str
    """Below /v1."""
    body: Json | None = None
    """None for a GET."""
    headers: Mapping[str, str] = field(default_factory=dict)
    query: str = ""
    key: str | None = None
    """The tenant's own provider key, to use in place of the upstream's."""


class Incoming(ABC):
    """A successful reply, still arriving."""

    headers: dict[str, str]

    @abstractmethod
    async def more(self) -> bytes:
        """Empty at the end. Raises UpstreamFault."""

    @abstractmethod
    async def aclose(self) -> None:
        """Before the end, this hangs up on the provider."""

    async def read(self, limit: int) -> bytes:
        body = bytearray()
        while chunk := await self.more():
            body += chunk
            if len(body) > limit:
                raise UpstreamFault("reply_too_large", f"The reply is over {limit:,} bytes.")
        return bytes(body)


class Upstream(ABC):
    def __init__(self, name: str, settings: UpstreamSettings) -> None:
        self.name, self.settings = name, settings

    def speaks(self, api: str) -> bool:
        return self.settings.api in (api, "litellm")

    @abstractmethod
    async def send(self, request: Outgoing) -> Incoming:
        """Raises UpstreamFault. The caller is to close the reply."""

    def timed_out(self, timeout: str) -> UpstreamFault:
        return UpstreamFault("timeout", f"Upstream `{self.name}` timed out (`{timeout}`).", 504)


class Within:
    """Bounds a wait by one of an upstream's `timeouts`."""

    def __init__(self, upstream: Upstream, wait: str) -> None:
        self._upstream, self._wait = upstream, wait
        self._timeout = asyncio.timeout(getattr(upstream.settings.timeouts, wait))

    def __aenter__(self) -> Awaitable[object]:
        return self._timeout.__aenter__()

    async def __aexit__(self, *failure: Any) -> None:
        try:
            await self._timeout.__aexit__(*failure)
        except TimeoutError:
            raise self._upstream.timed_out(self._wait) from None
