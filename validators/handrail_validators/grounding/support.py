"""Finds the sentences, in force and not, that are nearest to a claim."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from math import fsum

import numpy as np
from numpy.typing import NDArray

from handrail_validators.documents.document import Passage, sentences
from handrail_validators.documents.keywords import Scores, best
from handrail_validators.documents.library import Scope
from handrail_validators.documents.outline import unmarked
from handrail_validators.documents.search import masks
from handrail_validators.documents.words import terms
from handrail_validators.grounding.facts import Facts, facts_of

_CANDIDATES = 10
_CONTENDS = 0.35
"""The share of the best passage's score that makes another worth reading."""
_NEARBY = 0.6
"""What a word counts for if it is only in the heading or elsewhere in the passage."""
_QUESTION = 0.4


@dataclass(frozen=True, slots=True)
class Support:
    passage: Passage
    held: frozenset[str]
    """The terms of the whole passage and its headings."""
    facts: Facts
    share: float
    """How much of the claim's words, weighted by rarity, the sentence holds."""
    relevance: float
    """The same, with the question's words counted too."""


def supports(
    weights: Mapping[str, float], asked: Mapping[str, float], figures: Sequence[str], scope: Scope
) -> tuple[list[Support], list[Support]]:
    """In force and out of force, nearest first."""
    library = scope.library
    query = dict.fromkeys(asked, _QUESTION) | dict.fromkeys([*weights, *figures], 1.0)
    scores = library.index.scores(query)
    topic = {term: weight * _QUESTION for term, weight in asked.items()} | dict(weights)
    current, others = (
        sorted(
            (
                s
                for n in _contenders(scores, mask)
                for s in _in(library.passages[n], weights, topic)
            ),
            key=lambda support: -support.relevance,
        )
        for mask in scope.derived(masks)
    )
    return current, others


def _contenders(scores: Scores, among: NDArray[np.bool_]) -> list[int]:
    ranked = best(scores, among, _CANDIDATES)
    return [n for n in ranked if scores[n] >= _CONTENDS * scores[ranked[0]]]


def _in(
    passage: Passage, weights: Mapping[str, float], topic: Mapping[str, float]
) -> Iterator[Support]:
    parts, held = _parts(passage.context, passage.markup)

    shares = (_shares(wanted, parts, held) for wanted in (weights, topic))
    return map(partial(Support, passage, held), parts, *shares)


def _shares(wanted: Mapping[str, float], parts: list[Facts], held: frozenset[str]) -> list[float]:
    weigh, total = wanted.__getitem__, sum(wanted.values()) or 1
    found = held.intersection(wanted)
    nearby = _NEARBY * fsum(map(weigh, found))
    return [(nearby + (1 - _NEARBY) * fsum(map(weigh, found & f.terms))) / total for f in parts]


@lru_cache(maxsize=4096)
def _parts(context: str, markup: str) -> tuple[list[Facts], frozenset[str]]:
    parts = [facts_of(sentence) for sentence in sentences(unmarked(markup))]
    return parts, frozenset(terms(context)).union(*(facts.terms for facts in parts))
