"""The calculator's functions, on exact numbers."""

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from statistics import median

from handrail_validators.arithmetic.exact import HALF, CannotCalculate, Exact, apply, power, root

Call = Callable[[str, list[Exact], dict[str, Exact]], Exact]
"""Calls a function by its name, with plain and named arguments."""

_MOST_FLOWS = 600
_HALVINGS = 200


def _sum(*values: Exact) -> Exact:
    return reduce(lambda total, value: apply("+", total, value), values)


def _round(value: Exact, places: Exact | int = 0) -> Exact:
    """Halves go away from zero, as in bookkeeping."""
    unit = power(Exact(10), Exact(-int(places)))
    size = int(abs(value) / unit + HALF) * unit
    return -size if value < 0 else size


def _compound(
    principal: Exact, rate: Exact, years: Exact, times_per_year: Exact | int = 1
) -> Exact:
    each_time = apply("/", rate, Exact(times_per_year))
    return apply("*", principal, power(1 + each_time, years * times_per_year))


def _npv(rate: Exact, *flows: Exact) -> Exact:
    """The first flow is at time zero, and is not discounted."""
    if len(flows) > _MOST_FLOWS:
        raise CannotCalculate(f"npv takes at most {_MOST_FLOWS} flows")
    value = flows[-1]
    for flow in reversed(flows[:-1]):
        value = apply("+", flow, apply("/", value, 1 + rate))
    return value


def _irr(*flows: Exact) -> Exact:
    signs = [bool(flow > 0) for flow in flows if flow]
    if sum(a != b for a, b in pairwise(signs)) != 1 or len(flows) > _MOST_FLOWS:
        raise CannotCalculate("irr needs flows whose sign changes exactly once")
    amounts, low, high = [float(flow) for flow in flows], 0.0, 100.0  # Discount factors.
    for _ in range(_HALVINGS):
        factor = (low + high) / 2
        value = 0.0
        for amount in reversed(amounts):
            value = amount + value * factor
        low, high = (factor, high) if (value > 0) == signs[0] else (low, factor)
    return Exact(*Fraction(1 / high - 1).limit_denominator(10**12).as_integer_ratio())


FUNCTIONS: dict[str, Callable[..., Exact]] = {
    "round": _round,
    "floor": lambda value: Exact(value.numerator // value.denominator),
    "ceil": lambda value: Exact(-(-value.numerator // value.denominator)),
    "abs": abs,
    "sqrt": lambda value: root(value, 2),
    "min": lambda *values: min(values),
    "max": lambda *values: max(values),
    "sum": _sum,
    "mean": lambda *values: _sum(*values) / len(values),
    "median": lambda *values: median(values),
    "compound": _compound,
    "npv": _npv,
    "irr": _irr,
}


def call(name: str, values: list[Exact], named: dict[str, Exact]) -> Exact:
    try:
        return FUNCTIONS[name](*values, **named)
    except CannotCalculate:
        raise
    except (TypeError, ValueError, IndexError, OverflowError):
        raise CannotCalculate(f"{name} was given the wrong arguments") from None
