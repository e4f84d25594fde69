"""Numbers that are written in letters: English words and Roman numerals."""

import re
from fractions import Fraction

from handrail_validators.text.numerals import SCALES

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = """twenty thirty forty fifty sixty seventy eighty ninety""".split()

NUMBER_WORDS = dict(zip([*_SMALL, *_TENS], [*range(20), *range(20, 100, 10)], strict=True))
UNDER_100 = rf"(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL[::-1])}"

_MULTIPLIER = "(?:hundred|thousand|lakh|lac|million|crore|billion|trillion)s?"
_PART = rf"(?:{UNDER_100})\b(?:[ -]and[ -](?:a|one)[ -]half)?"
_FIRST_PART = rf"(?:{_PART}|(?:half )?a(?= {_MULTIPLIER}\b))"
SPELT = rf"{_FIRST_PART}(?:[ -]{_MULTIPLIER}\b(?:(?: and)?[ -]{_PART})?){{0,8}}"
"""A whole number in words, as a pattern for lower-case text."""

_HALF = re.compile(r"and[ -](?:a|one)[ -]half|half a")
_ROMAN = [
    (1000, "M"), (900, "CM"), (500, "D"), (400, "CD"), (100, "C"), (90, "XC"), (50, "L"),
    (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I"),
]  # fmt: skip


def roman(number: int) -> str:
    text = ""
    for worth, numeral in _ROMAN:
        times, number = divmod(number, worth)
        text += numeral * times
    return text


def spelt_value(words: str) -> Fraction:
    """Of words that match `SPELT`, such as "two and a half million"."""
    total = group = Fraction(0)
    for word in re.split("[- ]", _HALF.sub("half", words.lower())):
        if word in SCALES:
            total += group * 10 ** SCALES[word]
            group = Fraction(0)
        elif word.startswith("hundred"):
            group *= 100
        elif word == "half":
            group += Fraction(1, 2)
        elif word == "a":
            group += 1
        else:
            group += NUMBER_WORDS.get(word, 0)
    return total + group
