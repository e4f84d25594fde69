"""Builds what a provider would send."""

import json
from dataclasses import dataclass, field
from uuid import uuid4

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


def message_body(said):
    content = [{"type": "text", "text": said.text}] if said.text else []
    content += [
        {"type": "tool_use", "id": f"toolu_{number}", "name": name, "input": arguments}
        for number, (name, arguments) in enumerate(said.calls)
    ]
    head = {"id": "msg_9", "type": "message", "role": "assistant", "model": "claude-test"}
    ending = {"stop_reason": "tool_use" if said.calls else "end_turn", "stop_sequence": None}
    return {**head, "content": content, **ending, "usage": {"input_tokens": 11, "output_tokens": 7}}


def message_frames(body):
    opening = {
        "content": [],
        "stop_reason": None,
        "usage": {"input_tokens": 11, "output_tokens": 1},
    }
    frames = [{"type": "message_start", "message": body | opening}]
    for index, block in enumerate(body["content"]):
        start, deltas = block, []
        if block["type"] == "text":
            start = block | {"text": ""}
            deltas = [{"type": "text_delta", "text": piece} for piece in slices(block["text"])]
        elif block["type"] == "thinking":
            start = block | {"thinking": "", "signature": ""}
            deltas = [
                {"type": f"{key}_delta", key: block[key]} for key in ("thinking", "signature")
            ]
        elif "input" in block:
            start, source = block | {"input": {}}, json.dumps(block["input"])
            deltas = [{"type": "input_json_delta", "partial_json": p} for p in slices(source)]
        frames.append({"type": "content_block_start", "index": index, "content_block": start})
        frames += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        frames.append({"type": "content_block_stop", "index": index})
    delta = {key: body[key] for key in ("stop_reason", "stop_sequence")}
    ending = {"type": "message_delta", "delta": delta, "usage": {"output_tokens": 7}}
    return [*frames, ending, {"type": "message_stop"}]


def message_item(text, **fields):
    part = {"type": "output_text", "text": text, "annotations": [], "logprobs": [], **fields}
    head = {"type": "message", "id": f"msg_{uuid4().hex}", "role": "assistant"}
    return {**head, "status": "completed", "content": [part]}


def call_item(name, arguments):
    ids = {"id": f"fc_{uuid4().hex}", "call_id": f"call_{uuid4().hex}"}
    call = {"name": name, "arguments": json.dumps(arguments), "status": "completed"}
    return {"type": "function_call", **ids, **call}


def response_body(said):
    """`said` may also be a list of items."""
    output = said
    if isinstance(said, Said):
        output = [message_item(said.text)] * bool(said.text) + [call_item(*c) for c in said.calls]
    usage = {"input_tokens": 11, "output_tokens": 7, "total_tokens": 18}
    usage["input_tokens_details"] = {"cached_tokens": 0, "cache_write_tokens": 0}
    usage["output_tokens_details"] = {"reasoning_tokens": 0}
    head = {"id": f"resp_{uuid4().hex}", "object": "response", "created_at": 1, "model": "gpt-test"}
    settings = {"tools": [], "tool_choice": "auto", "parallel_tool_calls": True, "metadata": {}}
    unset = dict.fromkeys(["error", "incomplete_details", "instructions", "temperature", "top_p"])
    return {**head, **settings, **unset, "status": "completed", "output": output, "usage": usage}


def response_frames(body):
    opening = {key: value for key, value in body.items() if key != "usage"}
    frames = [("created", {"response": opening | {"status": "in_progress", "output": []}})]
    for index, item in enumerate(body["output"]):
        at = {"output_index": index, "item_id": item["id"]}
        empty = {"message": {"content": []}, "function_call": {"arguments": ""}}.get(
            item["type"], {}
        )
        frames.append(("output_item.added", {"output_index": index, "item": item | empty}))
        for number, part in enumerate(item["content"] if item["type"] == "message" else ()):
            place = at | {"content_index": number}
            frames.append(("content_part.added", place | {"part": part | {"text": ""}}))
            said = place | {"logprobs": []}
            frames += [("output_text.delta", said | {"delta": p}) for p in slices(part["text"])]
            frames.append(("output_text.done", said | {"text": part["text"]}))
            frames.append(("content_part.done", place | {"part": part}))
        if item["type"] == "function_call":
            kind, source = "function_call_arguments", item["arguments"]
            frames += [(f"{kind}.delta", at | {"delta": piece}) for piece in slices(source)]
            frames.append((f"{kind}.done", at | {"arguments": source, "name": item["name"]}))
        frames.append(("output_item.done", {"output_index": index, "item": item}))
    frames.append((body["status"], {"response": body}))
    return [
        {"type": f"response.{kind}", "sequence_number": number, **fields}
        for number, (kind, fields) in enumerate(frames)
    ]


def encode(path, request, said):
    """The bytes that answer `request` with `said`."""
    if "/chat/completions" in path:
        usage = request.get("stream_options", {}).get("include_usage")
        body, stream = chat_body(said), sse(chat_frames(said, usage))
    elif "/responses" in path:
        stream = sse(response_frames(body := response_body(said)), done=False)
    else:
        stream = sse(message_frames(body := message_body(said)), done=False)
    return stream if request.get("stream") else json.dumps(body).encode()


def receipt_of(response):
    frames = frames_of(response.content) or [response.json()]
    return [r for frame in frames if (r := frame.get("response", frame).get("handrail"))][-1]
