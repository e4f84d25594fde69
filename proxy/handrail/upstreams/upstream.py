"""What is asked of a provider, and what comes back."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from dataclasses import dataclass, field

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

    @asynccontextmanager
    async def within(self, wait: str) -> AsyncIterator[None]:
        """Bound a wait by one of `timeouts`."""
        timeout = asyncio.timeout(getattr(self.settings.timeouts, wait))
        try:
            async with timeout:
                yield
        except TimeoutError:
            if timeout.expired():
                raise self.timed_out(wait) from None
            raise

    def timed_out(self, timeout: str) -> UpstreamFault:
        return UpstreamFault("timeout", f"Upstream `{self.name}` timed out (`{timeout}`).", 504)
