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


def test_an_outside_reference_is_real_if_the_tenant_allows_it():
    text = "See section 230 of the Communications Decency Act."
    assert tried(text, citations={}).text != text
    assert tried(text, citations={"allow": ["* act"]}).text == text


@pytest.mark.parametrize(
    "form", ["[{}] x", "Source {}:\nx", '<source id="{}">x</source>', "Document [{}](Title: T): x"]
)
def test_a_marker_means_something_only_against_the_requests_own_sources(form):
    text = "It is so [1][3], and a[3] is in [1, 30] here."
    sources = context("\n".join(form.format(number) for number in (1, 2)))
    assert tried(text, sources, citations={}).text == text.replace(
        "[1][3]", "[1][citation removed]"
    )
    assert tried(text, citations={}).text == text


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
