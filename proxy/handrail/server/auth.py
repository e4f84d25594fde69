"""The keys in a request's headers."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Credentials:
    key: str = field(repr=False)
    """The Handrail key."""
    provider_key: str | None = field(repr=False)
    """With `X-Handrail-Key`, the usual header holds the tenant's own key for the provider."""

    @classmethod
    def read(cls, headers: Mapping[str, str]) -> "Credentials":
        scheme, _, token = headers.get("authorization", "").partition(" ")
        usual = (token if scheme.lower() == "bearer" else headers.get("x-api-key", "")).strip()
        key = headers.get("x-handrail-key", "").strip() or usual
        own = usual and key not in usual and usual.isascii()
        return cls(key, usual if own else None)
