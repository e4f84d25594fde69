"""Finds the figures in a text: amounts, spans of time, percentages, measures and counts."""

import re
from bisect import bisect_right
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from handrail_validators.text import identifiers, phrases
from handrail_validators.text.currencies import Mark, codes_named, currency_after, currency_before
from handrail_validators.text.figure import Figure
from handrail_validators.text.labels import labels
from handrail_validators.text.number_words import NUMBER_WORDS, SPELT, spelt_value
from handrail_validators.text.numerals import NUMERAL, likeliest_numeral, scale_after
from handrail_validators.text.units import unit_after

__all__ = ["Figure", "figures"]

_OPENING_WORDS = "|".join([*NUMBER_WORDS, *phrases.OPENINGS])
_INITIALS = "".join(sorted({word[0] for word in _OPENING_WORDS.split("|")}))
_OPENING = re.compile(
    rf"(?=[\d.{_INITIALS}{_INITIALS.upper()}])(?:(?P<numeral>{NUMERAL})"
    rf"|(?<!\w)(?ai:(?:{_OPENING_WORDS})\b|(?:semi|bi)annual|biennial))"
)
# Emphasis, doubled spaces and a wrapped line may all fall inside a figure: "**30** days".
_BREAK = re.compile(r"\*(?:(?<!\d\*)\*|\*(?!\d))| (?= |\n[a-z])")
_WRAP = re.compile(r"\n(?=[a-z]{2})")
_SPELT = re.compile(rf"(?ai:{SPELT})")
_REPEATED = re.compile(rf" ?\((?:[$€£]?(?:{NUMERAL})%?|(?ai:{SPELT}))\)")
_VULGAR = {"½": Fraction(1, 2), "¼": Fraction(1, 4), "¾": Fraction(3, 4)}
_RANGE_JOINT = re.compile(r" ?[-–—] ?|-? (?:to|or|and) |-to-")
_NAMED_BEFORE = re.compile(r"(?i)\b(rupees) \Z")
_EVERY_BEFORE = re.compile(r"(?i)\b(?:every|once in) \Z")
_NOUNS = re.compile(r"\+?(?: or (?:more|fewer|less))?[ -]([a-z]{2,})(?: ([a-z]{2,}))?")
_NOT_NOUNS = frozenset(
    """a an the and or but nor of to in on at by for from with per as than is are was were has have
    had that which who if when will shall may must can should would each out into under this its
    it you we they does not no""".split()
)


class _Number(NamedTuple):
    start: int
    end: int
    plain: Fraction
    """Before its scale."""
    scale: int
    numeral: str
    """Its digits as written, or empty if it is in words."""
    mark: Mark | None
    """The currency before it."""


def figures(text: str) -> list[Figure]:
    """In order. Labels, dates, times of day, versions and other identifiers are not figures."""
    if not _BREAK.search(text):
        return _figures(text)
    # Read it without the breaks, and note how far each cut moved what follows.
    cuts, shifts = [0], [0]
    for found in _BREAK.finditer(text):
        cuts.append(found.start() - shifts[-1])
        shifts.append(shifts[-1] + len(found[0]))
    return [
        replace(
            figure,
            start=figure.start + shifts[bisect_right(cuts, figure.start) - 1],
            end=figure.end + shifts[bisect_right(cuts, figure.end - 1) - 1],
        )
        for figure in _figures(_BREAK.sub("", text))
    ]


def _figures(text: str) -> list[Figure]:
    text = _WRAP.sub(" ", text)
    found: list[Figure] = []
    reader = _Reader(text)
    at = 0
    while opening := _OPENING.search(text, at):
        read = reader.read(opening)
        found += read
        at = max(opening.end(), read[-1].end) if read else opening.end()
    return found


class _Reader:
    def __init__(self, text: str) -> None:
        self._text = text
        self._identifiers = identifiers.identifier_spans(text)
        self._labels = [(label.start, label.end) for label in labels(text)]

    def read(self, opening: re.Match[str]) -> list[Figure]:
        """The figure that starts there, or both ends of a range."""
        text, start = self._text, opening.start()
        number = _number_at(text, opening)
        if not (number and number.mark):
            if _covers(self._identifiers, start) or identifiers.ends_a_name(text, start):
                return []
            if phrase := _phrase_at(text, start):
                return [phrase]
        if number is None:
            return []
        figure = _measure(text, number)
        if _covers(self._labels, start) and not _outweighs_a_label(text, figure):
            return []
        if ends := _range_from(text, number, figure):
            return ends
        return [figure] if figure.dimension or _is_a_count(text, number, figure) else []


def _covers(spans: list[tuple[int, int]], at: int) -> bool:
    index = bisect_right(spans, at, key=lambda span: span[0])
    return index > 0 and at < spans[index - 1][1]


def _outweighs_a_label(text: str, figure: Figure) -> bool:
    """There is no label in "notice per year 30 days", and no time in "Stage 2 day rate"."""
    if figure.dimension in ("money", "%"):
        return True
    return bool(figure.dimension) and text[figure.end - 1] == "s"


def _phrase_at(text: str, start: int) -> Figure | None:
    phrase = phrases.phrase_at(text, start)
    if phrase is None:
        return None
    name, dimension, worth = phrase.unit
    figure = Figure(start, phrase.end, phrase.units * worth, phrase.units, dimension, name)
    return replace(figure, spelt=not text[start].isdigit(), recurring=phrase.recurring)


