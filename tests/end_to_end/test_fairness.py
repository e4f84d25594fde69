"""No guard outlasts `limits.guard_seconds`, and no tenant takes what the others need."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import httpx
import pytest

from handrail.store.database import Database
from rig.home import ROOT, Home, content, eventually, hashed
from rig.replies import bash, receipt_of

STUBBORN = "{path: rig.own_guards.Stubborn, args: {catches: %s, times: %d}, on_finding: flag}"
GUARDS = {
    "once": STUBBORN % ("OSError", 1),
    "always": STUBBORN % ("Exception", 10**9),
    "everything": STUBBORN % ("BaseException", 3),
    "deferring": "{path: rig.own_guards.defers, reads: answer}",
    "spinning": "{path: rig.own_guards.spins_if_asked, reads: request}",
    "blocked": "{path: rig.own_guards.MindsTheLoop, args: {action: block}}",
    "held": "{path: rig.own_guards.MindsTheLoop, args: {action: approve}}",
    "stuck": "{path: rig.own_guards.hangs, reads: request}",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, provider):
    settings = {"limits": {"guard_seconds": 0.3}, "admins": [{"key": hashed("boss"), "name": "b"}]}
    home = Home(tmp_path_factory.mktemp("fair"), provider.url, **settings)
    home.env["PYTHONPATH"] = str(ROOT / "tests")
    for name, guard in GUARDS.items():
        home.tenant(name, f"custom: [{guard}]")
    with home.serving() as server:
        yield server
        server.process.kill()  # It would wait for the guards that hang.


@pytest.mark.parametrize("tenant", ["once", "always", "everything"])
def test_a_guard_runs_out_of_time_whatever_it_catches_and_its_findings_stand(server, tenant):
    reply = server.chat(tenant)
    assert "The Stubborn guard ran out of time" in content(reply)
    assert [found["code"] for found in receipt_of(reply)["findings"]] == ["begun", "guard_error"]


def test_a_guard_gets_no_more_time_by_taking_it_in_many_jobs(server):
    assert "The defers guard ran out of time" in content(server.chat("deferring"))


def test_a_job_that_ran_out_of_time_is_stopped_and_gives_up_its_place(server):
    with ThreadPoolExecutor(4) as pool:  # As many as its lane holds.
        for refused in pool.map(server.chat, ["spinning"] * 4, ["Spin."] * 4):
            assert "ran out of time" in refused.json()["error"]["message"]
    eventually(lambda: server.chat("spinning").status_code == 200)


@pytest.mark.parametrize("verdict", ["blocked", "held"])
def test_a_long_call_is_searched_for_secrets_off_the_event_loop(server, provider, verdict):
    provider.will(bash("ls; " * 30_000))
    reply = server.chat(verdict)
    assert (reply.status_code, reply.headers.get("x-handrail-verdict")) == (200, verdict)


@pytest.fixture(scope="module")
def post(server):
    def post(page, form, timeout=30):
        csrf = re.search(r'name="csrf" value="([^"]+)"', server.http.get(f"/console/{page}").text)
        form = form | {"csrf": csrf[1]}
        with suppress(httpx.ReadTimeout):
            return server.http.post(f"/console/{page}", data=form, timeout=timeout)

    post("sign-in", {"key": "key-of-boss"})
    return post


def test_a_try_in_the_playground_is_stopped_too(post):
    shown = post("playground", {"tenant": "spinning", "question": "Spin.", "answer": "Fine."}).text
    assert "were stopped" in shown


def test_a_playground_that_hangs_stops_neither_requests_nor_reloading(server, post):
    with ThreadPoolExecutor(32) as pool:  # As many as asyncio's own threads can be.
        form = {"tenant": "stuck", "answer": "Fine."}
        list(pool.map(lambda _: post("playground", form, 1), range(32)))
    server.home.tenant("new", "limits: {tokens_per_day: 1000}")
    eventually(lambda: server.chat("new").status_code == 200)


def test_requests_that_wait_for_a_locked_tenant_hold_up_no_other(tmp_path, provider, postgresql):
    home = Home(tmp_path, provider.url, store=postgresql)
    home.tenant("locked", "actions: {on_destructive: approve}")
    home.tenant("acme", "limits: {tokens_per_day: 1000}")
    provider.will(bash("rm -rf src"))
    with home.serving() as server, closing(Database(postgresql)) as other:
        assert server.chat("acme").status_code == 200
        with ThreadPoolExecutor(32) as pool, other.writing("locked"):
            before = len(provider.requests)
            waiting = [pool.submit(server.chat, "locked") for _ in range(32)]
            eventually(lambda: len(provider.requests) == before + 32)
            assert server.chat("acme").status_code == 200
        # Had acme been behind them, they would have had to give up on the lock first.
        assert sum(each.result().status_code == 200 for each in waiting) > 16
