"""Keeps a library's vectors: from memory, else from the store, and only then from the model."""

import hashlib
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from handrail.embedding import Embedder
from handrail.ingest.shelf import parsed_apart
from handrail.store.documents import DocumentStore
from handrail_validators.documents.document import Document, Passage
from handrail_validators.documents.library import Library
from handrail_validators.documents.shelf import Column, Extract
from handrail_validators.documents.vectors import VectorIndex, texts_to_embed

_BATCH, _FETCHED = 128, 500
_DIGEST = "V16"


class _Attached(NamedTuple):
    digests: NDArray[np.void]
    """Of each passage."""
    vectors: VectorIndex


class VectorKeeper:
    def __init__(self, embedder: Embedder, store: DocumentStore) -> None:
        self._embedder, self._store = embedder, store
        self._width = embedder(["width"]).shape[1]
        self._extract = Extract(f"{embedder.name}, {self._width}", (_DIGEST,), self._digests_of)
        self._attached: dict[str, _Attached] = {}

    def attach(self, tenant: str, library: Library) -> None:
        """Give the library the vectors that exist already."""
        digests = self._digests(library).values
        distinct, sharing = np.unique(digests, return_inverse=True)
        joined, bounds = bytearray(), [0]
        for rows in self._rows(tenant, distinct.tolist()):
            joined += rows
            bounds.append(len(joined) // self._width)
        matrix = np.frombuffer(joined, np.int8).reshape(-1, self._width)
        spans = np.column_stack([bounds[:-1], bounds[1:]]).astype(np.intp)[sharing]
        library.vectors = VectorIndex(self._embedder, matrix, spans, library.shelf)
        self._attached[tenant] = _Attached(digests, library.vectors)

    def embed(self, tenant: str, library: Library) -> Iterator[tuple[int, int]]:
        """Embed the rest, a batch at a time, yielding how many are done and how many there are."""
        column = self._digests(library)
        lacking = set(column.values.tolist()) - self._store.embedded(tenant)
        passages, done, total = _passages(library, column, lacking), 0, len(lacking)
        while batch := dict(islice(passages, _BATCH)):
            done += len(batch)
            stored = self._store.vectors(tenant, list(batch))  # Another worker may be at it too.
            texts = {d: texts_to_embed(passage) for d, passage in batch.items() if d not in stored}
            if texts:
                rows = self._embedder([text for group in texts.values() for text in group])
                parts = np.split(rows, np.cumsum(list(map(len, texts.values())))[:-1])
                made = {digest: part.tobytes() for digest, part in zip(texts, parts, strict=True)}
                self._store.save_vectors(tenant, made)
            yield done, total

    def _rows(self, tenant: str, digests: list[bytes]) -> Iterator[bytes]:
        """For each digest. They are empty if it is not yet embedded."""
        held, index = self._attached.get(tenant, (np.empty(0, _DIGEST), None))
        positions = {digest: position for position, digest in enumerate(held.tolist())}
        for at in range(0, len(digests), _FETCHED):
            batch = {
                digest.hex(): index.rows_of(positions[digest])
                if index and digest in positions
                else b""
                for digest in digests[at : at + _FETCHED]
            }
            batch |= self._store.vectors(tenant, [d for d, rows in batch.items() if not rows])
            yield from batch.values()

    def _digests(self, library: Library) -> Column:
        return library.shelf.columns(self._extract, library.documents)[0]

    def _digests_of(self, document: Document) -> list[ArrayLike]:
        return [np.frombuffer(b"".join(map(self._digest, document.passages)), _DIGEST)]

    def _digest(self, passage: Passage) -> bytes:
        content = f"{self._embedder.name}\0{self._width}\0{passage.context}\0{passage.markup}"
        return hashlib.blake2b(content.encode(), digest_size=16).digest()


def _passages(
    library: Library, digests: Column, lacking: set[bytes]
) -> Iterator[tuple[str, Passage]]:
    """One for each digest. A document's versions come together, since they share sentences."""
    for document in sorted(library.documents, key=lambda document: document.id):
        own = digests.of(library.numbers[document]).tolist()
        if lacking.isdisjoint(own):
            continue
        with parsed_apart(document) as parsed:
            passages = parsed.passages
        for digest, passage in zip(own, passages, strict=True):
            if digest in lacking:
                lacking.remove(digest)
                yield digest.hex(), passage
