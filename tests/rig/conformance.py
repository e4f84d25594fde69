"""Outside checks of what Handrail sends: the SDKs' accumulators and types, and OpenAI's schemas."""

import json
import os
from functools import cache
from pathlib import Path

import anthropic
import httpx2
import jsonschema
import openai
from pydantic import TypeAdapter

from rig.replies import frames_of

SCHEMAS = os.environ.get("OPENAI_SCHEMAS")
"""A file with the reply schemas of openai/openai-openapi under `$defs`."""


def _serving(raw):
    reply = httpx2.Response(200, content=raw, headers={"content-type": "text/event-stream"})
    return {
        "api_key": "k",
        "http_client": httpx2.Client(transport=httpx2.MockTransport(lambda _: reply)),
    }


def final_response(raw):
    """What the SDK makes of a Responses stream, once all its copies are seen to agree."""
    with openai.OpenAI(**_serving(raw)).responses.stream(model="m", input="") as stream:
        stream.get_final_response()
    frames = frames_of(raw)
    final = frames[-1]["response"]

    def of(kind):
        return [frame for frame in frames if frame["type"] == f"response.{kind}"]

    assert [frame["sequence_number"] for frame in frames] == list(range(len(frames)))
    ids = [item["id"] for item in final["output"]]
    assert [(f["output_index"], f["item"]["id"]) for f in of("output_item.added")] == [
        *enumerate(ids)
    ]
    assert all(
        ids[frame["output_index"]] == frame["item_id"] for frame in frames if "item_id" in frame
    )
    done = sorted(of("output_item.done"), key=lambda frame: frame["output_index"])
    assert [frame["item"] for frame in done] == final["output"]
    parts = [part for i in final["output"] if i["type"] == "message" for part in i["content"]]
    assert [frame["part"] for frame in of("content_part.done")] == parts
    text = "".join(part.get("text", "") for part in parts)
    assert "".join(frame["delta"] for frame in of("output_text.delta")) == text
    assert "".join(frame["text"] for frame in of("output_text.done")) == text
    return final


def final_message(raw):
    """What the SDK makes of a Messages stream, each frame of which must fit its types."""
    for frame in frames_of(raw):
        if frame["type"] != "ping":
            TypeAdapter(anthropic.types.RawMessageStreamEvent).validate_python(frame)
    request = {"model": "m", "max_tokens": 9, "messages": []}
    with anthropic.Anthropic(**_serving(raw)).messages.stream(**request) as stream:
        return stream.get_final_message().to_dict(mode="json", warnings=False)


@cache
def openai_schema(name):
    definitions = json.loads(Path(SCHEMAS).read_text())["$defs"]
    return jsonschema.Draft202012Validator({"$ref": f"#/$defs/{name}", "$defs": definitions})
