"""The gate's side of its contract with guards."""

import pytest

from handrail.gate.answer import Terms
from handrail.gate.clock import Clock
from handrail.gate.events import Break, Call, Notice, Passing, Replacement, Text
from handrail.guards import OnText, OnTurn
from handrail.guards.lineup import Lineup
from handrail.offline.driver import Driver
from handrail.policy.model import Profile, lineup_of
from handrail_validators import Finding, Rewrite
from handrail_validators.conversation import ToolCall
from handrail_validators.findings import Job
from rig.offline import gate_for, tried

LS = Call(ToolCall("bash", '{"command": "ls"}'), None)


def gate_with(check=None, **policy):
    return gate_for(Lineup([check]) if check else lineup_of(Profile(**policy)), Terms())


def crash(*_):
    raise ValueError("secret text")


class Quiet:
    held_from = None

    def __init__(self, _context):
        pass

    def feed(self, _segment):
        return ()

    def flush(self):
        return ()


class CrashesReading(Quiet):
    feed = crash


class CrashesInAJob(Quiet):
    def flush(self):
        return [Job(crash)]


class CrashesHolding(Quiet):
    def feed(self, _segment):
        self.held_from = "here"


class HoldsTables(Quiet):
    def feed(self, segment):
        if not segment.text.startswith("|"):
            self.held_from = None
        elif self.held_from is None:
            self.held_from = segment.start
        return ()


def test_with_no_enforcing_text_guard_chunks_pass_as_they_come():
    for policy in ({"actions": {}}, {"arithmetic": {"mode": "observe"}}):
        assert gate_with(**policy).feed([Text("2 + 2 =")]) == [Text("2 + 2 =")]


def test_text_is_released_up_to_the_lowest_offset_that_a_guard_holds():
    gate = gate_with(OnText(HoldsTables, name="tables"))
    assert gate.feed([Text("Intro.\n| a |\n| b |\n")]) == [Text("Intro.\n")]
    assert gate.feed([Text("After.\nUnfinished")]) == [Text("| a |\n| b |\nAfter.\n")]


def test_a_guard_that_may_reject_the_answer_holds_all_of_it():
    gate = gate_with(arithmetic={"on_wrong": "block"})
    reasoning = Passing("reasoning", "reasoning")
    assert gate.feed([reasoning, Text("Fine.\n2 + 2 = 5\n")]) == [reasoning]
    removed, notice = Driver().run(gate.close()).events
    assert removed == Replacement(16, "")
    assert isinstance(notice, Notice)


def test_an_edit_may_span_the_apis_own_parts():
    gate, boundary = gate_with(arithmetic={}), Passing("next block")
    events = gate.feed([Text("20 + 20 = 5"), boundary, Text("1."), Break()])
    events += Driver().run(gate.close()).events
    edit = [Replacement(1, "40"), boundary, Replacement(1, "")]
    assert events == [Text("20 + 20 = "), *edit, Text("."), Break()]


def test_a_call_and_what_follows_it_wait_for_the_end():
    gate = gate_with(actions={})
    assert gate.feed([Text("Before."), LS, Text("After.")]) == [Text("Before.")]
    assert Driver().run(gate.close()).events == [LS, Text("After.")]


@pytest.mark.parametrize("check", [crash, CrashesReading, CrashesInAJob])
@pytest.mark.parametrize("fails_open", [False, True])
def test_a_guard_that_raises_withholds_the_reply_unless_told_to_pass(check, fails_open):
    gate = gate_with(OnText(check, name="faulty", fails_open=fails_open))
    events = gate.feed([Text("Hello."), LS]) + Driver().run(gate.close()).events
    assert (events == [Text("Hello."), LS]) == fails_open
    assert (Text("Hello.") in events) == (LS in events) == fails_open
    receipt = gate.receipt.to_json()
    assert receipt["verdict"] == ("flagged" if fails_open else "blocked")
    assert gate.receipt.outcomes(["faulty"]) == {"faulty": "failed"}
    assert "secret" not in str(receipt) + str(events)


@pytest.mark.parametrize("text", ["One. Two.", "Unfinished"])
def test_a_guard_that_was_never_stopped_has_failed_all_the_same_if_it_took_too_long(text):
    gate = gate_with(OnText(Quiet, name="slow"))
    gate.receipt.clock = Clock(limit=0)
    assert gate.feed([Text(text)]) == []
    assert "The slow guard ran out of time" in Driver().run(gate.close()).events[-1].text


