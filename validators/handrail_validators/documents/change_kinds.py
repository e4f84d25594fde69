"""Names what differs between a statement and what became of it."""

import re
import unicodedata
from collections.abc import Iterator

from handrail_validators.documents.alignment import Pair
from handrail_validators.documents.words import words
from handrail_validators.text.currencies import SIGN
from handrail_validators.text.figures import figures
from handrail_validators.text.stance import forces, is_negated

_MINUS = re.compile(rf"(?<![\w)%])-(?=\d|{SIGN})")
_IDENTIFIER = re.compile(r"\d|\w[_.@]\w")
_ADDRESS = re.compile(r" \(\w+:[^()\s]+\)")


def kinds_of(pair: Pair) -> tuple[str, ...]:
    """Of a pair that differs. Most have one kind."""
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
    if pair.moved:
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
    if _cells(before) == _cells(after):
        return "punctuation"
    before, after = _ADDRESS.sub("", before), _ADDRESS.sub("", after)
    if _cells(before) == _cells(after):
        return "link"
    return "wording" if _identifiers(before) == _identifiers(after) else "identifier"


def _cells(text: str) -> list[list[str]]:
    """A mark in another column of a row says something else."""
    return [words(cell) for cell in text.split("|")]


def _identifiers(text: str) -> list[list[str]]:
    """Codes, dates, addresses and names in code. Figures that differ only in form are not."""
    for figure in reversed(figures(text)):
        text = text[: figure.start] + text[figure.end :]
    return [words(word) for word in text.split() if _IDENTIFIER.search(word)]
