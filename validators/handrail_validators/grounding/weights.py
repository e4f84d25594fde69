"""Measures how much of some terms of the answer a provision holds, or each of many."""

from collections.abc import Sequence
from itertools import chain, repeat
from math import fsum
from operator import mul

import numpy as np
from numpy.typing import NDArray

from handrail_validators.grounding.wording import Terms

_SIEVE = 2**14
_DECIMALS = 9
"""Two fits that differ only by the order in which they were summed must be equal."""


class Packed:
    """The terms of several provisions, end to end in arrays, which are far quicker to search."""

    __slots__ = ("hashes", "nearness", "sizes")

    def __init__(self, groups: Sequence[Terms]) -> None:
        self.sizes = list(map(len, groups))
        size, nearness = sum(self.sizes), (group.values() for group in groups)
        self.hashes = np.fromiter(map(hash, chain(*groups)), np.int64, size)
        self.nearness = np.fromiter(chain(*nearness), np.float64, size)


class Weights:
    """Some terms of the answer, each weighed by its nearness and its rarity."""

    def __init__(self, by_term: dict[str, float]) -> None:
        self.by_term = by_term
        self.total = sum(by_term.values()) or 1

    def fit(self, held: Terms) -> float:
        """The share of them that a provision holds, from 0 to 1."""
        nearness = map(held.get, self.by_term, repeat(0))
        return fsum(map(mul, self.by_term.values(), nearness)) / self.total

    def gaps(self, one: Terms, other: Terms, standings: tuple[float, float]) -> dict[str, float]:
        """How much more each speaks for one than for the other, given where those two stand."""
        ours, theirs = standings
        return {
            term: weight * (ours * one.get(term, 0) - theirs * other.get(term, 0))
            for term, weight in self.by_term.items()
        }


def fits(claims: Sequence[Weights], packs: Sequence[Packed]) -> NDArray[np.float64]:
    """Every `fit`, with a row for each claim and a column for each provision."""
    ends = np.fromiter(chain(*(pack.sizes for pack in packs)), np.intp).cumsum()
    terms = sorted({term for claim in claims for term in claim.by_term}, key=hash)
    if not (terms and packs):
        return np.zeros((len(claims), len(ends)))
    wanted = np.fromiter(map(hash, terms), np.int64)
    hashes = np.concatenate([pack.hashes for pack in packs])
    sieve = np.zeros(_SIEVE, bool)  # A hash's low bits rule out nearly all other terms.
    sieve[wanted & (_SIEVE - 1)] = True
    places = sieve.take(hashes & (_SIEVE - 1)).nonzero()[0]
    likely = hashes[places]
    which = wanted[:-1].searchsorted(likely)
    nearness = np.concatenate([pack.nearness for pack in packs])[places] * (wanted[which] == likely)
    holders = ends.searchsorted(places, side="right")
    numbers = dict(zip(terms, range(len(terms)), strict=True))
    table = np.empty((len(claims), len(ends)))
    for row, claim in zip(table, claims, strict=True):
        weights = np.zeros(len(terms))
        weights.put(list(map(numbers.__getitem__, claim.by_term)), list(claim.by_term.values()))
        row[:] = np.bincount(holders, weights[which] * nearness, len(ends)) / claim.total
    return table.round(_DECIMALS)
