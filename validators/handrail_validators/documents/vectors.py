"""Passages by meaning. Each has a vector, and one more for each of its sentences."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from handrail_validators.documents.document import Passage
from handrail_validators.documents.keywords import Scores
from handrail_validators.documents.shelf import Shelf
from handrail_validators.text.sentences import sentences

Vectors = NDArray[np.int8]
"""A row for each text: a unit vector, times `SCALE`."""
Embed = Callable[[Sequence[str]], Vectors]

SCALE = 400  # No component of a 384-dimensional sentence vector comes near 127 / 400.
_AT_ONCE = 256
"""Rows that are turned into floats together, which then fit in a core's cache."""


def texts_to_embed(passage: Passage) -> list[str]:
    text = passage.text
    return [f"{passage.context}. {text}", *sentences(text)]


class VectorIndex:
    def __init__(
        self, embed: Embed, rows: Vectors, spans: NDArray[np.intp], shelf: Shelf | None = None
    ) -> None:
        """`spans` says where each passage's rows start and end. Until embedded, it has none."""
        shelf = shelf or Shelf()
        self._embed, self._spans, self._width = embed, spans, rows.shape[1]
        self._embedded = np.flatnonzero(spans[:, 0] < spans[:, 1])
        # Versions share most of their passages, and so their rows.
        firsts, self._sharing = np.unique(spans[self._embedded, 0], return_inverse=True)
        self._wholes, self._read = shelf.share(rows[firsts]), shelf.stow(rows.ravel().data)
        self.complete = len(self._embedded) == len(spans)

    def query(self, text: str) -> Scores:
        vector: Scores = self._embed([text])[0].astype(np.float32) / SCALE**2
        return vector

    def scores(self, query: Scores) -> Scores:
        """Cosines, for every passage; 0 for one that is not yet embedded."""
        cosines = np.empty(len(self._wholes), np.float32)
        for at in range(0, len(cosines), _AT_ONCE):
            part = slice(at, at + _AT_ONCE)
            cosines[part] = self._wholes[part].astype(np.float32) @ query
        scores = np.zeros(len(self._spans), np.float32)
        scores[self._embedded] = cosines[self._sharing]
        return scores

    def rows_of(self, passage: int) -> bytes:
        start, end = self._spans[passage].tolist()
        return self._read(start * self._width, end * self._width)

    def best_sentence(self, query: Scores, passage: int) -> float:
        return float(self.best_sentences(query, [passage])[0])

    def best_sentences(self, query: Scores, passages: Sequence[int]) -> Scores:
        """For each, the cosine of its nearest sentence; 0 if it is not yet embedded."""
        starts, ends = self._spans[list(passages)].T
        starts = starts + (ends - starts > 1)  # Past the row of the whole passage.
        parts = map(self._read, (starts * self._width).tolist(), (ends * self._width).tolist())
        rows = np.frombuffer(b"".join(parts), np.int8).reshape(-1, self._width)
        sizes = ends - starts
        offsets = sizes.cumsum() - sizes
        cosines = np.zeros(len(sizes), np.float32)
        cosines[sizes > 0] = np.maximum.reduceat(
            rows.astype(np.float32) @ query, offsets[sizes > 0]
        )
        return cosines
