"""Turns a request's bytes into JSON, within the limits."""

import gzip
import io
import re
import sys
import zlib

from starlette.requests import Request
from starlette.types import Message

from handrail.codec import Json, deeper_than, loads
from handrail.errors import Refusal
from handrail.policy.config import Limits

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_BYTES_AN_OBJECT = 64
"""An empty object is two bytes of JSON, and takes this much memory."""
_STRING = re.compile(rb'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)


def too_large(limit: int) -> Refusal:
    message = f"The body is over `limits.request_size`, {limit:,} bytes."
    return Refusal(413, "request_too_large", message)


def bounded(request: Request, limit: int) -> Request:
    """The same request, but reading more than `limit` bytes of it is refused."""
    size = 0

    async def receive() -> Message:
        nonlocal size
        message = await request.receive()
        if (size := size + len(message.get("body", b""))) > limit:
            raise Refusal(413, "request_too_large", f"The body is over {limit:,} bytes.")
        return message

    return Request(request.scope, receive)


def decompress(raw: bytes, encoding: str, limit: int) -> bytes:
    if encoding not in ("gzip", "x-gzip", "zstd"):
        message = f"Content-Encoding `{encoding[:40]}` is not supported. Use gzip or zstd."
        raise Refusal(415, "unsupported_encoding", message)
    try:
        with (zstd if encoding == "zstd" else gzip).open(io.BytesIO(raw)) as packed:
            body: bytes = packed.read(limit + 1)
    except (OSError, EOFError, zlib.error, zstd.ZstdError):
        raise Refusal(400, "invalid_encoding", f"The body is not valid {encoding}.") from None
    if len(body) > limit:
        raise too_large(limit)
    return body


def parse(raw: bytes, limits: Limits) -> Json:
    most = limits.request_size // _BYTES_AN_OBJECT
    if (
        len(raw) > 2 * most
        and _containers(raw) > most
        and _containers(_STRING.sub(b"", raw)) > most
    ):
        message = (
            f"The body has over {most:,} objects and lists, which `limits.request_size` bounds."
        )
        raise Refusal(413, "request_too_large", message)
    try:
        body = loads(raw)
    except ValueError as error:
        raise Refusal(400, "invalid_json", f"The body is not valid JSON: {error}.") from None
    if not isinstance(body, dict):
        raise Refusal(400, "invalid_json", "The body should be a JSON object.")
    depth = limits.json_depth
    if len(raw) > 2 * depth and deeper_than(body, depth):
        message = f"The body is nested deeper than `limits.json_depth`, {depth}."
        raise Refusal(400, "too_deep", message)
    return body


def _containers(raw: bytes) -> int:
    return raw.count(b"{") + raw.count(b"[")
