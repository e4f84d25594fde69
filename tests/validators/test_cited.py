from datetime import date

import pytest

from handrail_validators import Document, Library
from handrail_validators.citations import cited_in

TRAVEL = """<!-- page 1 -->
# 4 Exclusions
4.2 These wait:

(e) Teeth.

(f) Eyes.

4.3 Sport.
<!-- page 2 -->
# Lodging
Rooms.
## Long stays
Flats.
# Appendix A
Table A-1. Tasks

| Task | When |
|---|---|
| Scan | Monthly |

Ends."""
OLD = Document("travel", "Travel Policy", "1", date(2019, 1, 1), "# 9 Boats\nRow.")
NEW = Document("travel", "Travel Policy", "2", date(2020, 1, 1), TRAVEL)
GIFTS = Document("gifts", "Gift Rules", "1", date(2020, 1, 1), "# 4 Limits\n4.3 Wine.")
SCOPE = Library([OLD, NEW, GIFTS]).scope()


def places(sentence, about=()):
    cited = cited_in(sentence, SCOPE, about)[-1]
    return {
        str(place.document): ("/".join(p.text for p in place.paragraphs), *sorted(place.pages))
        for place in cited.places
    }


@pytest.mark.parametrize(
    ("sentence", "expected"),
    [
        ("It is in Exclusion 4.2(f).", ("(f) Eyes.",)),
        ("You must wait (4.2).", ("4.2 These wait:/(e) Teeth./(f) Eyes.",)),
        ("Rooms are paid for (Lodging, p. 2).", ("Rooms./Flats.", 2)),
        ("Rooms are paid for (pp. 1–2).", ("", 1, 2)),
        ("Use Table A-1.", ("Table A-1. Tasks/Task | When/Scan | Monthly",)),
        ("The Travel Policy caps rooms.", ("",)),
        ("See [travel@2 §Long stays, p. 2].", ("Flats.", 2)),
    ],
)
def test_a_reference_names_its_paragraphs_and_pages(sentence, expected):
    assert places(sentence) == {"travel@2": expected}


def test_a_bare_reference_is_sought_in_what_the_answer_is_about():
    assert set(places("Under clause 4.3 it is out.")) == {"travel@2", "gifts@1"}
    assert set(places("Under clause 4.3 it is out.", [GIFTS])) == {"gifts@1"}
    assert set(places("The Travel Policy bars it (4.3).", [GIFTS])) == {"travel@2"}
    assert places("Under clause 4.2 it is out.", [GIFTS]) == {}


def test_a_version_out_of_force_is_found_if_it_is_named():
    assert places("Boats were in (Travel Policy v1, section 9).") == {"travel@1": ("Row.",)}
