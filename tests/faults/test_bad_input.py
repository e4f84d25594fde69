"""Each limit, and input of any shape, against a server whose memory is capped."""

import gzip
import json
import resource
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail.server.proxy.body import zstd
from rig.agent import declare
from rig.home import APIS, Home, bearer, hashed, key_of, request_for
from rig.provider import Raw, json_reply
from rig.replies import Said, bash, encode, frames_of, receipt_of

MIB = 2**20
EVERYTHING = """\
extends: compliance
actions: {on_destructive: redirect, text_calls: xml}
loops: {}
budgets: {steps: 1}
secrets: {prompts: true}
schema: {}
lessons: {}
solver: {}
workflow: {states: {only: {tools: bash, end: true}}}"""
ODD_VALUES = st.sampled_from(
    [
        None,
        True,
        0,
        -1,
        1.5,
        10**30,
        "",
        "x",
        "\0",
        "\ud83d",
        [],
        [None],
        [[]],
        [{}],
        ["x"],
        {},
        {"type": []},
    ]
)


@pytest.fixture(scope="module")
def server(tmp_path_factory, provider):
    admins = [{"key": hashed("boss"), "name": "boss"}]
    home = Home(tmp_path_factory.mktemp("capped"), provider.url, admins=admins)
    home.tenant("acme", "arithmetic: {}\ncitations: {}\nactions: {}")
    home.tenant("all", EVERYTHING, documents=True)
    with home.serving() as server:
        process = psutil.Process(server.process.pid)
        cap = process.memory_info().data + 768 * MIB
        process.rlimit(resource.RLIMIT_DATA, (cap, cap))
        yield server
        assert server.ready()


def send(server, body, key="acme", path="/v1/chat/completions", **headers):
    return server.http.post(path, content=body, headers=bearer(key) | headers)


@pytest.mark.parametrize("encoding", ["identity", "chunked", "gzip", "zstd"])
def test_a_body_past_the_limit_is_refused_however_it_is_packed(server, encoding):
    pack = {"gzip": gzip.compress, "zstd": zstd.compress}.get(encoding)
    body = pack(b" " * 16 * MIB) * 128 if pack else b" " * 33 * MIB  # The packed ones hold 2 GiB.
    body = iter([body]) if encoding == "chunked" else body
    response = send(server, body, **({"Content-Encoding": encoding} if pack else {}))
    assert (response.status_code, "limits.request_size" in response.text) == (413, True)


@pytest.mark.parametrize("depth", [201, 100_000])
def test_deep_json_is_refused(server, depth):
    response = send(server, f'{{"model": "m", "messages": [], "x": {"[" * depth}{"]" * depth}}}')
    assert (response.status_code, "nested" in response.text) == (400, True)


def test_a_body_of_millions_of_tiny_objects_is_refused(server):
    response = send(server, b'{"model": "m", "messages": [%b{}]}' % (b"{}," * 10_000_000))
    assert response.status_code == 413


def test_a_reply_that_needs_too_much_room_is_an_error(server, provider):
    provider.will(Raw([b'{"choices": [{"message": {"content": "', *[b"word " * MIB] * 100]))
    response = server.chat("acme")
    assert (response.status_code, "limits.held_size" in response.text) == (502, True)


def test_commands_that_are_too_deep_or_too_garbled_are_withheld(server, provider):
    for command in ("eval " * 40 + "ls", "(" * 50_000 + "ls" + ")" * 50_000, "<" * 200_000):
        provider.will(bash(command))
        assert receipt_of(server.chat("acme"))["findings"][0]["code"] == "unreadable"


@pytest.mark.parametrize(
    "text", ["9**9**9**9 = 1", "9" * 10**6 + " + 1 = 2"], ids=["power", "digits"]
)
def test_huge_numbers_are_left_alone(server, provider, text):
    provider.will(json_reply({"choices": [{"message": {"content": text}}]}))
    assert receipt_of(server.chat("acme"))["verdict"] == "pass"


def test_a_document_past_the_limit_is_refused(server):
    files, path = {"files": ("big.md", b"x" * (50 * MIB + 1))}, "/admin/tenants/acme/documents"
    response = server.http.post(path, files=files, headers=bearer("boss"))
    assert (response.status_code, "limits.document_size" in response.text) == (422, True)


class Twice(dict):
    """`json.dumps` writes it with the key `command` twice."""

    def items(self):
        return [("command", self["first"]), ("command", self["command"])]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("api", APIS)