def _number_at(text: str, opening: re.Match[str]) -> _Number | None:
    start, written = opening.start(), opening["numeral"]
    if not written:
        return _spelt_at(text, start)
    numeral = likeliest_numeral(written)
    if numeral is None:
        return None
    plain, end = numeral.value, opening.end()
    if text[end : end + 1] in _VULGAR:
        plain, end = plain + _VULGAR[text[end]], end + 1
    mark = currency_before(text, start, written)
    end = _past_repetition(text, end, plain)
    scale, end = scale_after(text, end, priced=mark is not None)
    return _Number(start, end, plain, scale, written, mark)


def _spelt_at(text: str, start: int) -> _Number | None:
    words = _SPELT.match(text, start)
    if words is None:
        return None
    plain = spelt_value(words[0])
    mark = currency_before(text, start, "")
    if named := _NAMED_BEFORE.search(text, max(0, start - 8), start):
        mark = Mark(*named.span(1), codes_named(named[1]))
    return _Number(start, _past_repetition(text, words.end(), plain), plain, 0, "", mark)


def _past_repetition(text: str, end: int, value: Fraction) -> int:
    """Contracts give a number twice: "thirty (30) days", "30 (thirty)", "ten percent (10%)"."""
    found = _REPEATED.match(text, end)
    if found is None:
        return end
    inside = found[0].strip(" ()$€£%")
    if inside[0].isalpha():
        return found.end() if spelt_value(inside) == value else end
    numeral = likeliest_numeral(inside)
    return found.end() if numeral and numeral.value == value else end


def _measure(text: str, number: _Number) -> Figure:
    """The number with its currency, its unit or the noun that it counts."""
    written = number.plain * 10**number.scale if number.scale else number.plain
    start, end, spelt = number.start, number.end, not number.numeral
    if number.mark:
        after = currency_after(text, end, number.numeral)
        codes = number.mark.codes
        if after and after.codes & codes:  # $50 CAD
            end, codes = after.end, after.codes & codes
        elif text.startswith("/-", end):  # India's way to close an amount.
            end += 2
        return Figure(number.mark.start, end, written, written, "money", "", codes, spelt)
    if measured := unit_after(text, end):
        name, dimension, worth = measured.unit
        end = _past_repetition(text, measured.end, written)
        recurring = dimension == "time" and _EVERY_BEFORE.search(text, max(0, start - 8), start)
        figure = Figure(start, end, written * worth, written, dimension, name, spelt=spelt)
        return replace(figure, recurring=bool(recurring), qualifier=measured.qualifier)
    if after := currency_after(text, end, number.numeral):
        end = _past_repetition(text, after.end, written)
        return Figure(start, end, written, written, "money", "", after.codes, spelt)
    return Figure(start, end, written, written, "", _noun_after(text, end), spelt=spelt)


def _noun_after(text: str, end: int) -> str:
    """In the singular. Of two words it is the plural one, as in "5 failed attempts"."""
    found = _NOUNS.match(text, end)
    if found is None or found[1] in _NOT_NOUNS:
        return ""
    noun, following = found[1], found[2] or ""
    if not noun.endswith("s") and following.endswith("s") and following not in _NOT_NOUNS:
        noun = following
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    if noun.endswith(("sses", "xes", "ches", "shes")):
        return noun[:-2]
    return noun if noun.endswith(("ss", "us", "is")) else noun.removesuffix("s")


def _is_a_count(text: str, number: _Number, figure: Figure) -> bool:
    if not number.numeral:
        # "One of them" and "the one that" are pronouns, and "one-time" is a word.
        return figure.written != 1 or (bool(figure.unit) and _counts_one(text, number))
    return bool(number.scale) or not identifiers.is_a_name(text, number.start, number.end)


def _counts_one(text: str, number: _Number) -> bool:
    before = text[max(0, number.start - 9) : number.start].lower().split()
    is_pronoun = before and before[-1] in ("the", "this", "that", "which", "no", "any", "each")
    return (
        not is_pronoun and text[number.end] == " " and not text.startswith(" another", number.end)
    )


def _range_from(text: str, first: _Number, low: Figure) -> list[Figure]:
    """Both ends of "10 to 20 days" and "$3-5 million", which share what only one of them has."""
    joint = _RANGE_JOINT.match(text, low.end)
    if joint is None:
        return []
    at = joint.end()
    if first.mark:
        sign = text[first.mark.start : first.start]
        at += len(sign) if text.startswith(sign, at) else 0
    opening = _OPENING.match(text, at)
    second = _number_at(text, opening) if opening else None
    if second is None or (
        joint[0] == " and " and "between" not in text[max(0, low.start - 12) : low.start].lower()
    ):
        return []
    high = _measure(text, second)
    if first.mark and not high.dimension and (joint[0].strip() != "or" or not high.unit):
        high = replace(high, dimension="money", unit="", currencies=low.currencies)
    written = low.written
    if not first.scale and first.plain < second.plain:
        written *= 10**second.scale
    if low.dimension and not first.mark:  # As in "5%-10%", each end is whole.
        return [low, high] if high.dimension else []
    if not high.written or written >= high.written or (first.mark and high.dimension != "money"):
        return []
    if not high.dimension and not (
        _is_a_count(text, second, high) and (high.unit or "-" not in joint[0])
    ):
        return []
    if identifiers.is_a_year(first.numeral) and not first.mark:
        return []  # From 2019 to 2,500 staff.
    value = written * high.value / high.written
    low = replace(high, start=low.start, end=low.end, value=value, written=written, spelt=low.spelt)
    return [low, high]
