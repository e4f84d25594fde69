"""Servers that share one store."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import openai
import pytest

from rig.home import DOCUMENTS, ROOT, Home, content, eventually, hashed, key_of
from rig.load import load
from rig.provider import Raw
from rig.replies import Said, bash, chunk, frames_of, receipt_of, sse


def test_replicas_share_their_state_and_lose_nothing_when_one_is_killed(tmp_path, provider, store):
    (tmp_path / "audit.key").write_text("k" * 32)
    admins, audit = [{"key": hashed("boss"), "name": "boss"}], {"signing_keys": "file:audit.key"}
    home = Home(tmp_path, provider.url, store="env:STORE", admins=admins, audit=audit)
    home.env["STORE"] = store
    home.tenant("acme", "actions: {on_destructive: approve}\ncitations: {}")
    home.tenant("metered", "limits: {tokens_per_day: 30}")
    with ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        one, two = pool.map(stack.enter_context, [home.serving(), home.serving()])

        provider.will(bash("rm -rf src"))
        approval = receipt_of(one.chat("acme"))["approval"]["id"]
        assert two.post("boss", f"/admin/approvals/{approval}/approve", None).status_code == 200
        verdicts = [receipt_of(server.chat("acme"))["verdict"] for server in (one, two)]
        assert verdicts == ["flagged", "held"]

        provider.will(Said(cited := "Seven years [audit-manual §4.2]."))
        home.run("docs", "add", DOCUMENTS, "--tenant", "acme")
        eventually(lambda: all(content(server.chat("acme")) == cited for server in (one, two)))

        assert [server.chat("metered").status_code for server in (one, two, one)] == [200, 200, 429]
        refused = two.chat("metered")
        assert 0 < int(refused.headers["retry-after"]) <= 86_400
        assert refused.json()["error"]["code"] == "daily_tokens_exceeded"

        with load(one, "acme") as doomed, load(two, "acme") as spared:
            eventually(lambda: len(doomed) > 60, 60)
            one.process.kill()
            served = len(spared)
            eventually(lambda: len(spared) > served + 30, 60)
    held = {receipt_of(reply)["id"] for reply in (*doomed, *spared)}
    records = home.listed("audit", "list", "--limit", "100000")
    assert held <= {record["id"] for record in records if record["status"] == "completed"}
    assert [record["status"] for record in records].count("policy_changed") == 2
    assert home.run("audit", "verify").returncode == 0


@pytest.mark.parametrize("workers", ["1", "2"])
def test_rates_are_limited_for_a_key_and_for_its_tenant(home, provider, workers):
    keys = f"[{{key: '{hashed('slow')}', limits: {{requests_per_minute: 2}}}}, '{hashed('acme')}']"
    home.tenant("acme", f"keys: {keys}\nlimits: {{requests_per_minute: 3}}")
    home.tenant("other")
    provider.will(Said("Noted."))
    with home.serving("--workers", workers) as server:
        asked = ["slow"] * 4 + ["acme", "acme", "other"]
        replies = [server.chat(key, headers={"Connection": "close"}) for key in asked]
        assert [reply.status_code for reply in replies] == [200, 200, 429, 429, 200, 429, 200]
        assert 1 <= int(replies[2].headers["retry-after"]) <= 30
        client = openai.OpenAI(base_url=f"{server.url}/v1", api_key=key_of("slow"), max_retries=0)
        with client, pytest.raises(openai.RateLimitError):
            client.responses.create(model="gpt-test", input="Hello")


def test_sigterm_lets_a_stream_finish_and_be_recorded(home, provider):
    home.tenant("acme")
    go_on, opening = threading.Event(), sse([chunk({"content": "One, "})], done=False)
    provider.will(Raw([opening, go_on, sse([chunk({"content": "two."}, "stop")])]))
    with home.serving() as server, server.stream("acme") as reply:
        pieces = reply.iter_bytes()
        received = next(pieces)
        server.process.terminate()
        eventually(lambda: not server.ready())
        go_on.set()
        received += b"".join(pieces)
        server.process.wait(20)
    assert b"two." in received
    assert server.record(frames_of(received)[-1]["handrail"]["id"])["status"] == "completed"


@pytest.mark.parametrize("repeats", [1, 200_000])
def test_a_request_that_outlasts_the_drain_gets_a_503_and_a_record(tmp_path, provider, repeats):
    home = Home(tmp_path, provider.url, limits={"drain_seconds": 1})
    home.tenant("acme", "audit: {text: all}\nsecrets: {}")
    provider.will(Raw([threading.Event()]))
    with home.serving() as server, ThreadPoolExecutor(1) as pool:
        asked = pool.submit(server.chat, "acme", "Go on. " * repeats)
        eventually(lambda: provider.requests)
        server.process.terminate()
        reply = asked.result()
        server.process.wait(20)
    assert (reply.status_code, reply.json()["error"]["code"]) == (503, "shutting_down")
    assert server.record(reply.headers["x-handrail-id"])["status"] == "failed"


def test_a_record_that_is_still_on_a_thread_at_the_end_of_the_drain_is_kept(tmp_path, provider):
    home = Home(tmp_path, provider.url, limits={"drain_seconds": 1})
    home.env["PYTHONPATH"] = str(ROOT / "tests")
    home.tenant("acme", "audit: {text: all}\ncustom: [{path: rig.own_guards.StopsTheServer}]")
    with home.serving() as server:
        reply = server.chat("acme", "Go on. " * 2000)
        server.process.wait(20)
    assert reply.status_code == 200
    assert server.record(reply.headers["x-handrail-id"])["status"] == "completed"
