"""The text guard that corrects the result of a wrong equation, in the result's own style."""

import re
from collections.abc import Iterator
from dataclasses import replace

from sympy import Rational

from handrail_validators.arithmetic.equations import Equation, find_equations
from handrail_validators.arithmetic.readings import Slip, find_slip
from handrail_validators.arithmetic.tokens import Kind, Token, tokenize
from handrail_validators.arithmetic.vocabulary import CURRENCY, DISOWNED, OTHER_ALGEBRA
from handrail_validators.findings import Finding
from handrail_validators.guards import Context
from handrail_validators.text.numerals import MAX_DIGITS, SCALES
from handrail_validators.text.segment import Segment

_MAY_STATE = re.compile(r"(?:[=＝≈≃≅]|\\approx|\\simeq|[\d%)] (?:is|equals) ).{0,24}?\d")
_CONTINUES = re.compile(r"[\s$&]*(?:\\[\[(]\s*)?(?:[=≈]|\\approx)")
_LEFT_OPEN = re.compile(r"(?:[-+×÷/^(−]|(?<!\*)\*|\\cdot|\b(?:of|by|times|plus|minus))[\s\\]*$")
_CURRENCY_BEFORE = re.compile(r"\\?[$€£¥₹]$")
_SIGN_AFTER = re.compile(rf" ?(?:\\?%|[€£]|(?:{'|'.join(SCALES)})\b)|[A-Za-z]{{1,2}}\b")


class ArithmeticGuard:
    """Offers `correct`, which replaces the figure, and `annotate`, which shows the change."""

    held_from = None

    def __init__(self, context: Context) -> None:
        self._previous = "\n"

    def feed(self, segment: Segment) -> Iterator[Finding]:
        previous, prose = self._previous, segment.prose
        self._previous = prose
        if not _MAY_STATE.search(prose):
            return
        # A line that opens with "=" gives the result of the line before it.
        opens_line = previous.endswith("\n")
        before = previous.rstrip("\\$ \t\r\n") if opens_line and _CONTINUES.match(prose) else ""
        sentence = f"{before} {prose}" if before else prose
        tokens = tokenize(sentence, opens_line=opens_line)
        if not segment.whole or _LEFT_OPEN.search(previous[-16:]):
            tokens.insert(0, Token(Kind.OPERATOR, "*", -1, -1))
        if not segment.whole:
            tokens.append(Token(Kind.UNKNOWN, "", -1, -1))
        shift = len(sentence) - len(prose)
        for equation in find_equations(sentence, tokens):
            if equation.result[0].start < shift or not (slip := find_slip(equation)):
                continue
            if not _asserted(sentence, equation) or abs(slip.value) > 10**MAX_DIGITS:
                continue
            start, end, right = _correction(sentence, equation, slip)
            first, last = _with_signs(sentence, start, end)
            shown = sentence[first:start] + right + sentence[end:last]
            note = f" [corrected from {sentence[first:last]}]"
            correct = segment.edit(start - shift, end - shift, right)
            annotate = segment.edit(start - shift, last - shift, right + sentence[end:last] + note)
            yield Finding(
                "wrong_result",
                f"A stated result is wrong: the calculation gives {shown}.",
                {"correct": [correct], "annotate": [annotate]},
                quote=sentence[equation.expression[0].start : last],
            )

    def flush(self) -> tuple[()]:
        return ()


def _with_signs(sentence: str, start: int, end: int) -> tuple[int, int]:
    """Widen a figure's span to its currency sign, and its percent sign or scale."""
    before = _CURRENCY_BEFORE.search(sentence, max(0, start - 2), start)
    after = _SIGN_AFTER.match(sentence, end)
    return before.start() if before else start, after.end() if after else end


def _asserted(sentence: str, equation: Equation) -> bool:
    """Whether the writer means it as ordinary arithmetic, in their own voice."""
    before = sentence[: equation.expression[0].start]
    quoted = before.count('"') % 2 or before.count("“") > before.count("”")
    return not (quoted or DISOWNED.search(sentence) or OTHER_ALGEBRA.search(sentence))


def _correction(sentence: str, equation: Equation, slip: Slip) -> tuple[int, int, str]:
    """The span of the wrong result, sign included, and what belongs there."""
    result = equation.result
    figures = [token for token in result if token.kind is Kind.FIGURE]
    first, last = result[0], result[-1]
    value = slip.value
    minus = "" if value >= 0 else "−" if "−" in sentence else "-"
    if len(figures) > 1 and value.q < 10_000:
        latex = last.kind is Kind.CLOSE
        fraction = rf"\frac{{{abs(value.p)}}}{{{value.q}}}" if latex else str(abs(value))
        return first.start, last.end, minus + (fraction if value.q > 1 else str(abs(value)))
    currency = _CURRENCY_BEFORE.search(sentence, max(0, figures[0].start - 2), figures[0].start)
    money = bool(CURRENCY.search(sentence, figures[0].start - 4, last.end + 4))
    digits = _decimal(abs(value), slip, money=money and not figures[0].scale)
    if len(figures) > 1:
        return first.start, last.end, minus + digits
    figure = figures[0]
    if (first is not figure) == bool(minus):
        return figure.start, figure.end, digits
    if first.text == "(":
        inner = sentence[first.end : figure.start] + digits + sentence[figure.end : last.start]
        return first.start, last.end, inner
    if first is not figure:
        return first.start, figure.end, sentence[first.end : figure.start] + digits
    symbol = currency[0] if currency else ""
    return figure.start - len(symbol), figure.end, minus + symbol + digits


def _decimal(value: Rational, slip: Slip, *, money: bool) -> str:
    """Keep the stated number of decimals, unless that would hide much of the value."""
    stated = slip.stated
    decimals = stated.decimals
    exact = next((n for n in range(decimals, decimals + 3) if (value * 10**n).q == 1), None)
    if exact != decimals:
        decimals = max(decimals, 2) if money else exact or decimals or 2
    while value and value * 10**decimals < 10 and (value * 10**decimals).q != 1:
        decimals += 1
    if stated.digits < 1000 * 10**stated.decimals:
        stated = replace(stated, separator=slip.separator)
    return stated.write(int(value * 10**decimals + Rational(1, 2)), decimals)
