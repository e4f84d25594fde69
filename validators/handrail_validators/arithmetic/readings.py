"""One way to read an equation, and whether its stated result fits in that way."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise, product

from handrail_validators.arithmetic.conversions import silent_factors
from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.exact import HALF, Exact, Unreadable
from handrail_validators.arithmetic.parser import USUAL, Grammar, Parser
from handrail_validators.arithmetic.rounding import Origins, rounded_operands
from handrail_validators.arithmetic.token import FIGURE, Token
from handrail_validators.text.numerals import Numeral

_TIGHT = Grammar(tight=True)
_SEQUENTIAL = Grammar(sequential=True)
_MARKUP = Grammar(markup=True)
_ACCOUNTING = Grammar(accounting=True)
_THOUSANDS = ("1000", "1,000", "1000000", "1,000,000")
_MOST_ROUNDED_OPERANDS = 16
_FLOAT_PRECISION = 10**15
"""A program would print 0.1 + 0.2 = 0.30000000000000004."""


@dataclass(slots=True)
class Reading:
    equation: Equation
    numerals: dict[int, Numeral]
    grammar: Grammar
    origins: Origins | None = None
    """Without them, no operand is taken for a rounded one."""
    scales: bool = True
    """Whether scale words count. They may be a unit: 412 + 88 = $500 million."""
    percentages: bool = True
    """Whether percent signs divide. They may be a unit: 45 / 180 × 100 = 25%."""

    def alternatives(self) -> Iterator["Reading"]:
        """Those that could give another value, with the usual one first."""
        figures = self.equation.figures
        scales = {figure.scale for figure in figures}
        percent = any(figure.parts > 1 for figure in figures)
        texts = {token.text for token in self.equation.expression}
        adds = not texts.isdisjoint("+-")
        grammars = [USUAL]
        if "/" in texts or "(" in texts:
            grammars.append(_TIGHT)
        if adds and not texts.isdisjoint("*/"):
            grammars.append(_SEQUENTIAL)
        # Among percentages alone, only "20% + 10%" may mean a tenth more.
        if adds and percent and (figures[-1].parts == 1 or len(figures) == 3):
            grammars.append(_MARKUP)
        if "(" in texts:
            grammars.append(_ACCOUNTING)
        rescales = not texts.isdisjoint(_THOUSANDS)  # $5,400 thousand / 1,000 = $5.4 million
        scalings = [True, False] if 0 in scales and (len(scales) == 2 or rescales) else [True]
        divisions = [True, False] if percent else [True]
        for grammar, scaled, divided in product(grammars, scalings, divisions):
            yield Reading(self.equation, self.numerals, grammar, self.origins, scaled, divided)

    def value(self, nudged: Token | None = None) -> Exact:
        """The expression's value, perhaps with one operand half a last digit larger."""

        def value_of(figure: Token) -> Exact:
            value = self.worth(figure)
            return value + self.step(figure) / 2 if figure is nudged else value

        value = Parser(self.equation.expression, value_of, self.grammar).value()
        return abs(value) if self.equation.unsigned else value

    def holds_otherwise(self, value: Exact) -> bool:
        """Whether it is true with a factor that it does not show, or in another reading."""
        for other in self.alternatives():
            with suppress(Unreadable):
                is_same = other == self
                own = value if is_same else other.value()
                if not is_same and other.fits(own):
                    return True
                if any(other.fits(own, factor) for factor in other._unseen_factors()):
                    return True
        return False

    def fits(self, value: Exact, factor: Exact | int = 1) -> bool:
        """Whether the stated result is `value`, rounded or cut off at the digits that it shows."""
        result = self.equation.result
        meant = value if factor == 1 else value * factor
        if len(result) == 1:
            stated = self.worth(result[0])
        else:
            stated = Parser(result, self.worth, _ACCOUNTING).value()
        if meant == stated:
            return True
        error = abs(meant - stated)
        figures = [token for token in result if token.kind is FIGURE]
        if len(figures) > 1:
            return self.equation.approximate and bool(error * 20 < abs(meant))
        if error * _FLOAT_PRECISION < abs(meant) and self.numerals[id(figures[0])].decimals > 9:
            return True
        if factor != 1 and error * 10 > abs(meant) and not self.equation.approximate:
            return False  # With so many factors, rounding alone would let any small figure fit.
        error -= self._precision(figures[0], meant)
        return error < 0 or error < self._operand_slack(value, meant - stated) * factor

    def multiplies_by_hundred(self) -> bool:
        tokens = self.equation.expression
        factors = [tokens[-2:], tokens[1::-1]]
        return any(
            [token.text for token in pair] == ["*", "100"] and pair[1].parts == 1
            for pair in factors
        )

    def _unseen_factors(self) -> Iterator[Exact | int]:
        """Factors that writers leave out: a percentage's hundred, or a change of unit."""
        figures = self.equation.figures
        if self.percentages and any(figure.parts > 1 for figure in figures):
            if figures[-1].parts == 1 and any(f.parts > 1 and f.text == "100" for f in figures):
                yield 100
            if any(a.text == "/" and b.parts > 1 for a, b in pairwise(self.equation.expression)):
                yield Exact(1, 10**4)  # 1/8% may be an eighth of one percent.
            if self.multiplies_by_hundred():
                yield Exact(1, 100)
        only_result_is_scaled = figures[-1].scale > 3 and not any(f.scale for f in figures[:-1])
        if only_result_is_scaled and self.equation.only_adds:
            yield from (1000, 10**6)  # As in a statement that is drawn up in thousands.
        for slash, base in pairwise(self.equation.expression):
            if _is_the_base_of_a_rate(slash, base):
                yield self.worth(base)
        if self.grammar == USUAL and self.scales:
            yield from silent_factors(self.equation.operands, figures[-1])

    def _precision(self, figure: Token, value: Exact) -> Exact:
        step = self.step(figure)
        numeral = self.numerals[id(figure)]
        if numeral.decimals or numeral.digits % 10:
            return step
        if self.equation.approximate or (value / step).denominator != 1:  # Zeros may be rounding.
            shown = str(numeral.digits)
            zeros = len(shown) - len(shown.rstrip("0") or "0")
            share = 20 if self.equation.approximate else 50
            step = max(step, min(step * 10**zeros / 2, abs(value) / share))
        return step

    def _operand_slack(self, value: Exact, error: Exact) -> Exact | int:
        """How far the value could move if operands that look rounded were rounded."""
        has_decimals = any(numeral.decimals for numeral in self.numerals.values())
        if self.origins is None or not (has_decimals or self.equation.rounded):
            return 0
        # A writer who used longer numbers than those shown would get another last digit.
        steps = abs(error) / self.step(self.equation.figures[-1])
        same_ending = steps > 5 and int(steps + HALF) % 10 == 0
        rounded = rounded_operands(self.equation, self.numerals, self.origins, same_ending)
        return sum(abs(self.value(token) - value) for token in rounded[:_MOST_ROUNDED_OPERANDS])

    def worth(self, figure: Token) -> Exact:
        return self.step(figure, self.numerals[id(figure)].digits)

    def step(self, figure: Token, count: int = 1) -> Exact:
        """The worth of `count` in the figure's last digit."""
        return Exact(
            count * 10 ** (figure.scale if self.scales else 0),
            10 ** self.numerals[id(figure)].decimals * (figure.parts if self.percentages else 1),
        )


def _is_the_base_of_a_rate(slash: Token, figure: Token) -> bool:
    """The 100 km of 7 L/100 km may be part of the unit, and divide nothing."""
    start = (figure.currency or figure).start
    if slash.text != "/" or slash.end != start or not (figure.unit or figure.currency):
        return False
    return figure.text in ("100", *_THOUSANDS)
