"""A Chat Completions request."""

from collections.abc import Iterator

from handrail.codec import Json
from handrail.dialects.chat.calls import call_of
from handrail.dialects.dialect import Answered, Request, messages_of, schema_in
from handrail.dialects.extras import openai_format
from handrail.dialects.wire import (
    has_more_than_text,
    is_blank,
    mapping,
    objects,
    string,
    text_of,
    tool_of,
    with_text,
)
from handrail.gate.answer import Told
from handrail_validators.conversation import Conversation, Role, Tool, ToolCall, Turn
from handrail_validators.findings import Constraint

_ROLES: dict[str, Role] = {
    "system": "system",
    "developer": "system",
    "user": "user",
    "tool": "tool",
    "function": "tool",
}


class ChatRequest(Request):
    def __init__(self, body: Json) -> None:
        super().__init__(body)
        self.messages = messages_of(body)
        self.answer_schema = schema_in(mapping(body.get("response_format")))
        modalities = body.get("modalities")
        self.wants_audio = isinstance(modalities, list) and "audio" in modalities
        if isinstance(fallbacks := body.get("models"), list):  # OpenRouter's own.
            self.models += map(str, fallbacks)
        advisors = [t for t in objects(body.get("tools")) if t.get("type") == "openrouter:advisor"]
        self.models += filter(
            None, (string(mapping(t.get("parameters")).get("model")) for t in advisors)
        )

    def prepare(self) -> Json:
        """Without this a stream reports no tokens. Mistral rejects it."""
        unasked = self.streamed and self.body.get("stream_options") is None
        return {"stream_options": {"include_usage": True}} if unasked else {}

    def provider_tools(self) -> Iterator[str]:
        for tool in objects(self.body.get("tools")):
            if (kind := string(tool.get("type"))) not in ("", "function", "custom"):
                yield kind
        if self.body.get("web_search_options") is not None:
            yield "web_search"

    def conversation(self) -> Conversation:
        declared = [
            mapping(tool.get("function") or tool.get("custom"))
            for tool in objects(self.body.get("tools"))
        ]
        declared += objects(self.body.get("functions"))
        tools = [tool_of(string(tool.get("name")), tool) for tool in declared]
        return Conversation(list(map(_turn, self.messages)), {tool.name: tool for tool in tools})

    def is_the_models(self, message: Json) -> bool:
        return string(message.get("role")) not in _ROLES

    def instruct(self, text: str) -> None:
        asked = [at for at, message in enumerate(self.messages) if message.get("role") == "user"]
        if asked:
            self.messages[asked[-1]] = with_text(self.messages[asked[-1]], text, first=True)
        else:
            self.messages.insert(0, {"role": "system", "content": text})

    def remind(self, text: str) -> None:
        last = self.messages[-1] if self.messages else {}
        if last.get("role") in ("user", "tool", "function"):
            self.messages[-1] = with_text(last, text, first=False)
        else:
            self.instruct(text)

    def constrain(self, constraint: Constraint) -> Json:
        """`structured_outputs` is vLLM's, and would leave the model no way to call a tool."""
        if constraint.schema is not None:
            shape = {"type": "json_schema", "json_schema": openai_format(constraint.schema)}
            return {"response_format": shape}
        if self.offered or self.body.keys() & {"tools", "functions", "structured_outputs"}:
            return {}
        pattern, choices = constraint.pattern, constraint.choices
        return {"structured_outputs": {"regex": pattern} if pattern else {"choice": choices}}

    def answering(self, reply: Json, told: Told) -> list[Json]:
        said = reply["choices"][0]["message"]
        said.pop("annotations", None)
        if not (said.get("tool_calls") or said.get("function_call")):
            said["content"] = said.get("content") or ""
        messages = [{key: value for key, value in said.items() if value is not None}]
        for call in objects(said.get("tool_calls")):
            call.pop("index", None)
            messages.append(_result(call, told.results[call["id"]]))
        if legacy := said.get("function_call"):
            messages.append(
                {"role": "function", "name": legacy["name"], "content": told.results[""]}
            )
        if told.message:
            messages.append({"role": "user", "content": told.message})
        return messages

    def with_calls(self, said: list[Json], theirs: list[Json]) -> list[Json]:
        calls: Json = {}
        if legacy := [m["function_call"] for m in theirs if m.get("function_call")]:
            calls["function_call"] = legacy[-1]
        if batch := [call for message in theirs for call in objects(message.get("tool_calls"))]:
            calls["tool_calls"] = batch
        if not calls:
            return said
        return [message | {"content": message["content"] or None} | calls for message in said]

    def declare(self, tool: Tool) -> Json:
        function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
        return {"type": "function", "function": function}

    def calls_in(self, reply: Json) -> dict[str, Json]:
        calls = objects(reply["choices"][0]["message"].get("tool_calls"))
        return {c["id"]: {key: c[key] for key in c if key != "index"} for c in calls}

    def call_in(self, wire: Json) -> ToolCall:
        return call_of(wire)

    def put_back(self, ours: list[Answered], beside: ToolCall) -> None:
        """Gemini signs a turn's first call, in `extra_content`, and needs that call first."""
        for at in reversed(range(len(self.messages))):
            theirs = objects(self.messages[at].get("tool_calls"))
            if any(call.get("id") == beside.id for call in theirs):
                calls = [*(call for call, _ in ours), *theirs]
                calls.sort(key=lambda call: "extra_content" not in call)
                results = [_result(call, result) for call, result in ours]
                self.messages[at : at + 1] = [self.messages[at] | {"tool_calls": calls}, *results]
                return


def _result(call: Json, result: str) -> Json:
    return {"role": "tool", "tool_call_id": call["id"], "content": result}


def _turn(message: Json) -> Turn:
    calls = list(map(call_of, objects(message["tool_calls"]))) if "tool_calls" in message else []
    if "function_call" in message and not is_blank(message["function_call"]):
        calls.append(call_of({"function": message["function_call"]}))
    role = _ROLES.get(string(message.get("role")), "assistant")
    content = message.get("content") or message.get("refusal")
    call_id = string(message.get("tool_call_id"))
    if isinstance(content, str):  # The usual case, and a long conversation has thousands.
        return Turn(role, content, calls, call_id)
    return Turn(role, text_of(content), calls, call_id, partial=has_more_than_text(content))
