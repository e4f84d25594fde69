"""The words that change how figures next to them are read."""

import re
from fractions import Fraction

from handrail_validators.text.units import UNITS, Unit, unit_named

UNIT_LETTERS = frozenset("m g s h L J N W V A K Ω".split())
"""Units where a space parts them from the figure. Touching it, they are variables or scales."""

_LOOSE_MEASURES = UNIT_LETTERS.union("dollar euro pound degree radian pair mp megapixel".split())
"""These convert too, but by no one factor."""

OPERATIONS = frozenset(
    """plus minus times divided multiplied over less twice double triple half halves third thirds
    fourths fifths tenths hundred dozen dozens squared cubed square cube root sqrt power factorial
    choose mod modulo log ln lg exp sin cos tan cot arctan pi abs floor ceil max negative
    reciprocal inverse average mean remainder rem""".split()
)
"""Words that do arithmetic of their own, which the parser does not follow."""

DIRECTIONS = frozenset(
    "increase rise gain growth jump up decrease decline drop fall reduction down".split()
)

LOSSES = frozenset(
    """loss deficit shortfall short less fewer lower over under below overdrawn overdraft overrun
    overspend adverse owed decrease decline drop reduction outflow unfavorable
    unfavourable""".split()
)
"""Beside a result, these stand for its minus sign."""

VERBS = frozenset("is equals gives makes yields leaves".split())
"""These stand for an equals sign."""

PARTS = {
    spelling: int(100 / unit.worth) for spelling, unit in UNITS.items() if unit.dimension == "%"
} | {"percentage": 100}
"""Words that divide the figure before them."""

OTHER_ALGEBRA = re.compile(
    r"\b(?:binary|hex(?:adecimal)?|octal|base[- ]?\d+|p?mod(?:ulo|ular)?|xor|bitwise|boolean"
    r"|(?<!o['’])clock|concatenat\w+|(?:integer|floor) division)\b|\\mathbb|\\equiv"
    r"|\b(?:in|over|ring|field|group) \W{0,3}Z_",  # Elsewhere, Z_1 is a z-score.
    re.IGNORECASE,
)


def measure_named(word: str) -> Unit | None:
    """A unit that can be converted, so that 4 × 512 MB = 2 GB is right."""
    if unit := unit_named(word):
        return unit
    name = word if len(word) == 1 else word.lower().removesuffix("s")
    return Unit(name, "", Fraction(1)) if name in _LOOSE_MEASURES else None
