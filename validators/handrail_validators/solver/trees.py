"""Backward induction on a game tree with perfect information."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from handrail_validators.arithmetic.exact import Exact


@dataclass(frozen=True, slots=True)
class Choice:
    player: int
    moves: Mapping[str, "Choice | Sequence[Exact]"]
    """Each leads to another choice, or to the players' payoffs."""


@dataclass(slots=True)
class Solution:
    payoffs: Sequence[Exact]
    path: list[str] = field(default_factory=list)
    plan: list[tuple[list[str], list[str]]] = field(default_factory=list)
    """For each choice: the moves that lead to it, and its best moves. The first is taken."""


def induce(node: Choice | Sequence[Exact], after: Sequence[str] = ()) -> Solution:
    if not isinstance(node, Choice):
        return Solution(node)
    below = {move: induce(child, [*after, move]) for move, child in node.moves.items()}
    most = max(solution.payoffs[node.player] for solution in below.values())
    best = [move for move, solution in below.items() if solution.payoffs[node.player] == most]
    plan = [([*after], best), *(entry for solution in below.values() for entry in solution.plan)]
    return Solution(below[best[0]].payoffs, [best[0], *below[best[0]].path], plan)
