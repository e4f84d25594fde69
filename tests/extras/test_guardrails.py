"""Guardrails AI both ways: its validators in a policy, and our checks in its `Guard`."""

import subprocess
import sys

import pytest

from rig.home import content
from rig.replies import Said

REGEX = "guardrails_ai.regex_match.RegexMatch"
OWN_GUARD = """
from datetime import date
from guardrails.classes.rc import RC
from guardrails.settings import settings

RC.load = lambda *_: RC(enable_metrics=False)  # What the user's own .guardrailsrc would say.
settings.rc = RC.load()

from guardrails import Guard
from handrail_validators import Document
from handrail_validators.guardrails import CorrectArithmetic, NoDestructiveAction, RealCitations

manual = Document("manual", "Audit Manual", "1", date(2020, 1, 1), "## 4. Records\\nKeep them.")
for validator, text in [
    (CorrectArithmetic(on_fail="fix"), "6 * 7 = 48"),
    (RealCitations([manual], on_fail="fix"), "Keep them [manual §4] for ever [manual §9]."),
    (NoDestructiveAction(on_fail="noop"), "rm -rf src"),
    (NoDestructiveAction("sql", on_fail="noop"), "DELETE FROM users WHERE id = 7"),
]:
    outcome = Guard().use(validator).validate(text)
    print(outcome.validated_output if outcome.validation_passed else "failed")
"""


@pytest.fixture(scope="module")
def home(sealed, provider):
    return sealed(provider.url)


def test_validators_fix_block_flag_and_can_be_stopped(home, provider):
    for name, fields in {
        "fixing": "args: {regex: 'Yes'}, on_fail: fix",
        "blocking": "args: {regex: 'Yes'}",
        "flagging": "args: {regex: 'Yes'}, on_fail: flag, name: yes-only",
        "slow": "args: {regex: '(a+)+b'}, timeout: 0.5",
    }.items():
        home.tenant(name, f"validators: [{{path: {REGEX}, {fields}}}]")
    with home.serving() as server:
        provider.will(Said("Maybe"))
        assert content(server.chat("fixing")) == "Yes"
        assert "Maybe" not in server.chat("blocking", stream=True).text
        flagged = server.chat("flagging")
        assert content(flagged) == "Maybe"
        assert flagged.json()["handrail"]["findings"][0]["guard"] == "yes-only"
        provider.will(Said("a" * 60), Said("Yes"))
        assert "ran out of time" in content(server.chat("slow"))
        assert server.chat("blocking").headers["x-handrail-verdict"] == "pass"


def test_a_validators_wrong_argument_is_a_mistake_in_the_policy(home):
    path = home.tenant("wrong", f"validators:\n  - {{path: {REGEX}, args: {{regexp: x}}}}")
    problem = home.run("check", "--tenant", "wrong", stdin="x").stderr
    path.unlink()
    assert "wrong.yaml:3: validators[0]" in problem
    assert "regexp" in problem


def test_our_checks_work_in_someone_elses_guard(home):
    env = home.env | {"LITELLM_LOCAL_MODEL_COST_MAP": "True"}
    done = subprocess.run(
        [sys.executable, "-c", OWN_GUARD], env=env, capture_output=True, text=True
    )
    assert done.stdout.splitlines() == [
        "6 * 7 = 42",
        "Keep them [manual §4] for ever [citation removed].",
        "failed",
        "DELETE FROM users WHERE id = 7",
    ], done.stderr
