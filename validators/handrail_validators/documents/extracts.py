"""The extracts that every library needs, and the one of them that is used as it is."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from handrail_validators.documents.document import Document
from handrail_validators.documents.keywords import KEYWORDS
from handrail_validators.documents.phrases import PHRASES
from handrail_validators.documents.shelf import Extract, Shelf
from handrail_validators.documents.shingles import SHINGLES
from handrail_validators.text.figures import figures
from handrail_validators.text.grains import Written, grains_of, powers_in, under_headings

FORMAT = 4
"""Raise it whenever an extract, or the cutting of passages, would come out differently."""


def _figures(document: Document) -> list[ArrayLike]:
    """Each value in hexadecimal, since it may be of any size, and where it is written."""
    text, found, spans = document.text, [], {}
    for figure in figures(text):
        written = text[figure.start : figure.end]
        found.append((grains_of(figure), written))
        spans[written] = figure.start, figure.end
    known = dict(under_headings(powers_in(text), found))
    values = " ".join(map(hex, sorted(known))).encode()
    return [np.frombuffer(values, np.uint8), [spans[known[grains]] for grains in sorted(known)]]


_FIGURES = Extract("figures", ("u1", "<i4"), _figures)
EXTRACTS = (KEYWORDS, SHINGLES, PHRASES, _FIGURES)


class Figures:
    def __init__(self, documents: Sequence[Document], shelf: Shelf) -> None:
        self._documents = documents
        self._values, self._spans = shelf.shared_columns(_FIGURES, documents)

    def of(self, numbers: Iterable[int]) -> list[Written]:
        """Each value in those versions, as the last of them to have it writes it."""
        found: dict[bytes, str] = {}
        for number in reversed(list(numbers)):
            values = self._values.of(number).tobytes().split()
            if not all(map(found.__contains__, values)):
                text, spans = self._documents[number].text, self._spans.of(number).reshape(-1, 2)
                for value, (start, end) in zip(values, spans.tolist(), strict=True):
                    found.setdefault(value, text[start:end])
        return [(int(value, 16), written) for value, written in found.items()]
