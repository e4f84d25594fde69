"""Which versions have each run of six words."""

import re
from collections.abc import Iterable, Sequence
from zlib import crc32

import numpy as np
from numpy.typing import NDArray

from handrail_validators.documents.document import Document
from handrail_validators.documents.markup import unmarked
from handrail_validators.documents.shelf import Extract, Shelf

Hashes = NDArray[np.uint64]

RUN = 6
"""Words in a shingle."""
WORD = re.compile(r"\\[nrt]|\\u[\da-f]{4}|([^\W_]+)")  # A tool's result is often JSON.
_MIXER = np.uint64(0x9E3779B97F4A7C15)
"""Odd and large, so that every word reaches the high bits."""


def shingles(words: Iterable[str], run: int = RUN) -> Hashes:
    hashes = np.fromiter(map(crc32, map(str.encode, map(str.lower, words))), np.uint64)
    count = max(0, len(hashes) - run + 1)
    found = np.zeros(count, np.uint64)
    for offset in range(run):
        found = (found + hashes[offset : offset + count]) * _MIXER
    return found


def _of_version(document: Document) -> tuple[Hashes]:
    """An app may have kept the markup or dropped it."""
    forms = {document.text, unmarked(document.text)}
    each = [shingles(filter(None, WORD.findall(form))) for form in forms]
    return (np.unique(np.concatenate(each)),)


SHINGLES = Extract("shingles", ("<u8",), _of_version)


class ShingleIndex:
    """One sorted array, in which a shingle's lowest bits give way to its version's number."""

    def __init__(self, documents: Sequence[Document], shelf: Shelf) -> None:
        (column,) = shelf.columns(SHINGLES, documents)
        self._low_bits = np.uint64(2 ** len(documents).bit_length() - 1)
        entries = column.values
        entries &= ~self._low_bits
        for number in range(len(documents)):
            column.of(number)[:] |= np.uint64(number)
        entries.sort()
        self._entries = shelf.share(entries)

    def holders(self, wanted: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """Pairs: a position in `wanted`, and the number of a version that has that shingle."""
        starts = np.searchsorted(self._entries, wanted & ~self._low_bits)
        counts = np.searchsorted(self._entries, wanted | self._low_bits, side="right") - starts
        positions = np.repeat(np.arange(len(wanted)), counts)
        places = np.arange(len(positions)) + (starts - np.cumsum(counts) + counts)[positions]
        return positions, (self._entries[places] & self._low_bits).astype(np.intp)
