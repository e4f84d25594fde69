"""Reads a number, in digits or in words, with its scale and the currency before it."""

import re
from fractions import Fraction
from typing import NamedTuple

from handrail_validators.text.currencies import SIGN, Mark, codes_named, currency_before
from handrail_validators.text.number_words import SPELT, spelt_value
from handrail_validators.text.numerals import NUMERAL, likeliest_numeral, read_numeral, scale_after

_NUMERAL = re.compile(NUMERAL)
_SPELT = re.compile(rf"(?ai:{SPELT})")
_REPEATED = re.compile(rf" ?\((?:{SIGN}?(?P<digits>{NUMERAL})%?|(?P<words>(?ai:{SPELT})))\)")
_AMOUNT = re.compile(rf"(?P<sign>[-+]?)(?P<digits>{NUMERAL})")
_VULGAR = {"½": Fraction(1, 2), "¼": Fraction(1, 4), "¾": Fraction(3, 4)}
_NAMED_BEFORE = re.compile(r"(?i)\b(rupees) \Z")


class Number(NamedTuple):
    start: int
    end: int
    plain: Fraction
    """Before its scale."""
    scale: int
    numeral: str
    """Its digits as written, or empty if it is in words."""
    mark: Mark | None
    """The currency before it."""


def number_at(text: str, start: int) -> Number | None:
    digits = _NUMERAL.match(text, start)
    if digits is None:
        return _spelt_at(text, start)
    written = digits[0]
    numeral = likeliest_numeral(written)
    if numeral is None:
        return None
    plain, end = numeral.value, digits.end()
    if text[end : end + 1] in _VULGAR:
        plain, end = plain + _VULGAR[text[end]], end + 1
    mark = currency_before(text, start, written)
    end = past_repetition(text, end, plain)
    scale, end = scale_after(text, end, priced=mark is not None)
    return Number(start, end, plain, scale, written, mark)


def _spelt_at(text: str, start: int) -> Number | None:
    words = _SPELT.match(text, start)
    if words is None:
        return None
    plain = spelt_value(words[0])
    mark = currency_before(text, start, "")
    if named := _NAMED_BEFORE.search(text, max(0, start - 8), start):
        mark = Mark(*named.span(1), codes_named(named[1]))
    return Number(start, past_repetition(text, words.end(), plain), plain, 0, "", mark)


def amount_of(text: str) -> Fraction | None:
    """Of a text that is one amount and nothing else, such as "-$1,200.50"."""
    found = _AMOUNT.fullmatch(re.sub(SIGN, "", text).strip())
    numeral = read_numeral(found["digits"]) if found else None
    if not (found and numeral):
        return None
    return -numeral.value if found["sign"] == "-" else numeral.value


def past_repetition(text: str, end: int, value: Fraction) -> int:
    """Contracts give a number twice: "thirty (30) days", "30 (thirty)", "ten percent (10%)"."""
    found = _REPEATED.match(text, end)
    if found is None:
        return end
    if found["words"]:
        return found.end() if spelt_value(found["words"]) == value else end
    numeral = likeliest_numeral(found["digits"])
    return found.end() if numeral and numeral.value == value else end
