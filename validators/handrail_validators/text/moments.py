"""Finds days of the year and times of day, so that they can be compared as figures are."""

import re
from collections.abc import Iterator
from fractions import Fraction

from handrail_validators.text.figure import Figure

MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?"
    r"|Sep(?:t|tember)?|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()
_DAY = r"([0-3]?\d) ?(?:st|nd|rd|th)?"
_DAY_FIRST = re.compile(rf"(?<![\w.,/-]){_DAY}(?: day)?(?: of)?[ \xa0-]({MONTH})")
_MONTH_FIRST = re.compile(rf"\b({MONTH})\.?[ \xa0]{_DAY}(?<! )(?![\w%]|[.,]\d)")
_ALL_DIGITS = re.compile(
    r"(?<![\w./-])(?:(\d\d?)[./-](\d\d?)[./-](?:19|20)\d\d|(?:19|20)\d\d-(\d\d)-(\d\d))\b"
)
_CLOCK = re.compile(
    r"(?i)(?<![\w.,:])(?:([01]?\d)(?:[:.]([0-5]\d))? ?([ap])\.?m\b|([012]\d):([0-5]\d)(?![\d:]))"
)


def moments(text: str) -> list[Figure]:
    """Their dimensions are "date" and "clock". A date's year is left out."""
    return [*_dates(text), *_times(text)]


def _dates(text: str) -> Iterator[Figure]:
    days = [(found, found[1], found[2]) for found in _DAY_FIRST.finditer(text)]
    days += [(found, found[2], found[1]) for found in _MONTH_FIRST.finditer(text)]
    numbered = [(found, int(day), _MONTHS.index(month[:3]) + 1) for found, day, month in days]
    for found in _ALL_DIGITS.finditer(text):  # Either number may be the month.
        first, second = int(found[1] or found[3]), int(found[2] or found[4])
        numbered += [(found, first, second), (found, second, first)]
    for found, day, month in numbered:
        if not (1 <= month <= 12 and 1 <= day <= 31):
            continue
        value = Fraction(31 * month + day)
        yield Figure(found.start(), found.end(), value, value, "date")


def _times(text: str) -> Iterator[Figure]:
    for found in _CLOCK.finditer(text):
        if found[3]:
            hour = int(found[1]) % 12 + (12 if found[3] in "pP" else 0)
            minutes = Fraction(60 * hour + int(found[2] or 0))
        else:
            minutes = Fraction(60 * int(found[4]) + int(found[5]))
        yield Figure(found.start(), found.end(), minutes, minutes, "clock")
