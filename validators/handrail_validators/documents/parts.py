"""What an outline is made of: paragraphs, the sections that hold them, and parts to cite."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from handrail_validators.documents.markup import unmarked
from handrail_validators.text.labels import Family

Key = tuple[Family, tuple[str, ...]]
"""A number as it is looked up: its family, and its steps."""


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False)
class Paragraph:
    """A paragraph, an item of a list, a note, or a row of a table."""

    markup: str
    page: int | None = None
    clauses: tuple[str, ...] = ()
    """The numbered clauses that it belongs to, outermost first: 46, 46(a)."""
    note: bool = False
    cells: tuple[str, ...] = ()
    columns: tuple[str, ...] = ()
    """For a row, the heading of each cell. They are empty strings if the table has none."""
    group: str = ""
    """For a row, the title that stands across the table above it."""
    heads_rows: bool = False
    """It is the column headings, which the rows below it repeat."""

    @property
    def label(self) -> str | None:
        """The finest numbered clause that it belongs to, as it would be cited."""
        return self.clauses[-1] if self.clauses else None

    @property
    def text(self) -> str:
        return unmarked(self.markup)


@dataclass(slots=True, weakref_slot=True, eq=False)
class Section:
    """A heading, and the paragraphs up to the next heading of any depth."""

    heading: str
    number: str | None = None
    parents: Sequence[str] = ()
    """The headings above it, outermost first."""
    paragraphs: list[Paragraph] = field(default_factory=list)
    label: str | None = None
    """What to cite it by."""

    @property
    def text(self) -> str:
        return " ".join([self.heading, *(paragraph.text for paragraph in self.paragraphs)])


@dataclass(slots=True, eq=False)
class Part:
    """Anything that can be cited: a section with all below it, a clause, a table or a note."""

    label: str = ""
    """Empty for an item that has no name of its own, such as (a) under an unnumbered heading."""
    heading: str = ""
    number: tuple[str, ...] = ()
    """The steps of its number as printed, which may mean it only within its parent."""
    keys: frozenset[Key] = frozenset()
    """The numbers that mean it anywhere in the document."""
    parent: "Part | None" = None
    is_section: bool = False
    page: int | None = None
    paragraphs: list[Paragraph] = field(default_factory=list)

    @property
    def pages(self) -> set[int]:
        pages = {self.page, *(paragraph.page for paragraph in self.paragraphs)}
        return {page for page in pages if page is not None}

    @property
    def cited_as(self) -> str | None:
        """Its label, or else that of the nearest part around it."""
        return next((outer.label for outer in self.lineage if outer.label), None)

    @property
    def lineage(self) -> list["Part"]:
        """Itself, then those that it lies within."""
        found = [self]
        while found[-1].parent:
            found.append(found[-1].parent)
        return found
