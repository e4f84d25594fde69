"""The values of figures, for telling whether two texts give the same one."""

import re
from collections.abc import Iterator
from fractions import Fraction

from handrail_validators.arithmetic.tokens import Token
from handrail_validators.text.numerals import (
    NUMERAL,
    SCALE_LETTERS,
    SCALES,
    Numeral,
    likeliest_numeral,
    read_numeral,
)

_FIGURE = re.compile(
    rf"(?P<numeral>{NUMERAL})(?:(?P<letter>MM|[kKmMBT])\b|\s?(?P<word>(?i:{'|'.join(SCALES)}))\b"
    r"|\s?(?P<percent>\\?%|per ?cent)|\s?(?P<points>bps?\b|basis points?))?"
)


def step_of(figure: Token, numeral: Numeral) -> Fraction:
    """The worth of its last digit."""
    return Fraction(10**figure.scale, 10**numeral.decimals * figure.parts)


def value_of(figure: Token) -> Fraction | None:
    numeral = likeliest_numeral(figure.text)
    return numeral.digits * step_of(figure, numeral) if numeral else None


def figures_in(text: str) -> Iterator[tuple[Fraction, str]]:
    """Each value, and how it was written. In a list such as 10,20,30 each part counts."""
    for found in _FIGURE.finditer(text):
        scale = SCALE_LETTERS.get(found["letter"], 0) + SCALES.get(
            (found["word"] or "").casefold(), 0
        )
        unit = Fraction(10**scale, 100 if found["percent"] else 10_000 if found["points"] else 1)
        whole = likeliest_numeral(found["numeral"])
        parts = [] if whole and whole.separator != " " else re.split("[, ]", found["numeral"])
        for numeral in filter(None, [whole, *map(read_numeral, parts)]):
            yield unit * numeral.value, found[0]
