"""Which versions may have a run of words, from a Bloom filter of each one's words and pairs."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from handrail_validators.documents.document import Document
from handrail_validators.documents.shelf import Extract, Shelf
from handrail_validators.documents.shingles import Hashes, shingles
from handrail_validators.documents.words import address_parts, words

_BITS, _PROBES = 16, 8
"""For each entry. One that is absent then seems present once in 1,700 times."""


def _entries(found: Sequence[str]) -> Hashes:
    return np.concatenate([shingles(found, 2), shingles(found, 1)])


def _probes(entries: Hashes) -> NDArray[np.int64]:
    """Several numbers for each, from the two halves of its hash."""
    high, low = (half.astype(np.int64) for half in np.divmod(entries, np.uint64(2**32)))
    return (high[:, None] + low[:, None] * np.arange(_PROBES)).ravel()


def _of_version(document: Document) -> tuple[NDArray[np.uint8]]:
    """As it reads, and as it is written, with the addresses of its links."""
    forms = document.plain_text.split(), address_parts(document.text)
    entries = np.unique(np.concatenate(list(map(_entries, forms))))
    bits = np.zeros(_BITS * max(1, len(entries)), bool)
    bits[_probes(entries) % len(bits)] = True
    return (np.packbits(bits, bitorder="little"),)


PHRASES = Extract("phrases", ("u1",), _of_version)


class PhraseIndex:
    def __init__(self, documents: Sequence[Document], shelf: Shelf) -> None:
        (filters,) = shelf.shared_columns(PHRASES, documents)
        self._bytes, self._starts = filters.values, np.array(filters.bounds[:-1], np.intp)
        self._sizes = 8 * filters.counts

    def holders(self, phrase: str) -> list[int]:
        """The numbers of all the versions that have its words in a row, and of few others."""
        probes = _probes(_entries(words(phrase)))
        numbers = np.arange(len(self._starts) if probes.size else 0)
        for probe in probes:
            byte, bit = np.divmod(probe % self._sizes[numbers], 8)
            numbers = numbers[self._bytes[self._starts[numbers] + byte] >> bit & 1 == 1]
            if not numbers.size:
                break
        found: list[int] = numbers.tolist()
        return found
