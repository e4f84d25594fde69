"""Finds the parts of one document by number and by heading, and knows where it may be wrong."""

import re
from collections import defaultdict
from collections.abc import Sequence

from handrail_validators.citations.names import JOINTS
from handrail_validators.documents.document import Document
from handrail_validators.documents.markup import PAGE_MARKER
from handrail_validators.documents.numbering import ROMAN
from handrail_validators.documents.parts import Key, Paragraph, Part
from handrail_validators.documents.words import stem, words
from handrail_validators.lazy import cached_property
from handrail_validators.text.labels import NUMBER, Family, Label, labels, steps
from handrail_validators.text.number_words import roman

_LIKE_A_MARKER = re.compile(
    r"(?:(?<=[.:;] )|(?<= )(?=\S+$))(?P<after>\d{1,3})\*?(?= [A-Z]|$)"
    rf"|(?<![^\s|])(?P<before>{NUMBER})(?P<stop>[.)]?) ?(?=[A-Z(“\"|])"
)
"""Before a clause's first word, or after its last as a margin number."""
_LEAD_IN = re.compile(r"(?:\(?\w{1,4}(?:\.\d+)*[.)]? )??[\"“]?([A-Z][^.:|–—\"”]{2,80})")
_FEW_STRAY_SIGNS = 20
_NO_CLAUSES = (Family.NOTE, Family.DISPLAY)
_OWN_WORD = re.compile(rf"(?P<word>[A-Z][A-Za-z]+) (?P<number>{NUMBER})(?:$|[.:]| [-–—A-Z(])")
_PARAGRAPH_KINDS = ("paragraph", "margin", "subparagraph", "recital")


def keys_of(name: str) -> list[str]:
    """The words by which names and headings are compared."""
    return [stem(word) for word in words(name) if word not in JOINTS and word not in ("s", "our")]


