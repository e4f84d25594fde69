"""Compares one claim with the versions in force and with the other versions."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from handrail_validators.documents.document import Passage
from handrail_validators.documents.library import Scope
from handrail_validators.documents.words import terms
from handrail_validators.grounding.quantities import Quantity, quantities

_CANDIDATES = 8
_ON_TOPIC = 0.4
"""The share of a claim's weight that a passage must hold to be about the same thing."""
_RESTS_ON = 0.65
"""The share that makes a passage the claim's likely source."""
_MARGIN = 0.25
"""How much better another version must fit than every version in force."""
_FEWEST_TERMS = 4
_FAMILIAR = 0.75
"""The share of a claim's words that the library must know, for it to be about the library."""
_MOST_ADDENDS = 12


@dataclass(frozen=True, slots=True)
class Support:
    """A passage, and the share of a claim's words, weighted by rarity, that it holds."""

    passage: Passage
    share: float


@dataclass(frozen=True, slots=True)
class Judgement:
    in_force: Passage | None = None
    """The nearest passage in force, if one is on the claim's topic."""
    other_version: Passage | None = None
    """The passage out of force that the claim rests on, if any."""
    unsupported_figure: bool = False


def judge(claim: str, question: str, given: set[Quantity], scope: Scope) -> Judgement:
    """`given` holds the figures that other evidence supplies."""
    index = scope.library.index
    wording = {term for term in terms(claim) if not term[0].isdigit()}
    weights = {term: weight for term in sorted(wording) if (weight := index.weight(term))}
    if len(weights) < max(_FEWEST_TERMS, _FAMILIAR * len(wording)):
        return Judgement()
    query = [*weights, *terms(question)]
    current = _supports(weights, index.search(query, scope.__contains__, _CANDIDATES))
    others = _supports(weights, index.search(query, lambda d: d not in scope, _CANDIDATES))
    best = current[0].share if current else 0.0
    nearest = current[0].passage if best >= _ON_TOPIC else None
    if others and others[0].share >= max(_RESTS_ON, best + _MARGIN):
        rival = others[0].passage
        successors = (s.passage for s in current if s.passage.document.id == rival.document.id)
        return Judgement(next(successors, nearest), rival)
    missing = _unexplained(quantities(claim), given, current)
    for support in others if missing else ():
        if support.share >= _ON_TOPIC and missing & quantities(support.passage.text):
            return Judgement(nearest, support.passage)
    return Judgement(nearest, unsupported_figure=bool(missing and nearest))


def _supports(weights: dict[str, float], passages: Sequence[Passage]) -> list[Support]:
    total = sum(weights.values())
    supports = []
    for passage in passages:
        held = {*terms(f"{passage.document.title} {passage.section.heading} {passage.text}")}
        shared = [weight for term, weight in weights.items() if term in held]
        supports.append(Support(passage, sum(shared) / total if len(shared) > 2 else 0.0))
    return sorted(supports, key=lambda support: -support.share)


def _unexplained(
    stated: set[Quantity], given: set[Quantity], current: Sequence[Support]
) -> set[Quantity]:
    """Figures that are neither near the claim in a version in force, nor a sum of such."""
    if not stated:
        return stated
    known = given.union(*(quantities(" ".join(s.passage.section.paragraphs)) for s in current))
    bare = {quantity.value for quantity in known}
    addends = sorted(stated & known, key=lambda quantity: quantity.value)[:_MOST_ADDENDS]
    sums = {
        Quantity(a.value + b.value, a.dimension)
        for a, b in combinations(addends * 2, 2)
        if a.dimension == b.dimension
    }
    return {q for q in stated - known - sums if q.dimension or q.value not in bare}
