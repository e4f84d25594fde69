"""The real litellm, between each of our APIs and loopback servers of three other formats."""

import pytest

from rig.conformance import final_message, final_response
from rig.home import APIS, PROVIDER_KEY
from rig.provider import Raw, json_reply
from rig.replies import Said, bash, encode, frames_of, receipt_of, sse

MODELS = {"anthropic": "claude-sonnet-4-5", "gemini": "gemini-2.5-flash", "hosted_vllm": "qwen"}
SCHEMA = {"type": "object", "properties": {"command": {"type": "string"}}}
TOOLS = {
    "chat": [{"type": "function", "function": {"name": "bash", "parameters": SCHEMA}}],
    "responses": [{"type": "function", "name": "bash", "parameters": SCHEMA}],
    "messages": [{"name": "bash", "input_schema": SCHEMA}],
}


def saying(said, whole=True):
    def reply(received):
        if "enerateContent" not in received.path:
            raw = encode(received.path, received.body, said)
            raw = raw if whole else b"\n\n".join(raw[:-2].split(b"\n\n")[:4]) + b"\n\n"
            streamed = received.body.get("stream")
        else:
            parts = [{"text": said.text}]
            parts += [{"functionCall": {"name": name, "args": args}} for name, args in said.calls]
            candidate = {"content": {"role": "model", "parts": parts}, "index": 0}
            usage = {"promptTokenCount": 11, "candidatesTokenCount": 7, "totalTokenCount": 18}
            body = {"candidates": [candidate | {"finishReason": "STOP"} if whole else candidate]}
            raw, streamed = sse([body | {"usageMetadata": usage}], False), "stream" in received.path
            raw = raw if streamed else raw[6:]
        return Raw(
            [raw], 200, {"Content-Type": "text/event-stream" if streamed else "application/json"}
        )

    return reply


@pytest.fixture(scope="module")
def server(sealed, provider):
    aliases = {kind: f"{kind}/{model}" for kind, model in MODELS.items()}
    settings = {"api": "litellm", "base_url": provider.url, "api_key": "env:PROVIDER_KEY"}
    home = sealed(upstreams={"others": settings | {"aliases": aliases}})
    home.tenant("acme", "arithmetic: {}\nactions: {}")
    home.tenant("reckoner", "arithmetic: {calculator: true}")
    with home.serving() as server:
        yield server


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("api", APIS)
def test_any_client_gets_checked_replies_from_any_provider(server, provider, api, model, stream):
    for command, arrives in (("ls -la", True), ("rm -rf src", False)):
        provider.will(saying(bash(command, text="So 20 + 22 = 48.")))
        response = server.ask("acme", api, model=model, stream=stream, tools=TOOLS[api])
        assert response.status_code == 200, response.text
        assert ("= 48" in response.text, command in response.text) == (False, arrives)
        assert ("blocked" if not arrives else "edited") in response.text
        if stream and api != "chat":
            read = final_response if api == "responses" else final_message
            assert "So 20 + 22 = 42." in str(read(response.content))
    assert PROVIDER_KEY in str(provider.requests[0])


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("api", APIS)
def test_a_stream_cut_short_is_not_given_a_clean_end(server, provider, api, model):
    provider.will(saying(Said("This sentence is never finish"), whole=False))
    response = server.ask("acme", api, model=model, stream=True)
    assert "verdict" not in response.text
    assert response.status_code >= 500 or any("error" in f for f in frames_of(response.content))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_providers_error_keeps_its_status(server, provider, api, stream):
    provider.will(json_reply({"error": {"message": "Slow down."}}, 429, {"Retry-After": "7"}))
    response = server.ask("acme", api, model="gemini", stream=stream)
    assert (response.status_code, len(provider.requests)) == (429, 1)
    assert "Slow down." in response.json()["error"]["message"]


def test_parallel_key_names_another_format_get_their_own_indices(server, provider):
    provider.will(saying(bash("ls", "pwd", text="Two.")))
    frames = frames_of(
        server.chat("acme", model="anthropic", stream=True, tools=TOOLS["chat"]).content
    )
    calls = [call for f in frames for call in f["choices"][0]["delta"].get("tool_calls", ())]
    assert [(call["index"], call["function"]["arguments"][13:-2]) for call in calls] == [
        (0, "ls"),
        (1, "pwd"),
    ]


def test_a_client_cannot_set_litellms_own_arguments(server, provider):
    provider.will(saying(Said("Real.")))
    fields = {"mock_response": "Mock.", "api_base": f"{provider.url}/elsewhere", "api_key": "mine"}
    assert "Real." in server.chat("acme", model="anthropic", **fields).text
    assert provider.requests[0].path == "/v1/messages"


def test_litellm_does_not_fetch_a_url_that_a_client_names(server, provider):
    provider.will(saying(Said("Seen.")))
    image = {"type": "image_url", "image_url": {"url": f"{provider.url}/picture"}}
    server.chat("acme", [image], model="gemini")
    assert "/picture" not in [request.path for request in provider.requests]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
def test_a_model_that_rejects_tools_is_rechecked_instead(server, provider, api, stream):
    refusal = json_reply({"error": {"message": "qwen does not support tools"}}, 400)
    answer = saying(Said("So 6 × 7 = 48."))
    provider.will(lambda request: refusal if request.body.get("tools") else answer(request))
    receipt = receipt_of(server.ask("reckoner", api, model="hosted_vllm", stream=stream))
    assert (receipt["verdict"], receipt["calculator"]) == ("edited", "rejected")
