"""Exact arithmetic on sympy's rationals, within bounds on size."""

from typing import TYPE_CHECKING

from sympy import QQ, Float, Rational

from handrail_validators.text.numerals import MAX_DIGITS

if TYPE_CHECKING:
    from fractions import Fraction as Exact
else:
    Exact = QQ.dtype  # The field's own elements are several times faster than `Rational`.

__all__ = ["HALF", "Exact", "Unreadable", "apply", "power"]

HALF = Exact(1, 2)
_MAX_BITS = MAX_DIGITS * 10 // 3
_ROOT_DIGITS = 50


class Unreadable(Exception):
    """The tokens are not one whole expression, or its value is undefined or out of bounds."""


def apply(operator: str, left: Exact, right: Exact) -> Exact:
    if operator == "/":
        if not right:
            raise Unreadable
        value = left / right
    else:
        value = (
            left * right if operator == "*" else left + right if operator == "+" else left - right
        )
    if _bits(value) > 4 * _MAX_BITS:
        raise Unreadable
    return value


def power(base: Exact, exponent: Exact) -> Exact:
    """A huge power would hold the interpreter, so its size is bounded before it is computed."""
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


def _float(value: Exact) -> Float:
    return Float(Rational(value.numerator, value.denominator), _ROOT_DIGITS)


def _bits(value: Exact) -> int:
    return (abs(value.numerator) | value.denominator).bit_length()
