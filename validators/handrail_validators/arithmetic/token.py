"""The pieces that a sum is read in."""

from dataclasses import dataclass
from enum import Enum, auto

from handrail_validators.text.currencies import Mark
from handrail_validators.text.units import Unit


class Kind(Enum):
    FIGURE = auto()
    OPERATOR = auto()
    OPEN = auto()
    CLOSE = auto()
    FUNCTION = auto()
    EQUALS = auto()
    WORD = auto()
    PAUSE = auto()
    """Punctuation that no expression runs across."""
    UNKNOWN = auto()
    """A symbol that may be maths we cannot read. An expression that touches one is left alone."""


# Python 3.11 is five times slower to look up an enum's member than a global.
FIGURE, OPERATOR, OPEN, CLOSE, FUNCTION, EQUALS, WORD, PAUSE, UNKNOWN = Kind


@dataclass(slots=True)
class Token:
    kind: Kind
    text: str
    """Operators are spelt + - * / ^, and the two equals signs = and ≈."""
    start: int
    end: int
    scale: int = 0
    """A figure's power of ten: 6 for million."""
    parts: int = 1
    """100 for a percentage, 10,000 for basis points."""
    unit: str = ""
    """The word after a figure, in lower case and without its plural."""
    measure: Unit | None = None
    """That word, if it is a unit that converts."""
    per: tuple[Unit, ...] = ()
    """What a rate is measured against: the GB and the month of $0.02/GB/month."""
    per_item: str = ""
    """What else it is a rate for: the user of $12/user."""
    currency: Mark | None = None
