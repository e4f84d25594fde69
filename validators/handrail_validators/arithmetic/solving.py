"""Solves an equation in one unknown. sympy gets only polynomials of a bounded size."""

from collections.abc import Callable

from sympy import QQ, Poly, Rational, ring
from sympy.polys.polyroots import roots_linear, roots_quadratic
from sympy.polys.rings import PolyElement

from handrail_validators.arithmetic.exact import TOO_HARD, CannotCalculate, Exact, Unreadable
from handrail_validators.arithmetic.functions import Call, call

_RING, _UNKNOWN = ring("x", QQ)
_MOST_CASES = 32
_LARGEST_COEFFICIENT = 10**150
"""Of a quadratic, since sympy looks for factors under a square root."""
_KEEP_POLYNOMIALS = ("sum", "mean", "compound", "npv")


def solve(difference: Callable[[Exact, Call], Exact]) -> list[Exact]:
    """The real roots. An abs, min or max of the unknown splits the equation into cases."""
    found: set[Exact] = set()
    cases = [_Case([])]
    for case in cases:
        polynomial = _RING(difference(_UNKNOWN, case.call))
        cases += map(_Case, case.others)
        if len(cases) > _MOST_CASES:
            raise CannotCalculate("the unknown stands in too many of abs, min and max")
        found.update(root for root in _roots(polynomial) if case.holds_at(root))
    if not found:
        raise CannotCalculate("it has no real solution")
    return sorted(found)


class _Case:
    """One choice of the argument that each min or max gives. abs(u) is max(u, -u)."""

    def __init__(self, choices: list[int]) -> None:
        self._choices, self._made = choices, 0
        self._never_negative: list[PolyElement] = []
        self.others: list[list[int]] = []
        """The choices that it met and did not take."""

    def call(self, name: str, values: list[Exact], named: dict[str, Exact]) -> Exact:
        has_unknown = any(isinstance(value, PolyElement) for value in (*values, *named.values()))
        if name in _KEEP_POLYNOMIALS or not has_unknown:
            return call(name, values, named)
        if name == "abs" and len(values) == 1:
            name, values = "max", [values[0], -values[0]]
        if named or name not in ("min", "max"):
            raise CannotCalculate(TOO_HARD)
        if self._made == len(self._choices):
            self.others += [[*self._choices, other] for other in range(1, len(values))]
            self._choices.append(0)
        chosen = values[self._choices[self._made]]
        self._made += 1
        for value in values:
            self._never_negative.append(_RING(chosen - value if name == "max" else value - chosen))
        return chosen

    def holds_at(self, root: Exact) -> bool:
        return all(margin(root) >= 0 for margin in self._never_negative)


def _roots(polynomial: PolyElement) -> list[Exact]:
    if not polynomial:
        raise CannotCalculate("it has no single solution")
    if polynomial.is_ground:
        return []
    _, whole = Poly(polynomial.monic().as_expr()).clear_denoms(convert=True)
    if whole.degree() == 2 and whole.max_norm() > _LARGEST_COEFFICIENT:
        raise Unreadable
    roots = roots_linear(whole) if whole.degree() == 1 else roots_quadratic(whole)
    near = [Rational(r if r.is_Rational else r.evalf(50)) for r in roots if r.is_real]
    return [Exact(root.p, root.q) for root in near]
