"""Compares one claim with the versions in force and with the other versions."""

import re
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import combinations_with_replacement

from handrail_validators.documents.document import Passage
from handrail_validators.documents.library import Scope
from handrail_validators.documents.words import plain, terms
from handrail_validators.grounding.facts import Facts, facts_of, likeness
from handrail_validators.grounding.quantities import Quantity
from handrail_validators.grounding.support import Support, supports

ON_TOPIC = 0.3
"""The relevance at which a sentence is about the same thing as the claim."""
_RESTS_ON = 0.55
"""The share that makes a sentence the claim's likely source."""
_MARGIN = 0.22
"""How much better another sentence must fit than those that would bear the claim out."""
_FIGURE_MARGIN = 0.14
_COUNTERPART = 0.4
_SAME_SENTENCE = 0.75
_FAMILIAR = 0.7
"""The share of a claim's and its question's words that the library must know."""
_MOST_OPERANDS = 12
_PERMITS = re.compile(r"(?i)\b(?:yes|can|may|allow\w*|permit\w*|acceptable)\b")
_QUALIFIES = re.compile(r"(?i)\b(?:only|unless|except|without|instead|other than|rather|if)\b")


@dataclass(frozen=True, slots=True)
class Judgement:
    current: Sequence[Support] = ()
    """The sentences in force that are on the claim's topic, nearest first."""
    other_version: Passage | None = None
    """The passage out of force that the claim rests on, if any."""
    unsupported_figure: bool = False


def judge(claim: str, question: str, given: Set[Quantity], scope: Scope) -> Judgement:
    """`given` holds the figures that other evidence supplies."""
    facts, asked = facts_of(claim), facts_of(question).terms
    weights, wording = _weights(facts.terms, scope), facts.terms | asked
    topic = _weights(asked, scope)
    if len({*weights, *topic}) < max(3, _FAMILIAR * len(wording)) or not weights:
        return Judgement()
    figures = [term for term in terms(claim) if term[0].isdigit()]
    current, others = supports(weights, topic, figures, scope)
    near = [s for s in current if s.relevance >= ON_TOPIC and len(s.held & wording) > 2]
    rivals = [s for s in others if s.relevance >= ON_TOPIC and len(s.held & wording) > 2]
    stale = (
        _by_identifier(facts, rivals, scope)
        or _by_obligation(facts, near, rivals)
        or _by_polarity(claim, facts, near, rivals)
        or _by_wording(facts, current, rivals, wording)
    )
    if stale or not (near or rivals):
        return Judgement(near, stale)
    for figure in sorted(_asserted(facts, given, current, rivals), key=lambda figure: figure.value):
        borne, rival = _bearing(figure, current), _bearing(figure, rivals)
        fit = borne.relevance if borne else 0.0
        if rival and (
            rival.relevance > fit + _FIGURE_MARGIN or _replaced(figure, rival, fit, near)
        ):
            return Judgement(near, rival.passage)
        contrary = (s for s in near if any(q.is_like(figure) for q in s.facts.quantities))
        if next((s.relevance for s in contrary), 0) > fit + _MARGIN or (near and not borne):
            return Judgement(near, unsupported_figure=True)
    return Judgement(near)


def _weights(wording: Iterable[str], scope: Scope) -> Mapping[str, float]:
    return {
        term: weight for term in sorted(wording) if (weight := scope.library.index.weight(term))
    }


def _by_identifier(facts: Facts, rivals: Sequence[Support], scope: Scope) -> Passage | None:
    for rival in rivals:
        successor = scope.in_force.get(rival.passage.document.id)
        names = facts.names & rival.facts.names if successor and not facts.negated else set()
        for identifier in (facts.identifiers & rival.facts.identifiers) | names:
            if successor is None or plain(identifier) not in successor.plain_text:
                return rival.passage
    return None


