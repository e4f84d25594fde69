import pytest

from rig.offline import before_and_after, cases, tried


@pytest.mark.parametrize("case", cases("arithmetic.txt"))
def test_wrong_results_are_corrected_and_nothing_else_changes(case):
    before, after = before_and_after(case)
    assert tried(before, arithmetic={}).text == after


def test_annotate_shows_the_change():
    shown = tried("6 × $7 = $48 each.", arithmetic={"on_wrong": "annotate"}).text
    assert shown == "6 × $7 = $42 [corrected from $48] each."


@pytest.mark.parametrize(
    "text",
    ["9" * 100_000 + " + 1 = 2", "(" * 500 + "1 + 1" + ")" * 500 + " = 3", "1 + " * 2000 + "1 = 7"],
    ids=["digits", "brackets", "terms"],
)
def test_what_is_out_of_bounds_is_declined(text):
    trial = tried(text, arithmetic={})
    assert (trial.text, trial.receipt.verdict) == (text, "pass")
