"""A short cut for the commonest sentence: one plain sum that is exactly right."""

import re
from fractions import Fraction
from math import prod

_NUMBER = r"[$€£]?(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})(?:\.\d{1,9})?"
_WORDS = r"(?:[A-Za-z ,.:'\n]++)"
_PLAIN = re.compile(
    rf"(?P<before>{_WORDS}?)(?P<sum>{_NUMBER}(?: [-−+×*] {_NUMBER}){{1,20}})"
    rf" = (?P<result>{_NUMBER}){_WORDS}?"
)
_SIGNS = str.maketrans({"−": "-", "×": "*", **dict.fromkeys("$€£, ")})


def is_plainly_right(sentence: str) -> bool:
    """False says nothing: the sentence then gets the full reading."""
    found = _PLAIN.fullmatch(sentence)
    if not found or "sqrt" in found["before"]:
        return False
    terms = found["sum"].translate(_SIGNS).replace("-", "+-").split("+")
    value = sum(prod(map(_exact, term.split("*"))) for term in terms)
    return value == _exact(found["result"].translate(_SIGNS))


def _exact(number: str) -> int | Fraction:
    return Fraction(number) if "." in number else int(number)