def _by_obligation(
    facts: Facts, near: Sequence[Support], rivals: Sequence[Support]
) -> Passage | None:
    """The same sentence in two versions, of which only the other has the claim's must or should."""
    if not (near and rivals and facts.forces) or facts.forces & near[0].facts.forces:
        return None
    now, then = near[0], rivals[0]
    same = likeness(now.facts, then.facts) >= _COUNTERPART and now.share >= ON_TOPIC
    changed = now.facts.forces and facts.forces & then.facts.forces
    return then.passage if same and changed else None


def _by_polarity(
    claim: str, facts: Facts, near: Sequence[Support], rivals: Sequence[Support]
) -> Passage | None:
    """The same sentence in two versions, but for a "not", and the claim sides with the other."""
    if not (near and rivals) or not (facts.negated or _PERMITS.search(claim)):
        return None
    now, then = near[0], rivals[0]
    same = likeness(now.facts, then.facts) >= _SAME_SENTENCE and then.share >= _RESTS_ON
    stale = same and _reversed_since(facts, then, now) and not _QUALIFIES.search(claim)
    return then.passage if stale else None


def _reversed_since(facts: Facts, then: Support, now: Support) -> bool:
    return facts.negated == then.facts.negated != now.facts.negated


def _by_wording(
    facts: Facts, current: Sequence[Support], rivals: Sequence[Support], wording: Set[str]
) -> Passage | None:
    rival = max(rivals, key=lambda support: support.share, default=None)
    if rival is None or rival.share < _RESTS_ON:
        return None
    if _owner(rival) in wording:  # One firm's terms do not bear out a claim about another's.
        current = [support for support in current if _owner(support) in wording]
    fit = max((support.share for support in current), default=0)
    counterpart = _counterpart(rival, current)
    reversed_since = counterpart and _reversed_since(facts, rival, counterpart)
    if rival.share < fit + (_FIGURE_MARGIN if reversed_since else _MARGIN):
        return None
    shared = facts.terms & rival.facts.terms
    telling = len(shared - counterpart.held) > 1 if counterpart else len(shared) > 2
    return rival.passage if telling or reversed_since else None


def _owner(support: Support) -> str:
    return "".join(terms(support.passage.document.title)[:1])


def _counterpart(rival: Support, current: Sequence[Support]) -> Support | None:
    """What became of a sentence in the version in force."""
    nearest = max(current, key=lambda support: likeness(support.facts, rival.facts), default=None)
    return nearest if nearest and likeness(nearest.facts, rival.facts) >= _COUNTERPART else None


def _replaced(figure: Quantity, rival: Support, fit: float, near: Sequence[Support]) -> bool:
    """Whether the sentence that has the figure now has another in its place."""
    counterpart = _counterpart(rival, near)
    return bool(counterpart and rival.relevance > fit and not _bearing(figure, [counterpart]))


def _asserted(
    facts: Facts, given: Set[Quantity], current: Sequence[Support], rivals: Sequence[Support]
) -> set[Quantity]:
    """The figures that a document has to bear out: not those given or worked out."""
    figures = set(facts.quantities) - given
    if not figures:
        return figures
    found = {figure for support in current for figure in support.facts.quantities}
    # "$70 a day, so $210 for 3 days" multiplies by the days, not by their seconds.
    counts = {Quantity(q.written, "") for q in given if q.dimension == "time" and q.written}
    operands = sorted((figures & found) | given | counts, key=lambda figure: figure.value)[
        :_MOST_OPERANDS
    ]
    worked = {
        value
        for a, b in combinations_with_replacement(operands, 2)
        for value in (
            a.value + b.value,
            b.value - a.value,
            a.value * b.value,
            a.value * b.value / 100,
        )
        if a.dimension == b.dimension
        or value == a.value * b.value
        or "%" in (a.dimension, b.dimension)
    }
    # Among many operands, some sum will chance to give another version's figure.
    stated = found.union(*(rival.facts.quantities for rival in rivals))
    return {figure for figure in figures if figure in stated or figure.value not in worked}


def _bearing(figure: Quantity, among: Sequence[Support]) -> Support | None:
    return next((s for s in among if any(figure.agrees_with(q) for q in s.facts.quantities)), None)
