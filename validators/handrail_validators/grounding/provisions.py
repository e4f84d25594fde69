"""Cuts a passage into provisions: sentences and rows, each with the terms that stand around it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from weakref import WeakKeyDictionary

from handrail_validators.documents.document import Passage
from handrail_validators.documents.keywords import hash_of
from handrail_validators.documents.library import Library
from handrail_validators.documents.parts import Paragraph, Section
from handrail_validators.grounding.rows import read_row
from handrail_validators.grounding.weights import Packed
from handrail_validators.grounding.wording import Reading, Terms, Wording, at, merged
from handrail_validators.text.figures import Figure, figures
from handrail_validators.text.sentences import sentences
from handrail_validators.text.stance import speaks_of_the_past

_LEAD_IN = 0.8
_PARENTS = _SAME_PARAGRAPH = 0.6
_TITLE = 0.5
_NEIGHBOURS = 0.35

_KEPT = 4000
"""Passages of one library whose reading is kept."""
_LOOK_BACK = 40
"""Paragraphs among which a lead-in is sought."""
_REACH = 600
"""Characters of a neighbouring text that count."""
_LONG_PARAGRAPH = 5000
_LONGEST_ITEM, _LONGEST_TITLE = 200, 100
_ITEM = re.compile(r"\(?\w{1,4}[.)]\s")
_BY_LIBRARY: "WeakKeyDictionary[Library, Provisions]" = WeakKeyDictionary()


@dataclass(frozen=True, slots=True, eq=False)
class Provision(Reading):
    passage: Passage
    paragraph: Paragraph
    framing: list[Figure]
    """The figures in its headings and lead-ins, which hold for it too."""


@dataclass(frozen=True, slots=True, eq=False)
class ReadPassage:
    passage: Passage
    provisions: list[Provision]
    terms: Packed
    is_history: bool
    heading: int
    """The hash of its section's, as the index has it."""


def is_history(passage: Passage) -> bool:
    """A note may quote a rule that was deleted."""
    return passage.note and speaks_of_the_past(passage.text)


def likeness(one: Provision, other: Provision) -> float:
    """The share of their words that they have in common."""
    ours, theirs = one.wording.words, other.wording.words
    return 2 * len(ours & theirs) / max(1, len(ours) + len(theirs))


def provisions_in(library: Library) -> "Provisions":
    if library not in _BY_LIBRARY:
        _BY_LIBRARY[library] = Provisions()
    return _BY_LIBRARY[library]


class Provisions:
    """For all scopes of one library. A passage is read when a claim first comes near it."""

    def __init__(self) -> None:
        self.read = lru_cache(maxsize=_KEPT)(_Reader().read)

    def of(self, passage: Passage) -> list[Provision]:
        return self.read(passage).provisions


class _Reader:
    def __init__(self) -> None:
        self._wording = lru_cache(maxsize=_KEPT)(Wording)
        self._places = lru_cache(maxsize=200)(_places)

    def read(self, passage: Passage) -> ReadPassage:
        provisions = []
        for paragraph in passage.paragraphs:
            around, framing = self._around(passage, paragraph)
            provisions += [
                Provision(r.wording, r.terms, r.mentions, passage, paragraph, framing)
                for r in self._readings(passage, paragraph, around)
            ]
        terms = Packed([provision.terms for provision in provisions])
        heading = hash_of(passage.section.heading)
        return ReadPassage(passage, provisions, terms, is_history(passage), heading)

    def _readings(self, passage: Passage, paragraph: Paragraph, around: Terms) -> Iterator[Reading]:
        """A long paragraph is spread over several passages, and each reads its own share."""
        text, shown = paragraph.text, passage.text
        if len(text) > _LONG_PARAGRAPH:
            text = shown
        elif paragraph.cells:
            readings = read_row(paragraph.cells, paragraph.columns, around, self._wording)
            yield next(readings)
            yield from (reading for reading in readings if reading.wording.text[:30] in shown)
            return
        own = sentences(text)
        for number, sentence in enumerate(own):
            if sentence[:30] in shown:
                beside = [own[0], *own[max(0, number - 2) : number + 2]]
                near = [at(_SAME_PARAGRAPH, self._terms(other)) for other in beside]
                yield self._wording(sentence).within(merged(around, *near))

    def _around(self, passage: Passage, paragraph: Paragraph) -> tuple[Terms, list[Figure]]:
        section = passage.section
        place = self._places(section)[paragraph]
        before = section.paragraphs[max(0, place - _LOOK_BACK) : place]
        neighbours = [*before[-1:], *section.paragraphs[place + 1 : place + 2]]
        frames = [section.heading, paragraph.group, *_lead_ins(paragraph, before)]
        terms = merged(
            at(_TITLE, self._terms(passage.document.title)),
            *(at(_PARENTS, self._terms(heading)) for heading in section.parents),
            *(at(_NEIGHBOURS, self._terms(other.text)) for other in neighbours if not other.cells),
            *(at(_LEAD_IN, self._terms(frame)) for frame in frames),
        )
        wordings = [self._wording(text[:_REACH]) for text in (*frames, *paragraph.columns)]
        return terms, [figure for wording in wordings for figure in wording.figures]

    def _terms(self, text: str) -> frozenset[str]:
        return self._wording(text[:_REACH]).terms


def _places(section: Section) -> dict[Paragraph, int]:
    return {paragraph: place for place, paragraph in enumerate(section.paragraphs)}


def _lead_ins(paragraph: Paragraph, before: list[Paragraph]) -> Iterator[str]:
    """What introduces it: the opening of each clause that it lies in, and of its list or table."""
    prose = [other for other in before if not (other.cells or other.heads_rows)]
    for depth in range(1, len(paragraph.clauses) + 1):
        opening = next((p.text for p in prose if p.clauses == paragraph.clauses[:depth]), "")
        if _introduces(opening) or (len(opening) <= _LONGEST_TITLE and not figures(opening)):
            yield opening
    for text in (other.text for other in reversed(prose)):
        if paragraph.cells or _introduces(text):
            yield text[-_REACH:]
            return
        if len(text) > _LONGEST_ITEM and not _ITEM.match(text):
            return


def _introduces(text: str) -> bool:
    return text.rstrip(" -–").endswith(":")
