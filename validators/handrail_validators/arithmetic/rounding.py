"""Tells an operand that stands for a longer number from one that is exactly what it says."""

import re

from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.token import FIGURE, Token
from handrail_validators.arithmetic.values import value_of, values_in
from handrail_validators.guards import Context
from handrail_validators.lazy import cached_property
from handrail_validators.text.numerals import NUMERAL, Numeral

_NUMERAL = re.compile(NUMERAL)
_DIVIDES = re.compile(r"[/÷^√]|frac|sqrt|div")
_WORKS_OUT = re.compile(r"\d[%)} ]*+(?:[-+*×x/÷^]|\\[a-z])|frac|sqrt|√")
_HEDGE = re.compile(r"[≈~]|approx|about|round|rough")
# Thirds, sixths, π, e, √2 and √3, as people shorten them.
_FAMILIAR = re.compile(r"\.(?:33|6[67]|1[67]|83)$|^(?:3\.14|2\.72|1\.41|1\.73)$")


class Origins:
    """Where the numerals of an answer came from. They are only looked at once a sum is in doubt."""

    def __init__(self, context: Context) -> None:
        self._context = context
        self._unread: list[str] = []
        self._derived: set[str] = set()
        self._has_worked = False
        self._premises: set[Exact] = set()

    def note(self, sentence: str) -> None:
        self._unread.append(sentence)

    def is_given(self, figure: Token) -> bool:
        """Whether a message has it, or the answer stated it before its first working."""
        self._catch_up()
        value = value_of(figure)
        return value in self.quoted or value in self._premises

    def is_derived(self, figure: Token) -> bool:
        """Whether it first stood after a division, a power or a word such as "about"."""
        self._catch_up()
        return figure.text in self._derived

    def _catch_up(self) -> None:
        for sentence in self._unread:
            self._derived.update(_derived_in(sentence))
            self._has_worked = self._has_worked or bool(_WORKS_OUT.search(sentence))
            if not (self._has_worked or _HEDGE.search(sentence)):
                self._premises.update(value for value, _ in values_in(sentence))
        self._unread.clear()

    @cached_property
    def quoted(self) -> frozenset[Exact]:
        """The values that messages and tools give."""
        return frozenset[Exact]().union(*self._context.skim_evidence(_values))


def _values(text: str) -> frozenset[Exact]:
    return frozenset(value for value, _ in values_in(text))


def _derived_in(sentence: str) -> set[str]:
    starts = []
    if hedge := _HEDGE.search(sentence):
        starts.append(hedge.start())
    division = _DIVIDES.search(sentence)
    if division and "=" in sentence[division.end() :]:
        starts.append(sentence.index("=", division.end()))
    if not starts:
        return set()
    start = min(starts)
    return set(_NUMERAL.findall(sentence, start)) - set(_NUMERAL.findall(sentence, 0, start))


def rounded_operands(
    equation: Equation, numerals: dict[int, Numeral], origins: Origins, same_ending: bool
) -> list[Token]:
    """With `same_ending`, the stated result ends in the digit that the operands as shown give."""
    if equation.exact:
        return []
    if equation.total:
        return [item for item in equation.operands if _is_a_rounded_item(item, numerals[id(item)])]
    if equation.rounded:
        return equation.operands
    rounded = []
    tokens = equation.expression
    for at, token in enumerate(tokens):
        if token.kind is not FIGURE:
            continue
        verdict = _is_rounded(token, numerals[id(token)], origins, equation)
        if verdict is None:
            is_a_growth_rate = [t.text for t in tokens[:at][-2:]] in (["1", "+"], ["1", "-"])
            verdict = not (same_ending or is_a_growth_rate)
        if verdict:
            rounded.append(token)
    return rounded


def _is_a_rounded_item(item: Token, numeral: Numeral) -> bool:
    """Items in whole units or cents are exact; 4.2 and 33.3 may not be."""
    return numeral.decimals == 1 or bool(item.scale and numeral.decimals)


def _is_rounded(
    figure: Token, numeral: Numeral, origins: Origins, equation: Equation
) -> bool | None:
    """None if neither its looks nor its origin tell."""
    # A dollar sign may also open a formula, whose result then has none.
    is_a_price = bool(figure.currency and equation.figures[-1].currency and not figure.scale)
    looks_rounded = _looks_rounded(numeral)
    if not numeral.decimals or not (is_a_price or looks_rounded):
        return False
    is_shortened = figure.scale or numeral.decimals > 2 or _FAMILIAR.search(figure.text)
    if equation.approximate or (is_shortened and not is_a_price):  # $4.2M, 1.3382, 0.33
        return looks_rounded
    if origins.is_given(figure):
        return False
    if origins.is_derived(figure):
        return True
    if is_a_price and (numeral.digits < 1000 or not looks_rounded):
        return False
    return None


def _looks_rounded(numeral: Numeral) -> bool:
    """0.33 and 19.64 may stand for longer numbers; 0.75, 1.07 and 4.99 are what they say."""
    if numeral.decimals == 2 and numeral.digits % 100 == 99:
        return False
    digits = numeral.digits - 100 if 100 < numeral.digits < 120 else numeral.digits
    return numeral.decimals > 0 and digits % 5 != 0 and digits > 12
