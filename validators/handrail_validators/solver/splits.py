"""Fair splits of items between two sides, when the other side's values are uncertain."""

from collections.abc import Iterator, Mapping
from itertools import product

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.solver.matrix import pareto_optimal, worth

Values = tuple[Exact, ...]
"""Of one unit of each item."""
Bundle = tuple[int, ...]

TRUST = Exact(9, 10)
"""How often a side acts as its values say."""


def rest(bundle: Bundle, counts: Bundle) -> Bundle:
    return tuple(count - taken for count, taken in zip(counts, bundle, strict=True))


def is_content(bundle: Bundle, counts: Bundle, values: Values) -> bool:
    """Whether a side with these values would not rather have the rest."""
    return 2 * worth(bundle, values) >= worth(counts, values)


def fair_splits(counts: Bundle, mine: Values, theirs: Values) -> Iterator[Bundle]:
    """My bundle in each split that is both envy-free and Pareto-optimal."""
    bundles = list(product(*(range(count + 1) for count in counts)))
    outcomes = [(worth(bundle, mine), worth(rest(bundle, counts), theirs)) for bundle in bundles]
    for bundle in map(bundles.__getitem__, pareto_optimal(outcomes)):
        if is_content(bundle, counts, mine) and is_content(rest(bundle, counts), counts, theirs):
            yield bundle


def updated(
    belief: Mapping[Values, Exact], counts: Bundle, offers: list[Bundle], refusals: list[Bundle]
) -> dict[Values, Exact]:
    """Bayes' rule. A side offers what leaves it content, and refuses what does not."""
    weights = dict(belief)
    for bundles, content in ((offers, True), (refusals, False)):
        for bundle, values in product(bundles, belief):
            weights[values] *= TRUST if is_content(bundle, counts, values) == content else 1 - TRUST
    total = sum(weights.values(), Exact(0))
    return {values: weight / total for values, weight in weights.items()}
