"""Exact arithmetic on sympy's rationals, within bounds on size.

While the calculator solves an equation, a value may also be a polynomial in the unknown.
"""

from fractions import Fraction
from operator import add, mul, sub, truediv
from typing import TYPE_CHECKING

from sympy import QQ, Float, Rational
from sympy.polys.rings import PolyElement

from handrail_validators.text.numerals import MAX_DIGITS

if TYPE_CHECKING:
    Exact = Fraction
else:
    Exact = QQ.dtype  # The field's own elements are several times faster than `Rational`.


HALF = Exact(1, 2)
TOO_HARD = "only linear and quadratic equations are solved"
OPERATORS = {"+": add, "-": sub, "*": mul, "/": truediv}
_MAX_BITS = MAX_DIGITS * 10 // 3
_ROOT_DIGITS = 50


class Unreadable(Exception):
    """The value is undefined or out of bounds."""


class Malformed(Unreadable):
    """The tokens are not one whole expression."""


class CannotCalculate(ValueError):
    """Its message tells the model, or the policy's author, what to change."""


def apply(operator: str, left: Exact, right: Exact) -> Exact:
    if operator == "/" and isinstance(right, PolyElement):
        raise CannotCalculate(f"{TOO_HARD}: multiply out any unknown that divides")
    if operator == "/" and not right:
        raise Unreadable
    value: Exact = OPERATORS[operator](left, right)
    if _bits(value) > 4 * _MAX_BITS:
        raise Unreadable
    return value


def power(base: Exact, exponent: Exact) -> Exact:
    """A huge power would hold the interpreter, so its size is bounded before it is computed."""
    if isinstance(base, PolyElement) or isinstance(exponent, PolyElement):
        if isinstance(exponent, PolyElement) or exponent not in (1, 2):
            raise CannotCalculate(TOO_HARD)
        return base if exponent == 1 else apply("*", base, base)
    whole = exponent.denominator == 1
    if (not base and exponent <= 0) or (base < 0 and not whole):
        raise Unreadable
    if whole and _bits(base) * abs(exponent.numerator) <= _MAX_BITS:
        return base**exponent.numerator
    ratio = max(abs(base), 1 / abs(base)) if base else Exact(1)
    growth = min(2 * (ratio - 1), Exact(_bits(ratio)))  # Both bound log2(ratio) from above.
    if base < 0 or _bits(exponent) > _MAX_BITS or growth * abs(exponent) > _MAX_BITS:
        raise Unreadable
    near = Rational(_float(base) ** _float(exponent))
    return Exact(near.p, near.q)


def root(value: Exact, degree: int) -> Exact:
    """Exact if it is a simple fraction, and otherwise to 50 digits."""
    near = power(value, Exact(1, degree)) if value else value
    simple = Fraction(near.numerator, near.denominator).limit_denominator(10**15)
    tidy = Exact(simple.numerator, simple.denominator)
    return tidy if tidy**degree == value else near


def _float(value: Exact) -> Float:
    return Float(Rational(value.numerator, value.denominator), _ROOT_DIGITS)


def _bits(value: Exact) -> int:
    if isinstance(value, PolyElement):
        if value.degree() > 2:
            raise CannotCalculate(TOO_HARD)
        return max(map(_bits, value.coeffs()), default=0)
    return (abs(value.numerator) | value.denominator).bit_length()
