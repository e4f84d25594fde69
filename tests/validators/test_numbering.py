import pytest

from handrail_validators.documents.numbering import decimal, division, is_annex, opens_item


@pytest.mark.parametrize(
    ("heading", "steps"),
    [
        ("4.1 Fees", (4, 1)),
        ("4.1A. Fees", (4, 1)),
        ("1.IRS Rules", (1,)),
        ("3.4.3.FAQ", (3, 4, 3)),
        ("2) Fees", ()),
        ("2025 Fees", ()),
        ("3003 Bern", ()),
    ],
)
def test_a_heading_may_have_an_arabic_number(heading, steps):
    assert decimal(heading) == steps


@pytest.mark.parametrize(
    ("heading", "named"),
    [
        ("CHAPTER - II Fees", ("Chapter", "II", "Fees")),
        ("Regulation R-5: Limits", ("Regulation", "R-5", "Limits")),
        ("Title IV", ("Title", "IV", "")),
        ("Table 2 Fees", None),
        ("Part time work", None),
    ],
)
def test_a_heading_may_name_a_division(heading, named):
    marker = division(heading)
    assert (marker and (marker.word, marker.number, marker.rest)) == named


def test_an_annex_needs_no_number():
    headings = ["Appendix", "SCHEDULE of Fees", "App Store", "Annexures"]
    assert list(filter(is_annex, headings)) == headings[:2]


def test_an_item_is_told_from_a_line_that_starts_with_an_amount():
    lines = ["(a) staff", "iii. staff", "B. Staff", "4.1 Staff", "4.1 million", "30 days", "too. A"]
    assert list(filter(opens_item, lines)) == lines[:4]
