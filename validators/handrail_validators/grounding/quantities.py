"""Finds quantities in prose and puts them in one form: "thirty (30) days" equals "30 days"."""

import re
from dataclasses import dataclass, field
from fractions import Fraction

from handrail_validators.text.number_words import NUMBER_WORDS, UNDER_100
from handrail_validators.text.numerals import NUMERAL, SCALE_LETTERS, SCALES, likeliest_numeral

_MULTIPLIERS = {"hundred": 2, **SCALES}
_DAY = 86_400
_UNITS: dict[str, tuple[str, int | Fraction]] = {
    "second": ("time", 1),
    "minute": ("time", 60),
    "hour": ("time", 3600),
    "day": ("time", _DAY),
    "week": ("time", 7 * _DAY),
    "month": ("time", 30 * _DAY),
    "year": ("time", 360 * _DAY),
    "quarter": ("time", 90 * _DAY),
    **dict.fromkeys(["cent", "pence"], ("money", Fraction(1, 100))),
    "percent": ("%", 1),
    "%": ("%", 1),
    **dict.fromkeys(["dollar", "euro", "pound", "usd", "eur", "gbp"], ("money", 1)),
}
_QUANTITY = re.compile(
    rf"""(?P<currency>[$€£]\s?)?(?<![\w.,/§@#])(?<!\w-)
    (?:(?P<numeral>{NUMERAL})(?P<letter>[kKM]\b)?(?!\w|[-/]\d)
      |(?P<spelt>(?i:{UNDER_100}))\b(?:\ \(\d+%?\))?
      |(?P<half>half\ an?)\b|an?(?=\ (?:hundred|thousand|million)))
    (?:\ (?P<multiplier>{"|".join(_MULTIPLIERS)})\b)?
    (?:[\ -]?(?:(?:or\ )?[a-z]+\ (?=(?:second|minute|hour|day|week|month|year)s\b))?
      (?P<unit>%|[A-Za-z]+))?""",
    re.VERBOSE,
)
_ADVERBS = {
    "annual": "year",
    "year": "year",
    "quarter": "quarter",
    "month": "month",
    "week": "week",
}
_FREQUENCY = re.compile(
    r"\b(?:once (?:a|per|each|every)|every) (week|month|quarter|year)\b"
    r"|\b(?:least|ed) (annual|year|quarter|month|week)ly\b"
)
_PARTS = {"third": 3, "quarter": 4, "fifth": 5}
_FRACTION = re.compile(
    rf"(?i)\b(one|two|three|four)(?:-| (?=\w+ of (?!\d|the year)))({'|'.join(_PARTS)})s?\b(?!-)"
)
_CROSS_REFERENCE = re.compile(
    r"(?i)(?:§|\b(?:sections?|sec\.|articles?|clauses?|chapter|table|figure|pages?|p\.|step|version"
    r"|revision|rev\.?|level|part|appendix|item|no\.))\s?$"
)


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Fraction
    dimension: str
    """time (in seconds), money, %, or empty for a count."""
    counted: str = field(default="", compare=False)
    """The word after a count: characters, digits, attempts."""
    written: Fraction | None = field(default=None, compare=False)
    """The number before its unit was applied, which "within 30" repeats of "30 days"."""

    def agrees_with(self, other: "Quantity") -> bool:
        if self.dimension and other.dimension:
            return self == other
        return self.written == other.written

    def is_like(self, other: "Quantity") -> bool:
        """Whether one could stand in the other's place."""
        return self.dimension == other.dimension and bool(
            self.dimension or self.counted == other.counted
        )


def quantities(text: str) -> set[Quantity]:
    """Section numbers, identifiers and the pronoun "one" are not quantities."""
    periods = [named or _ADVERBS[adverb] for named, adverb in _FREQUENCY.findall(text.lower())]
    found = {Quantity(Fraction(_UNITS[period][1]), "time") for period in periods}
    for count, part in _FRACTION.findall(text.lower()):
        percent = Fraction(round(100 * NUMBER_WORDS[count] / _PARTS[part]))
        found.add(Quantity(percent, "%", written=percent))
    for match in _QUANTITY.finditer(_FRACTION.sub("", text)):
        value = _value(match)
        if value is None or _CROSS_REFERENCE.search(
            text, max(0, match.start() - 12), match.start()
        ):
            continue
        unit = (match["unit"] or "").lower().removesuffix("s")
        dimension, factor = ("money", 1) if match["currency"] else _UNITS.get(unit, ("", 1))
        year = not dimension and re.fullmatch(r"(?:19|20)\d\d", match["numeral"] or "")
        if dimension or (value > 2 and not year):
            found.add(Quantity(value * factor, dimension, unit, value))
    return found


def _value(match: re.Match[str]) -> Fraction | None:
    value = Fraction(1, 2 if match["half"] else 1)
    if match["numeral"]:
        numeral = likeliest_numeral(match["numeral"])
        if numeral is None:
            return None
        value = numeral.value
    elif match["spelt"]:
        parts = re.split("[- ]", match["spelt"].casefold())
        value = Fraction(sum(NUMBER_WORDS.get(part, 0) for part in parts))
    power = SCALE_LETTERS.get(match["letter"], 0) + _MULTIPLIERS.get(match["multiplier"], 0)
    return value * Fraction(10) ** power
