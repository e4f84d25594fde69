"""BM25 over passages. Each document's part is worked out once, so a change rebuilds little."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float32]

_K1, _B = 1.2, 0.75
_COMMON = 5000
_term_ids: defaultdict[str, int] = defaultdict(count().__next__)


@dataclass(frozen=True, slots=True)
class Postings:
    """One entry for each term of each passage of a document."""

    terms: NDArray[np.int32]
    times: NDArray[np.float32]
    sizes: list[int]
    """Entries in each passage."""

    @classmethod
    def of(cls, passages: Iterable[Sequence[str]]) -> "Postings":
        counts = list(map(Counter, passages))
        terms = np.array([_term_ids[term] for found in counts for term in found], np.int32)
        times = np.array([n for found in counts for n in found.values()], np.float32)
        return cls(terms, times, list(map(len, counts)))


class KeywordIndex:
    def __init__(self, documents: Sequence[Postings]) -> None:
        sizes = [size for document in documents for size in document.sizes]
        self.size = len(sizes)
        terms = np.concatenate([np.empty(0, np.int32), *(d.terms for d in documents)])
        times = np.concatenate([np.empty(0, np.float32), *(d.times for d in documents)])
        passages = np.repeat(np.arange(self.size, dtype=np.int32), sizes)
        lengths = np.bincount(passages, times, self.size)
        norms = _K1 * (1 - _B + _B * lengths / (lengths.mean() if times.size else 1))
        order = np.argsort(terms)
        self._passages = passages[order]
        self._frequencies = (times * (_K1 + 1) / (times + norms[passages])).astype(np.float32)[
            order
        ]
        self._starts = np.concatenate([[0], np.cumsum(np.bincount(terms))])

    def weight(self, term: str) -> float:
        """How rare a term is; 0 if no passage has it."""
        start, end = self._span(term)
        holders = end - start
        return holders and float(np.log1p((self.size - holders + 0.5) / (holders + 0.5)))

    def holders(self, term: str) -> NDArray[np.int32]:
        """The positions of the passages that have it."""
        start, end = self._span(term)
        return self._passages[start:end]

    def scores(self, query: Mapping[str, float]) -> Scores:
        """For every passage. In a big library, very common terms are left to the rarer ones."""
        scores = np.zeros(self.size, np.float32)
        spans = sorted(
            ((self._span(term), term) for term in query), key=lambda s: s[0][1] - s[0][0]
        )
        used = 0
        for (start, end), term in spans:
            if end - start > _COMMON and used >= 3:
                break
            used += end > start
            weight = self.weight(term) * query[term]
            scores[self._passages[start:end]] += weight * self._frequencies[start:end]
        return scores

    def _span(self, term: str) -> tuple[int, int]:
        number = _term_ids.get(term, len(self._starts))
        if number + 1 >= len(self._starts):
            return 0, 0
        return int(self._starts[number]), int(self._starts[number + 1])


def best(scores: Scores, among: NDArray[np.bool_], limit: int) -> list[int]:
    """The positions of the highest positive scores, highest first."""
    eligible = np.flatnonzero(among & (scores > 0))
    if len(eligible) > limit:
        eligible = np.sort(eligible[np.argpartition(-scores[eligible], limit)[:limit]])
    return list(map(int, eligible[np.argsort(-scores[eligible], kind="stable")]))
