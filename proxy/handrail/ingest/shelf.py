"""Keeps a tenant's extracts in the store, and its indexes in files that all workers share."""

import hashlib
import logging
import mmap
import struct
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import cast

import numpy as np

from handrail.ingest.index_files import Stowed, mapped
from handrail.store.database import StoreError
from handrail.store.documents import DocumentStore
from handrail.store.extracts import Label
from handrail_validators.documents.document import Document
from handrail_validators.documents.extracts import EXTRACTS, FORMAT
from handrail_validators.documents.shelf import A, Extract, Shelf

_BATCH = 50
_MOST_HELD = 16 * 2**20
"""Bytes. More that is stowed goes to a file."""

log = logging.getLogger("handrail")


class StoredShelf(Shelf):
    def __init__(self, store: DocumentStore, tenant: str, folder: Path | None = None) -> None:
        """`folder` is for this server's workers alone."""
        self._store, self._tenant, self._folder = store.extracts, tenant, folder
        self._sources: weakref.WeakKeyDictionary[Document, str] = weakref.WeakKeyDictionary()

    def stock(self, documents: Sequence[Document]) -> None:
        """Make what the store lacks, parsing each version once for all its extracts."""
        held = self._store.labels(self._tenant)
        lacking = [d for d in documents if any(self._label(e, d) not in held for e in EXTRACTS)]
        for at in range(0, len(lacking), _BATCH):
            self._make(EXTRACTS, lacking[at : at + _BATCH])

    def take(self, extract: Extract, documents: Sequence[Document]) -> Iterator[list[bytes]]:
        for at in range(0, len(documents), _BATCH):
            batch = {self._label(extract, d): d for d in documents[at : at + _BATCH]}
            found = self._store.read(self._tenant, list(batch))
            if lacking := [document for label, document in batch.items() if label not in found]:
                found |= self._make([extract], lacking)
            yield from (_unpacked(found[label], len(extract.types)) for label in batch)

    def share(self, array: A) -> A:
        if self._folder and array.nbytes >= mmap.PAGESIZE:
            with _or_in_memory():
                content = mapped(self._folder, array.data)
                return cast(A, np.frombuffer(content, array.dtype).reshape(array.shape))
        return array

    def stow(self, content: memoryview) -> Callable[[int, int], bytes]:
        if content.nbytes > _MOST_HELD:
            with _or_in_memory():
                return Stowed(self._folder, content).read
        return super().stow(content)

    def _make(
        self, extracts: Sequence[Extract], documents: Sequence[Document]
    ) -> dict[Label, bytes]:
        made: dict[Label, bytes] = {}
        for document in documents:
            with parsed_apart(document) as parsed:
                made |= {self._label(e, document): _packed(e.of(parsed)) for e in extracts}
        with suppress(StoreError):  # A store that takes no writes can still be read.
            self._store.save(self._tenant, made.items())
        return made

    def _label(self, extract: Extract, document: Document) -> Label:
        if document not in self._sources:
            source = f"{FORMAT}\0{document.title}\0{document.text}"
            self._sources[document] = hashlib.sha256(source.encode()).hexdigest()
        return Label(str(document), extract.name, self._sources[document])


@contextmanager
def parsed_apart(document: Document) -> Iterator[Document]:
    """A copy, whose parse is let go afterwards. The collector is off while a server starts."""
    copy = replace(document)
    yield copy
    copy.kept.forget()


@contextmanager
def _or_in_memory() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning("an index stays in memory", extra={"fields": {"problem": str(error)}})


def _packed(columns: Sequence[bytes]) -> bytes:
    return b"".join([struct.pack(f"<{len(columns)}Q", *map(len, columns)), *columns])


def _unpacked(content: bytes, count: int) -> list[bytes]:
    sizes = struct.Struct(f"<{count}Q")
    bounds = accumulate(sizes.unpack_from(content), initial=sizes.size)
    return [content[start:end] for start, end in pairwise(bounds)]
