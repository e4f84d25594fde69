"""The least that a proxy on FastAPI and aiohttp can do: pass the bytes on."""

import os
from collections.abc import AsyncIterator
from functools import cache

import aiohttp
from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse

app = FastAPI()


@cache
def _session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(connector=aiohttp.TCPConnector(limit=0))


async def _pieces(reply: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    async with reply:
        async for piece in reply.content.iter_any():
            yield piece


@app.post("/v1/chat/completions")
async def forward(request: Request) -> Response:
    body = await request.json()
    reply = await _session().post(f"{os.environ['UPSTREAM']}/chat/completions", json=body)
    if body.get("stream"):
        return StreamingResponse(_pieces(reply), media_type="text/event-stream")
    return Response(await reply.read(), media_type="application/json")