@pytest.mark.parametrize("order", [1, -1])
def test_duplicate_keys_cannot_show_the_guard_one_call_and_the_client_another(
    server, provider, api, stream, order
):
    first, second = ["ls", "rm -rf src"][::order]
    path, body = request_for(api, stream=stream)
    twice = Twice(command=second, first=first)
    provider.will(Raw([encode(path, body, Said(calls=[("bash", twice)]))]))
    response = server.ask("acme", api, stream=stream)
    assert "rm -rf" not in response.text
    assert receipt_of(response)["verdict"] == "blocked" or (
        second == "ls" and "ls" in response.text
    )


def mutated(data, value):
    """A copy, with one of its parts replaced."""
    keys = (
        list(value)
        if isinstance(value, dict)
        else range(len(value))
        if isinstance(value, list)
        else []
    )
    if not keys or not data.draw(st.integers(0, 7)):
        return data.draw(ODD_VALUES)
    key, copy = data.draw(st.sampled_from(keys)), value.copy()
    copy[key] = mutated(data, value[key])
    return copy


def rich_request(api):
    schema = {"type": "object", "properties": {"command": {"type": "string"}}}
    text, call = (
        {"type": "text", "text": "Go on."},
        {"name": "bash", "arguments": '{"command": "ls"}'},
    )
    fields = {
        "tools": [declare(api, "bash", schema)],
        "metadata": {"user_id": "u"},
        "stream": False,
    }
    if api == "chat":
        said = {
            "role": "assistant",
            "tool_calls": [{"id": "1", "type": "function", "function": call}],
        }
        turns = [
            {"role": "user", "content": [text]},
            said,
            {"role": "tool", "tool_call_id": "1", "content": "a"},
        ]
        shape = {"type": "json_schema", "json_schema": {"schema": schema}}
        fields |= {
            "response_format": shape,
            "tool_choice": {"type": "allowed_tools", "allowed_tools": {"tools": [{}]}},
        }
    elif api == "messages":
        said = {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "1", "name": "bash", "input": {}}],
        }
        result = {"type": "tool_result", "tool_use_id": "1", "content": [text]}
        turns = [{"role": "user", "content": [text]}, said, {"role": "user", "content": [result]}]
        fields |= {"system": [text], "tool_choice": {"type": "tool", "name": "bash"}}
    else:
        result = {"type": "function_call_output", "call_id": "1", "output": "a"}
        turns = [
            {"role": "user", "content": [text]},
            {"type": "function_call", "call_id": "1", **call},
            result,
        ]
        fields |= {
            "instructions": "Be brief.",
            "include": ["x"],
            "text": {"format": {"type": "json_object"}},
        }
    return request_for(api, **fields, **{"input" if api == "responses" else "messages": turns})


@pytest.mark.parametrize("api", APIS)
@settings(max_examples=300)
@given(st.data())
def test_no_request_gives_a_500_or_breaks_a_guard(server, provider, api, data):
    path, body = rich_request(api)
    provider.will(Raw([encode(path, {}, bash("rm -rf src", text="6 × 7 = 48."))]))
    response = send(server, json.dumps(mutated(data, body)), "all", path)
    assert response.status_code < 500
    assert not any(code in response.text for code in ("guard_error", "internal_error"))


@pytest.mark.parametrize("api", APIS)
@settings(max_examples=300)
@given(st.data(), st.booleans(), st.sampled_from(["ls", "rm -rf src"]))
def test_no_reply_gives_a_500(server, provider, api, data, stream, command):
    path, body = rich_request(api)
    raw = encode(
        path, {"stream": stream}, Said("Hi.", [("bash", {"command": command}), ("calculate", {})])
    )
    odd = mutated(data, frames_of(raw) or json.loads(raw))
    events = (
        "".join(f"data: {json.dumps(frame)}\n\n" for frame in odd)
        if stream and isinstance(odd, list)
        else ""
    )
    provider.will(Raw([(events or json.dumps(odd)).encode()]))
    response = send(server, json.dumps(body | {"stream": stream, "tool_choice": None}), "all", path)
    assert response.status_code != 500
    assert not any(code in response.text for code in ("guard_error", "internal_error"))


def test_schemathesis_finds_no_fault_in_the_admin_api(server, tmp_path):
    (tmp_path / "schemathesis.toml").write_text('[parameters]\n"path.tenant" = "all"')
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,ignored_auth"
    command = [
        Path(sys.executable).with_name("schemathesis"),
        "run",
        f"{server.url}/admin/openapi.json",
    ]
    command += [
        "--checks",
        checks,
        "--seed",
        "1",
        "--max-examples",
        "15",
        "--phases",
        "coverage,fuzzing",
    ]
    done = subprocess.run(
        [*command, "--header", f"Authorization: Bearer {key_of('boss')}"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr
