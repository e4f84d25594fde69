"""JSON in and out: orjson for speed, and the standard library for what orjson cannot carry."""

import json
from collections.abc import Callable, Mapping
from math import isfinite
from typing import Any

import orjson

Json = dict[str, Any]

_DIGITS_TO_ZERO = bytes.maketrans(b"123456789", b"0" * 9)
_PAST_64_BITS = b"0" * 19


def loads(data: bytes | str) -> Any:
    """orjson turns huge integers into floats, and rejects the lone surrogates of cut strings."""
    raw = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    if raw.translate(_DIGITS_TO_ZERO).find(_PAST_64_BITS) < 0:
        try:
            return orjson.loads(raw)
        except orjson.JSONDecodeError:
            pass
    try:
        return json.loads(raw)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def dumps(value: object) -> bytes:
    try:
        return orjson.dumps(value)
    except orjson.JSONEncodeError:
        return json.dumps(value, separators=(",", ":")).encode()


def deeper_than(value: object, limit: int) -> bool:
    level: list[Any] = [value]
    for _ in range(limit):
        children: list[Any] = []
        for item in level:
            children += item.values() if type(item) is dict else item
        level = [child for child in children if type(child) is dict or type(child) is list]
        if not level:
            return False
    return True


def map_strings(value: Any, change: Callable[[str], str]) -> Any:
    """A copy. Keys count as strings, and so does a long number that `change` would change."""
    if isinstance(value, Mapping):
        return {change(key): map_strings(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_strings(item, change) for item in value]
    if type(value) is int and value > 10**8 and change(str(value)) != str(value):
        return change(str(value))
    return change(value) if isinstance(value, str) else value


def as_json(value: object) -> Any:
    """A copy in which whatever JSON cannot hold, such as a Decimal or a date, has become text."""
    if isinstance(value, Mapping):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return list(map(as_json, value))
    if type(value) is int:
        return value if value.bit_length() < 64 else str(value)
    plain = value is None or type(value) is bool or (type(value) is float and isfinite(value))
    return value if plain else str(value)
