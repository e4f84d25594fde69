"""Regular expressions that tenants write. RE2 runs them, in time linear in the text."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any


def check_pattern(pattern: str) -> str:
    """Raises ValueError with the reason, if RE2 cannot run it."""
    _compiled(pattern)
    return pattern


def spans(pattern: str, text: str) -> Iterator[tuple[int, int]]:
    return (found.span() for found in _compiled(pattern).finditer(_encodable(text)))


def contains(pattern: str, text: str) -> bool:
    return bool(_compiled(pattern).search(_encodable(text)))


def matches_whole(pattern: str, text: str) -> bool:
    return bool(_compiled(pattern).fullmatch(_encodable(text)))


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> Any:
    import re2  # Most policies have no pattern.

    options = re2.Options()
    options.log_errors = False
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        reason = error.args[0].decode(errors="replace")
        raise ValueError(f"it is not an RE2 pattern: {reason}") from None


def _encodable(text: str) -> str:
    """A lone surrogate gives way to one character, so offsets hold."""
    return text if text.isascii() else text.encode(errors="replace").decode()
