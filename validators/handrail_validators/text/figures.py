"""Finds the figures in a text: amounts, spans of time, percentages, measures and counts."""

import re
from bisect import bisect_right
from dataclasses import replace

from handrail_validators.lazy import cached_property
from handrail_validators.text import identifiers, phrases
from handrail_validators.text.currencies import currency_after
from handrail_validators.text.figure import Figure
from handrail_validators.text.labels import labels
from handrail_validators.text.number_words import NUMBER_WORDS
from handrail_validators.text.numbers import Number, number_at, past_repetition
from handrail_validators.text.numerals import NUMERAL
from handrail_validators.text.units import unit_after

__all__ = ["Figure", "figures"]

Spans = list[tuple[int, int]]

_OPENING_WORDS = "|".join([*NUMBER_WORDS, *phrases.OPENINGS])
_INITIALS = "".join(sorted({word[0] for word in _OPENING_WORDS.split("|")}))
_OPENING = re.compile(
    rf"(?=[\d.{_INITIALS}{_INITIALS.upper()}])(?:{NUMERAL}"
    rf"|(?<!\w)(?ai:(?:{_OPENING_WORDS})\b|(?:semi|bi)annual|biennial))"
)
# Emphasis, doubled spaces and a wrapped line may all fall inside a figure: "**30** days".
_BREAK = re.compile(r"\*(?:(?<!\d\*)\*|\*(?!\d))| (?= |\n[a-z])")
_WRAP = re.compile(r"\n(?=[a-z]{2})")
_RANGE_JOINT = re.compile(r" ?[-–—] ?|-? (?:to|or|and) |-to-")
_EVERY_BEFORE = re.compile(r"(?i)\b(?:every|once in) \Z")
_DETERMINER_BEFORE = re.compile(r"(?i)(?<!\S)(?:the|this|that|which|no|any|each)\s+\Z")
_COUNTED = re.compile(" (?!another)")
_NOUNS = re.compile(r"\+?(?: or (?:more|fewer|less))?[ -]([a-z]{2,})(?: ([a-z]{2,}))?")
_NOT_NOUNS = frozenset(
    """a an the and or but nor of to in on at by for from with per as than is are was were has have
    had that which who if when will shall may must can should would each out into under this its
    it you we they does not no""".split()
)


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
    opening = _OPENING.search(text)
    if opening is None:
        return []
    found: list[Figure] = []
    names = _Names(text)
    while opening:
        read = _read(text, opening.start(), names)
        found += read
        at = max(opening.end(), read[-1].end) if read else opening.end()
        opening = _OPENING.search(text, at)
    return found


class _Names:
    """The parts of a text whose numbers name something. Most figures need neither kind sought."""

    def __init__(self, text: str) -> None:
        self._text = text

    @cached_property
    def identifiers(self) -> Spans:
        return identifiers.identifier_spans(self._text)

    @cached_property
    def labels(self) -> Spans:
        return [(label.start, label.end) for label in labels(self._text)]


def _read(text: str, start: int, names: _Names) -> list[Figure]:
    """The figure that starts there, or both ends of a range."""
    number = number_at(text, start)
    if not (number and number.mark):
        phrase = phrases.phrase_at(text, start)
        if not (phrase or number) or identifiers.ends_a_name(text, start):
            return []
        if _covers(names.identifiers, start):
            return []
        if phrase:
            return [phrase]
    if number is None:
        return []
    figure = _measure(text, number)
    found = _range_from(text, number, figure)
    if not found and (figure.dimension or _is_a_count(text, number, figure)):
        found = [figure]
    if found and not _outweighs_a_label(text, figure) and _covers(names.labels, start):
        return []
    return found


def _covers(spans: Spans, at: int) -> bool:
    index = bisect_right(spans, at, key=lambda span: span[0])
    return index > 0 and at < spans[index - 1][1]


def _outweighs_a_label(text: str, figure: Figure) -> bool:
    """There is no label in "notice per year 30 days", and no time in "Stage 2 day rate"."""
    if figure.dimension in ("money", "%"):
        return True
    return bool(figure.dimension) and text[figure.end - 1] == "s"


def _measure(text: str, number: Number) -> Figure:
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
        end = past_repetition(text, measured.end, written)
        recurring = dimension == "time" and _EVERY_BEFORE.search(text, max(0, start - 8), start)
        figure = Figure(start, end, written * worth, written, dimension, name, spelt=spelt)
        return replace(figure, recurring=bool(recurring), qualifier=measured.qualifier)
    if after := currency_after(text, end, number.numeral):
        end = past_repetition(text, after.end, written)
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


def _is_a_count(text: str, number: Number, figure: Figure) -> bool:
    if not number.numeral:
        # "One of them" and "the one that" are pronouns, and "one-time" is a word.
        if figure.written != 1 or text.startswith("(1)", number.end - 3):
            return True
        is_pronoun = _DETERMINER_BEFORE.search(text, max(0, number.start - 9), number.start)
        return bool(figure.unit and _COUNTED.match(text, number.end) and not is_pronoun)
    if re.fullmatch("0[1-9]", number.numeral) and figure.unit:  # As in "02 courses".
        return True
    return bool(number.scale) or not identifiers.is_a_name(text, number.start, number.end)


def _range_from(text: str, first: Number, low: Figure) -> list[Figure]:
    """Both ends of "10 to 20 days" and "$3-5 million", which share what only one of them has."""
    joint = _RANGE_JOINT.match(text, low.end)
    before = text[max(0, low.start - 12) : low.start].lower()
    if joint is None or (joint[0] == " and " and "between" not in before):
        return []
    sign = text[first.mark.start : first.start] if first.mark else ""
    at = joint.end() + len(sign) if text.startswith(sign, joint.end()) else joint.end()
    second = number_at(text, at)
    if second is None:
        return []
    high = _measure(text, second)
    if low.dimension and not first.mark:  # As in "5%-10%", each end is whole.
        return [low, high] if high.dimension else []
    written = low.written
    if not first.scale and first.plain < second.plain:
        written *= 10**second.scale
    if written >= high.written or (identifiers.is_a_year(first.numeral) and not first.mark):
        return []  # Not "from 2019 to 2,500 staff".
    if first.mark:
        is_another_thing = high.unit and (high.dimension or joint[0] == " or ")
        if is_another_thing:
            return []
        codes = high.currencies or low.currencies
        high = replace(high, dimension="money", unit="", currencies=codes)
    elif not high.dimension:
        is_a_code = "-" in joint[0] and not high.unit  # 800-953
        if is_a_code or not _is_a_count(text, second, high):
            return []
    value = written * high.value / high.written
    low = replace(high, start=low.start, end=low.end, value=value, written=written, spelt=low.spelt)
    return [low, high]
