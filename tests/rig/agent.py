"""A plain agent loop on any of the three APIs: it runs each call, and sends back the result."""

import json

from rig.conformance import final_message, final_response
from rig.replies import frames_of, receipt_of


class Agent:
    def __init__(self, server, key, api, tools, stream=False, schemas=None, **fields):
        """`tools` are functions by name."""
        self.server, self.key, self.api, self.tools = server, key, api, tools
        declared = [declare(api, name, (schemas or {}).get(name, {})) for name in tools]
        self.fields = {"stream": stream, **({"tools": declared} if tools else {}), **fields}
        self.history, self.ran, self.receipts = [], [], []

    @property
    def findings(self):
        return [(f["code"], f["action"]) for r in self.receipts for f in r["findings"]]

    def say(self, text, patience=12):
        """The final answer, or None if there is none within `patience` requests."""
        self.history.append({"role": "user", "content": text})
        for _ in range(patience):
            key = "input" if self.api == "responses" else "messages"
            response = self.server.ask(self.key, self.api, **{key: self.history}, **self.fields)
            assert response.status_code == 200, response.text
            self.receipts.append(receipt_of(response))
            answer, calls = getattr(self, f"_read_{self.api}")(response)
            if not calls:
                return answer
            self.ran += [(name, arguments) for _, name, arguments in calls]
            self._answer([(id, self.tools[name](**arguments)) for id, name, arguments in calls])
        return None

    def _read_chat(self, response):
        choices = [
            c for f in frames_of(response.content) or [response.json()] for c in f["choices"]
        ]
        parts = [choice.get("message") or choice["delta"] for choice in choices]
        text = "".join(part.get("content") or part.get("refusal") or "" for part in parts)
        calls = [call for part in parts for call in part.get("tool_calls") or ()]
        self.history.append({"role": "assistant", "content": text, "tool_calls": calls})
        return text, [read(call["id"], **call["function"]) for call in calls]

    def _read_responses(self, response):
        reply = final_response(response.content) if self.fields["stream"] else response.json()
        self.history += reply["output"]
        parts = [part for item in reply["output"] for part in item.get("content", ())]
        calls = [item for item in reply["output"] if item["type"] == "function_call"]
        text = "".join(part.get("text") or part.get("refusal") or "" for part in parts)
        return text, [read(c["call_id"], c["name"], c["arguments"]) for c in calls]

    def _read_messages(self, response):
        reply = final_message(response.content) if self.fields["stream"] else response.json()
        blocks = reply["content"]
        self.history.append({"role": "assistant", "content": blocks})
        calls = [(b["id"], b["name"], b["input"]) for b in blocks if b["type"] == "tool_use"]
        return "".join(block.get("text", "") for block in blocks), calls

    def _answer(self, results):
        if self.api == "chat":
            self.history += [{"role": "tool", "tool_call_id": i, "content": r} for i, r in results]
        elif self.api == "responses":
            kind = {"type": "function_call_output"}
            self.history += [kind | {"call_id": i, "output": r} for i, r in results]
        else:
            blocks = [{"type": "tool_result", "tool_use_id": i, "content": r} for i, r in results]
            self.history.append({"role": "user", "content": blocks})


def read(call_id, name, arguments):
    return call_id, name, json.loads(arguments)


def declare(api, name, schema):
    if api == "messages":
        return {"name": name, "input_schema": schema}
    function = {"name": name, "parameters": schema}
    return {"type": "function", **({"function": function} if api == "chat" else function)}


def latest(request):
    """The last thing that a provider was told, as text."""
    body = request.body
    told = body.get("messages") or body["input"]
    return told if isinstance(told, str) else json.dumps(told[-1], ensure_ascii=False)


def offered(request):
    return [tool.get("function", tool)["name"] for tool in request.body.get("tools", ())]
