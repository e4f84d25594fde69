"""A scripted provider that costs next to nothing. The model's name says what it is to answer.

`mix` picks a reply by the number in the question, `long` and `huge` are larger, `pace-16` sends a
token every 16 ms, `call:COMMAND` calls that command, `real-7` gives that real answer, and `say`
gives the request's own field of that name. `vast` is an answer of 8 MB, and `vast-call` a script.
"""

import asyncio
import json
import re
from functools import cache
from typing import Any

from _answers import WORDS, answer, command, real_cases, tokens

_AT_ONCE = 4000
_HEAD = {"id": "chatcmpl-1", "created": 1, "model": "mix"}
_USAGE = {"prompt_tokens": 20, "completion_tokens": 300, "total_tokens": 320}


def _message(model: str, number: int) -> dict[str, Any]:
    if model.startswith("real-"):
        return {"role": "assistant", "content": real_cases()[int(model[5:])]["text"]}
    asked = model[5:] if model.startswith("call:") else model == "mix" and command(number)
    if model == "vast-call":
        asked = "\n".join(command(5 * line) or "" for line in range(250_000))[:7_600_000]
    if not asked:
        return {"role": "assistant", "content": answer(number, WORDS.get(model, 300))}
    function = {"name": "bash", "arguments": json.dumps({"command": asked})}
    call = {"index": 0, "id": "call_1", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


@cache
def _reply(model: str, number: int, streamed: bool, said: str) -> list[bytes]:
    message = {"role": "assistant", "content": said} if said else _message(model, number)
    reason = "stop" if message["content"] else "tool_calls"
    if not streamed:
        choices = [{"index": 0, "message": message, "finish_reason": reason}]
        body = _HEAD | {"object": "chat.completion", "choices": choices, "usage": _USAGE}
        return [json.dumps(body).encode()]
    pieces = tokens(message["content"] or "")
    if model in ("huge", "vast"):
        pieces = ["".join(pieces[at : at + 10]) for at in range(0, len(pieces), 10)]
    deltas = [{"content": piece} for piece in pieces] or [message]
    deltas[0] |= {"role": "assistant"}
    choices = [{"index": 0, "delta": delta, "finish_reason": None} for delta in deltas]
    choices.append({"index": 0, "delta": {}, "finish_reason": reason})
    chunks = [_HEAD | {"object": "chat.completion.chunk", "choices": [c]} for c in choices]
    return [*(f"data: {json.dumps(chunk)}\n\n".encode() for chunk in chunks), b"data: [DONE]\n\n"]


async def app(scope: Any, receive: Any, send: Any) -> None:
    parts = [await receive()]
    while parts[-1].get("more_body"):
        parts.append(await receive())
    body = b"".join(part.get("body", b"") for part in parts)
    named, asked = re.search(rb'"model": ?"([^"]*)"', body), re.search(rb"Case (\d+)", body[-200:])
    model, streamed = (
        named[1].decode() if named else "mix",
        bool(re.search(rb'"stream": ?true', body)),
    )
    said = json.loads(body)["say"] if model == "say" else ""
    pieces = _reply(model, int(asked[1]) if asked else 1, streamed, said)
    kind = b"text/event-stream" if streamed else b"application/json"
    sized = [] if streamed else [(b"content-length", b"%d" % len(pieces[0]))]
    headers = [(b"content-type", kind), *sized]
    await send({"type": "http.response.start", "status": 200, "headers": headers})
    if model.startswith("pace-"):
        loop, pause = asyncio.get_running_loop(), int(model[5:]) / 1000
        started = loop.time()
        for count, piece in enumerate(pieces[:-2], 1):
            await send({"type": "http.response.body", "body": piece, "more_body": True})
            await asyncio.sleep(started + count * pause - loop.time())
        pieces = pieces[-2:]
    last = (len(pieces) - 1) // _AT_ONCE * _AT_ONCE
    for at in range(0, last, _AT_ONCE):  # Or a vast reply would hold up the others here.
        part = b"".join(pieces[at : at + _AT_ONCE])
        await send({"type": "http.response.body", "body": part, "more_body": True})
        await asyncio.sleep(0)
    await send({"type": "http.response.body", "body": b"".join(pieces[last:])})
