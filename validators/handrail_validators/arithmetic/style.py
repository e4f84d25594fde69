"""Writes a right figure in the style of the wrong one."""

import re

from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.exact import HALF, Exact
from handrail_validators.arithmetic.slips import Slip
from handrail_validators.arithmetic.token import CLOSE, FIGURE, Token
from handrail_validators.text.currencies import SIGN
from handrail_validators.text.numerals import SCALES

_CURRENCY_BEFORE = re.compile(rf"\\?{SIGN}$")
_SIGN_AFTER = re.compile(rf" ?(?:\\?%|[€£]|(?:{'|'.join(SCALES)})\b)|[A-Za-z]{{1,2}}\b")


def with_signs(sentence: str, start: int, end: int) -> tuple[int, int]:
    """Widen a figure's span to its currency sign, and its percent sign or scale."""
    before = _CURRENCY_BEFORE.search(sentence, max(0, start - 2), start)
    after = _SIGN_AFTER.match(sentence, end)
    return before.start() if before else start, after.end() if after else end


def correction(sentence: str, equation: Equation, slip: Slip) -> tuple[int, int, str]:
    """The span of the wrong result, sign included, and what belongs there."""
    result = equation.result
    figures = [token for token in result if token.kind is FIGURE]
    first, last = result[0], result[-1]
    value = slip.value
    minus = ""
    if value < 0:
        minus = "−" if "−" in sentence else "-"
    if len(figures) > 1 and value.denominator < 10_000:
        latex = last.kind is CLOSE
        return first.start, last.end, minus + _fraction(abs(value), latex, figures)
    money = figures[0].currency is not None
    digits = write_decimal(abs(value), slip, money=money and not figures[0].scale)
    if len(figures) > 1:
        return first.start, last.end, minus + digits
    figure = figures[0]
    if (first is not figure) == bool(minus):
        return figure.start, figure.end, digits
    if first.text == "(":
        inner = sentence[first.end : figure.start] + digits + sentence[figure.end : last.start]
        return first.start, last.end, inner
    if first is not figure:
        return first.start, figure.end, sentence[first.end : figure.start].lstrip() + digits
    start = with_signs(sentence, figure.start, figure.end)[0]
    if figure.currency:
        start = min(start, figure.currency.start)
    return start, figure.end, minus + sentence[start : figure.start] + digits


def _fraction(value: Exact, latex: bool, stated: list[Token]) -> str:
    top, bottom = value.numerator, value.denominator
    if len(stated) == 2 and bottom > 1 and len(stated[1].text) < 5:
        below = int(stated[1].text)
        if below and below % bottom == 0:  # 1 − 115/365 is 250/365, not 50/73.
            top, bottom = top * below // bottom, below
    if bottom > 1 and latex:
        return rf"\frac{{{top}}}{{{bottom}}}"
    if len(stated) > 2 and top > bottom > 1:
        return f"{top // bottom} {top % bottom}/{bottom}"
    return f"{top}/{bottom}" if bottom > 1 else str(top)


def write_decimal(value: Exact, slip: Slip, *, money: bool) -> str:
    """Keep the stated number of decimals, unless that would hide much of the value."""
    stated = slip.stated
    decimals = stated.decimals
    exact = _places_needed(value, range(decimals, decimals + 3))
    if exact != decimals:
        decimals = max(decimals, 2) if money else exact or decimals or 2
    # Under too large a scale word, as with 0.0126B, the last digits are all that is left.
    if value < Exact(1, 10) and value.numerator < 10_000:
        decimals = _places_needed(value, range(decimals, decimals + 7)) or decimals
    while value and value * 10**decimals < 10 and (value * 10**decimals).denominator != 1:
        decimals += 1
    if stated.digits < 1000 * 10**stated.decimals:
        stated = stated._replace(separator=slip.separator)
    return stated.write(int(value * 10**decimals + HALF), decimals)


def _places_needed(value: Exact, among: range) -> int | None:
    return next((places for places in among if (value * 10**places).denominator == 1), None)
