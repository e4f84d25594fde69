"""The audit trail as an operator and an auditor use it, and proving a policy with it."""

import csv
import io
import json
import sqlite3

import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from rig.home import DOCUMENTS, ROOT, Home, eventually, hashed
from rig.provider import Provider, Raw
from rig.replies import Said, bash, receipt_of

ADMINS = [
    {"key": hashed("auditor"), "name": "auditor", "role": "auditor", "tenants": ["ac*"]},
    {"key": hashed("dev"), "name": "dev", "role": "approver", "key_names": ["laptop"]},
]
BUSY = "arithmetic: {calculator: true}\nactions: {on_destructive: redirect}\n"
BUSY += "audit: {text: all}\nsecrets: {}"
SLIP = Said("The private total is 6 × 7 = 48.")


@pytest.fixture(scope="module")
def server(tmp_path_factory, provider):
    home = Home(tmp_path_factory.mktemp("audit"), provider.url, admins=ADMINS)
    home.tenant("acme", "arithmetic: {}")
    home.tenant("shy", "arithmetic: {}\naudit: {text: none}")
    home.tenant("open", "extends: compliance", documents=True)
    home.tenant(
        "trial", "mode: observe\narithmetic: {}\nactions: {}\ncitations: {}", documents=True
    )
    home.tenant("busy", BUSY)
    with home.serving() as server:
        yield server


def recorded(server, key, *arguments, **fields):
    return server.record(receipt_of(server.ask(key, *arguments, **fields))["id"])


def test_a_record_explains_its_verdict(server, provider):
    provider.will(SLIP)
    record = recorded(server, "open", "messages", "Total?", metadata={"user_id": "u-7"})
    assert (record["tenant"], record["key"], record["user"]) == ("open", "app", "u-7")
    assert "audit-manual@3.1" in record["library"]["in_force"]
    assert (record["guards"]["arithmetic"], record["guards"]["citations"]) == ("acted", "passed")
    assert record["usage"] == {"input_tokens": 11, "output_tokens": 7}
    assert record["text"]["said"][0][0]["text"] == SLIP.text
    assert server.record(record["receipt"]["policy"])["audit"] == {"text": "all"}


@pytest.mark.parametrize(
    ("key", "kept"), [("shy", [False, False]), ("acme", [False, True]), ("open", [True, True])]
)
def test_the_policy_chooses_how_much_text_is_kept(server, provider, key, kept):
    provider.will(Said("A private word."), SLIP)
    assert [
        "private" in str(recorded(server, key, "chat", "A private question")) for _ in kept
    ] == kept


def test_records_are_filtered_paged_and_exported(server, provider):
    provider.will(SLIP)
    ids = [receipt_of(server.chat("acme", "=cmd()", user="pager"))["id"] for _ in range(3)]
    home, own = server.home, ["--user", "pager", "--finding", "wrong_result", "--since", "1h"]
    first = home.run("audit", "list", *own, "--limit", "2")
    assert (ids[2] in first.stdout, ids[0] in first.stdout) == (True, False)
    assert [r["id"] for r in home.listed("audit", "list", *own, *first.stderr.split()[-2:])] == ids[
        :1
    ]
    assert [
        json.loads(line)["id"] for line in home.run("audit", "export", *own).stdout.splitlines()
    ] == ids
    sheet = server.get("auditor", "/admin/records/export?format=csv&user=pager").content
    rows = csv.DictReader(io.StringIO(sheet.decode("utf-8-sig")))
    assert [(row["id"], row["question"]) for row in rows] == [(each, "'=cmd()") for each in ids]
    assert "should be a time" in home.run("audit", "list", "--since", "lately").stderr


def test_an_admin_reads_only_their_own_tenants_and_keys(server, provider):
    provider.will(SLIP)
    own, other = (receipt_of(server.chat(key))["id"] for key in ("acme", "shy"))
    assert {r["tenant"] for r in server.get("auditor", "/admin/records").json()} == {"acme"}
    assert server.get("auditor", "/admin/records?tenant=shy").json() == []
    assert server.get("dev", "/admin/records").json() == []
    asked = [("auditor", own), ("auditor", other), ("dev", own), ("acme", own)]
    statuses = [server.get(who, f"/admin/records/{record}").status_code for who, record in asked]
    assert statuses == [200, 404, 404, 401]


def test_replay_shows_what_enforcing_would_change(server, provider, tmp_path):
    provider.will(
        SLIP, bash("rm -rf src"), Said("See [expense-policy §3.2]. 2 + 2 = 5"), Said("Fine.")
    )
    ids = [receipt_of(server.chat("trial"))["id"] for _ in range(4)]
    server.home.run("docs", "retire", "expense-policy", "--tenant", "trial", "--from", "2020-01-01")
    (candidate := tmp_path / "trial.yaml").write_text("actions: {}\ncitations: {}\narithmetic: {}")
    report = server.home.listed("policy", "replay", candidate)
    assert (report["replayed"], report["too_little_kept"]) == (3, 1)
    assert [(c["id"], c["was"], c["would_be"], c["findings"]) for c in report["changes"]] == [
        (ids[0], "flagged", "edited", ["arithmetic:wrong_result"]),
        (ids[1], "flagged", "blocked", ["actions:destructive"]),
        (ids[2], "flagged", "edited", ["arithmetic:wrong_result"]),
    ]
    assert "flagged → edited: 2" in server.home.run("policy", "replay", candidate).stdout


