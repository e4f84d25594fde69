"""A scripted stand-in for a model, behind an OpenAI-style API."""

import json

from fastapi import FastAPI, Request

from handrail.codec import Json
from handrail.demo.scenes import OF_THE_AGENT, SCENES, Scene
from handrail.dialects.wire import objects, text_of

MODEL = "stand-in"

_QUESTIONS = " ".join(f'"{scene.question}"' for scene in SCENES)
_OFF_SCRIPT = Scene("", "", f"I am a scripted stand-in, not a model. Ask me one of: {_QUESTIONS}")

app = FastAPI(openapi_url=None)


@app.get("/v1/models")
async def models() -> Json:
    return {"object": "list", "data": [{"id": MODEL}]}


@app.post("/v1/chat/completions")
async def complete(request: Request) -> Json:
    """Always one body. The proxy streams it to a client that asked for a stream."""
    messages = objects((await request.json())["messages"])
    said = {message.get("role"): text_of(message.get("content")) for message in messages}
    asked = said.get("user", "").strip().casefold()
    known = (s for s in (*SCENES, *OF_THE_AGENT) if asked.endswith(s.question.casefold()))
    scene = next(known, _OFF_SCRIPT)
    message: Json = {"role": "assistant", "content": scene.text}
    if scene.command:
        message = _calling("bash", command=scene.command)
    elif scene.calculation and "tool" in said:
        message["content"] = message["content"].format(said["tool"])
    elif scene.calculation:
        message = _calling("calculate", expression=scene.calculation)
    reason = "tool_calls" if "tool_calls" in message else "stop"
    choices = [{"index": 0, "message": message, "finish_reason": reason}]
    return {
        "id": "demo",
        "object": "chat.completion",
        "created": 0,
        "model": MODEL,
        "choices": choices,
        "usage": _usage(len(str(messages).split()), len(str(message).split())),
    }


def _usage(read: int, written: int) -> Json:
    return {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}


def _calling(name: str, **arguments: str) -> Json:
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "call_1", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}
