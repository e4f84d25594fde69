"""One version of one document, and the passages that it is searched by."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property

from handrail_validators.documents.outline import Section, read_outline
from handrail_validators.documents.words import plain
from handrail_validators.findings import Source

PASSAGE_SIZE = 500
_SENTENCE_END = re.compile(r"(?<=[a-z)”\"]{2}[.!?])\s+(?=[A-Z“\"(])")


@dataclass(frozen=True, eq=False)
class Document:
    """A version never changes. `text` is Markdown."""

    id: str
    title: str
    version: str
    effective: date
    text: str

    @cached_property
    def sections(self) -> list[Section]:
        return read_outline(self.text)

    @cached_property
    def passages(self) -> list["Passage"]:
        return [
            Passage(self, section, text)
            for section in self.sections
            for text in _packed(section.paragraphs)
        ]

    @cached_property
    def plain_text(self) -> str:
        return plain(" ".join(text for s in self.sections for text in (s.heading, *s.paragraphs)))


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    document: Document
    section: Section
    text: str

    @property
    def source(self) -> Source:
        return Source(self.document.id, self.document.version, self.section.label)

    @property
    def reference(self) -> str:
        """The form in which a model is asked to cite it."""
        section = f" §{self.section.label}" if self.section.label else ""
        return f"[{self.document.id}@{self.document.version}{section}]"


def sentences(paragraph: str) -> list[str]:
    return _SENTENCE_END.split(paragraph)


def _packed(paragraphs: list[str]) -> Iterator[str]:
    """Whole sentences, packed to about `PASSAGE_SIZE` characters."""
    passage = ""
    for paragraph in paragraphs:
        for number, sentence in enumerate(sentences(paragraph)):
            if passage and len(passage) + len(sentence) > PASSAGE_SIZE:
                yield passage
                passage = ""
            passage += ("" if not passage else " " if number else "\n") + sentence
    if passage:
        yield passage