class Contents:
    def __init__(self, document: Document) -> None:
        self.document = document
        self.parts = document.outline.parts
        self._by_key: defaultdict[Key, list[Part]] = defaultdict(list)
        self._by_label: defaultdict[str, list[Part]] = defaultdict(list)
        for part in self.parts:
            self._by_label[part.label].append(part)
            for key in part.keys:
                self._by_key[key].append(part)

    def labelled(self, label: str) -> list[Part]:
        """Those that Handrail itself calls so."""
        return self._by_label.get(label, []) if label else []

    def numbered(self, label: Label, number: str) -> list[Part]:
        """B(5) and b.5 are B.5, 11A may be 11(A), and Article 4 is Article IV."""
        spellings = _spellings(steps(number))
        if not any((label.family, (two,)) in self._by_key for two in ("2", "ii")):
            spellings = spellings[:1]  # Its I and V are letters.
        spellings.append(steps(re.sub(r"(?<=\d)(?=[A-Za-z])", ".", number)))
        for path in spellings:
            found = self._by_key.get((label.family, path), [])
            if path != spellings[0]:
                found = [part for part in found if part.is_section]
            if found:
                # A document may have both a section 5 and a paragraph 5.
                wants_section = label.kind not in _PARAGRAPH_KINDS
                liked = [part for part in found if part.is_section == wants_section]
                return found if label.kind == "section" or not liked else liked
        return []

    def numbered_within(self, outer: Sequence[Part], number: str) -> list[Part]:
        """As in "Annex 2, paragraph 3(a)", where the numbers start again."""
        path, within = steps(number), set(outer)
        return [
            part
            for part in self.parts
            if part.number[-1:] == path[-1:]
            and not any((family, part.number) in part.keys for family in _NO_CLAUSES)
            and _printed_path(part)[-len(path) :] == path
            and not within.isdisjoint(part.lineage[1:])
        ]

    def called(self, number: str, word: str = "") -> list[Part]:
        """Those that the document numbers with a word of its own, as in "Standard 3: Food"."""
        return [part for own, part in self._called.get(steps(number), ()) if word in ("", own)]

    def printed_as(self, number: str, *, headings_only: bool) -> list[Part]:
        """Where numbers start again, people still cite "clause 12" for the 12 of Part E."""
        if "." in number or not number[0].isdigit():
            return []
        found = self.numbered_within(self.parts[:1], number)
        plain_ones = (part for part in found if len(part.number) == 1)  # Not the 12 of 4.12.
        return [part for part in plain_ones if part.is_section or not headings_only]

    def headed(self, heading: str) -> list[Part]:
        """Those with this heading, or else with the shortest one that has all of its words."""
        keys = set(keys_of(heading)) - {"section"}
        fits = [(own, part) for own, part in self._headings if keys and keys <= own]
        shortest = min((len(own) for own, _ in fits), default=0)
        return [part for own, part in fits if len(own) == shortest]

    def reach(self, part: Part) -> list[Paragraph]:
        """All up to the next number of its sort, since a false heading may have cut it short."""
        found = dict.fromkeys(part.paragraphs)
        if part.number and part.keys:
            is_arabic = part.number[0][0].isdigit()
            for later in self.parts[self.parts.index(part) + 1 :]:
                is_alike = later.number and later.number[0][0].isdigit() == is_arabic
                if is_alike and later.keys and part not in later.lineage:
                    break
                if later.is_section:
                    found.update(dict.fromkeys(later.paragraphs))
        return list(found)

    def has_heading(self, heading: str) -> bool:
        """Exactly, but for case and endings."""
        keys = set(keys_of(heading))
        return any(keys == set(keys_of(part.heading)) for part in self.headed(heading))

    def has_lead_in(self, heading: str) -> bool:
        """Whether a paragraph or a row opens with it, as with a heading that was not marked."""
        return tuple(keys_of(heading)) in self._lead_ins

    def is_about(self, topic: str, pages: set[int]) -> bool:
        """Whether those pages have all of its words."""
        text = " ".join(p.text for p in self.parts[0].paragraphs if p.page in pages)
        headings = " ".join(part.heading for part in self.parts if part.page in pages)
        return bool(text) and set(keys_of(topic)) <= set(keys_of(f"{text} {headings}"))

    def mentions(self, label: Label, number: str) -> bool:
        """Whether its text speaks of it, be it a part of this document or of a statute."""
        return steps(number) in self.mentioned(label)

    def mentioned(self, label: Label) -> set[tuple[str, ...]]:
        """The numbers that its text gives to labels of this sort."""
        return self._mentioned.get(_sort_of(label), set())

    def may_have_missed(self, number: str) -> bool:
        """Whether the number stands in the text like a clause's, though the outline lacks it."""
        path = steps(number)
        inner = self._by_key.get((Family.PART, path[1:]), []) if len(path) == 2 else []
        if not path[0].isdigit() and any(_printed_path(part) == path[1:] for part in inner):
            return self._is_known(path[:1])  # Both headings were found, but not how they nest.
        if path not in self._loose_numbers or (Family.PART, path) in self._by_key:
            return False
        if len(path) > 1 or not path[0].isdigit():
            return True
        count = int(path[0])
        return any(self._is_known((str(count + step),)) for step in (-2, -1, 1, 2))

    @cached_property
    def highest_number(self) -> int:
        firsts = (path[0] for _, path in self._by_key if path)
        return max((int(first) for first in firsts if first.isdecimal()), default=0)

    @cached_property
    def last_page(self) -> int:
        """0 for a document without pages."""
        return max(map(int, PAGE_MARKER.findall(self.document.text)), default=0)

    @cached_property
    def is_garbled(self) -> bool:
        """Letters that could not be read stand in its words, so no word is surely absent."""
        return self.document.text.count("\N{REPLACEMENT CHARACTER}") > _FEW_STRAY_SIGNS

    def _is_known(self, path: tuple[str, ...]) -> bool:
        return path in self._loose_numbers or (Family.PART, path) in self._by_key

    @cached_property
    def _called(self) -> dict[tuple[str, ...], list[tuple[str, Part]]]:
        found = defaultdict(list)
        for part in self.parts:
            if own := _OWN_WORD.match(part.heading):
                found[steps(own["number"])].append((own["word"].lower(), part))
        return found

    @cached_property
    def _headings(self) -> list[tuple[set[str], Part]]:
        return [
            ({*keys_of(part.heading), *keys_of(part.label if part.keys else "")}, part)
            for part in self.parts
            if part.heading
        ]

    @cached_property
    def text(self) -> str:
        lines = []
        for section in self.document.sections:
            lines += [section.heading, *(paragraph.text for paragraph in section.paragraphs)]
        return "\n".join(lines)

    @cached_property
    def _lead_ins(self) -> set[tuple[str, ...]]:
        openings = (_LEAD_IN.match(cell.strip()) for cell in re.split("[|\n]", self.text))
        return {tuple(keys_of(opening[1])) for opening in openings if opening}

    @cached_property
    def _mentioned(self) -> dict[object, set[tuple[str, ...]]]:
        found: defaultdict[object, set[tuple[str, ...]]] = defaultdict(set)
        for label in labels(self.text):
            found[_sort_of(label)].update(steps(number.text) for number in label.numbers)
        return found

    @cached_property
    def _loose_numbers(self) -> set[tuple[str, ...]]:
        found = {part.number for part in self.parts if not part.label}
        for line in self.text.split("\n"):
            cited = {number.start for label in labels(line) for number in label.numbers}
            for marker in _LIKE_A_MARKER.finditer(line):
                path = steps(marker["before"] or marker["after"])
                if marker.start() in cited or (marker.start() == 0 and marker["stop"]):
                    continue  # A cross-reference, or an item that the outline has placed.
                if marker["after"] or marker["stop"] or len(path) > 1 or marker.start() == 0:
                    found.add(path)
        return found


def _sort_of(label: Label) -> object:
    return label.kind if label.family in (Family.THING, Family.DISPLAY) else label.family


def _spellings(path: tuple[str, ...]) -> list[tuple[str, ...]]:
    first, rest = path[0], path[1:]
    if first in ROMAN:
        return [path, (str(ROMAN[first]), *rest)]
    if first.isdecimal() and int(first) < 40:
        return [path, (roman(int(first)).lower(), *rest)]
    return [path]


def _printed_path(part: Part) -> tuple[str, ...]:
    return tuple(step for outer in reversed(part.lineage) for step in outer.number)
