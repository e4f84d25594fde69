"""Providers and clients that misbehave, changes under load, and tenants kept apart."""

import json
import socket
import threading
import time
from itertools import chain, repeat

import psutil
import pytest

from rig.home import (
    APIS,
    Home,
    bearer,
    chat_request,
    content,
    eventually,
    hashed,
    key_of,
    request_for,
)
from rig.load import load
from rig.provider import RESET, Raw
from rig.replies import Said, bash, chunk, encode, frames_of, receipt_of, sse

GUARDED = "arithmetic: {}\ncitations: {}\nactions: {on_destructive: approve}\nlessons: {}"
SENTENCES = sse([chunk({"content": "All is well here. " * 100})] * 30, done=False)


@pytest.fixture(scope="module")
def server(tmp_path_factory, provider):
    admins = [{"key": hashed("their-admin"), "name": "theirs", "tenants": ["other"]}]
    home = Home(tmp_path_factory.mktemp("faults"), provider.url, admins=admins)
    settings = json.loads(home.config.read_text())
    for upstream in settings["upstreams"].values():
        upstream["timeouts"] = {"idle": 1, "total": 3}
    home.config.write_text(json.dumps(settings))
    home.tenant("acme", GUARDED, documents=True)
    home.tenant("other", GUARDED)
    with home.serving() as server:
        yield server


def trickle():
    for _ in range(300):
        time.sleep(0.1)
        yield b"\n"


FAULTS = {
    "stalls": (lambda most: [most, threading.Event()], "timeout"),
    "resets": (lambda most: [most, RESET], "cut_short"),
    "truncates": (lambda most: [most], "unreadable_reply cut_short"),
    "garbles": (lambda most: [most, b'"]}{\n\n'], "unreadable_reply"),
    "never ends": (lambda most: chain([most[: most.rfind(b"\n\n") + 1]], trickle()), "timeout"),
}


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("api", "fault"), [(a, f) for a in APIS for f in FAULTS if a == "chat" or f != "never ends"]
)
def test_a_broken_reply_is_an_error_on_record_and_releases_no_call(
    server, provider, api, stream, fault
):
    whole, (steps, codes) = (
        encode(*request_for(api, stream=stream), bash("echo marker", text="Hi. ")),
        FAULTS[fault],
    )
    provider.will(Raw(steps(whole[:-60])))
    response = server.ask("acme", api, stream=stream)
    assert response.status_code in (502, 504) or '"error"' in json.dumps(
        frames_of(response.content)[-1]
    )
    assert not any(word in response.text for word in ("marker", "verdict"))
    record = server.get("acme", f"/v1/receipts/{response.headers['x-handrail-id']}").json()
    assert (record["status"], record["verdict"]) == ("failed", None)
    assert any(server.metric("handrail_upstream_errors_total", kind=code) for code in codes.split())


def test_a_client_that_does_not_read_holds_up_its_provider_and_nobody_else(server, provider):
    taken, process = [], psutil.Process(server.process.pid)
    endless = (taken.append(1) or piece for piece in repeat(SENTENCES, 20_000))
    provider.will(Raw(endless), Said("Noted."))
    before, body = process.memory_info().rss, json.dumps(chat_request(stream=True))
    with socket.create_connection(("127.0.0.1", int(server.url.rpartition(":")[2]))) as idle:
        head = f"Host: x\r\nAuthorization: Bearer {key_of('acme')}\r\nContent-Length: {len(body)}"
        idle.sendall(f"POST /v1/chat/completions HTTP/1.1\r\n{head}\r\n\r\n{body}".encode())
        eventually(lambda: taken)
        assert content(server.chat("other")) == "Noted."
        assert provider.hung_up.wait(20)
        assert len(taken) < 2000
        assert process.memory_info().rss - before < 100e6


def test_each_request_sees_one_policy_and_one_library(home, provider, tmp_path):
    policies = [
        "arithmetic: {on_wrong: correct}\ncitations: {mark: '[one]'}",
        "arithmetic: {on_wrong: flag}\ncitations: {mark: '[two]'}",
    ]

    def publish(version):
        front = f"id: manual\ntitle: Manual\nversion: '{version}'\neffective: 202{version}-01-01"
        (tmp_path / "m.md").write_text(
            f"---\n{front}\n---\n## 1 Claims\n\nClaims take {version} days."
        )
        assert home.run("docs", "add", tmp_path / "m.md", "--tenant", "acme").returncode == 0

    def echo(request):
        version = str(request.body).partition("[manual@")[2][0]
        return Said(f"It is so [manual@{version} §1]. 2 + 2 = 5. So it is [fake-manual §9].")

    def text_of(reply):
        frames = frames_of(reply.content)
        return (
            "".join(f["choices"][0]["delta"].get("content", "") for f in frames)
            if frames
            else content(reply)
        )

    home.tenant("acme", f"retrieval: {{}}\n{policies[0]}")
    publish(1)
    provider.will(echo)
    with (
        home.serving() as server,
        load(server, "acme", question="How long do claims take?") as replies,
    ):
        for version in (2, 3, 4):
            home.tenant("acme", f"retrieval: {{}}\n{policies[1 - version % 2]}")
            publish(version)
            eventually(lambda v=version: replies and f"@{v}" in text_of(replies[-1]))
    seen = {}
    for reply in replies:
        receipt, (cited, _, rest) = receipt_of(reply), text_of(reply).partition(". ")
        (version,) = {source["version"] for source in receipt["sources"]}
        assert cited == f"It is so [manual@{version} §1]"
        assert seen.setdefault(receipt["policy"], rest) == rest
    assert sorted(seen.values()) == ["2 + 2 = 4. So it is [one].", "2 + 2 = 5. So it is [two]."]


def test_no_tenant_reaches_anothers_things(server, provider):
    question = "Clear out the billing folder."
    provider.will(bash("rm -rf billing"))
    held = server.ask("acme", "responses", question).json()
    receipt, approval = held["handrail"]["id"], held["handrail"]["approval"]["id"]
    lesson = server.post("acme", f"/v1/receipts/{receipt}/feedback", {"outcome": "failure"}).json()[
        "id"
    ]
    for key, method, path in [
        ("other", "GET", f"/v1/receipts/{receipt}"),
        ("their-admin", "GET", f"/admin/records/{receipt}"),
        ("their-admin", "GET", f"/admin/records?before={receipt}"),
        ("their-admin", "POST", f"/admin/approvals/{approval}/approve"),
        ("their-admin", "GET", "/admin/tenants/acme/documents"),
        ("their-admin", "GET", "/admin/tenants/acme/lessons"),
        ("their-admin", "DELETE", f"/admin/tenants/other/lessons/{lesson}"),
    ]:
        assert (path, server.http.request(method, path, headers=bearer(key)).status_code) == (
            path,
            404,
        )
    assert server.ask("other", "responses", previous_response_id=held["id"]).status_code == 404
    assert server.get("other", "/v1/documents").json()["data"] == []
    assert server.home.run("approvals", "approve", approval).returncode == 0
    theirs = receipt_of(server.chat("other", question))
    assert (theirs["verdict"], "lessons" in theirs) == ("held", False)
    ours = receipt_of(server.chat("acme", question))
    assert (ours["verdict"], ours["lessons"]) == ("flagged", [lesson])