def test_the_same_policy_replays_rounds_and_choices_to_the_same_verdicts(server, provider):
    sums = Said(calls=[("calculate", {"expression": "6*7"})])
    for script in (
        [sums, SLIP],
        [bash("rm -rf src"), bash("ls")],
        [bash("rm -rf src")],
        [Said("4539148803436467")],
    ):
        provider.will(*script)
        server.chat("busy")
    report = server.home.listed("policy", "replay", "--tenant", "busy")
    assert (report["replayed"], report["too_little_kept"], report["changes"]) == (3, 1, [])
    assert report["read_as"] == {"calls": 3}


def test_changes_are_on_record_and_tampering_shows(home, provider):
    home.tenant("acme")
    provider.will(SLIP)
    with home.serving() as server:
        home.run("keys", "new", "--tenant", "acme", "--name", "newcomer")
        eventually(
            lambda: home.listed("audit", "list", "--status", "key_added", "--key", "newcomer")
        )
        receipts = [receipt_of(server.chat("acme"))["id"] for _ in range(2)]
    (head := home.folder / "head.json").write_text(home.run("audit", "head").stdout)
    assert home.run("audit", "verify", "--head", head).stdout == "acme: 5 records intact.\n"
    with sqlite3.connect(home.folder / "handrail.db") as database:
        database.execute("DELETE FROM records WHERE id = ?", receipts[1:])
    assert [home.run("audit", "verify", *more).returncode for more in ([], ["--head", head])] == [
        0,
        1,
    ]
    head.write_text('{"acme": {"number": Infinity}}')
    assert "is not what" in home.run("audit", "verify", "--head", head).stderr
    assert "Did you mean `acme`" in home.run("audit", "list", "--tenant", "acne").stderr
    with sqlite3.connect(home.folder / "handrail.db") as database:
        database.execute("DELETE FROM policies")
    assert "was removed" in home.run("audit", "verify").stdout
    with sqlite3.connect(home.folder / "handrail.db") as database:
        database.execute("UPDATE records SET verdict = 'blocked' WHERE id = ?", receipts[:1])
    assert f"({receipts[0]}) was altered" in home.run("audit", "verify").stdout


def test_a_server_purges_what_is_past_its_days(home, provider):
    home.tenant("acme", "audit: {days: 0.000001}")
    with home.serving():
        eventually(lambda: home.listed("audit", "list", "--status", "records_purged"))
    assert "after 2 that retention purged" in home.run("audit", "verify").stdout


def test_the_examples_pass_their_own_cases_and_a_failure_names_its_line(home):
    policies = {path.name.split(".")[0] for path in (ROOT / "policies").glob("*.yaml")}
    assert policies == {path.name.split(".")[0] for path in (ROOT / "policies").glob("*.test.yaml")}
    done = home.run("policy", "test", ROOT / "policies")
    assert done.returncode == 0, done.stdout + done.stderr
    home.tenant("acme", "arithmetic: {}").with_name("acme.test.yaml").write_text(
        "cases:\n  - {name: sums, answer: 2 + 2 = 5, expect: {verdict: pass, contains: '5'}}"
    )
    done = home.run("policy", "test")
    assert (done.returncode, done.stdout.splitlines()[-1]) == (1, "0 passed, 1 failed.")
    assert "acme.test.yaml:2: cases[0]: sums: the verdict is edited, not pass." in done.stdout
    (candidate := home.folder / "candidate.yaml").write_text("actions: {}")
    assert home.run("policy", "test", candidate, "--tenant", "acme").returncode == 0
    assert [key["tenant"] for key in home.listed("keys", "list")] == ["acme"]


def test_metrics_can_need_a_token_and_traces_hold_no_text(tmp_path, provider):
    with Provider() as collector:
        collector.will(Raw([]))
        home = Home(
            tmp_path, provider.url, metrics_token="env:TOKEN", traces={"endpoint": collector.url}
        )
        home.env["TOKEN"] = "key-of-scraper"
        home.tenant("acme", "arithmetic: {}")
        provider.will(SLIP)
        with home.serving() as server:
            assert [server.get(key, "/metrics").status_code for key in ("scraper", "acme")] == [
                200,
                401,
            ]
            server.chat("acme", headers={"traceparent": f"00-{'ab' * 16}-{'cd' * 8}-01"})
        (sent,) = collector.requests
    (span,) = ExportTraceServiceRequest.FromString(sent.body).resource_spans[0].scope_spans[0].spans
    assert (sent.path, span.trace_id.hex(), span.name) == ("/v1/traces", "ab" * 16, "handrail chat")
    assert (b"arithmetic:wrong_result" in sent.body, b"private" in sent.body) == (True, False)
    assert b"service.name" in sent.body


def test_a_tenant_that_went_while_no_server_ran_is_on_record(home):
    assert home.run("audit", "verify").returncode == 2
    policy = home.tenant("acme")
    with home.serving():
        pass
    policy.unlink()
    with home.serving():
        assert home.listed("audit", "list", "--tenant", "acme", "--status", "key_removed")


def test_reading_the_trail_needs_no_signing_key(tmp_path):
    home = Home(tmp_path, audit={"signing_keys": ["env:NOT_SET"]})
    home.tenant("acme")
    assert home.listed("audit", "list") == home.listed("approvals", "list") == []
    for command in (["serve"], ["docs", "add", DOCUMENTS, "--tenant", "acme"]):
        assert "NOT_SET" in home.run(*command).stderr
    assert home.listed("docs", "list", "--tenant", "acme") == []
