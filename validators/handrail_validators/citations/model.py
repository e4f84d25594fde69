"""What the readers find in a sentence, and what it turns out to mean."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from handrail_validators.documents.document import Document
from handrail_validators.documents.parts import Paragraph
from handrail_validators.documents.references import Address
from handrail_validators.findings import Source
from handrail_validators.text.labels import Family, Label
from handrail_validators.text.segment import masked

NAMED_PARTS = ("principle", "standard", "control", "requirement")


def is_place(label: Label) -> bool:
    """Whether it is one that documents are cited by, unlike Stage 2 or row 6."""
    return label.family is not Family.THING or label.kind in NAMED_PARTS


class Firmness(Enum):
    """How surely some words are meant as a heading."""

    STATED = auto()
    """In quotation marks, after §, or called a section."""
    CAPITALISED = auto()
    LOOSE = auto()
    """They may only describe the place: (Travel Policy, hotel limits)."""


class Heading(NamedTuple):
    text: str
    firmness: Firmness


@dataclass(slots=True)
class Reference:
    """To one document. With no name it is bare, and means the one that the answer is about."""

    start: int
    end: int
    name: str = ""
    version: str = ""
    date: str = ""
    """Which may stand for a version: "January 2025"."""
    labels: list[Label] = field(default_factory=list)
    headings: list[Heading] = field(default_factory=list)
    url: str = ""
    address: Address | None = None
    """If it has the form of a label that retrieval wrote."""
    tentative: bool = False
    """It may be no reference at all, so it counts only if it resolves."""
    only_points: bool = False
    """It may be advice on where else to look: "see the Staff Handbook"."""
    of_a_document: bool = False
    """It is bare, but says "of the guide" or the like."""

    @property
    def located(self) -> bool:
        return bool(self.labels or self.headings or self.version)

    def moved(self, by: int) -> "Reference":
        """A copy, for a text in which it stands that much later."""
        labels = [label.moved(by) for label in self.labels]
        span, named = (self.start + by, self.end + by), (self.name, self.version, self.date)
        standing = self.tentative, self.only_points, self.of_a_document
        return Reference(*span, *named, labels, [*self.headings], self.url, self.address, *standing)

    def labels_of(self, family: Family) -> list[Label]:
        return [label for label in self.labels if label.family is family]


class Form(Enum):
    DELIMITED = auto()
    """In brackets or parentheses."""
    ENTRY = auto()
    """Of a list of sources, or after "Source:"."""
    PROSE = auto()


@dataclass(slots=True)
class Citation:
    """A span of a sentence that does nothing but cite."""

    start: int
    end: int
    references: list[Reference]
    form: Form


def without(sentence: str, found: Iterable[Citation | Reference]) -> str:
    """With what has been found hidden from later readers. Offsets hold."""
    for each in found:
        sentence = masked(sentence, each.start, each.end)
    return sentence


class Place(NamedTuple):
    """What a reference names in one document."""

    document: Document
    paragraphs: tuple[Paragraph, ...] = ()
    """A section with all below it, or a clause with its items. Empty for the whole document."""
    pages: frozenset[int] = frozenset()
    """Those that the reference itself gives."""


class Resolution(NamedTuple):
    """What resolved, and the code of the fault if not all of it did."""

    places: tuple[Place, ...] = ()
    sources: tuple[Source, ...] = ()
    code: str = ""
    message: str = ""
    false_parts: tuple[tuple[int, int], ...] = ()
    """Where some of a list's numbers are real, where the others start and end."""
    unchecked: bool = False
    """Some of it could be neither found nor shown to be false."""
