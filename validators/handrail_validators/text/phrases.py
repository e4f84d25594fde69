"""Reads the figures that are set phrases: "twice a year", "half an hour", "two-thirds"."""

import re
from dataclasses import replace
from fractions import Fraction

from handrail_validators.text.figure import Figure
from handrail_validators.text.number_words import NUMBER_WORDS
from handrail_validators.text.units import UNITS, Unit, unit_after

ADVERBS = {
    "hourly": "hour",
    "daily": "day",
    "weekly": "week",
    "fortnightly": "fortnight",
    "biweekly": "fortnight",
    "monthly": "month",
    "quarterly": "quarter",
    "yearly": "year",
    "annually": "year",
    "annual": "year",
}
_PARTS = {"half": 2, "halve": 2, "third": 3, "quarter": 4, "fourth": 4, "fifth": 5, "tenth": 10}
_TIMES = {"once": 1, "twice": 2, "thrice": 3, **NUMBER_WORDS}
_DIGIT_WORDS = "one|two|three|four|five|six|seven|eight|nine"

OPENINGS = [*ADVERBS, *"once twice thrice every each half semi bi biennial a an".split()]
"""What a phrase can start with, besides a number."""

_ADVERB = re.compile(
    rf"(?ai)(?:(?P<times>once|twice|thrice)[ -]|(?P<halved>semi|half|bi(?=-?annual))[ -]?)?"
    rf"(?P<adverb>{'|'.join(ADVERBS)})\b|biennial(?:ly)?\b"
)
_EVERY = re.compile(
    rf"(?ai)(?:(?P<times>once|twice|thrice|(?:{_DIGIT_WORDS}|twelve|\d{{1,3}})(?= times))"
    r"(?: times)? (?:in )?(?:an?|per|each|every)|every|each)(?P<other> other)?(?= )"
)
_SHARE = re.compile(
    rf"(?ai)(?P<count>{_DIGIT_WORDS}|a)(?P<joint>[ -])(?P<part>{'|'.join(_PARTS)})s?\b"
    r"|(?P<top>[1-9])/(?P<bottom>[2-9]|10)(?:rds?|ths?)?(?![\w/]|[.,]\d)|half\b"
)
_ONE = re.compile(r"an?\b")
_ARTICLE = re.compile(r"(?: of)? an?(?= )")
_WHOLE = re.compile(
    r"(?: \(\d/\d\))? (?:of (?!\d{4}\b|the (?:\w+ )?year\b)|the |your |their |its )"
)
_NOUN = re.compile(r" [a-z]{4}")
_SPAN_OPENS = re.compile(r"(?i)\b(?:within|for|after|than|least|up to|about|over|takes?) \Z")
_ORDINAL_BEFORE = re.compile(r"(?i)\b(?:first|second|last|latter|other) \Z")
_NAME_GOES_ON = re.compile(r" [A-Z]")


def phrase_at(text: str, start: int) -> Figure | None:
    return _adverb(text, start) or _every(text, start) or _share(text, start) or _one(text, start)


def _figure(found: re.Match[str], end: int, count: Fraction, unit: Unit) -> Figure:
    """`count` is how many of the unit it comes to: half a year, for "twice a year"."""
    spelt, recurring = not found[0][0].isdigit(), found.re in (_ADVERB, _EVERY)
    figure = Figure(found.start(), end, count * unit.worth, count, unit.dimension, unit.name)
    return replace(figure, spelt=spelt, recurring=recurring)


def _adverb(text: str, start: int) -> Figure | None:
    found = _ADVERB.match(text, start)
    if found is None:
        return None
    if text[start].isupper() and _NAME_GOES_ON.match(text, found.end()):
        return None  # The Monthly Uptime Percentage is a name.
    if not found["adverb"]:
        return _figure(found, found.end(), Fraction(2), UNITS["year"])
    times = 2 if found["halved"] else _TIMES.get((found["times"] or "").casefold(), 1)
    unit = UNITS[ADVERBS[found["adverb"].casefold()]]
    return _figure(found, found.end(), Fraction(1, times), unit)


def _every(text: str, start: int) -> Figure | None:
    """Such as "every year" and "three times a month". "Every two years" has a number."""
    found = _EVERY.match(text, start)
    measured = unit_after(text, found.end()) if found else None
    if found is None or measured is None or measured.unit.dimension != "time":
        return None
    word = (found["times"] or "once").casefold()
    times = int(word) if word.isdecimal() else _TIMES[word]
    if times == 0:
        return None
    count = Fraction(2 if found["other"] else 1, times)
    return _figure(found, measured.end, count, measured.unit)


def _share(text: str, start: int) -> Figure | None:
    found = _SHARE.match(text, start)
    if found is None or _ORDINAL_BEFORE.search(text, max(0, start - 8), start):
        return None
    share = Fraction(1, 2)
    if found["top"]:
        share = Fraction(int(found["top"]), int(found["bottom"]))
    elif found["part"]:
        count = NUMBER_WORDS.get(found["count"].casefold(), 1)
        share = Fraction(count, _PARTS[found["part"].casefold()])
    article = _ARTICLE.match(text, found.end())
    measured = unit_after(text, (article or found).end())
    if measured:
        return _figure(found, measured.end, share, measured.unit)
    # "A third party", "two quarters" and "3/4" may be something else, unless a whole follows.
    hyphenated = found["joint"] == "-" and not text.startswith("-", found.end())
    qualifies = bool(found["top"]) and share < 1 and _NOUN.match(text, found.end())  # A 2/3 vote.
    if hyphenated or qualifies or _WHOLE.match(text, found.end()):
        return _figure(found, found.end(), 100 * share, UNITS["%"])
    return None


def _one(text: str, start: int) -> Figure | None:
    """The span of time in "within a year". There is none in "$5 a year"."""
    found = _ONE.match(text, start)
    if found is None or not _SPAN_OPENS.search(text, max(0, start - 8), start):
        return None
    measured = unit_after(text, found.end())
    if measured is None or measured.unit.dimension != "time" or measured.unit.name == "second":
        return None
    return _figure(found, measured.end, Fraction(1), measured.unit)
