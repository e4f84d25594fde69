"""What is asked of a provider, and what comes back."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Any

from handrail.codec import Json
from handrail.errors import UpstreamFault
from handrail.policy.config import UpstreamSettings


@dataclass(frozen=True, slots=True)
class Outgoing:
    path: str
    """Below /v1."""
    body: Json | None = None
    """None for a GET."""
    headers: Mapping[str, str] = field(default_factory=dict)
    query: str = ""
    key: str | None = None
    """The tenant's own provider key, to use in place of the upstream's."""


@dataclass(frozen=True, slots=True)
class Incoming:
    """A successful reply, still arriving."""

    headers: dict[str, str]
    chunks: AsyncIterator[bytes]

    async def read(self, limit: int) -> bytes:
        body = bytearray()
        async for chunk in self.chunks:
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
    def send(self, request: Outgoing) -> AbstractAsyncContextManager[Incoming]:
        """Raises UpstreamFault. Leaving the context early hangs up on the provider."""

    def within(self, wait: str, started: float | None = None) -> "Deadline":
        """Bound a wait by one of `timeouts`, counted from now or from `started`."""
        seconds: float = getattr(self.settings.timeouts, wait)
        return Deadline((started or asyncio.get_running_loop().time()) + seconds, self, wait)

    def timed_out(self, timeout: str) -> UpstreamFault:
        return UpstreamFault("timeout", f"Upstream `{self.name}` timed out (`{timeout}`).", 504)


class Deadline:
    def __init__(self, when: float, upstream: Upstream, name: str) -> None:
        self._timeout, self._upstream, self._name = asyncio.timeout_at(when), upstream, name

    async def __aenter__(self) -> None:
        await self._timeout.__aenter__()

    async def __aexit__(self, *failure: Any) -> None:
        try:
            await self._timeout.__aexit__(*failure)
        except TimeoutError:
            raise self._upstream.timed_out(self._name) from None
