"""Describes every change between two versions, the weightiest first."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import groupby

from handrail_validators.documents.alignment import Pair, align
from handrail_validators.documents.blocks import Sort
from handrail_validators.documents.document import Document
from handrail_validators.documents.marking import Marked, differences
from handrail_validators.documents.parts import Section
from handrail_validators.documents.statements import Statement, statements_of
from handrail_validators.documents.words import words
from handrail_validators.text.figures import figures
from handrail_validators.text.stance import forces, is_negated

_WEIGHTS = {
    "figure": 7,
    "sign": 7,
    "negation": 7,
    "obligation": 7,
    # 6 is for what was added or removed, if it has a figure, an obligation or a negation.
    "wording": 5,
    "identifier": 5,
    "added": 4,
    "removed": 4,
    "moved": 3,
    "link": 2,
    "punctuation": 1,
    "markup": 1,
    "renumbered": 0,
}
_ADDED_RULE = 6
_MINUS = re.compile(r"(?<![\w)%])-(?=[\d$€£])")
_IDENTIFIER = re.compile(r"\d|\w[_.@]\w")
_ADDRESS = re.compile(r" \(\w+:[^()\s]+\)")
_PAGE_MARKER = re.compile(r"<!-- page \d+ -->")


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    """Keys of `_WEIGHTS`, with commas between them."""
    section: str | None
    before: str
    after: str
    marked_before: Marked
    marked_after: Marked
    weight: int
    place: str = ""
    """For people: the section, with its heading, and the page."""
    columns: tuple[str, ...] = ()
    """For a table's rows, its column headings."""


def changes_between(old: Document, new: Document) -> list[Change]:
    """Empty only if the texts differ in nothing but white space and where their pages end."""
    changes = []
    pairs = align(statements_of(old), statements_of(new))
    for (kinds, *_), run in groupby(pairs, key=_passage_of):
        if kinds:
            changes.append(_described(kinds, list(run)))
    return sorted(changes, key=lambda change: -change.weight) or _changed_markup(old, new)


def _passage_of(pair: Pair) -> tuple[tuple[str, ...], object]:
    """Neighbours that were added, removed, moved or renumbered together are shown together."""
    kinds = _kinds(pair)
    if kinds not in [("added",), ("removed",), ("moved",), ("renumbered",)]:
        return kinds, id(pair)
    return kinds, [statement.section for statement in (pair.before, pair.after) if statement]


def _kinds(pair: Pair) -> tuple[str, ...]:
    before, after = pair.before, pair.after
    if before is None:
        return ("added",)
    if after is None:
        return ("removed",)
    kinds = []
    if before.body != after.body:
        kinds = list(_in_substance(before.body, after.body)) or [_in_words(before.body, after.body)]
    elif before.text != after.text:  # The 2.5 of "2.5 GB is the limit" only looks like a label.
        kinds = list(_in_substance(before.text, after.text)) or ["renumbered"]
    if pair.moved or (before.sort is Sort.NOTE) != (after.sort is Sort.NOTE):
        kinds.append("moved")
    return tuple(kinds)


def _in_substance(before: str, after: str) -> Iterator[str]:
    before, after = _ADDRESS.sub("", before), _ADDRESS.sub("", after)
    old, new = figures(before), figures(after)
    if len(old) != len(new) or not all(a.same_as(b) for a, b in zip(old, new, strict=True)):
        yield "figure"
    if _signs(before) != _signs(after):
        yield "sign"
    if forces(before) != forces(after):
        yield "obligation"
    if is_negated(before) != is_negated(after):
        yield "negation"


def _signs(text: str) -> list[str]:
    """Such as <, ≥, a minus or a tick. A currency's sign is part of its figure."""
    text = _MINUS.sub("−", text).replace("|", "")
    return [sign for sign in text if unicodedata.category(sign) in ("Sm", "So")]


def _in_words(before: str, after: str) -> str:
    if words(before) == words(after):
        return "punctuation"
    before, after = _ADDRESS.sub("", before), _ADDRESS.sub("", after)
    if words(before) == words(after):
        return "link"
    return "wording" if _identifiers(before) == _identifiers(after) else "identifier"


def _identifiers(text: str) -> list[list[str]]:
    """Codes, dates, addresses and names in code. Figures that differ only in form are not."""
    for figure in reversed(figures(text)):
        text = text[: figure.start] + text[figure.end :]
    return [words(word) for word in text.split() if _IDENTIFIER.search(word)]


def _described(kinds: tuple[str, ...], pairs: list[Pair]) -> Change:
    old = [pair.before for pair in pairs if pair.before]
    new = [pair.after for pair in pairs if pair.after]
    before, after = ("\n".join(statement.text for statement in side) for side in (old, new))
    weight = max(_WEIGHTS[kind] for kind in kinds)
    if not (old and new) and _states_a_rule(before or after):
        weight = _ADDED_RULE
    first = (new or old)[0]
    place = _place_of(first)
    if "moved" in kinds and old[0].section.label != first.section.label:
        place += f", from {_place_of(old[0]) or 'the start'}"
    marked = differences(before, after)
    kind, section = ", ".join(kinds), first.section.label
    return Change(kind, section, before, after, *marked, weight, place, first.columns)


def _states_a_rule(text: str) -> bool:
    return bool(forces(text) or is_negated(text) or figures(text))


def _place_of(statement: Statement) -> str:
    note = "note" if statement.sort is Sort.NOTE else ""
    page = f"p. {statement.page}" if statement.page else ""
    return ", ".join(filter(None, [_title_of(statement.section), note, page]))


def _title_of(section: Section) -> str:
    if section.number:
        return f"§{section.label} {section.heading}".strip()
    return section.label or ""


def _changed_markup(old: Document, new: Document) -> list[Change]:
    """What no statement holds, such as emphasis, a heading's level or a comment."""
    before, after = _lines(old), _lines(new)
    if " ".join(_texts(before)) == " ".join(_texts(after)):
        return []
    changes = []
    for pair in align(before, after):
        if kinds := _kinds(pair):
            change = _described(kinds, [pair])
            changes.append(replace(change, kind="markup", weight=_WEIGHTS["markup"]))
    return changes


def _lines(document: Document) -> list[Statement]:
    lines = (" ".join(line.split()) for line in _PAGE_MARKER.sub("", document.text).split("\n"))
    nowhere = Section("")
    return [Statement(line, line, Sort.CODE, nowhere, None) for line in lines if line]


def _texts(statements: list[Statement]) -> list[str]:
    return [statement.text for statement in statements]
