"""Two-player games in normal form."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import combinations, product
from operator import sub

from sympy import QQ
from sympy.polys.matrices import DomainMatrix
from sympy.polys.matrices.exceptions import DMNonInvertibleMatrixError

from handrail_validators.arithmetic.exact import Exact

Payoffs = Sequence[Sequence[Exact]]
"""One player's, by their own strategy and then by the other's."""
Mix = tuple[Exact, ...]


def worth(weights: Sequence[Exact | int], values: Sequence[Exact]) -> Exact:
    return sum((weight * value for weight, value in zip(weights, values, strict=True)), Exact(0))


def pure_equilibria(a: Payoffs, b: Payoffs) -> list[tuple[int, int]]:
    best_a, best_b = ([max(column) for column in zip(*own, strict=True)] for own in (a, b))
    cells = product(range(len(a)), range(len(b)))
    return [(i, j) for i, j in cells if a[i][j] == best_a[j] and b[j][i] == best_b[i]]


def dominated(own: Payoffs) -> Iterator[tuple[int, int, bool]]:
    """A strategy, a pure one that dominates it, and whether it does so strictly."""
    for worse, row in enumerate(own):
        gaps = [min(map(sub, other, row)) for other in own]
        better = [n for n, gap in enumerate(gaps) if gap >= 0 and own[n] != row]
        if better:
            best = max(better, key=gaps.__getitem__)
            yield worse, best, gaps[best] > 0


def surviving(a: Payoffs, b: Payoffs) -> tuple[list[int], list[int]]:
    """What is left once strictly dominated strategies have gone, again and again."""
    rows, columns = list(range(len(a))), list(range(len(b)))
    while True:
        kept = _undominated(a, rows, columns), _undominated(b, columns, rows)
        if kept == (rows, columns):
            return kept
        rows, columns = kept


def pareto_optimal(outcomes: Sequence[tuple[Exact, Exact]]) -> list[int]:
    """The positions of those that cannot be bettered for one without loss to the other."""
    front: set[tuple[Exact, Exact]] = set()
    best: Exact | None = None
    for mine, theirs in sorted(set(outcomes), reverse=True):
        if best is None or theirs > best:
            front.add((mine, theirs))
            best = theirs
    return [at for at, outcome in enumerate(outcomes) if outcome in front]


def equilibria(a: Payoffs, b: Payoffs) -> list[tuple[Mix, Mix]]:
    """All extreme equilibria, also of a degenerate game: pairs of vertices with every label."""
    pairs = product(_vertices(b).items(), _vertices(a).items())
    return [
        (x, y)
        for (x, best_columns), (y, best_rows) in pairs
        if _support(x) <= best_rows and _support(y) <= best_columns
    ]


def _undominated(own: Payoffs, mine: list[int], theirs: list[int]) -> list[int]:
    left = [[own[i][j] for j in theirs] for i in mine]
    gone = {worse for worse, _, strictly in dominated(left) if strictly}
    return [strategy for at, strategy in enumerate(mine) if at not in gone]


def _support(mix: Mix) -> set[int]:
    return {at for at, share in enumerate(mix) if share}


def _vertices(payoffs: Payoffs) -> dict[Mix, set[int]]:
    """The other player's mixes at the corners of `payoffs · mix ≤ 1`, with the best replies."""
    lift = 1 - min(map(min, payoffs))
    rows, size = [[value + lift for value in row] for row in payoffs], len(payoffs[0])
    vertices = {}
    for count in range(1, min(size, len(rows)) + 1):
        ones = DomainMatrix([[Exact(1)] for _ in range(count)], (count, 1), QQ)
        for used, tight in product(combinations(range(size), count), combinations(rows, count)):
            square = DomainMatrix([[row[j] for j in used] for row in tight], (count, count), QQ)
            with suppress(DMNonInvertibleMatrixError):
                weights = dict(zip(used, square.lu_solve(ones).to_list_flat(), strict=True))
                values = [sum(row[j] * weight for j, weight in weights.items()) for row in rows]
                if min(weights.values()) >= 0 and max(values) <= 1:
                    total = sum(weights.values())
                    mix = tuple(weights.get(j, Exact(0)) / total for j in range(size))
                    vertices[mix] = {at for at, value in enumerate(values) if value == 1}
    return vertices
