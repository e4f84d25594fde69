import re
from collections import Counter
from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from handrail_validators import Document
from handrail_validators.documents.changes import changes_between
from handrail_validators.documents.marking import differences

POLICY = """\
# Site Rules

## 1. Gates

The north gate is closed on Sundays. A manager signs for each key.[^1]

Visitors must wear a badge. Report faults with form HR-12 or [online](https://example.org/a).

## 2. Credits

| Uptime | Credit | Cover |
|---|---|---|
| < 99.9% | 10% | ✓ |
| < 99% | 25% | basic |

Claims are made in writing.

## 3. Refunds

(a) Refunds take 30 days.

(b) Call `open_case()` first.

Claims are made in writing.

[^1]: Keys stay on site.
"""


def changes(old, new):
    return changes_between(*(Document("d", "D", "1", date(2020, 1, 1), t) for t in (old, new)))


def marked(pieces):
    return [text.strip() for text, differs in pieces if differs and text]


@pytest.mark.parametrize(
    ("old", "new", "kind", "section"),
    [
        ("closed", "open", "wording", "1"),
        ("manager", "director", "wording", "1"),
        ("must", "may", "obligation", "1"),
        ("12", "14", "identifier", "1"),
        ("open_case", "start_case", "identifier", "3"),
        ("30", "45", "figure", "3"),
        ("basic", "full", "wording", "2"),
        ("25", "50", "figure", "2"),
        ("<", ">", "sign", "2"),
        ("✓", "✗", "sign", "2"),
        ("Cover", "Plan", "wording", "2"),
        ("Gates", "Doors", "wording", "1"),
        ("stay", "remain", "wording", "3"),
        ("org", "com", "link", "1"),
        ("North", "north", "punctuation", "1"),
    ],
)
def test_one_changed_word_is_one_change_with_that_word_marked(old, new, kind, section):
    text = POLICY.replace("north", "North")
    (change,) = changes(text, text.replace(old, new, 1))
    assert (change.kind, change.section) == (kind, section)
    (removed,), (added,) = marked(change.marked_before), marked(change.marked_after)
    assert removed.replace(old, new) == added != removed


def test_a_repeated_sentence_is_missed_where_it_was_removed():
    (change,) = changes(POLICY, POLICY.replace("Claims are made in writing.", "", 1))
    assert (change.kind, change.section) == ("removed", "2")


def test_values_that_change_places_between_sections_are_changed_figures():
    text = "## Gold\n\nThe limit is ${}.\n\n## Silver\n\nThe limit is ${}."
    found = changes(text.format(90, 40), text.format(40, 90))
    assert [(c.kind, c.section) for c in found] == [("figure", "Gold"), ("figure", "Silver")]


def test_a_sentence_under_another_heading_has_moved():
    text = "## Allowed\n\nPens. {}Paper.\n\n## Banned\n\nKnives. {}Ropes."
    (change,) = changes(
        text.format("Phones with cameras. ", ""), text.format("", "Phones with cameras. ")
    )
    assert (change.kind, change.place) == ("moved", "Banned, from Allowed")


def test_the_weightiest_come_first_and_renumbering_last():
    new = POLICY.replace("(a) Refunds take 30", "(a) Ask politely.\n\n(b) Refunds take 45")
    new = (
        new.replace("(b) Call", "(c) Call")
        .replace("closed", "open")
        .replace("signs", "never signs")
    )
    kinds = [change.kind for change in changes(POLICY, new)]
    assert kinds == ["negation", "figure", "wording", "added", "renumbered"]


def test_a_changed_row_has_its_column_headings():
    (change,) = changes(POLICY, POLICY.replace("25%", "50%"))
    assert change.columns == ("Uptime", "Credit", "Cover")


@pytest.mark.parametrize(
    ("old", "new", "kind"),
    [
        (
            "Guests must not bring dogs, or 2 cats.",
            "Guests must not bring:\n\n- dogs\n- or 2 cats",
            "layout",
        ),
        (
            "| a | b | c |\n|-|-|-|\n| Audit | X | |",
            "| a | b | c |\n|-|-|-|\n| Audit | | X |",
            "wording",
        ),
        ("Ask first.\n\nKeys stay here.", "Ask first.[^1]\n\n[^1]: Keys stay here.", "moved"),
    ],
)
def test_the_same_words_in_another_place_are_one_change(old, new, kind):
    assert [change.kind for change in changes(old, new)] == [kind]


def test_pages_that_end_elsewhere_are_no_change():
    head = "| Item | Fee |\n|---|---|\n"
    old = f"The gate is closed on Sundays.\n\n{head}| Key | $5 |\n| Card | $9 |\n\nAsk Ann."
    new = old.replace("closed ", "closed\n\n<!-- page 2 -->\n\n").replace("Ann", "Bob")
    new = new.replace("| Card", f"\n<!-- page 3 -->\n\n{head}| Card")
    assert [change.after for change in changes(old, new)] == ["Ask Bob."]
    assert changes(POLICY, POLICY.replace(". A", ".\nA")) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [("<!-- soon -->", "<!-- late -->"), ("## Fees", "### Fees"), ("a * b", "a b")],
)
def test_a_change_that_only_the_markup_holds_is_still_shown(old, new):
    assert [change.kind for change in changes(old, new)] == ["markup"]


WORDS = [found.span() for found in re.finditer(r"[^\W_]+", POLICY) if found[0] != "1"]


@settings(max_examples=60)
@given(st.sets(st.sampled_from(WORDS), min_size=1, max_size=4))
def test_every_changed_word_is_reported_and_marked(spans):
    new = POLICY
    for start, end in sorted(spans, reverse=True):
        new = f"{new[:start]}zq{start}x{new[end:]}"
    shown = " ".join(text for c in changes(POLICY, new) for text in marked(c.marked_after))
    assert [start for start, _ in spans if f"zq{start}x" not in shown] == []


LINES = ["## Fees", "## Gates", "It is open.", "It is closed.", "Pay now.", "- It is open."]
TEXTS = st.lists(st.sampled_from(LINES), max_size=9)


@given(TEXTS, TEXTS)
def test_the_changes_account_for_all_that_came_and_went(old, new):
    found = changes("\n\n".join(old), "\n\n".join(new))
    assert bool(found) == (old != new)

    def counted(texts):
        return Counter(re.findall(r"\w+", " ".join(texts)))

    gone, come = counted(c.before for c in found), counted(c.after for c in found)
    assert counted(old) + come == counted(new) + gone


def test_one_word_is_marked_in_a_very_long_text():
    text = "word " * 5000
    before, after = differences(f"{text}closed {text}", f"{text}open {text}")
    assert (marked(before), marked(after)) == (["closed"], ["open"])
