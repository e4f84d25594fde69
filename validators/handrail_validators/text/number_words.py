"""Numbers that are written in letters: English words and Roman numerals."""

import re
from collections.abc import Iterator
from fractions import Fraction

from handrail_validators.text.numerals import SCALES

_SMALL = """zero one two three four five six seven eight nine ten eleven twelve thirteen
    fourteen fifteen sixteen seventeen eighteen nineteen""".split()
_TENS = """twenty thirty forty fifty sixty seventy eighty ninety""".split()

NUMBER_WORDS = {word: n for n, word in enumerate(_SMALL)} | {
    word: 10 * n for n, word in enumerate(_TENS, 2)
}
UNDER_100 = rf"(?:{'|'.join(_TENS)})(?:[- ](?:{'|'.join(_SMALL[1:10])}))?|{'|'.join(_SMALL[::-1])}"

_MULTIPLIER = "hundred|thousand|lakh|million|crore|billion|trillion"
_PART = rf"(?:{UNDER_100}|half a|a(?= (?:{_MULTIPLIER})))\b(?: and a half)?"
_NUMBER = re.compile(rf"\b{_PART}(?: (?:{_MULTIPLIER})\b(?:(?: and)? {_PART})?){{0,8}}")
_ROMAN = [(50, "L"), (40, "XL"), (10, "X"), (9, "IX"), (5, "V"), (4, "IV"), (1, "I")]


def roman(number: int) -> str:
    text = ""
    for worth, numeral in _ROMAN:
        times, number = divmod(number, worth)
        text += numeral * times
    return text


def spelt_numbers(text: str) -> Iterator[tuple[Fraction, str]]:
    """Each value, and its words, as in "two and a half million"."""
    for found in _NUMBER.finditer(text.lower()):
        total = group = Fraction(0)
        for word in re.split(
            "[- ]", found[0].replace("and a half", "half").replace("half a", "half")
        ):
            if word in SCALES:
                total, group = total + group * 10 ** SCALES[word], Fraction(0)
            elif word == "hundred":
                group *= 100
            else:
                group += Fraction(1, 2) if word == "half" else NUMBER_WORDS.get(word, word == "a")
        yield total + group, found[0]
