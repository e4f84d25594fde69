"""Decides whether an equation is wrong, by trying every legitimate way to read it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import compress, product

from handrail_validators.arithmetic.conversions import changes_unit, silent_factors
from handrail_validators.arithmetic.equations import Equation
from handrail_validators.arithmetic.exact import HALF, Exact, Unreadable
from handrail_validators.arithmetic.parser import Grammar, evaluate
from handrail_validators.arithmetic.rounding import Origins, is_surely_rounded, looks_rounded
from handrail_validators.arithmetic.token import FIGURE, Token
from handrail_validators.text.numerals import Numeral, read_numeral

_ACCOUNTING = Grammar(accounting=True)
_GRAMMARS = (
    Grammar(),
    Grammar(tight=True),
    Grammar(sequential=True),
    Grammar(markup=True),
    _ACCOUNTING,
)
_NEARLY = Exact(3, 2)
"""No change of unit is by less than this factor."""
_MOST_ROUNDED_OPERANDS = 16
_FLOAT_PRECISION = 10**15
"""A program would print 0.1 + 0.2 = 0.30000000000000004."""


@dataclass(frozen=True, slots=True)
class Slip:
    """What the result should have been, in the result's own scale, and the numeral it was."""

    value: Exact
    stated: Numeral
    separator: str
    """The digit grouping of the equation, for a result too short to show its own."""


def find_slip(equation: Equation, origins: Origins) -> Slip | None:
    """None if any reading makes the equation true, or if none can be evaluated."""
    for way in equation.others:
        other = replace(equation, expression=way, others=(), plausible=0, total=False)
        if find_slip(other, origins) is None:
            return None
    slip = None
    has_marks = not all(figure.text.isdecimal() for figure in equation.figures)
    for point in ".," if has_marks else ".":
        numerals = _read_numerals(equation, point)
        if numerals is None:
            continue
        reading = _Reading(equation, numerals, _likeliest_grammar(equation), origins)
        try:
            value = reading.value()
            if reading.fits(value) or reading.holds_otherwise(value):
                return None
            if not (slip or reading.is_plausible(value)):
                return None
            slip = slip or reading.nearest_slip(value)
        except Unreadable:
            return None
    return slip


def is_right_as_written(equation: Equation) -> bool:
    """Whether it is true to its last digit in the usual notation. False says nothing."""
    numerals = _read_numerals(equation, ".")
    if numerals is None:
        return False
    reading = _Reading(equation, numerals, _GRAMMARS[0])
    try:
        return reading.fits(reading.value(), closely=True)
    except Unreadable:
        return False


def _read_numerals(equation: Equation, point: str) -> dict[int, Numeral] | None:
    numerals = {}
    for figure in equation.figures:
        numeral = read_numeral(figure.text, point)
        if numeral is None:
            return None
        numerals[id(figure)] = numeral
    # "Step 1 200 + 300 = 500": a space groups digits only if it does so in the result too.
    spaced = [numeral.separator == " " for numeral in numerals.values()]
    return None if any(spaced) and not spaced[-1] else numerals


def _likeliest_grammar(equation: Equation) -> Grammar:
    tokens = equation.expression
    figures = [token for token in tokens if token.kind is FIGURE]
    texts = [token.text for token in tokens]
    sums_only = not {"*", "/", "^"} & set(texts)
    return Grammar(
        markup=sums_only and figures[0].parts == 1 and figures[0].text != "1",
        accounting=equation.result[0].text == "(" and sums_only,
    )


