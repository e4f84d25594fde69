"""Keeps a tenant's extracts in the store, and its indexes in files that all workers map."""

import hashlib
import logging
import mmap
import struct
import tempfile
import weakref
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import accumulate, pairwise
from pathlib import Path
from typing import cast

import numpy as np

from handrail.store.database import StoreError
from handrail.store.documents import DocumentStore
from handrail.store.extracts import Label
from handrail_validators.documents.document import Document
from handrail_validators.documents.extracts import EXTRACTS, FORMAT
from handrail_validators.documents.shelf import A, Extract, Shelf

_BATCH = 50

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
        """Each worker joins its own. The file is named for its content, so equal ones are one."""
        if self._folder is None or array.nbytes < mmap.PAGESIZE:
            return array
        try:
            mapped = _mapped(self._folder / hashlib.sha256(array.data).hexdigest(), array.data)
        except OSError as error:
            log.warning("an index is not shared", extra={"fields": {"problem": str(error)}})
            return array
        return cast(A, np.frombuffer(mapped, array.dtype).reshape(array.shape))

    def _make(
        self, extracts: Sequence[Extract], documents: Sequence[Document]
    ) -> dict[Label, bytes]:
        made = {}
        for document in documents:
            parsed = replace(document)  # So that what is parsed does not stay in memory.
            for extract in extracts:
                made[self._label(extract, document)] = _packed(extract.of(parsed))
            parsed.kept.forget()  # It refers to itself, and the collector is off at the start.
        with suppress(StoreError):  # A store that takes no writes can still be read.
            self._store.save(self._tenant, made.items())
        return made

    def _label(self, extract: Extract, document: Document) -> Label:
        if document not in self._sources:
            source = f"{FORMAT}\0{document.title}\0{document.text}"
            self._sources[document] = hashlib.sha256(source.encode()).hexdigest()
        return Label(str(document), extract.name, self._sources[document])


def _packed(columns: Sequence[bytes]) -> bytes:
    return b"".join([struct.pack(f"<{len(columns)}Q", *map(len, columns)), *columns])


def _unpacked(content: bytes, count: int) -> list[bytes]:
    sizes = struct.Struct(f"<{count}Q")
    bounds = accumulate(sizes.unpack_from(content), initial=sizes.size)
    return [content[start:end] for start, end in pairwise(bounds)]


def _mapped(path: Path, content: memoryview) -> mmap.mmap:
    """The first worker to let go of it removes the name. The others keep what they mapped."""
    if not path.exists():
        with tempfile.NamedTemporaryFile(dir=path.parent) as draft, suppress(FileExistsError):
            draft.write(content)
            draft.flush()
            path.hardlink_to(draft.name)
    with path.open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    weakref.finalize(mapped, path.unlink, missing_ok=True).atexit = False
    return mapped
