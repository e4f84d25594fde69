"""A Chat Completions request."""

from collections.abc import Mapping

from handrail.codec import Json
from handrail.dialects.chat.calls import call_of
from handrail.dialects.dialect import Request
from handrail.dialects.wire import mapping, objects, string, text_of, with_text_first
from handrail.errors import Refusal
from handrail_validators.conversation import Conversation, Role, Tool, Turn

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
        messages = body.get("messages")
        if not isinstance(messages, list) or not all(isinstance(m, dict) for m in messages):
            raise Refusal(400, "invalid_request", "`messages` should be a list of objects.")
        self._messages: list[Json] = messages

    @property
    def wants_audio(self) -> bool:
        modalities = self.body.get("modalities")
        return isinstance(modalities, list) and "audio" in modalities

    def conversation(self) -> Conversation:
        declared = [
            mapping(tool.get("function") or tool.get("custom"))
            for tool in objects(self.body.get("tools"))
        ]
        tools = [
            Tool(string(t.get("name")), string(t.get("description")), mapping(t.get("parameters")))
            for t in (*declared, *objects(self.body.get("functions")))
        ]
        return Conversation(list(map(_turn, self._messages)), {tool.name: tool for tool in tools})

    def instruct(self, text: str) -> None:
        asked = next((m for m in reversed(self._messages) if m.get("role") == "user"), None)
        if asked is None:
            self._messages.insert(0, {"role": "system", "content": text})
        else:
            asked["content"] = with_text_first(asked.get("content"), text, "text")

    def continue_with(self, reply: Json, results: Mapping[str, str]) -> None:
        said = reply["choices"][0]["message"]
        said.pop("annotations", None)
        self._messages.append({key: value for key, value in said.items() if value is not None})
        for call in objects(said.get("tool_calls")):
            call.pop("index", None)
            result = {"role": "tool", "tool_call_id": call["id"], "content": results[call["id"]]}
            self._messages.append(result)
        if legacy := said.get("function_call"):
            self._messages.append(
                {"role": "function", "name": legacy["name"], "content": results[""]}
            )


def _turn(message: Json) -> Turn:
    calls = [call_of(call) for call in objects(message.get("tool_calls"))]
    if message.get("function_call"):
        calls.append(call_of({"function": message["function_call"]}))
    role = _ROLES.get(string(message.get("role")), "assistant")
    return Turn(role, text_of(message.get("content")), calls, string(message.get("tool_call_id")))
