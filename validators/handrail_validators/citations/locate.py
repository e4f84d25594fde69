"""Finds what a reference names within one document, or shows that it is not there."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.contents import Contents
from handrail_validators.citations.model import (
    Firmness,
    Heading,
    Place,
    Reference,
    Resolution,
    is_place,
)
from handrail_validators.documents.document import Document
from handrail_validators.documents.parts import Paragraph, Part
from handrail_validators.documents.references import Address
from handrail_validators.documents.words import plain
from handrail_validators.findings import Source
from handrail_validators.text.labels import Family, Label, Number, steps

_COUNTED_BY_EYE = frozenset(
    "row column line item point step note number option example paragraph".split()
)
"""A reader may count these where the document prints no number."""
_MOST_PAGES = 50
_BYTES_A_RESOLUTION = 1024


def locate(reference: Reference, document: Document, catalogue: Catalogue) -> Resolution:
    """Answers cite the same parts again and again, so a library remembers where they are."""
    labels = [
        (each.kind, each.ranged, *(n.text for n in each.numbers)) for each in reference.labels
    ]
    key = (document, bool(reference.name), *reference.headings, *labels)
    found = catalogue.located.get(key)
    if found is None:
        found = _search(reference, document, catalogue)
        if not found.false_parts:  # Those are offsets in this one sentence.
            paragraphs = sum(len(place.paragraphs) for place in found.places)
            catalogue.located.put(key, found, _BYTES_A_RESOLUTION + 8 * paragraphs)
    return found


def _search(reference: Reference, document: Document, catalogue: Catalogue) -> Resolution:
    search = _Search(reference, catalogue.contents(document), catalogue)
    search.run()
    parts = search.on_its_pages()
    labels = dict.fromkeys(part.cited_as for part in parts) or {None: None}
    sources = tuple(Source(document.id, document.version, label) for label in labels)
    paragraphs = dict.fromkeys(p for part in (*parts, *search.besides) for p in part.paragraphs)
    place = Place(document, tuple(paragraphs), frozenset(search.pages))
    if search.lacks_page:
        return _no_such_page(document)
    if not search.false:
        return Resolution((place,), sources, unchecked=search.unchecked)
    message = f"A citation names a section that {document} does not have."
    if not search.found_a_number or any(label.ranged for label in reference.labels):
        return Resolution(code="unknown_section", message=message)
    return Resolution((place,), sources, "unknown_section", message, tuple(search.false))


def locate_address(address: Address, document: Document, catalogue: Catalogue) -> Resolution:
    """Of a label in the form that retrieval writes."""
    contents = catalogue.contents(document)
    if (address.page or 0) > contents.last_page > 0:
        return _no_such_page(document)
    parts = contents.labelled(address.label or "")
    parts = [part for part in parts if address.page in part.pages] or parts
    paragraphs = dict.fromkeys(paragraph for part in parts for paragraph in part.paragraphs)
    pages = frozenset([address.page] if address.page and contents.last_page else [])
    source = Source(document.id, document.version, address.label)
    return Resolution((Place(document, tuple(paragraphs), pages),), (source,))


def _no_such_page(document: Document) -> Resolution:
    message = f"A citation names a page that {document} does not have."
    return Resolution(code="unknown_page", message=message)


@dataclass(slots=True)
class _Search:
    reference: Reference
    contents: Contents
    catalogue: Catalogue
    parts: list[Part] = field(default_factory=list)
    besides: list[Part] = field(default_factory=list)
    """The parts inside a range, and those that print the same number."""
    pages: set[int] = field(default_factory=set)
    false: list[tuple[int, int]] = field(default_factory=list)
    lacks_page: bool = False
    found_a_number: bool = False
    unchecked: bool = False

    def run(self) -> None:
        labels = [label for label in self.reference.labels if label.family is not Family.PAGE]
        for label in self.reference.labels_of(Family.PAGE):
            self._add_pages(label)
        is_numbered = any(map(is_place, labels))
        for heading in self.reference.headings:
            self._add_heading(heading, is_gloss=is_numbered)
        outer = self.parts
        if is_numbered:
            # A numbered part is cited by its number, so its heading here is only a gloss.
            self.parts = [part for part in outer if not any(map(str.isdigit, part.label))]
        previous = None
        for label in sorted(labels, key=_breadth):
            # "Section 2, paragraph 3" is one place, and "section 2, section 3" is two.
            is_inner = previous is None or previous.kind != label.kind
            found = self._find_all(label, outer if is_inner else [])
            holders = {holder for part in found for holder in part.lineage}
            self.parts = [part for part in self.parts if part not in holders] + found
            self.found_a_number = self.found_a_number or bool(found)
            outer, previous = found or outer, label

    def on_its_pages(self) -> list[Part]:
        """Where several parts share a label, the page tells them apart."""
        labels = [part.label for part in self.parts]
        on_page = [p for p in self.parts if p.pages & self.pages or labels.count(p.label) == 1]
        return on_page or self.parts

    def _add_pages(self, label: Label) -> None:
        pages = [int(number.text) for number in label.numbers if number.text.isdecimal()]
        if label.ranged and pages and max(pages) - min(pages) < _MOST_PAGES:
            pages = list(range(min(pages), max(pages) + 1))
        highest = max(pages, default=0)
        is_beyond = highest > self.contents.last_page
        # The numbers printed on its pages may run on beyond those of the file.
        if not self.contents.last_page or (
            is_beyond and self.contents.mentions(label, str(highest))
        ):
            self.unchecked = True
        else:
            self.pages.update(pages)
            self.lacks_page = self.lacks_page or is_beyond

    def _add_heading(self, heading: Heading, *, is_gloss: bool) -> None:
        """Beside a number, words only gloss it. A later heading is sought below an earlier."""
        found = self.contents.headed(heading.text)
        inner = [part for part in found if set(self.parts) & set(part.lineage)]
        if found:
            self.parts = inner or self.parts + found
        elif is_gloss or self._may_be_heading(heading):
            self.unchecked = self.unchecked or not is_gloss
        else:
            self.parts = []
            self.false.append((self.reference.start, self.reference.end))

    def _may_be_heading(self, heading: Heading) -> bool:
        if self.contents.is_garbled or self.contents.has_lead_in(heading.text):
            return True
        own = self.contents.document
        others = (version for version in self.catalogue.versions(own.id) if version is not own)
        if self.catalogue.has_heading(others, heading.text):
            return False
        if heading.firmness is not Firmness.STATED and self.contents.is_about(
            heading.text, self.pages
        ):
            return True
        pieces = re.split(r" (?:and|&) | ?/ ?|: | [-–—›>] ", heading.text)
        if heading.firmness is Firmness.LOOSE or all(map(self.contents.headed, pieces)):
            return True
        if heading.firmness is Firmness.STATED:
            return heading.text in self.contents.text
        return plain(heading.text) in own.plain_text

    def _find_all(self, label: Label, outer: list[Part]) -> list[Part]:
        if label.ranged and len(label.numbers) == 2:
            joined = "-".join(number.text for number in label.numbers)
            if whole := self.contents.labelled(joined):
                return whole  # Section 2-101 is no range.
        found = [self._find(label, number, outer) for number in label.numbers]
        if label.ranged and found[0] and found[-1]:
            first, last = (self.contents.parts.index(parts[0]) for parts in (found[0], found[-1]))
            self.besides += self.contents.parts[first:last]
        return [part for parts in found for part in parts]

    def _find(self, label: Label, number: Number, outer: list[Part]) -> list[Part]:
        if label.family is Family.THING:
            found = self._find_thing(label, number.text)
        else:
            inner = self.contents.numbered_within(outer, number.text) if outer else []
            is_part = label.family is Family.PART
            found = (is_part and inner) or self.contents.numbered(label, number.text)
        found = found or self._holder_of_item(label, number.text)
        if label.family is Family.PART and not outer:
            headings_only = bool(found) or label.kind == "section"
            alike = self.contents.printed_as(number.text, headings_only=headings_only)
            self.besides += alike
            found = found or alike or self.contents.called(number.text)
        if label.family is Family.ANNEX and not found:
            found = self._annex_by_letter(label, number.text)
        if not found and self._may_exist(label, number.text, outer):
            self.unchecked = self.unchecked or label.family is not Family.THING
        elif not found:
            self.false.append((number.start, number.end))
        return found

    def _find_thing(self, label: Label, number: str) -> list[Part]:
        """Standard 3.1 is the clause 3.1, unless the document has a series of standards apart."""
        found = self.contents.called(number, label.kind) or self.contents.headed(
            f"{label.kind} {number}"
        )
        is_apart = number.isalnum() and self.contents.mentioned(label)
        if found or is_apart or not is_place(label):
            return found
        return self.contents.numbered(label._replace(family=Family.PART), number)

    def _annex_by_letter(self, label: Label, letter: str) -> list[Part]:
        """A document that speaks of its Appendix B may head it only "B. Forms"."""
        has_annexes = any(
            key[0] is Family.ANNEX for part in self.contents.parts for key in part.keys
        )
        if has_annexes or not letter.isalpha() or not self.contents.mentioned(label):
            return []
        lettered = self.contents.numbered_within(self.contents.parts[:1], letter)
        return [part for part in lettered if part.is_section]

    def _holder_of_item(self, label: Label, number: str) -> list[Part]:
        """For 3(a)(iv), a clause whose text has the items, in a line or nested in another way."""
        items = []
        while "(" in number[1:]:
            number, _, item = number.rpartition("(")
            items.append(re.escape(item.rstrip(").")))
            holders = self.contents.numbered(label, number)
            if holders:
                return [part for part in holders if _has_items(self.contents.reach(part), items)]
        return []

    def _may_exist(self, label: Label, number: str, outer: list[Part]) -> bool:
        is_mentioned = self.contents.mentions(label, number)
        if label.family is Family.THING:
            is_a_series = (
                label.kind not in _COUNTED_BY_EYE and len(self.contents.mentioned(label)) > 2
            )
            return is_mentioned or not is_a_series
        if label.family is Family.NOTE:
            return not any(paragraph.note for paragraph in self.contents.parts[0].paragraphs)
        if label.family is not Family.PART:
            return is_mentioned
        if number.startswith("(") or (outer and label.kind in _COUNTED_BY_EYE and number.isdigit()):
            return True
        if is_mentioned and (self.reference.headings or not self.reference.name):
            return True  # It may be a statute's, which a heading may name too.
        is_unnumbered = is_mentioned and len(steps(number)) > 1 and not self.contents.highest_number
        return is_unnumbered or self.contents.may_have_missed(number.partition("(")[0])


def _breadth(label: Label) -> int:
    """Outer places first, however the reference orders them."""
    if label.family is Family.ANNEX:
        return 0
    order = ["part", "chapter", "article", "section"]
    return 1 + order.index(label.kind) if label.kind in order else 1 + len(order)


def _has_items(paragraphs: Sequence[Paragraph], items: Sequence[str]) -> bool:
    text = " ".join(paragraph.text for paragraph in paragraphs)
    return all(re.search(rf"(?i)(?:^|[\s(]){item}\)|(?:^|\s){item}\. ", text) for item in items)
