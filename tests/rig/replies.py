"""Builds what a provider would send."""

import json
from dataclasses import dataclass, field

USAGE = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
HEAD = {"id": "chatcmpl-9", "created": 1700000000, "model": "gpt-test"}


@dataclass
class Said:
    """A model's turn. `calls` are pairs of a name and its arguments."""

    text: str = ""
    calls: list = field(default_factory=list)


def bash(*commands, text=""):
    return Said(text, [("bash", {"command": command}) for command in commands])


def slices(text, size=4):
    return [text[at : at + size] for at in range(0, len(text), size)]


def sse(frames, done=True):
    events = [
        (f"event: {frame['type']}\n" if "type" in frame else "")
        + f"data: {json.dumps(frame, ensure_ascii=False)}\n\n"
        for frame in frames
    ]
    return ("".join(events) + ("data: [DONE]\n\n" if done else "")).encode()


def frames_of(raw):
    lines = [line[6:] for line in raw.split(b"\n") if line.startswith(b"data: ")]
    return [json.loads(line) for line in lines if line != b"[DONE]"]


def chunk(delta, finish=None, index=0, **extras):
    choice = {"index": index, "delta": delta, "finish_reason": finish, **extras}
    return {**HEAD, "object": "chat.completion.chunk", "choices": [choice]}


def tool_call(name, arguments, number=0):
    source = arguments if isinstance(arguments, str) else json.dumps(arguments)
    return {
        "id": f"call_{number}",
        "type": "function",
        "function": {"name": name, "arguments": source},
    }


def chat_body(said):
    message = {"role": "assistant", "content": said.text or None, "refusal": None}
    if said.calls:
        message["tool_calls"] = [tool_call(*call, n) for n, call in enumerate(said.calls)]
    finish = "tool_calls" if said.calls else "stop"
    choice = {"index": 0, "message": message, "logprobs": None, "finish_reason": finish}
    return {**HEAD, "object": "chat.completion", "choices": [choice], "usage": dict(USAGE)}


def chat_frames(said, usage=False):
    frames = [chunk({"role": "assistant", "content": ""})]
    frames += [chunk({"content": piece}) for piece in slices(said.text)]
    for number, (name, arguments) in enumerate(said.calls):
        frames.append(chunk({"tool_calls": [{"index": number, **tool_call(name, "", number)}]}))
        frames += [
            chunk({"tool_calls": [{"index": number, "function": {"arguments": piece}}]})
            for piece in slices(json.dumps(arguments))
        ]
    frames.append(chunk({}, "tool_calls" if said.calls else "stop"))
    return frames + ([{**chunk({}), "choices": [], "usage": dict(USAGE)}] if usage else [])


def encode(path, request, said):
    """The bytes that answer `request` with `said`."""
    if not request.get("stream"):
        return json.dumps(chat_body(said)).encode()
    return sse(chat_frames(said, request.get("stream_options", {}).get("include_usage")))
