"""The documents that an answer is about, and how rare each word is in them.

Many answers are about the same few, so a scope keeps what it has worked out.
"""

import weakref
from collections.abc import Callable
from functools import lru_cache, partial
from itertools import compress
from math import log1p

import numpy as np

from handrail_validators.documents.library import Scope
from handrail_validators.documents.search import masks

_SUBJECTS, _WORDS = 32, 1500
_RARITY_OF_UNKNOWN_WORD = 0.5


class Subject:
    def __init__(self, scope: Scope, ids: frozenset[str]) -> None:
        library, known = scope.library, {*scope.in_force.values(), *scope.out_of_force}
        is_chosen = [document in known and document.id in ids for document in library.documents]
        self.documents = list(compress(library.documents, is_chosen))
        """Every version of them."""
        self.passages = np.repeat(np.array(is_chosen, bool), library.index.counts)
        self.near = [(among & self.passages).nonzero()[0] for among in scope.derived(masks)]
        """The positions of those passages: the ones in force, and the others."""
        self._index, self._in_force = library.index, scope.derived(masks)[0]
        self._size = sum(map(len, self.near))
        self._rarities: dict[str, float] = {}

    def is_in_force(self, word: str) -> bool:
        """Whether a version in force has this stem anywhere."""
        holders = self._index.holders(word)
        return bool((self.passages[holders] & self._in_force[holders]).any())

    def rarity(self, word: str) -> float:
        """From 0 to 1. Only words that the documents have are remembered."""
        if rarity := self._rarities.get(word):
            return rarity
        holders = int(np.count_nonzero(self.passages.take(self._index.holders(word))))
        if not holders:
            return _RARITY_OF_UNKNOWN_WORD
        if len(self._rarities) >= _WORDS:
            self._rarities.clear()
        rarity = self._rarities[word] = log1p(self._size / holders) / log1p(self._size)
        return rarity


def subjects(scope: Scope) -> Callable[[frozenset[str]], Subject]:
    """By the ids of their documents. The scope keeps this, so this must not keep the scope."""
    return lru_cache(_SUBJECTS)(partial(Subject, weakref.proxy(scope)))
