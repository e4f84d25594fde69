"""A short cut for the commonest sentence: one sum of four operations, which is right.

It can only ever say that there is no slip.
"""

import re

from handrail_validators.arithmetic.vocabulary import OPERATIONS, PARTS
from handrail_validators.text.numerals import SCALE_LETTERS, SCALES

_NOT_UNITS = frozenset([*OPERATIONS, *SCALES, *PARTS, "basis", "cent", "at"])
_SCALE = "[kKMB]|bn| million| billion"
_NUMBER = rf"[$€£]?(?:\d{{1,3}}(?:,\d{{3}}){{1,5}}|\d{{1,15}})(?:\.\d{{1,9}})?(?:%|{_SCALE})?"
_UNITS = r"(?: [a-z]{2,}+){0,2}"
_TERM = rf"\({{0,2}}{_NUMBER}(?: (?!of |is )[a-z]{{2,}}+){{0,2}}(?:\){{1,2}}{_UNITS})?"
_PLAIN = re.compile(
    r"(?:- )?[A-Za-z ,.:'*\n]*+(?<![\w.])"
    rf"(?P<sum>{_TERM}(?:(?: [-−+×*/÷] |(?<=%) of ){_TERM}){{1,20}})"
    rf" (?:[=≈]|(?<=\d )is) \**(?P<result>{_NUMBER})(?![\w])[A-Za-z ,.:'*\n]*+"
)
_PIECE = re.compile(rf"(\d[\d,]*)(?:\.(\d+))?(%|{_SCALE}|)|([-−+×*/÷()]|(?<=% )of|[a-z]+)")
_IN_PLAIN = {
    **dict.fromkeys([r"\(", r"\)", r"\[", r"\]"], ""),
    r"\times": "×",
    r"\cdot": "×",
    r"\div": "÷",
    r"\approx": "≈",
    r"\%": "%",
    r"\$": "$",
}
_LATEX = re.compile("|".join(map(re.escape, _IN_PLAIN)))
_FRACTION = re.compile(r"\\frac\{([\d.,]++)\}\{([\d.,]++)\}")
_POWERS = {"": 0, "%": -2, "bn": 9, " million": 6, " billion": 9, **SCALE_LETTERS}

Ratio = tuple[int, int]


def is_plainly_right(sentence: str) -> bool:
    """False says nothing: the sentence then gets the full reading."""
    if "\\" in sentence:
        sentence = _FRACTION.sub(r"(\1 / \2)", sentence)
        sentence = _LATEX.sub(lambda command: _IN_PLAIN[command[0]], sentence)
    found = _PLAIN.fullmatch(sentence)
    if not found or "sqrt" in sentence:
        return False
    (whole, fraction, suffix, _), *_ = _PIECE.findall(found["result"])
    top, bottom = _value(found["sum"])
    stated, unit = _ratio(whole, fraction, suffix)
    step = 10 ** max(0, _POWERS[suffix] - len(fraction))
    return bottom != 0 and abs(top * unit - stated * bottom) * 2 <= abs(bottom) * step


def _value(expression: str) -> Ratio:
    """With a denominator of zero if it has none."""
    outside: list[tuple[Ratio, Ratio, str]] = []
    total, term, operator = (0, 1), (0, 1), "+"
    for whole, fraction, suffix, sign in _PIECE.findall(expression):
        if whole:
            top, bottom = _ratio(whole, fraction, suffix)
        elif sign == ")" and outside:
            top, bottom = _add(total, term)
            total, term, operator = outside.pop()
        elif sign == "(":
            outside.append((total, term, operator))
            total, term, operator = (0, 1), (0, 1), "+"
            continue
        elif sign == ")" or sign in _NOT_UNITS:
            return 0, 0
        else:
            operator = sign if sign == "of" or not sign.isalpha() else operator
            continue
        if operator in "+-−":
            total, term = _add(total, term), (top if operator == "+" else -top, bottom)
        elif operator in "/÷":
            term = term[0] * bottom, term[1] * top
        else:
            term = term[0] * top, term[1] * bottom
    return (0, 0) if outside else _add(total, term)


def _ratio(whole: str, fraction: str, suffix: str) -> Ratio:
    digits, power = int(whole.replace(",", "") + fraction), _POWERS[suffix] - len(fraction)
    return (digits * 10**power, 1) if power >= 0 else (digits, 10**-power)


def _add(a: Ratio, b: Ratio) -> Ratio:
    return a[0] * b[1] + b[0] * a[1], a[1] * b[1]
