"""What is asked of a provider, and what comes back."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from typing import Protocol

from handrail.codec import Json
from handrail.errors import UpstreamFault


@dataclass(frozen=True, slots=True)
class Outgoing:
    path: str
    """Below /v1."""
    body: Json | None = None
    """None for a GET."""
    headers: Mapping[str, str] = field(default_factory=dict)
    query: str = ""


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


class Upstream(Protocol):
    name: str

    def speaks(self, api: str) -> bool: ...

    def send(self, request: Outgoing) -> AbstractAsyncContextManager[Incoming]:
        """Raises UpstreamFault. Leaving the context early hangs up on the provider."""
