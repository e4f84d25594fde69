"""The units that figures are measured in, and what each is worth."""

import re
from fractions import Fraction
from typing import NamedTuple

DAY = 86_400
YEAR = 365 * DAY
MONTH = YEAR // 12


class Unit(NamedTuple):
    name: str
    """Singular, and in full."""
    dimension: str
    worth: Fraction
    """In the dimension's base unit, which is worth 1."""


# Each entry is a unit's worth, its name, and its other spellings. A plural in -s needs no entry.
_TABLE = {
    "time": f"""1/1000 millisecond ms msec, 1 second sec s, 60 minute min, 3600 hour hr h,
        {DAY} day, {7 * DAY} week wk, {14 * DAY} fortnight, {MONTH} month mo,
        {3 * MONTH} quarter, {YEAR} year yr, {10 * YEAR} decade, {100 * YEAR} century centuries""",
    "%": """1 percent % ％ per_cent pct, 1 percentage_point pp, 1/100 basis_point bp bps""",
    "money": "1/100 cent ¢, 1/100 penny pennies pence, 1/100 paisa paise, 1/20 nickel, 1/10 dime",
    "bytes": f"""1/8 bit, 1 byte, 1e3 kilobyte kb, 1e6 megabyte mb, 1e9 gigabyte gb,
        1e12 terabyte tb, 1e15 petabyte pb, {2**10} kibibyte kib, {2**20} mebibyte mib,
        {2**30} gibibyte gib, {2**40} tebibyte tib""",
    "length": """1e-9 nanometre nanometer nm, 1e-3 millimetre millimeter mm,
        1e-2 centimetre centimeter cm, 1 metre meter m, 1e3 kilometre kilometer km,
        0.0254 inch inches, 0.3048 foot feet ft, 0.9144 yard yd, 1609.344 mile mi""",
    "area": "4046.8564224 acre, 1e4 hectare",
    "weight": """1e-3 milligram mg, 1 gram g, 1e3 kilogram kg kilo, 1e6 tonne,
        28.349523125 ounce oz, 453.59237 lb, 907184.74 ton""",
    "volume": """1e-3 millilitre milliliter ml, 1 litre liter L, 0.2365882365 cup,
        0.473176473 pint, 0.946352946 quart, 3.785411784 gallon gal""",
    "power": "1 watt W, 1e3 kilowatt kw, 1e6 megawatt mw, 1e9 gigawatt gw",
    "energy": """1 joule J, 1e3 kilojoule kj, 3.6e6 kilowatt_hour kwh, 3.6e9 megawatt_hour mwh,
        3.6e12 gigawatt_hour gwh""",
    "frequency": "1 hertz hz, 1e3 kilohertz khz, 1e6 megahertz mhz, 1e9 gigahertz ghz",
    "data rate": "1e3 kbps, 1e6 mbps, 1e9 gbps",
    "speed": "1 kph, 1.609344 mph",
}


def _by_spelling() -> dict[str, Unit]:
    units = {}
    for dimension, entries in _TABLE.items():
        for entry in entries.split(","):
            worth, *spellings = (word.replace("_", " ") for word in entry.split())
            for spelling in spellings:
                units[spelling] = Unit(spellings[0], dimension, Fraction(worth))
    return units


UNITS = _by_spelling()
"""By lower-case spelling, but for single letters, whose case matters."""

_WORD = r"[^\W\d_²³¹⁰-⁹]+"
_UNIT = re.compile(rf"[ \xa0\u202f-]?\\?(?P<first>{_WORD}|[%％¢])(?:[ -](?P<second>{_WORD}))?")
_BUSINESS = frozenset(["business", "working", "work", "banking", "trading"])
# Words that may stand between a number and its unit of time, as in "30 consecutive days".
_QUALIFIER = re.compile(
    r"(?i)[ \xa0-](?:or )?(business|work(?:ing)?|banking|trading|calendar|clear|consecutive|full"
    r"|continuous|complete|completed|successive|more|fewer|further|additional|extra|whole"
    r"|policy|financial|fiscal|academic|school|billing)(?=[ -])"
)


class Measured(NamedTuple):
    """A unit as it stands in a text."""

    unit: Unit
    end: int
    qualifier: str = ""


def unit_named(word: str) -> Unit | None:
    if len(word) == 1:
        return UNITS.get(word)
    word = word.lower()
    if word in UNITS:
        return UNITS[word]
    return UNITS.get(word[:-1]) if len(word) > 2 and word.endswith("s") else None


def unit_after(text: str, end: int) -> Measured | None:
    """The unit of the number that ends there."""
    qualifier, at = "", end
    for _ in range(2):
        if found := _QUALIFIER.match(text, at):
            word, at = found[1].lower(), found.end()
            if word in _BUSINESS:
                qualifier = "business"
            elif word == "calendar":
                qualifier = word
    found = _UNIT.match(text, at)
    if found is None:
        return None
    if unit := unit_named(f"{found['first']} {found['second']}"):  # Such as "basis points".
        return Measured(unit, found.end())
    unit = unit_named(found["first"])
    if unit is None or (at > end and unit.dimension != "time"):
        return None
    if len(found["first"]) == 1 and unit.dimension not in ("%", "money"):
        touches = found.start("first") == end and unit.name not in ("hour", "gram")
        if touches or text.startswith((".m", ")"), found.end("first")):
            return None  # The 1990s, form 4J, item 2 g).
    return Measured(unit, found.end("first"), qualifier)
