import pytest

from handrail_validators.conversation import ToolCall, Turn
from rig.offline import before_and_after, cases, context, tried

CITED = "Taxis are forbidden [travel-handbook §2]."


@pytest.mark.parametrize("case", cases("citations.txt"))
def test_false_references_are_stripped_and_nothing_else_changes(case):
    before, after = before_and_after(case)
    assert tried(before, citations={}).text == after


def test_the_receipt_lists_what_resolved_and_repeats_nothing_removed():
    receipt = tried(f"Kept [audit-manual §4.2]. {CITED}", citations={}).receipt.to_json()
    assert receipt["sources"] == [{"id": "audit-manual", "version": "3.1", "section": "4.2"}]
    assert "travel" not in str(receipt)


def test_the_sentence_can_go_instead():
    policy = {"on_invalid": "drop_sentence", "mark": "[…]"}
    assert tried(f"Yes. {CITED} Sorry.", citations=policy).text == "Yes. […] Sorry."


def searched(result):
    call = ToolCall("search", '{"query": "travel-handbook §2"}', "1")
    return [Turn("assistant", calls=[call]), Turn("tool", result, call_id="1")]


@pytest.mark.parametrize(
    ("turns", "real"),
    [
        ([Turn("system", "Source travel-handbook §2: no taxis.")], True),
        (
            searched(
                "travel-handbook §2: Staff go by train or bus; taxis need a director's leave."
            ),
            True,
        ),
        (searched("No results for travel-handbook §2."), False),
        ([Turn("assistant", CITED)], False),
    ],
)
def test_the_request_is_evidence_but_the_models_own_words_are_not(turns, real):
    assert (tried(CITED, context(*turns), citations={}).text == CITED) == real
