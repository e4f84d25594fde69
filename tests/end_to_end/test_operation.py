"""Receipts, the audit trail, metrics, logs, and policies that change under load."""

import json
from concurrent.futures import ThreadPoolExecutor

import httpx

from rig.home import PROVIDER_KEY, bearer, chat_request, content, eventually, hashed, key_of
from rig.replies import Said, bash


def test_a_receipt_is_on_record_and_for_its_tenant_only(server, provider):
    provider.will(Said("2 + 2 = 5"))
    response = server.chat("agent")
    receipt = response.json()["handrail"]
    path = f"/v1/receipts/{response.headers['x-handrail-id']}"
    assert server.get("agent", path).json() == receipt
    assert server.get("plain", path).status_code == 404
    assert server.http.get(path).status_code == 401
    record = server.record(receipt["id"])
    assert (record["key"], record["model"], record["details"]) == (
        "app",
        "gpt-test",
        [{"quote": "2 + 2 = 5"}],
    )
    assert record["guards"] == {"arithmetic": "acted", "actions": "skipped"}


def test_logs_are_json_without_keys_or_message_text(server, provider):
    provider.will(bash("rm -rf confidential-folder", text="Confidential answer: 2 + 2 = 5"))
    receipt_id = server.chat("agent", "Confidential question").headers["x-handrail-id"]
    log = server.log.read_text()
    (line,) = [line for line in map(json.loads, log.splitlines()) if line.get("id") == receipt_id]
    assert line["findings"] == ["arithmetic:wrong_result:correct", "actions:destructive:block"]
    for secret in ("onfidential", key_of("agent"), PROVIDER_KEY):
        assert secret not in log


def test_metrics_add_up_across_workers(home, provider):
    home.tenant("acme", "arithmetic: {}")
    provider.will(Said("2 + 2 = 5"))
    with home.serving("--workers", "2") as server, ThreadPoolExecutor(8) as pool:

        def ask(number):
            url, body = f"{server.url}/v1/chat/completions", chat_request(model=f"model-{number}")
            return httpx.post(url, json=body, headers=bearer("acme"), timeout=60, trust_env=False)

        assert {response.status_code for response in pool.map(ask, range(40))} == {200}
        assert server.metric("handrail_requests_total", tenant="acme", verdict="edited") == 40
        assert server.metric("handrail_findings_total", code="wrong_result", action="correct") == 40
        assert server.metric("handrail_tokens_total", direction="output") == 40 * 7
        for timer in ("guard", "overhead", "upstream"):
            assert server.metric(f"handrail_{timer}_seconds_count") == 40
        assert "model-" not in server.http.get("/metrics").text
    assert len(home.listed("audit", "list", "--status", "completed")) == 40


def test_policies_change_with_no_restart_and_a_broken_one_changes_nothing_but_keys(home, provider):
    both = f"keys: ['{hashed('acme')}', '{hashed('leaver')}']\n"
    home.tenant("acme", both)
    provider.will(Said("2 + 2 = 5"))
    with home.serving() as server:
        home.tenant("acme", f"{both}arithmetic: {{}}")
        eventually(lambda: content(server.chat("leaver")) == "2 + 2 = 4")

        home.tenant("acme", f"keys: ['{hashed('acme')}']\narithmetik: {{}}")
        eventually(lambda: server.metric("handrail_policy_broken", tenant="acme") == 1)
        assert content(server.chat("acme")) == "2 + 2 = 4"
        assert server.chat("leaver").status_code == 401
        assert "acme.yaml:2: arithmetik" in server.log.read_text()

        home.tenant("acme")
        eventually(lambda: content(server.chat("acme")) == "2 + 2 = 5")
        eventually(lambda: server.metric("handrail_policy_broken", tenant="acme") == 0)
