"""Which parts of which documents a sentence of the answer cites."""

from collections import defaultdict
from collections.abc import Sequence

from handrail_validators.citations.model import Place
from handrail_validators.documents.document import Document, Passage
from handrail_validators.documents.parts import Paragraph
from handrail_validators.grounding.claims import Sentence

_PAGE_OFFSETS = range(-1, 3)
"""A cover or a contents page makes the printed numbers lag behind the file's."""


class Cites:
    """Those of some places that are parts or pages, rather than whole documents."""

    def __init__(self, places: Sequence[Place]) -> None:
        self._places = [place for place in places if place.paragraphs or place.pages]
        self._paragraphs = {paragraph for place in places for paragraph in place.paragraphs}
        self._pages = {
            (place.document, page + offset)
            for place in places
            for page in place.pages
            for offset in _PAGE_OFFSETS
        }

    @classmethod
    def of(cls, sentence: Sentence) -> "Cites":
        """Its own, or else those of the nearest line that introduces it and cites any."""
        for holder in (sentence, *reversed(sentence.lead_ins)):
            if places := [place for citation in holder.cited for place in citation.places]:
                return cls(places)
        return cls([])

    def __bool__(self) -> bool:
        return bool(self._places)

    def hold(self, passage: Passage, paragraph: Paragraph) -> bool:
        return paragraph in self._paragraphs or (passage.document, paragraph.page) in self._pages

    def touch(self, passage: Passage) -> bool:
        return any(self.hold(passage, paragraph) for paragraph in passage.paragraphs)

    def passages(self) -> list[Passage]:
        """Those that it touches, in each document's order."""
        found = []
        for document in dict.fromkeys(place.document for place in self._places):
            holders = document.derived(_holders)
            keys = holders.keys() & {*self._paragraphs, *self._pages}
            numbers = {number for key in keys for number in holders[key]}
            found += [document.passages[number] for number in sorted(numbers)]
        return found


def _holders(document: Document) -> dict[object, list[int]]:
    """The numbers of the passages that draw on each paragraph, and on each page."""
    found: defaultdict[object, list[int]] = defaultdict(list)
    for number, passage in enumerate(document.passages):
        for paragraph in passage.paragraphs:
            found[paragraph].append(number)
            found[document, paragraph.page].append(number)
    return found
