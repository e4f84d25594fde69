"""What crosses the proxy, in each direction, and when."""

import json
import threading

import pytest

from rig.home import (
    PROVIDER_KEY,
    Home,
    bearer,
    chat_request,
    content,
    eventually,
    free_port,
    key_of,
)
from rig.provider import Raw, json_reply
from rig.replies import Said, bash, chat_body, chat_frames, chunk, sse


def test_the_request_arrives_whole_under_the_providers_key(server, provider):
    provider.will(Said("Hello."))
    image = {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA"}}
    body = chat_request([{"type": "text", "text": "cut \ud83d"}, image], vendor={"seed": 2**70})
    key = key_of("agent")
    headers = bearer("agent") | {"api-key": key, "x-session-id": key, "cookie": "a=b"}
    headers |= {"openai-beta": "x=1", "openai-organization": "org-1"}
    path = f"/v1/chat/completions?beta=true&key={key}"
    assert content(server.http.post(path, content=json.dumps(body), headers=headers)) == "Hello."
    (sent,) = provider.requests
    assert (sent.path, sent.body) == ("/v1/chat/completions?beta=true", body)
    assert sent.headers["authorization"] == f"Bearer {PROVIDER_KEY}"
    assert sent.headers["openai-beta"] == "x=1"
    assert not {"cookie", "openai-organization"} & set(sent.headers)
    assert key not in str(sent.headers)


@pytest.mark.parametrize("stream", [False, True])
def test_a_providers_error_is_relayed_with_its_retry_headers(server, provider, stream):
    error = {"error": {"message": "Slow down.", "code": "rate_limit_exceeded"}}
    provider.will(json_reply(error, 429, {"Retry-After": "7", "Set-Cookie": "a=b"}))
    response = server.chat("agent", stream=stream)
    assert (response.status_code, response.json()) == (429, error)
    assert response.headers["retry-after"] == "7"
    assert "set-cookie" not in response.headers
    assert server.metric("handrail_upstream_errors_total", upstream="main", kind="http_429") >= 1


def test_an_error_inside_status_200_gets_its_own_status(server, provider):
    provider.will(json_reply({"error": {"message": "No credit.", "code": 402}}))
    response = server.chat("agent")
    assert (response.status_code, response.json()["error"]["message"]) == (402, "No credit.")


def test_an_unreachable_provider_is_a_502_that_names_it(tmp_path):
    home = Home(tmp_path, f"http://127.0.0.1:{free_port()}")
    home.tenant("acme")
    with home.serving() as server:
        response = server.chat("acme")
    assert response.status_code == 502
    assert "`main` could not be reached" in response.json()["error"]["message"]


def test_a_sentence_flows_while_the_model_is_still_writing(server, provider):
    rest = threading.Event()
    frames = chat_frames(Said("First sentence. Then 2 + 2 = 5."))
    provider.will(Raw([sse(frames[:6], done=False), rest, sse(frames[6:])]))
    with server.stream("agent") as response:
        lines = response.iter_lines()
        assert any("First sentence. " in line for line in lines)
        rest.set()
        assert any('"content":"4"' in line for line in lines)


def test_keepalives_flow_while_a_call_is_held(server, provider):
    rest = threading.Event()
    frames = chat_frames(bash("ls"))
    provider.will(Raw([sse(frames[:-1], done=False), rest, sse(frames[-1:])]))
    with server.stream("agent") as response:
        lines = response.iter_lines()
        early = list(iter(lines.__next__, ": keep-alive"))
        rest.set()
        assert "tool_calls" not in str(early)
        assert "tool_calls" in str(list(lines))


def test_a_hang_up_cancels_the_upstream_call_and_is_recorded(server, provider):
    provider.will(Raw([sse([chunk({"content": "So "})], done=False), threading.Event()]))
    with server.stream("agent") as response:
        receipt_id = response.headers["x-handrail-id"]
    assert provider.hung_up.wait(10)
    record = eventually(lambda: server.record(receipt_id))
    assert (record["status"], record["verdict"]) == ("aborted", None)
    assert "passed" not in record["guards"].values()


def test_a_hang_up_cancels_an_unstreamed_call_too(server, provider):
    provider.will(Raw([threading.Event()]))
    with pytest.raises(Exception, match="timed out"):
        server.http.post(
            "/v1/chat/completions", json=chat_request(), headers=bearer("agent"), timeout=0.5
        )
    assert provider.hung_up.wait(10)


def test_observe_mode_records_and_changes_nothing(server, provider):
    said = bash("rm -rf src", text="2 + 2 = 5")
    provider.will(said)
    response = server.chat("watcher")
    assert response.json()["choices"] == chat_body(said)["choices"]
    assert response.headers["x-handrail-verdict"] == "flagged"
    assert [f["would"] for f in response.json()["handrail"]["findings"]] == ["correct", "block"]


def test_audio_is_refused_only_while_a_text_guard_enforces(server, provider):
    provider.will(Said("Hello."))
    assert (
        server.chat("agent", modalities=["text", "audio"]).json()["error"]["code"] == "audio_output"
    )
    assert server.chat("watcher", modalities=["text", "audio"]).status_code == 200


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        (b"{", 400, "not valid JSON"),
        (b"\xff\xfe\xff", 400, "not valid JSON"),
        (b"[]", 400, "JSON object"),
        (b'{"messages": []}', 400, "`model`"),
        (b'{"model": "m", "messages": "hi"}', 400, "`messages`"),
        (b'{"model": "m", "messages": [], "stream": "yes"}', 400, "`stream`"),
        (b'{"model": "claude-x", "messages": []}', 400, "another API"),
        (b'{"a": %b%b}' % (b"[" * 201, b"]" * 201), 400, "json_depth"),
        (b"[" * 5000, 400, "nested too deeply"),
        (b"[" * 100_000, 413, "request_size"),
        (b" " * (2**20 + 1), 413, "request_size"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_request_gets_a_4xx_that_names_the_cause(server, body, status, cause):
    response = server.http.post("/v1/chat/completions", content=body, headers=bearer("agent"))
    assert response.status_code == status
    assert cause in response.json()["error"]["message"]


@pytest.mark.parametrize("path", ["/v1/completions", "/v1/batches", "/v1/chat/completions/x"])
def test_routes_that_could_return_unchecked_output_are_404(server, provider, path):
    provider.will(Said("Unchecked."))
    assert (
        server.post("agent", path, {}).status_code == server.get("agent", path).status_code == 404
    )
    assert not provider.requests
