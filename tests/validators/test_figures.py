"""The reader of figures that all guards share."""

from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_validators.text.figures import figures


def only(text):
    (figure,) = figures(text)
    return figure


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("Reply in 28 days (4 weeks).", ["28 days", "4 weeks"]),
        ("| < 99.95% | 25% |", ["99.95%", "25%"]),
        ("Up to Rs.50,000/- or INR 1,00,000.", ["Rs.50,000/-", "INR 1,00,000"]),
        ("Below rupees fifty thousand, or one lakh.", ["rupees fifty thousand", "one lakh"]),
        ("Within thirty (30) business days.", ["thirty (30) business days"]),
        ("A 30-day trial and a two-year term.", ["30-day", "two-year"]),
        ("A fee of ten percent (10%).", ["ten percent (10%)"]),
        ("It costs $500¹ or $600[^2].", ["$500", "$600"]),
        (
            "In **30** days or **$5**, or 10 business \ndays.",
            ["30** days", "$5", "10 business \ndays"],
        ),
        ("Cover of 2,00,000/3,00,000.", ["2,00,000", "3,00,000"]),
        ("Buy 3 $5 tickets.", ["3", "$5"]),
        ("Section 4 allows 5 failed attempts.", ["5"]),
        ("It is $20 a month, due within a week.", ["$20", "a week"]),
        ("From $900 to $1.2 million.", ["$900", "$1.2 million"]),
        ("It rose from 2019 to 2,500 staff.", ["2,500"]),
        ("Pay RM50, R$ 20, 30 zł, 40 kr or A$60.", ["RM50", "R$ 20", "30 zł", "40 kr", "A$60"]),
    ],
)
def test_a_figure_spans_its_currency_and_unit(text, spans):
    assert [text[figure.start : figure.end] for figure in figures(text)] == spans


@pytest.mark.parametrize(
    "text",
    [
        "See sections 3.1 and 3.2, Table A-1, pp. 20–21 and Stage 2.",
        "Signed on 25 March 2014, March 3, 2015, 2016-04-01 and 01.04.2024.",
        "Open 9:30 to 5 pm, with 24x7 support since 2019.",
        "Use TLS 1.2, v2.1 or 2.4.1, as ISO 27001 asks.",
        "Call +44 20 7946 0000, (212) 555-0100 or 212-555-0100.",
        "Controls AU-6 and 800-63B, 800-90Ar1, form W-2, the 3rd floor.",
        "1. First\n2) Second\n7.41 Third, with (2) items\n## 4 Fourth",
        "One of them is the one that no one wants: a one-time code from a third party.",
        "The Monthly Uptime Percentage for the second half of the year.",
    ],
)
def test_names_are_not_figures(text):
    assert figures(text) == []


@pytest.mark.parametrize(
    "texts",
    [
        ["$8m", "$8 million", "USD 8,000,000", "eight million US dollars", "US$8M"],
        ["INR 8 lakh", "Rs. 8,00,000", "₹800,000", "rupees eight lakh"],
        ["one year", "365 days", "12 months", "annually", "once a year", "every year"],
        ["90 days", "three months", "quarterly"],
        ["28 days", "4 weeks"],
        ["twice a year", "every six months", "semi-annually", "half-yearly"],
        ["half an hour", "30 minutes", "1/2 hour"],
        ["50 basis points", "0.5%", "0.5 per cent", "0.5 percentage points"],
        ["two-thirds", "66.7%"],
        ["five working days", "5 business days", "5 days"],
        ["1.234,50 €", "EUR 1,234.50"],
        ["2 TB", "2,000 GB"],
    ],
)
def test_spellings_of_one_figure_are_the_same(texts):
    first, *others = map(only, texts)
    assert all(first.same_as(other) and other.same_as(first) for other in others)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("$500", "€500"),
        ("$50 CAD", "US$50"),
        ("30 days", "30 hours"),
        ("30 days", "30%"),
        ("one year", "360 days"),
        ("5 business days", "5 calendar days"),
        ("99.9%", "99.95%"),
    ],
)
def test_figures_that_differ_are_told_apart(one, other):
    assert not only(one).same_as(only(other))


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("10 to 20 days", ["10 days", "20 days"]),
        ("$3-5 million", ["$3 million", "$5 million"]),
        ("between 2 and 4%", ["2%", "4%"]),
        ("5%-10%", ["5%", "10%"]),
    ],
)
def test_both_ends_of_a_range_get_its_unit_and_scale(text, ends):
    found = [(figure.value, figure.dimension) for figure in figures(text)]
    assert found == [(figure.value, figure.dimension) for figure in map(only, ends)]


@pytest.mark.parametrize(
    ("text", "currency"),
    [("£5", "GBP"), ("$5", ""), ("A$5", "AUD"), ("TRY 1,500", "TRY"), ("9 Swiss francs", "CHF")],
)
def test_a_currency_is_named_where_it_is_certain(text, currency):
    figure = only(text)
    sole_code = min(figure.currencies) if len(figure.currencies) == 1 else ""
    assert (figure.dimension, sole_code) == ("money", currency)


@pytest.mark.parametrize("text", ["TOP 10 tips", "ALL 12 staff", "TRY 3 times", "1 CUP", "5 KM"])
def test_a_code_that_is_a_word_is_no_currency(text):
    assert all(figure.dimension != "money" for figure in figures(text))


def test_a_count_names_what_it_counts():
    figure = only("after five failed attempts")
    assert (figure.value, figure.unit, figure.spelt) == (Fraction(5), "attempt", True)


PIECES = (
    "1 0 25 1,000 .5 one half a twice every $ Rs. % - to ( ) / days million m ½ ** İ ſix ٣".split()
)


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*PIECES, " ", " ", " ", "\n"]), max_size=12).map("".join))
def test_figures_come_in_order_and_lie_in_the_text(text):
    found = figures(text)
    assert all(0 <= figure.start < figure.end <= len(text) for figure in found)
    assert [figure.start for figure in found] == sorted(figure.start for figure in found)


def test_a_count_may_be_padded_but_a_code_is_no_count():
    assert [figure.written for figure in figures("Drop 02 courses, by dialling 0417 or 07.")] == [2]
