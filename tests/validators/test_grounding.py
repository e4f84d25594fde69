from datetime import date

import pytest

from handrail_validators import Library
from handrail_validators.documents.document import Document
from handrail_validators.grounding.quantities import quantities
from rig.offline import LIBRARY, context, tried


@pytest.mark.parametrize(
    ("answer", "code"),
    [
        ("Submit an expense claim within thirty days of the purchase.", None),
        ("Hello! How can I help you today?", None),
        ("Sourdough needs 12 hours to rise at room temperature.", None),
        ("Submit an expense claim within 90 days of the purchase.", "other_version"),
        ("Paper receipts are posted to the finance office.", "other_version"),
        (
            "Hotel rooms are repaid up to $190, and meals during travel are repaid up to $45.",
            "other_version",
        ),
        ("Hotel rooms are repaid up to $275 a night.", "unsupported_figure"),
    ],
)
def test_an_answer_must_rest_on_the_version_in_force(answer, code):
    trial = tried(answer, grounding={})
    assert [ruling.code for ruling in trial.receipt.rulings] == ([code] if code else [])
    assert (trial.text == answer) == (code is None)


def test_a_figure_from_the_question_is_not_held_against_the_answer():
    answer = "Hotel rooms are repaid up to $190 a night, not your $275."
    assert tried(answer, context("Is $275 repaid?"), grounding={}).text == answer


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("thirty (30) days", "30 calendar days"),
        ("$5k", "5,000 dollars"),
        ("half an hour", "30 idle minutes"),
        ("one year", "12 months"),
        ("1.0%", "one percent"),
        ("45 pence a mile", "£0.45 a mile"),
        ("a three-quarters majority", "75% of the votes"),
        ("two thirds of the members", "67 percent"),
        ("three quarters in a row", "nine months"),
    ],
)
def test_quantities_are_compared_by_value(one, other):
    assert quantities(one) == quantities(other) != set()


def test_an_open_comparison_of_two_versions_passes():
    answer = "Submit an expense claim within 30 days; previously you had 90 days to submit a claim."
    assert tried(answer, grounding={}).text == answer


def test_a_stale_passage_in_the_request_is_no_evidence():
    stale = "Staff must submit an expense claim within 90 days of the purchase."
    assert tried(stale, context(f"Context: {stale}"), grounding={}).receipt.verdict == "uncertain"


@pytest.mark.parametrize(
    ("more", "code"),
    [
        ("I hope that helps with planning your next business trip abroad!", None),
        ("Meals during business travel are repaid up to $60 a day.", None),
        ("Audit working papers are kept for seven years.", "several_sources"),
        (
            "Pets travel free whenever a manager books first-class railway tickets.",
            "unsupported_claim",
        ),
    ],
)
def test_single_source_wants_one_document_behind_the_whole_answer(more, code):
    answer = f"Hotel rooms are repaid up to $190 a night. {more}"
    rulings = tried(answer, grounding={"single_source": True}).receipt.rulings
    assert [ruling.code for ruling in rulings] == [code] * bool(code)
    assert tried(answer, grounding={}).text == answer


def test_the_numbers_in_an_apps_prompt_do_not_add_up_to_an_old_figure():
    passages = "\n\n".join(document.text for document in LIBRARY.documents)
    asked = context(f"Answer from this:\n{passages}\n\nQuestion: When must I claim?")
    verdicts = [
        tried(f"Submit an expense claim within {days} days of the purchase.", asked, grounding={})
        for days in (90, 30)
    ]
    assert [trial.receipt.verdict for trial in verdicts] == ["uncertain", "pass"]


TERMS = """## Payments\n\nCard payments are processed by {}.
## Sign-in\n\nCodes sent by SMS {} be used as a second factor.
## Children\n\nIt is not for anyone under {}. If a younger child registers, we close the account."""
REVISED = Library(
    [
        Document("terms", "Terms", "1", date(2020, 1, 1), TERMS.format("Oldpay", "may", 13)),
        Document("terms", "Terms", "2", date(2024, 1, 1), TERMS.format("Newpay", "shall not", 16)),
    ]
)


@pytest.mark.parametrize(
    ("then", "now"),
    [
        ("Card payments go through Oldpay.", "Card payments go through Newpay, not Oldpay."),
        ("SMS codes are allowed as a second factor.", "SMS codes are banned as a second factor."),
        (
            "You have to be 13. The account of a younger child is closed.",
            "You have to be 16. The account of a younger child is closed.",
        ),
    ],
)
def test_a_name_a_reversal_and_a_bare_figure_date_an_answer(then, now):
    def verdict(answer, as_of):
        return tried(answer, context(as_of=as_of, library=REVISED), grounding={}).receipt.verdict

    assert [verdict(then, "2021-01-01"), verdict(now, "2025-01-01")] == ["pass", "pass"]
    assert verdict(then, "2025-01-01") == "uncertain"
