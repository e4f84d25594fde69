"""One version of one document, and the passages that it is searched by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from handrail_validators.documents.outline import Section, read_outline, unmarked
from handrail_validators.documents.words import plain, terms
from handrail_validators.findings import Source

if TYPE_CHECKING:
    from handrail_validators.documents.keywords import Postings

PASSAGE_SIZE = 450
_SENTENCE_END = re.compile(
    r"(?<=[\w)”\"*_]{2}[.!?])\s+(?=[A-Z“\"(*])|(?<=[.!?][”\"*_])\s+(?=[A-Z])"
)
_RUN_ON = re.compile(rf"\S.{{0,{2 * PASSAGE_SIZE}}}(?=\s|$)|\S+", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Document:
    """A version never changes. `text` is Markdown, where `<!-- page 3 -->` starts a page."""

    id: str
    title: str
    version: str
    effective: date
    text: str
    retired: date | None = None
    """The first day on which it is no longer in force, if no later version has replaced it."""
    collections: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.id}@{self.version}"

    @cached_property
    def sections(self) -> list[Section]:
        return read_outline(self.text)

    @cached_property
    def passages(self) -> list["Passage"]:
        return [passage for section in self.sections for passage in _packed(self, section)]

    @cached_property
    def postings(self) -> "Postings":
        from handrail_validators.documents.keywords import Postings  # numpy is slow to import.

        return Postings.of(terms(f"{passage.context} {passage.text}") for passage in self.passages)

    @cached_property
    def plain_text(self) -> str:
        return plain(" ".join(section.text for section in self.sections))


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    document: Document
    section: Section
    markup: str
    """As it was published, links and all."""
    page: int | None = None

    @property
    def text(self) -> str:
        return unmarked(self.markup)

    @property
    def context(self) -> str:
        headings = [self.document.title, *self.section.parents[1:][-1:], self.section.heading]
        return ". ".join(heading[:PASSAGE_SIZE] for heading in headings)

    @property
    def source(self) -> Source:
        return Source(self.document.id, self.document.version, self.section.label)

    @property
    def reference(self) -> str:
        """The form in which a model is asked to cite it."""
        section = f" §{self.section.label}" if self.section.label else ""
        return f"[{self.document}{section}{f', p. {self.page}' if self.page else ''}]"


def sentences(text: str) -> list[str]:
    return [
        sentence for line in text.split("\n") for sentence in _SENTENCE_END.split(line) if sentence
    ]


def _packed(document: Document, section: Section) -> Iterator[Passage]:
    """Whole sentences, packed to about `PASSAGE_SIZE` characters."""
    text, page = "", None
    for paragraph in section.paragraphs:
        pieces = [p for sentence in sentences(paragraph.markup) for p in _RUN_ON.findall(sentence)]
        for number, sentence in enumerate(pieces):
            if text and (len(text) + len(sentence) > PASSAGE_SIZE or page != paragraph.page):
                yield Passage(document, section, text, page)
                text = ""
            text += ("" if not text else " " if number else "\n") + sentence
            page = paragraph.page
    if text:
        yield Passage(document, section, text, page)
