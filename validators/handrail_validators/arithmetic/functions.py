"""The calculator's functions, on exact numbers."""

from collections.abc import Callable
from functools import reduce
from itertools import pairwise

from sympy import Rational

from handrail_validators.arithmetic.parser import Unreadable, apply, power

_HALF = Rational(1, 2)
_MOST_FLOWS = 600
_HALVINGS = 50


class CannotCalculate(ValueError):
    """Its message tells the model, or the policy's author, what to change."""


def _sum(*values: Rational) -> Rational:
    return reduce(lambda total, value: apply("+", total, value), values)


def _round(value: Rational, places: Rational | int = 0) -> Rational:
    """Halves go away from zero, as in bookkeeping."""
    unit = power(Rational(10), Rational(-int(places)))
    return Rational(int(abs(value) / unit + _HALF)) * unit * (-1 if value < 0 else 1)


def _median(*values: Rational) -> Rational:
    ordered = sorted(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def _sqrt(value: Rational) -> Rational:
    root = power(value, _HALF) if value else value
    tidy = root.limit_denominator(10**15)
    return tidy if tidy * tidy == value else root


def _compound(
    principal: Rational, rate: Rational, years: Rational, times_per_year: Rational | int = 1
) -> Rational:
    return apply(
        "*",
        principal,
        power(1 + apply("/", rate, Rational(times_per_year)), years * times_per_year),
    )


def _npv(rate: Rational, *flows: Rational) -> Rational:
    """The first flow is at time zero, and is not discounted."""
    if len(flows) > _MOST_FLOWS:
        raise Unreadable
    return reduce(
        lambda later, flow: apply("+", flow, apply("/", later, 1 + rate)), reversed(flows)
    )


def _irr(*flows: Rational) -> Rational:
    signs = [bool(flow > 0) for flow in flows if flow]
    if sum(a != b for a, b in pairwise(signs)) != 1 or len(flows) > _MOST_FLOWS:
        raise CannotCalculate("irr needs flows whose sign changes exactly once")
    amounts, low, high = [float(flow) for flow in flows], 0.0, 100.0  # Discount factors.
    for _ in range(4 * _HALVINGS):
        factor = (low + high) / 2
        value = 0.0
        for amount in reversed(amounts):
            value = amount + value * factor
        low, high = (factor, high) if (value > 0) == signs[0] else (low, factor)
    return Rational(1 / high - 1).limit_denominator(10**12)


def solve(difference: Callable[[Rational], Rational]) -> list[Rational]:
    """The roots of a linear or quadratic function, which is recognised from its values."""
    c, at_one, at_minus_one = (difference(Rational(x)) for x in (0, 1, -1))
    a, b = (at_one + at_minus_one) / 2 - c, (at_one - at_minus_one) / 2
    for x in (Rational(7, 3), Rational(-1009, 17), Rational(10**15 + 37)):
        if difference(x) != a * x**2 + b * x + c:
            raise CannotCalculate("only linear and quadratic equations are solved")
    discriminant = b**2 - 4 * a * c
    if discriminant < 0 or not (a or b):
        raise CannotCalculate("it has no single real solution")
    return (
        sorted({(-b + sign * _sqrt(discriminant)) / (2 * a) for sign in (1, -1)}) if a else [-c / b]
    )


FUNCTIONS: dict[str, Callable[..., Rational]] = {
    "round": _round,
    "floor": lambda value: Rational(value.p // value.q),
    "ceil": lambda value: Rational(-(-value.p // value.q)),
    "abs": abs,
    "sqrt": _sqrt,
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": _sum,
    "mean": lambda *values: _sum(*values) / len(values),
    "median": _median,
    "compound": _compound,
    "npv": _npv,
    "irr": _irr,
}
