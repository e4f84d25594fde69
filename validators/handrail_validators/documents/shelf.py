"""What indexes need of each version, as arrays of numbers, so that a library need not be parsed.

An extract says where things are. What goes into a prompt is always read from the text itself.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from handrail_validators.documents.document import Document

A = TypeVar("A", bound=NDArray[Any])


class Extract(NamedTuple):
    name: str
    types: tuple[str, ...]
    """Of its columns, as numpy names them."""
    read: Callable[[Document], Sequence[ArrayLike]]
    """It may depend on nothing but the title and the text."""

    def of(self, document: Document) -> list[bytes]:
        columns = zip(self.read(document), self.types, strict=True)
        return [np.asarray(values, kind).tobytes() for values, kind in columns]


class Column(NamedTuple):
    """The values of all versions, in the library's order."""

    values: NDArray[Any]
    bounds: list[int]

    @property
    def counts(self) -> NDArray[np.intp]:
        return np.diff(self.bounds)

    def of(self, number: int) -> NDArray[Any]:
        return self.values[self.bounds[number] : self.bounds[number + 1]]


class Shelf:
    """Where a library gets its extracts. This one keeps none, and makes them when asked."""

    def take(self, extract: Extract, documents: Sequence[Document]) -> Iterable[Sequence[bytes]]:
        return map(extract.of, documents)

    def share(self, array: A) -> A:
        """An equal array, which nobody may change, and which other processes may hold too."""
        return array

    def stow(self, content: memoryview) -> Callable[[int, int], bytes]:
        """What reads it from a start to an end. Only a little is ever wanted at once."""
        return lambda start, end: content[start:end].tobytes()

    def columns(self, extract: Extract, documents: Sequence[Document]) -> list[Column]:
        joined = [(bytearray(), [0], np.dtype(kind)) for kind in extract.types]
        for parts in self.take(extract, documents):
            for (data, bounds, kind), part in zip(joined, parts, strict=True):
                data.extend(part)
                bounds.append(len(data) // kind.itemsize)
        return [Column(np.frombuffer(data, kind), bounds) for data, bounds, kind in joined]

    def shared_columns(self, extract: Extract, documents: Sequence[Document]) -> list[Column]:
        columns = self.columns(extract, documents)
        return [Column(self.share(values), bounds) for values, bounds in columns]
