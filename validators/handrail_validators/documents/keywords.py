"""BM25 over passages. Each document's part is worked out once, so a change rebuilds little."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from hashlib import blake2b
from math import log1p
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from handrail_validators.documents.document import Document
from handrail_validators.documents.shelf import Extract, Shelf
from handrail_validators.documents.words import terms

Scores = NDArray[np.float32]

_K1, _B = 1.2, 0.75
_COMMON = 5000
_REMEMBERED = 8000
_AT_ONCE = 2**15
"""Postings. All at once would take several times the memory of the index."""


def hash_of(text: str) -> int:
    """The same in every process, so versions agree on a term with no shared table."""
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def _postings(passages: Iterable[str]) -> list[list[int]]:
    """Each term of each passage and how often it is there; each passage's terms, and its words."""
    counts = [Counter(terms(passage)) for passage in passages]
    hashes = [hash_of(term) for found in counts for term in found]
    repeats = [n for found in counts for n in found.values()]
    return [hashes, repeats, list(map(len, counts)), [found.total() for found in counts]]


def _of_version(document: Document) -> list[list[int]]:
    passages = document.passages
    return [
        *_postings(f"{passage.context} {passage.text}" for passage in passages),
        [hash_of(passage.section.heading) for passage in passages],
        [len(passage.markup) for passage in passages],
    ]


KEYWORDS = Extract("keywords", ("<i8", "<u2", "<i4", "<i4", "<i8", "<i4"), _of_version)


def _sorted(hashes: NDArray[np.int64]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """With `argsort`. numpy sorts values many times as fast, so each carries its own position."""
    low_bits = 2 ** len(hashes).bit_length() - 1
    order: NDArray[np.int64] = hashes & ~low_bits
    order |= np.arange(len(hashes), dtype=np.int32)
    order.sort()
    order &= low_bits
    in_order = hashes[order]
    if (in_order[1:] < in_order[:-1]).any():  # Some differ only in those bits.
        order = order[np.argsort(in_order, kind="stable")]
        in_order = hashes[order]
    return in_order, order


class _Lexicon(dict[str, slice]):
    """Where each term's postings lie. It remembers those that it is asked for, up to a limit."""

    def __init__(self, in_order: NDArray[np.int64]) -> None:
        is_edge = np.ones(len(in_order) + 1, bool)
        is_edge[1:-1] = in_order[1:] != in_order[:-1]
        self._starts = np.flatnonzero(is_edge)
        self._terms = in_order[self._starts[:-1]]

    def __missing__(self, term: str) -> slice:
        wanted = hash_of(term)
        number = self._terms.searchsorted(wanted)
        if number == len(self._terms) or self._terms[number] != wanted:
            return slice(0)
        if len(self) >= _REMEMBERED:
            self.clear()
        span = self[term] = slice(*self._starts[number : number + 2].tolist())
        return span


class KeywordIndex:
    def __init__(
        self, hashes: NDArray[Any], repeats: NDArray[Any], sizes: NDArray[Any], words: NDArray[Any]
    ) -> None:
        self.size = len(sizes)
        in_order, order = _sorted(hashes)
        self._lexicon = _Lexicon(in_order)
        del in_order
        norms = _K1 * (1 - _B + _B * words / (words.mean() if order.size else 1))
        self._passages = np.repeat(np.arange(self.size, dtype=np.int32), sizes)[order]
        self._frequencies = np.empty(len(order), np.float32)
        for at in range(0, len(order), _AT_ONCE):
            part = slice(at, at + _AT_ONCE)
            times = repeats[order[part]].astype(np.float32)
            self._frequencies[part] = times * (_K1 + 1) / (times + norms[self._passages[part]])

    @staticmethod
    def of(passages: Iterable[str]) -> "KeywordIndex":
        return KeywordIndex(*(np.array(column, np.int64) for column in _postings(passages)))

    def holders(self, term: str) -> NDArray[np.int32]:
        """The positions of the passages that have it."""
        return self._passages[self._lexicon[term]]

    def scores(self, query: Mapping[str, float]) -> Scores:
        """For every passage. In a big library, very common terms are left to the rarer ones."""
        spans = map(self._lexicon.__getitem__, query)
        found = [
            (s.stop - s.start, s, w) for s, w in zip(spans, query.values(), strict=True) if s.stop
        ]
        found.sort(key=itemgetter(0))
        while len(found) > 3 and found[-1][0] > _COMMON:
            found.pop()
        scores = np.zeros(self.size, np.float32)
        if found:
            holders = np.concatenate([self._passages[span] for _, span, _ in found], dtype=np.intp)
            frequencies = np.concatenate([self._frequencies[span] for _, span, _ in found])
            weights = [log1p((self.size - n + 0.5) / (n + 0.5)) * weight for n, _, weight in found]
            frequencies *= np.array(weights, np.float32).repeat([count for count, _, _ in found])
            np.add.at(scores, holders, frequencies)
        return scores


class LibraryIndex(KeywordIndex):
    def __init__(self, documents: Sequence[Document], shelf: Shelf) -> None:
        hashes, repeats, sizes, words, headings, lengths = shelf.columns(KEYWORDS, documents)
        super().__init__(hashes.values, repeats.values, sizes.values, words.values)
        self._passages = shelf.share(self._passages)
        self._frequencies = shelf.share(self._frequencies)
        self.bounds, self.counts = sizes.bounds, sizes.counts
        """Where each version's passages start, and how many it has."""
        self.headings, self.lengths = headings.values, lengths.values
        """Of each passage: the hash of its section's heading, and the length of its markup."""


def best(scores: Scores, among: NDArray[np.bool_], limit: int) -> list[int]:
    """The positions of the highest positive scores, highest first."""
    return best_of(scores, (among & (scores > 0)).nonzero()[0], limit)


def best_of(scores: Scores, positions: NDArray[np.intp], limit: int) -> list[int]:
    """As `best`, among these positions, which are in order."""
    if not len(positions):
        return []
    eligible = positions[scores[positions] > 0]
    if len(eligible) > limit:
        eligible = eligible[(-scores[eligible]).argpartition(limit)[:limit]]
        eligible.sort()
    found: list[int] = eligible[(-scores[eligible]).argsort(kind="stable")].tolist()
    return found
