"""One client's HTTP request and its response, on raw ASGI, which halves the cost of a request."""

import asyncio
from collections.abc import Callable, Mapping

from starlette.types import Receive, Scope, Send

from handrail.codec import Json, deeper_than, loads
from handrail.errors import Refusal
from handrail.policy.config import Limits

_STREAM_HEADERS = {
    "content-type": "text/event-stream; charset=utf-8",
    "cache-control": "no-cache",
    "x-accel-buffering": "no",
}


class HungUp(Exception):
    """The client has gone."""


class Client:
    def __init__(self, scope: Scope, receive: Receive, send: Send) -> None:
        self.headers = {n.decode("latin-1"): v.decode("latin-1") for n, v in scope["headers"]}
        self.query: str = scope["query_string"].decode("latin-1")
        self.streaming = False
        self._receive, self._send = receive, send
        self._last_write = 0.0
        self._keepalives: asyncio.Task[None] | None = None

    async def read_json(self, limits: Limits) -> Json:
        raw = await self._read(limits.request_size)
        try:
            body = loads(raw)
        except ValueError as error:
            raise Refusal(400, "invalid_json", f"The body is not valid JSON: {error}.") from None
        if not isinstance(body, dict):
            raise Refusal(400, "invalid_json", "The body should be a JSON object.")
        depth = limits.json_depth
        if raw.count(b"{") + raw.count(b"[") > depth and deeper_than(body, depth):
            message = f"The body is nested deeper than `limits.json_depth`, {depth}."
            raise Refusal(400, "too_deep", message)
        return body

    async def hangs_up(self) -> None:
        """Returns when it does, or when the response is complete. Call after reading the body."""
        while (await self._receive())["type"] != "http.disconnect":
            pass

    async def respond(self, status: int, body: bytes, headers: Mapping[str, str]) -> None:
        sized = {"content-type": "application/json", **headers, "content-length": str(len(body))}
        await self._start(status, sized)
        await self._send({"type": "http.response.body", "body": body})

    async def start_stream(
        self, headers: Mapping[str, str], keepalive: Callable[[], bytes], seconds: float
    ) -> None:
        self.streaming = True
        await self._start(200, {**headers, **_STREAM_HEADERS})
        self._keepalives = asyncio.create_task(self._keep_alive(keepalive, seconds))

    async def write(self, data: bytes) -> None:
        if data:
            self._last_write = asyncio.get_running_loop().time()
            await self._send({"type": "http.response.body", "body": data, "more_body": True})

    async def end_stream(self, data: bytes) -> None:
        self.close()
        await self._send({"type": "http.response.body", "body": data})

    def close(self) -> None:
        if self._keepalives:
            self._keepalives.cancel()

    async def _start(self, status: int, headers: Mapping[str, str]) -> None:
        raw = [(name.encode(), value.encode(errors="replace")) for name, value in headers.items()]
        await self._send({"type": "http.response.start", "status": status, "headers": raw})

    async def _keep_alive(self, keepalive: Callable[[], bytes], seconds: float) -> None:
        loop = asyncio.get_running_loop()
        self._last_write = loop.time()
        while True:
            mark = self._last_write
            await asyncio.sleep(mark + seconds - loop.time())
            if self._last_write == mark:
                self._last_write = loop.time()
                await self.write(keepalive())

    async def _read(self, limit: int) -> bytes:
        message = f"The body is over `limits.request_size`, {limit:,} bytes."
        declared = self.headers.get("content-length", "")
        if declared.isdecimal() and int(declared) > limit:
            raise Refusal(413, "request_too_large", message)
        chunks, size, more = [], 0, True
        while more:
            event = await self._receive()
            if event["type"] == "http.disconnect":
                raise HungUp
            chunks.append(event.get("body", b""))
            size, more = size + len(chunks[-1]), event.get("more_body", False)
            if size > limit:
                raise Refusal(413, "request_too_large", message)
        return b"".join(chunks)
