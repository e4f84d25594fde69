import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_validators.arithmetic.calculator import Calculator
from handrail_validators.arithmetic.functions import FUNCTIONS

calculator = Calculator({"exposure(notional, ccf)": "notional * ccf"})


@pytest.mark.parametrize(
    ("expression", "result"),
    [
        ("0.1 + 0.2", "0.3"),
        ("$1,250,000 × 4.5%", "56250"),
        ("15% of 200", "30"),
        ("2^70", "1180591620717411303424"),
        ("1/3", "0.3333333333 (rounded)"),
        ("round(2.675, 2)", "2.68"),
        ("round(-2.5)", "-3"),
        ("sum(1, 2, 3.5) + mean([2, 4])", "9.5"),
        ("round(compound(1000, 5%, 10), 2)", "1628.89"),
        ("round(compound(1000, 6%, 2, 12), 2)", "1127.16"),
        ("round(npv(10%, -100, 60, 60), 2)", "4.13"),
        ("round(irr(-100, 60, 60), 4)", "0.1307"),
        ("sum(100,200,300)", "600"),
        ("round(compound($1,250, 5%, 2), 2) + 1,500", "2878.13"),
        ("max(10,000, 3)", "10000"),
        ("3*x + 2 = 11", "x = 3"),
        ("exposure(200, ccf=50%)", "100"),
    ],
)
def test_it_calculates_exactly(expression, result):
    assert calculator({"expression": expression}) == result


@pytest.mark.parametrize(
    "expression",
    ["9**9**9**9", "9" * 10**6, "1/0", "open(1)", "(1).real", "exposure(1)", "round(1, 10^9)",
     "compound(1, 5%, 10^9)", "-" * 3000 + "1", "sqrt(-1)", "10 % 3", "", None,
     "npv(0.1, -1000,300,400,500)", "compound(1000, 0.05, 10,365)", "max(1,000,500)", "100/x = 4",
     "12 500/4", "2^x = 8", "x^2 = 7^999", "abs(x) + " * 400 + "1 = 2"],
    ids=lambda expression: str(expression)[:20],
)  # fmt: skip
def test_what_it_cannot_do_is_an_error_for_the_model(expression):
    assert calculator({"expression": expression}).startswith("Error: ")


@pytest.mark.parametrize(
    ("equation", "answer"),
    [
        ("abs(x+100)=5", "x = -105 or x = -95"),
        ("max(x,-100)=-200", "Error: it has no real solution."),
        ("min(x, 10^20) = 10^21", "Error: it has no real solution."),
        ("max(x, 0) = 0", "Error: it has no single solution."),
        ("abs(abs(x) - 2) = 1", "x = -3 or x = -1 or x = 1 or x = 3"),
        ("abs(x^2 - 2) = 0", "x = -1.4142135624 (rounded) or x = 1.4142135624 (rounded)"),
        ("x^2 + 1 = 0", "Error: it has no real solution."),
        ("compound(1000, r, 2) = 1210", "r = -2.1 or r = 0.1"),
        ("exposure(200, ccf=x) = mean(x, 399)", "x = 1"),
        ("x * x * x = x", "Error: only linear and quadratic equations are solved."),
        ("floor(x / 10^20) + x = 3", "Error: only linear and quadratic equations are solved."),
    ],
)
def test_an_equation_gets_all_of_its_roots_or_a_refusal(equation, answer):
    assert calculator({"expression": equation}) == answer


def test_a_formula_with_an_unknown_name_is_refused():
    with pytest.raises(ValueError, match="`cff` in `exposure`"):
        Calculator({"exposure(notional, ccf)": "notional * cff"})


@pytest.mark.parametrize("body", ["a +", "(a", "a a", "max(a,, 1)"])
def test_a_malformed_formula_is_refused(body):
    with pytest.raises(ValueError, match="`f` is not a well-formed expression"):
        Calculator({"f(a)": body})


PIECES = [*"0 1 -2.5 1e9 7% x ( ) [ ] , + - * / ^ = . \\ #".split(), *(f"{f}(" for f in FUNCTIONS)]


@settings(derandomize=True, deadline=None, max_examples=500)
@given(st.lists(st.sampled_from(PIECES), max_size=9))
def test_any_text_gets_a_number_or_an_error(pieces):
    text = " ".join(pieces) + ")" * sum(piece.endswith("(") for piece in pieces)
    assert re.match(r"Error: |(x = )?-?\d", calculator({"expression": text}))
