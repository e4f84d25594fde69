"""Tells a slip from a result so far off that the writer must have meant something else."""

from itertools import accumulate

from handrail_validators.arithmetic.conversions import changes_unit
from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.readings import Reading

_LEAST_CONVERSION = Exact(3, 2)
_LEAST_SCALE = 300


def may_be_a_slip(reading: Reading, right: Exact) -> bool:
    """`right` is what the expression comes to."""
    equation = reading.equation
    *operands, stated = map(reading.worth, equation.figures)
    if equation.total and _is_another_total(operands, right, stated):
        return False
    optional = set(map(id, equation.optional))
    for figure, value in zip(equation.operands, operands, strict=False):
        if id(figure) in optional and right - value == stated:
            return False
    factor = _widest_factor(equation)
    return not factor or bool(abs(right) <= stated * factor and stated <= abs(right) * factor)


def _widest_factor(equation: Equation) -> Exact | int:
    """By which a slip may be off, or 0 for any."""
    result = equation.figures[-1]
    if changes_unit(equation.operands, result):
        return min(equation.plausible or _LEAST_CONVERSION, _LEAST_CONVERSION)
    if result.unit == "degree" or _may_be_algebra(equation):  # Angles wrap, temperatures convert.
        return 2
    if _may_be_a_scale(equation, result.unit):
        return equation.plausible or _LEAST_SCALE
    return equation.plausible


def _may_be_algebra(equation: Equation) -> bool:
    """The k of 4k - 4 = 8 is no thousand, since nothing else is money or has a scale."""
    scaled = [figure for figure in equation.figures if figure.scale or figure.currency]
    if len(scaled) != 1 or scaled[0].currency or scaled[0] is equation.figures[-1]:
        return False
    return equation.only_adds


def _may_be_a_scale(equation: Equation, unit: str) -> bool:
    """Such as mil or 万, in a language or a trade that we do not know."""
    abbreviated = 0 < len(unit) < 5 or unit.startswith(("mil", "bil"))
    return abbreviated and all(token.unit != unit for token in equation.expression)


def _is_another_total(items: list[Exact], value: Exact, stated: Exact) -> bool:
    """An average or a count, a multiple of the sum, or the sum with deductions taken off."""
    if min(items) <= stated <= max(items) <= value or (value and (stated / value).denominator == 1):
        return True
    # One item may be a credit, or the last few may be taxes.
    taken_off = (value - stated) / 2
    return taken_off in items or taken_off in accumulate(reversed(items))
