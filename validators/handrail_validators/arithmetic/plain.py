"""A short cut for the commonest sentence: one sum of four operations, which is right.

It saves the full tokenizer's work, and can only ever say that there is no slip.
"""

import re

from handrail_validators.arithmetic.exact import OPERATORS, Unreadable
from handrail_validators.arithmetic.parser import Parser
from handrail_validators.arithmetic.token import FIGURE, Token
from handrail_validators.arithmetic.tokenizer import symbols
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
_PIECE = re.compile(rf"(\d[\d,.]*+)(%|{_SCALE}|)|([-−+×*/÷()]|(?<=% )of|[a-z]++)")
_SIGNS = {sign: symbols(sign)[0] for sign in "-−+×*/÷()"} | {"of": symbols("*")[0]}
_IN_PLAIN = {r"\times": "×", r"\cdot": "×", r"\div": "÷", r"\approx": "≈", r"\%": "%", r"\$": "$"}
_IN_PLAIN |= dict.fromkeys([r"\(", r"\)", r"\[", r"\]"], "")
_LATEX = re.compile("|".join(map(re.escape, _IN_PLAIN)))
_FRACTION = re.compile(r"\\frac\{([\d.,]++)\}\{([\d.,]++)\}")
_PRECISE_STEPS = 1e12
_POWERS = {"": 0, "%": 0} | SCALE_LETTERS | SCALES


def is_plainly_right(sentence: str) -> bool:
    """False says nothing: the sentence then gets the full reading."""
    if "\\" in sentence:
        sentence = _FRACTION.sub(r"(\1 / \2)", sentence)
        sentence = _LATEX.sub(lambda command: _IN_PLAIN[command[0]], sentence)
    found = _PLAIN.fullmatch(sentence)
    if not found or "sqrt" in sentence:
        return False
    try:
        *expression, result = _tokens(sentence[found.start("sum") : found.end("result")])
        value = _Estimate(expression, _value).value()
    except (Unreadable, ZeroDivisionError):
        return False
    step = 10.0 ** (result.scale - len(result.text.partition(".")[2])) / result.parts
    return abs(value) < step * _PRECISE_STEPS and abs(value - _value(result)) <= step / 2


class _Estimate(Parser):
    """Floats are several times faster, and will do since no figure is written from them."""

    _apply = staticmethod(lambda operator, left, right: OPERATORS[operator](left, right))


def _tokens(expression: str) -> list[Token]:
    tokens = []
    for digits, suffix, word in _PIECE.findall(expression):
        if digits:
            parts = 100 if suffix == "%" else 1
            tokens.append(Token(FIGURE, digits, 0, 0, _POWERS[suffix.lstrip()], parts))
        elif word in _SIGNS:
            tokens.append(_SIGNS[word])
        elif word in _NOT_UNITS:
            raise Unreadable
    return tokens


def _value(figure: Token) -> float:
    return float(figure.text.replace(",", "")) * 10.0**figure.scale / figure.parts
