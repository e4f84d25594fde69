"""A short cut for the commonest sentence: one sum, without brackets or units, that is right."""

import re
from fractions import Fraction

_NUMBER = r"[$€£]?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?%?"
_OPERATOR = r" [-−+×*/÷] |(?<=%) of "
_WORDS = r"(?:[A-Za-z ,.:'\n]++)?"
_PLAIN = re.compile(
    rf"(?P<before>{_WORDS})(?P<sum>{_NUMBER}(?:(?:{_OPERATOR}){_NUMBER}){{1,20}})"
    rf" [=≈] (?P<result>{_NUMBER}){_WORDS}"
)
_UNADORNED = str.maketrans(dict.fromkeys("$€£,.%"))


def is_plainly_right(sentence: str) -> bool:
    """False says nothing: the sentence then gets the full reading."""
    found = _PLAIN.fullmatch(sentence)
    if not found or "sqrt" in found["before"]:
        return False
    words = ["+", *found["sum"].split()]
    terms: list[tuple[int, int]] = []
    for operator, number in zip(words[::2], words[1::2], strict=True):
        top, bottom = _ratio(number)
        if operator in "+-−":
            terms.append((top if operator == "+" else -top, bottom))
        else:
            top, bottom = (bottom, top) if operator in "/÷" else (top, bottom)
            terms[-1] = (terms[-1][0] * top, terms[-1][1] * bottom)
    if not all(bottom for _, bottom in terms):
        return False
    digits, unit = _ratio(found["result"])
    error = sum((Fraction(top * unit, bottom) for top, bottom in terms), Fraction(-digits))
    return abs(error) * 2 <= 1


def _ratio(number: str) -> tuple[int, int]:
    """Its digits, and what to divide them by."""
    places = len(number.partition(".")[2].rstrip("%")) + 2 * number.endswith("%")
    return int(number.translate(_UNADORNED)), 10**places
