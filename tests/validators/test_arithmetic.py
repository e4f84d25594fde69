import re

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from handrail_validators import ArithmeticGuard, Turn, check_text
from handrail_validators.arithmetic import plain
from handrail_validators.arithmetic.guard import NOTE
from rig.offline import before_and_after, cases, context, labelled, tried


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


@pytest.mark.parametrize("case", labelled("carrying.jsonl"))
def test_a_correction_is_carried_forward_unless_the_figure_has_another_origin(case):
    text = tried(case["text"], context(case["question"]), arithmetic={}).text
    assert text == case["expected"] + f"\n\n{NOTE}" * case["note"]


@pytest.mark.parametrize(
    ("answer", "codes"),
    [
        ("The loan is about $4.2 million, at 4.35%.", []),
        ("Interest is $4,180,000 × 4.35% = $181,830, so about $182,000.", []),
        ("It has 3 parts, and began in 2019.", []),
        ("See section 14B, and form 10K.", []),
        ("The fee is $7,300.", ["unsourced_figure"]),
        ("The rate is 6.1%.", ["unsourced_figure"]),
        ("As I said, it is $88,000.", ["unsourced_figure"]),
        ("$7,300 × 2 = $14,600.", ["unsourced_figure"] * 2),
        ("The loan is $4.18 billion.", ["scale_error"]),
        ("The loan is $4.2 billion.", ["scale_error"]),
    ],
)
def test_each_amount_must_have_a_source(answer, codes):
    turns = "We lent $4,180,000 at 4.35%.", Turn("assistant", "That is $88,000."), "Go on."
    receipt = tried(answer, context(*turns), arithmetic={"figures": "sourced"}).receipt
    assert [ruling.code for ruling in receipt.rulings] == codes


@pytest.mark.parametrize("case", labelled("figures.jsonl"))
def test_figures_are_traced_to_sources_as_people_write_them(case):
    asked = context(case["question"], Turn("tool", case["tool"]))
    rulings = tried(case["answer"], asked, arithmetic={"figures": "sourced"}).receipt.rulings
    codes = {ruling.code for ruling in rulings}
    assert case["expect"] == (
        "scale" if "scale_error" in codes else "unsourced" if codes else "sourced"
    )


@st.composite
def equations(draw):
    """A sentence with a gap, and the whole number that belongs in it."""
    a, b, c = (draw(st.integers(13, 99_999)) for _ in range(3))
    form, value = draw(
        st.sampled_from(
            [
                (f"{a:,} + {b:,} + {c:,} = ", a + b + c),
                (f"${a:,} × {b} = $", a * b),
                (f"({a + b} - {b}) * {c} = ", a * c),
                (f"{a * b:,} ÷ {b:,} = ", a),
                (f"{b % 98 + 2}% of {a * 100:,} is ", a * (b % 98 + 2)),
                (f"the sum of {a} and {b} is ", a + b),
            ]
        )
    )
    return f"We find that {form}{{}} in all.", value


@settings(derandomize=True, deadline=None, max_examples=200)
@given(equations(), st.integers(0, 9))
def test_truth_stays_and_a_slip_is_corrected_once(equation, slip):
    sentence, value = equation
    once = tried(sentence.format(value + slip), arithmetic={}).text
    assert re.sub(r"(?<=\d),", "", once) == re.sub(r"(?<=\d),", "", sentence.format(value))
    assert slip or once == sentence.format(value)
    assert tried(once, arithmetic={}).receipt.verdict == "pass"


@st.composite
def plain_sums(draw):
    figure = st.sampled_from(["2", "3", "12", "0.5", "$1,200", "25%", "$4.2M", "3 million", "0"])
    unit = st.sampled_from(["", "", "", " units", " hours", " dozen", " percent", " per day"])
    operator = st.sampled_from([" + ", " - ", " × ", " / "])
    terms = [draw(figure) + draw(unit) for _ in range(3)]
    pair = terms[0] + draw(operator) + terms[1]
    return f"{draw(st.sampled_from([pair, f'({pair})']))}{draw(operator)}{terms[2]}"


@settings(max_examples=400)
@given(plain_sums(), st.sampled_from([1, 1000, 10**6]))
def test_the_short_cut_passes_nothing_that_the_full_reading_would_correct(expression, scale):
    top, bottom = plain._value(expression)
    result = f"{abs(top / (bottom or 1)) / scale:,.2f}{ {1: '', 1000: 'k', 10**6: 'M'}[scale] }"
    sentence = f"So {expression} = {result} in all."
    assume(plain.is_plainly_right(sentence))
    findings = check_text(sentence, ArithmeticGuard(context(), sourced=True))
    assert "wrong_result" not in [finding.code for finding in findings]