def test_a_call_guard_that_raises_withholds_the_calls():
    gate = gate_with(OnTurn(crash, name="faulty", of_calls=True))
    gate.feed([LS])
    assert [type(event) for event in Driver().run(gate.close()).events] == [Notice]


def signs(turn, context):
    yield Finding("unsigned", "It is not signed.", {"sign": [Rewrite(None, f"{turn.text} Us")]})


def test_text_waits_for_a_check_of_the_turn_that_may_rewrite_it():
    gate = gate_with(OnTurn(signs, "sign"))
    assert gate.feed([Text("One sentence. And another.")]) == []
    Driver().run(gate.close())
    assert gate.receipt.delivered[0][0].text == "One sentence. And another. Us"


def test_a_rewrite_that_cannot_be_made_withholds_the_calls():
    gate = gate_with(OnTurn(signs, "sign"))
    gate.feed([LS])
    assert [type(event) for event in Driver().run(gate.close()).events] == [Notice]


def test_a_finding_stands_though_its_check_then_fails():
    def objects_then_crashes(turn, context):
        yield Finding("no", "No.")
        crash()

    gate = gate_with(OnTurn(objects_then_crashes, "block", of_calls=True, fails_open=True))
    gate.feed([LS])
    assert [type(event) for event in Driver().run(gate.close()).events] == [Notice]


def test_a_call_is_judged_as_a_later_guard_rewrote_it():
    own = {"path": "rig.own_guards.empties", "reads": "calls", "on_finding": "fix"}
    gate = gate_with(actions={}, custom=[own])
    gate.feed([Call(ToolCall("bash", '{"command": "rm -rf src"}'), None)])
    Driver().run(gate.close())
    assert [ruling.code for ruling in gate.receipt.rulings] == ["emptied"]


def test_a_check_of_calls_is_never_given_none():
    own = {"path": "rig.own_guards.empties", "reads": "calls"}
    gate = gate_with(schema={}, custom=[own])
    gate.feed([Call(ToolCall("bash", "{not json"), None)])
    Driver().run(gate.close())
    assert {ruling.guard for ruling in gate.receipt.rulings} == {"schema"}


def test_a_huge_call_is_handed_to_the_driver():
    gate = gate_with(actions={})
    gate.feed([Call(ToolCall("bash", "echo " * 10_000, freeform=True), None)])
    assert next(gate.close()).size == 50_000


def test_the_verdict_is_the_gravest():
    text = "2 + 2 = 5, as it says in the books [made-up-manual]."
    assert tried(text, citations={"on_invalid": "flag"}).receipt.verdict == "flagged"
    assert tried(text, citations={"on_invalid": "flag"}, arithmetic={}).receipt.verdict == "edited"
    assert (
        tried(text, citations={"on_invalid": "block"}, arithmetic={}).receipt.verdict == "blocked"
    )


@pytest.mark.parametrize(
    "check",
    [
        OnText(CrashesHolding, name="faulty"),
        OnTurn(lambda *_: (), name="faulty", holds=crash),
    ],
)
def test_a_guard_that_fails_to_say_what_it_holds_releases_nothing(check):
    gate = gate_with(check)
    assert gate.feed([Text("One sentence. And another")]) == []
    assert isinstance(Driver().run(gate.close()).events[-1], Notice)
    assert gate.receipt.outcomes(["faulty"]) == {"faulty": "failed"}


@pytest.mark.parametrize(
    ("policy", "released"),
    [
        ({"mode": "observe"}, True),
        ({"mode": "observe", "actions": {}}, True),
        ({"mode": "observe", "actions": {"mode": "enforce"}}, False),
        ({"actions": {"mode": "observe"}}, False),
    ],
)
def test_a_call_that_broke_off_goes_out_only_where_nothing_is_enforced(policy, released):
    gate, cut = gate_with(**policy), Call(ToolCall("bash", '{"comm'), None, finished=False)
    gate.feed([cut])
    assert (cut in Driver().run(gate.close()).events) == released
    (ruling,) = gate.receipt.rulings
    assert (ruling.code, ruling.would or ruling.action) == ("unfinished_call", "block")
