"""The calculator's functions, on exact numbers."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise

from handrail_validators.arithmetic.exact import HALF, Exact, Unreadable, apply, power

_MOST_FLOWS = 600
_HALVINGS = 50
_TOO_HARD = "only linear and quadratic equations are solved"


class CannotCalculate(ValueError):
    """Its message tells the model, or the policy's author, what to change."""


def _sum(*values: Exact) -> Exact:
    return reduce(lambda total, value: apply("+", total, value), values)


def _round(value: Exact, places: Exact | int = 0) -> Exact:
    """Halves go away from zero, as in bookkeeping."""
    unit = power(Exact(10), Exact(-int(places)))
    return Exact(int(abs(value) / unit + HALF)) * unit * (-1 if value < 0 else 1)


def _median(*values: Exact) -> Exact:
    ordered = sorted(values)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def _sqrt(value: Exact) -> Exact:
    root = power(value, HALF) if value else value
    tidy = _simplest_near(Fraction(root.numerator, root.denominator), 10**15)
    return tidy if tidy * tidy == value else root


def _compound(
    principal: Exact, rate: Exact, years: Exact, times_per_year: Exact | int = 1
) -> Exact:
    each_time = apply("/", rate, Exact(times_per_year))
    return apply("*", principal, power(1 + each_time, years * times_per_year))


def _npv(rate: Exact, *flows: Exact) -> Exact:
    """The first flow is at time zero, and is not discounted."""
    if len(flows) > _MOST_FLOWS:
        raise Unreadable
    return reduce(
        lambda later, flow: apply("+", flow, apply("/", later, 1 + rate)), reversed(flows)
    )


def _irr(*flows: Exact) -> Exact:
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
    return _simplest_near(Fraction(1 / high - 1), 10**12)


def _simplest_near(value: Fraction, largest_denominator: int) -> Exact:
    return Exact(*value.limit_denominator(largest_denominator).as_integer_ratio())


def solve(difference: Callable[[Exact], Exact]) -> list[Exact]:
    """The roots of a linear or quadratic function, which is recognised from its values."""
    try:
        c, at_one, at_minus_one = (difference(Exact(x)) for x in (0, 1, -1))
    except Unreadable:
        raise CannotCalculate(f"{_TOO_HARD}: multiply out any unknown that divides") from None
    a, b = (at_one + at_minus_one) / 2 - c, (at_one - at_minus_one) / 2
    for x in (Exact(7, 3), Exact(-1009, 17), Exact(10**15 + 37)):
        if difference(x) != a * x**2 + b * x + c:
            raise CannotCalculate(_TOO_HARD)
    discriminant = b**2 - 4 * a * c
    if discriminant < 0 or not (a or b):
        raise CannotCalculate("it has no single real solution")
    return (
        sorted({(-b + sign * _sqrt(discriminant)) / (2 * a) for sign in (1, -1)}) if a else [-c / b]
    )


FUNCTIONS: dict[str, Callable[..., Exact]] = {
    "round": _round,
    "floor": lambda value: Exact(value.numerator // value.denominator),
    "ceil": lambda value: Exact(-(-value.numerator // value.denominator)),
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
