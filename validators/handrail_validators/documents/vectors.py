"""Passages by meaning. Each has a vector, and one more for each of its sentences."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from handrail_validators.documents.document import Passage
from handrail_validators.documents.keywords import Scores
from handrail_validators.text.sentences import sentences

Vectors = NDArray[np.int8]
"""A row for each text: a unit vector, times `SCALE`."""
Embed = Callable[[Sequence[str]], Vectors]

SCALE = 400  # No component of a 384-dimensional sentence vector comes near 127 / 400.


def texts_to_embed(passage: Passage) -> list[str]:
    text = passage.text
    return [f"{passage.context}. {text}", *sentences(text)]


class VectorIndex:
    def __init__(self, embed: Embed, vectors: Sequence[Vectors | None]) -> None:
        """`vectors` has an entry for each passage of the library, or None until it is embedded."""
        self._embed, self._vectors = embed, vectors
        width = next((rows.shape[1] for rows in vectors if rows is not None), 0)
        self._passages = np.zeros((len(vectors), width), np.float32)
        for number, rows in enumerate(vectors):
            if rows is not None:
                self._passages[number] = rows[0]
        self.complete = all(rows is not None for rows in vectors)

    def query(self, text: str) -> Scores:
        vector: Scores = self._embed([text])[0].astype(np.float32) / SCALE**2
        return vector

    def scores(self, query: Scores) -> Scores:
        """Cosines, for every passage; 0 for one that is not yet embedded."""
        if not self._passages.size:
            return np.zeros(len(self._passages), np.float32)
        return self._passages @ query

    def best_sentence(self, query: Scores, passage: int) -> float:
        rows = self._vectors[passage]
        if rows is None:
            return 0.0
        own_sentences = rows[1:] if len(rows) > 1 else rows
        return float((own_sentences @ query).max())