@dataclass(slots=True)
class _Reading:
    equation: Equation
    numerals: dict[int, Numeral]
    grammar: Grammar
    origins: Origins | None = None
    scales: bool = True
    """Whether scale words count. They may be a unit: 412 + 88 = $500 million."""
    percentages: bool = True
    """Whether percent signs divide. They may be a unit: 45 / 180 × 100 = 25%."""

    @property
    def way(self) -> tuple[Grammar, bool, bool]:
        return self.grammar, self.scales, self.percentages

    def _alternatives(self) -> Iterator["_Reading"]:
        figures = self.equation.figures
        scales = {figure.scale for figure in figures}
        as_unit = 0 in scales and len(scales) == 2
        percent = any(figure.parts > 1 for figure in figures)
        expression = self.equation.expression
        texts = {token.text for token in expression}
        adds, multiplies = not texts.isdisjoint("+-"), not texts.isdisjoint("*/")
        useful = [
            True,
            "/" in texts or "(" in texts,
            adds and multiplies,
            percent and adds,
            "(" in texts,
        ]
        for grammar, scaled, divided in product(
            compress(_GRAMMARS, useful), [True, False][: 1 + as_unit], [True, False][: 1 + percent]
        ):
            yield _Reading(self.equation, self.numerals, grammar, self.origins, scaled, divided)

    def value(self, nudged: Token | None = None) -> Exact:
        """The expression's value, perhaps with one operand half a last digit larger."""

        def value_of(figure: Token) -> Exact:
            value = self._figure(figure)
            return value + self._step(figure) / 2 if figure is nudged else value

        value = evaluate(self.equation.expression, value_of, self.grammar)
        return abs(value) if self.equation.unsigned else value

    def is_plausible(self, value: Exact) -> bool:
        *operands, result = map(self._figure, self.equation.figures)
        factor = self.equation.plausible
        if self.equation.total and _is_another_total(operands, value, result):
            return False
        if changes_unit(self.equation.operands, self.equation.figures[-1]):
            factor = min(factor or _NEARLY, _NEARLY)
        elif self.equation.figures[-1].unit == "degree":  # Angles wrap, and temperatures convert.
            factor = 2
        elif self._may_be_a_scale(self.equation.figures[-1].unit):
            factor = factor or 300
        return not factor or bool(abs(value) <= result * factor and result <= abs(value) * factor)

    def _may_be_a_scale(self, unit: str) -> bool:
        """Such as Cr, mil or 万, in a language or a trade that we do not know."""
        abbreviated = 0 < len(unit) < 5 or unit.startswith(("mil", "bil"))
        return abbreviated and all(token.unit != unit for token in self.equation.expression)

    def holds_otherwise(self, value: Exact) -> bool:
        """Whether it is true with a factor that it does not show, or in another reading."""
        for other in self._alternatives():
            with suppress(Unreadable):
                same = other.way == self.way
                own = value if same else other.value()
                if (not same and other.fits(own)) or any(
                    other.fits(own, factor) for factor in other._unseen_factors()
                ):
                    return True
        return False

    def fits(self, value: Exact, factor: Exact | int = 1, *, closely: bool = False) -> bool:
        """Whether the stated result is `value`, rounded or cut off at the digits that it shows."""
        result, meant = self.equation.result, value if factor == 1 else value * factor
        stated = evaluate(result, self._figure, _ACCOUNTING)
        if meant == stated:
            return True
        error = abs(meant - stated)
        figures = [token for token in result if token.kind is FIGURE]
        if len(figures) > 1:
            return self.equation.approximate and bool(error * 20 < abs(meant))
        if error * _FLOAT_PRECISION < abs(meant) and self.numerals[id(figures[0])].decimals > 9:
            return True
        if factor != 1 and error * 10 > abs(meant) and not self.equation.approximate:
            return False  # Among so many factors, one would bring any small figure near enough.
        error -= self._precision(figures[0], meant)
        return error < 0 or (
            not closely and error < self._operand_slack(value, meant - stated) * factor
        )

    def nearest_slip(self, value: Exact) -> Slip:
        """A result far from this reading and near another was meant in that one."""
        slip = self._slip(value)
        stated = Exact(slip.stated.digits, 10**slip.stated.decimals)
        for other in self._alternatives() if abs(abs(slip.value) - stated) * 2 > stated else ():
            as_unit = other.grammar == self.grammar and not other.percentages
            if other.scales and (other.grammar.accounting or as_unit):
                with suppress(Unreadable):
                    nearer = other._slip(other.value())
                    if abs(abs(nearer.value) - stated) * 4 < stated:
                        return nearer
        return slip

    def _slip(self, value: Exact) -> Slip:
        figure = self.equation.figures[-1]
        scaled_operands = any(token.scale for token in self.equation.expression)
        written = replace(self, scales=scaled_operands or not self._scale_is_unit(value))
        if figure.parts > 1 and self._multiplies_by_hundred():
            value /= 100
        stated = self.numerals[id(figure)]
        separator = next((n.separator for n in self.numerals.values() if n.separator), "")
        return Slip(value / written._step(figure) / 10**stated.decimals, stated, separator)

    def _scale_is_unit(self, value: Exact) -> bool:
        """Whether the result's digits are nearer the value than its digits times its scale."""
        figure = self.equation.figures[-1]
        stated = self._figure(figure)
        return bool(value * value * 10**figure.scale < stated * stated)

    def _multiplies_by_hundred(self) -> bool:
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
            if self._multiplies_by_hundred():
                yield Exact(1, 100)
        adds_only = all(t.kind is FIGURE or t.text in "+-" for t in self.equation.expression)
        if adds_only and figures[-1].scale > 3 and not any(f.scale for f in figures[:-1]):
            yield from (1000, 10**6)  # As in a statement that is drawn up in thousands.
        if self.grammar == _GRAMMARS[0] and self.scales:
            yield from silent_factors(self.equation.operands, figures[-1])

    def _precision(self, figure: Token, value: Exact) -> Exact:
        step = self._step(figure)
        numeral = self.numerals[id(figure)]
        exact = (value / step).denominator == 1
        if numeral.decimals == 0 and (self.equation.approximate or not exact):
            shown = str(numeral.digits)
            zeros = len(shown) - len(shown.rstrip("0") or "0")
            share = 20 if self.equation.approximate else 50
            step = max(step, min(step * 10**zeros / 2, abs(value) / share))
        return step

    def _operand_slack(self, value: Exact, error: Exact) -> Exact | int:
        """How far the value could move if operands that look rounded were rounded."""
        if not (self.equation.rounded or any(n.decimals for n in self.numerals.values())):
            return 0
        # Who works with longer numbers than those shown gets other last digits.
        steps = abs(error) / self._step(self.equation.figures[-1])
        same_ending = steps > 5 and int(steps + HALF) % 10 == 0
        rounded = [
            token
            for token in self.equation.expression
            if token.kind is FIGURE and self._may_be_rounded(token, same_ending)
        ]
        return sum(abs(self.value(token) - value) for token in rounded[:_MOST_ROUNDED_OPERANDS])

    def _may_be_rounded(self, figure: Token, same_ending: bool) -> bool:
        numeral, equation = self.numerals[id(figure)], self.equation
        if equation.exact:
            return False
        if equation.total:  # Items in whole units or cents are exact; 4.2 and 33.3 may not be.
            return numeral.decimals == 1 or bool(figure.scale and numeral.decimals)
        if equation.rounded:
            return True
        if not numeral.decimals or self.origins is None:
            return False
        is_a_price = figure.currency is not None and not figure.scale
        if not (is_a_price or looks_rounded(numeral)):
            return False
        if equation.approximate or is_surely_rounded(figure, numeral):
            return looks_rounded(numeral)
        if self.origins.is_given(figure):
            return False
        if self.origins.is_derived(figure):
            return True
        if is_a_price and (numeral.digits < 1000 or not looks_rounded(numeral)):
            return False
        return not (same_ending or self._is_a_growth_rate(figure))

    def _is_a_growth_rate(self, figure: Token) -> bool:
        """The 0.13 of (1 + 0.13)."""
        tokens = self.equation.expression
        at = next(n for n, token in enumerate(tokens) if token is figure)
        return at >= 2 and tokens[at - 2].text == "1" and tokens[at - 1].text in "+-"

    def _figure(self, figure: Token) -> Exact:
        return self._step(figure, self.numerals[id(figure)].digits)

    def _step(self, figure: Token, count: int = 1) -> Exact:
        """The worth of `count` in the figure's last digit."""
        return Exact(
            count * 10 ** (figure.scale if self.scales else 0),
            10 ** self.numerals[id(figure)].decimals * (figure.parts if self.percentages else 1),
        )


def _is_another_total(items: list[Exact], value: Exact, stated: Exact) -> bool:
    """An average, a count, or the sum with one item taken off, as a credit or a tax may be."""
    return min(items) <= stated <= max(items) <= value or (value - stated) / 2 in items
