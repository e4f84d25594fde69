"""A short cut for the commonest sentence: one sum of four operations, which is right.

It saves the full tokenizer's work, and can only ever say that there is no slip.
"""

import re

from handrail_validators.arithmetic.exact import OPERATORS, Unreadable
from handrail_validators.arithmetic.parser import Parser
from handrail_validators.arithmetic.tokenizer import symbols
from handrail_validators.arithmetic.vocabulary import OPERATIONS, PARTS
from handrail_validators.text.numerals import SCALE_LETTERS, SCALES

_NOT_UNITS = frozenset([*OPERATIONS, *SCALES, *PARTS, "basis", "cent", "at"])
_SCALE = "[kKMB]|bn| million| billion"
_WHOLE = r"(?:\d{1,3}(?:,\d{3}){1,5}|\d{1,15})"
_NUMBER = rf"[$€£]?{_WHOLE}(?:\.\d{{1,9}})?(?:%|{_SCALE})?"
_RESULT = rf"[$€£]?(?P<result>{_WHOLE}(?:\.(?P<decimals>\d{{1,9}}))?)(?P<suffix>%|{_SCALE}|)"
_UNITS = r"(?: [a-z]{2,}+){0,2}"
_TERM = rf"\({{0,2}}{_NUMBER}(?: (?!of |is )[a-z]{{2,}}+){{0,2}}(?:\){{1,2}}{_UNITS})?"
_PLAIN = re.compile(
    r"(?:- )?[A-Za-z ,.:'*\n]*+(?<![\w.])"
    rf"(?P<sum>{_TERM}(?:(?: [-−+×*/÷] |(?<=%) of ){_TERM}){{1,20}})"
    rf" (?:[=≈]|(?<=\d )is) \**{_RESULT}(?![\w])[A-Za-z ,.:'*\n]*+"
)
_PIECE = re.compile(rf"(\d[\d,.]*+)(%|{_SCALE}|)|([-−+×*/÷()]|(?<=% )of|[a-z]++)")
_SIGNS = {sign: symbols(sign)[0] for sign in "-−+×*/÷()"} | {"of": symbols("*")[0]}
(_FIGURE,) = symbols("1")
_IN_PLAIN = {r"\times": "×", r"\cdot": "×", r"\div": "÷", r"\approx": "≈", r"\%": "%", r"\$": "$"}
_IN_PLAIN |= dict.fromkeys([r"\(", r"\)", r"\[", r"\]"], "")
_LATEX = re.compile("|".join(map(re.escape, _IN_PLAIN)))
_FRACTION = re.compile(r"\\frac\{([\d.,]++)\}\{([\d.,]++)\}")
_PRECISE_STEPS = 1e12
_POWERS = {"": 0, "%": -2, "bn": 9, " million": 6, " billion": 9, **SCALE_LETTERS}
_WORTH = {suffix: 10.0**power for suffix, power in _POWERS.items()}


def is_plainly_right(sentence: str) -> bool:
    """False says nothing: the sentence then gets the full reading."""
    if "\\" in sentence:
        sentence = _FRACTION.sub(r"(\1 / \2)", sentence)
        sentence = _LATEX.sub(lambda command: _IN_PLAIN[command[0]], sentence)
    found = _PLAIN.fullmatch(sentence)
    if not found or "sqrt" in sentence:
        return False
    try:
        value = _estimate(found["sum"])
    except (Unreadable, ZeroDivisionError):
        return False
    unit = _WORTH[found["suffix"]]
    step: float = unit / 10 ** len(found["decimals"] or "")
    stated = float(found["result"].replace(",", "")) * unit
    return abs(value) < step * _PRECISE_STEPS and abs(value - stated) <= step / 2


class _FloatParser(Parser):
    """Floats are several times faster, and will do since no figure is written from them."""

    _apply = staticmethod(lambda operator, left, right: OPERATORS[operator](left, right))


def _estimate(expression: str) -> float:
    tokens, values = [], []
    for digits, suffix, word in _PIECE.findall(expression):
        if digits:
            tokens.append(_FIGURE)
            values.append(float(digits.replace(",", "")) * _WORTH[suffix])
        elif word in _SIGNS:
            tokens.append(_SIGNS[word])
        elif word in _NOT_UNITS:
            raise Unreadable
    return float(_FloatParser(tokens, lambda _: values.pop(0)).value())
