"""One version of one document, and the passages that it is searched by."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date
from typing import TypeVar

from handrail_validators.documents.derived import Derived
from handrail_validators.documents.markup import unmarked
from handrail_validators.documents.outline import Outline, read_outline
from handrail_validators.documents.packing import PASSAGE_SIZE, packed
from handrail_validators.documents.parts import Paragraph, Part, Section
from handrail_validators.documents.references import Address
from handrail_validators.documents.words import plain
from handrail_validators.findings import Quotation, Source
from handrail_validators.lazy import cached_property

T = TypeVar("T")

_LONG = 100_000
"""Characters, which take about 50 ms to parse."""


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

    @property
    def outline(self) -> Outline:
        return self.derived(_outline)

    @property
    def is_parsed(self) -> bool:
        return _outline in self.kept.made

    @property
    def sections(self) -> list[Section]:
        return self.outline.sections

    @property
    def passages(self) -> list["Passage"]:
        return self.derived(_passages)

    @property
    def plain_text(self) -> str:
        return self.derived(_plain_text)

    @cached_property
    def kept(self) -> Derived:
        return Derived()

    def derived(self, build: Callable[["Document"], T]) -> T:
        """What `build` makes of this version, made once for as long as that is kept."""
        return self.kept.get(build, self, is_long=len(self.text) > _LONG)


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False)
class Passage:
    document: Document
    section: Section
    markup: str
    """As it was published, links and all."""
    page: int | None = None
    paragraphs: tuple[Paragraph, ...] = ()
    """Those that it draws on. A long one is spread over several passages."""

    @property
    def text(self) -> str:
        return unmarked(self.markup)

    @property
    def context(self) -> str:
        headings = [self.document.title, *self.section.parents[1:][-1:], self.section.heading]
        return ". ".join(heading[:PASSAGE_SIZE] for heading in headings)

    @property
    def note(self) -> bool:
        """A note can be found and cited, but states no rule."""
        return any(paragraph.note for paragraph in self.paragraphs)

    @property
    def label(self) -> str | None:
        """The finest clause that holds all of it, or else its section."""
        label = self.section.label
        for clauses in zip(*(paragraph.clauses for paragraph in self.paragraphs), strict=False):
            if len(set(clauses)) > 1:
                break
            label = clauses[0]
        return label

    @property
    def source(self) -> Source:
        return Source(self.document.id, self.document.version, self.label)

    def quoted(self, words: str | None = None) -> Quotation:
        """Some of its words, or all."""
        return Quotation(self.source, self.page, self.text if words is None else words)

    @property
    def reference(self) -> str:
        """The form in which a model is asked to cite it."""
        return str(Address(self.document.id, self.document.version, self.label, self.page))


def _outline(document: Document) -> Outline:
    outline, originals = read_outline(document.text), document.kept.originals
    fresh = [paragraph for section in outline.sections for paragraph in section.paragraphs]
    paragraphs = dict(zip(fresh, originals(fresh), strict=True))
    holders: list[Section | Part] = [*outline.sections, *outline.parts]
    for holder in holders:
        holder.paragraphs = [paragraphs[paragraph] for paragraph in holder.paragraphs]
    return Outline(originals(outline.sections), outline.parts)


def _passages(document: Document) -> list[Passage]:
    return document.kept.originals(
        Passage(document, section, pack.markup, pack.paragraphs[0].page, tuple(pack.paragraphs))
        for section in document.sections
        for pack in packed(section)
    )


def _plain_text(document: Document) -> str:
    return plain(" ".join(section.text for section in document.sections))
