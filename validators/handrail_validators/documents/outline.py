"""Reads Markdown into sections, numbered as people cite them."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from markdown_it import MarkdownIt

LABELS = (
    "section|article|clause|chapter|part|paragraph|appendix|annex|schedule|exhibit|rule|subsection"
)
_NUMBER = r"(?:\d{1,3}[A-Za-z]?|[A-Z]|[IVXL]{1,6})(?:[.-]\d{1,3}[A-Za-z]?)*"
_NUMBERED = re.compile(
    rf"(?:(?P<label>(?i:{LABELS})\s+|§\s*))?(?P<number>{_NUMBER})(?P<stop>[.):]?)(?:[\s–—-]+|$)"
)
_CLAUSE = re.compile(
    rf"(?P<label>(?i:{LABELS}) |§ ?)?(?P<number>{_NUMBER})(?P<stop>[.):]?)"
    r"(?:[ –—|-]+(?=[A-Z“\"(])|$|(?<=[.):]) )"
)
_LETTERED = re.compile(r"\(?(\w{1,3})\)\s|([a-z])\.\s")
_MARKUP = re.compile(
    r"\]\([^()\s]*(?: \"[^\"]*\")?\)|\{[#:][^}\n]*\}|</?[a-zA-Z][^<>@\n]*>|!?\[(?=[^\[\]]*\]\()"
    r"|[*`]+|\b_+|_+\b|\\(?=[^\w\s])"
)
_BLOCK_TAGS = re.compile(
    r"<!--[^>]*>|</?(?:table|t[rdh]|tbody|thead|div|p|img|br|[uo]l|li)\b[^<>]*>"
)
_PAGE = re.compile(r"<!-- page (\d{1,6}) -->")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:[\w-]+:.*\n)(?:.*\n)*?)---[ \t]*(?:\n|$)")
_FIRST_SECTION = re.compile(r"^section:\s*[\"']?(\d+)", re.MULTILINE)
_MARKDOWN = MarkdownIt("commonmark").enable("table").disable("inline")


@dataclass(frozen=True, slots=True)
class Paragraph:
    markup: str
    page: int | None = None


@dataclass(slots=True)
class Section:
    heading: str
    number: str | None = None
    parents: Sequence[str] = ()
    """The headings above it, outermost first."""
    paragraphs: list[Paragraph] = field(default_factory=list)
    clauses: set[str] = field(default_factory=set)
    """The numbers of its own numbered paragraphs and list items."""

    @property
    def text(self) -> str:
        return unmarked(
            " ".join([self.heading, *(paragraph.markup for paragraph in self.paragraphs)])
        )

    @property
    def label(self) -> str | None:
        """What to cite it by."""
        return self.number or self.heading or None


@dataclass(slots=True)
class _Level:
    depth: int
    section: Section
    children: int = 0


class _Block(NamedTuple):
    text: str
    page: int | None
    depth: int
    """Of a heading, or 0."""
    place: str
    """Its number in a list: 2.1 is the first item of the second."""
    lines: str
    """The text with its line breaks."""


def read_outline(markdown: str) -> list[Section]:
    """Sections in order, starting with an unnamed one for what precedes the first heading."""
    first = None
    if front := _FRONT_MATTER.match(markdown):  # Left by a site generator.
        markdown, first = markdown[front.end() :], _FIRST_SECTION.search(front[1])
    outline = _Outline(int(first[1]) if first else None)
    for block in _blocks(markdown):
        (outline.open_section if block.depth else outline.add_paragraph)(block)
    outline.add_running_numbers()
    return outline.sections


class _Outline:
    def __init__(self, first: int | None) -> None:
        """Given the number of the first, headings are numbered by their place."""
        self.sections = [Section("")]
        self._counted = first is not None
        self._levels = [_Level(0, self.sections[0], (first or 1) - 1)]
        self._clause: str | None = None
        """What a lettered item would belong to."""
        self._local: dict[str, list[tuple[Section, str]]] = {"headings": [], "items": []}
        """Numbers as written, where they may count only within their part or list."""

    def open_section(self, block: _Block) -> None:
        """Under "D.", the heading "3." is D.3."""
        levels, heading = self._levels, " ".join(unmarked(block.text).split())
        while levels[-1].depth >= block.depth:
            levels.pop()
        levels[-1].children += 1
        parent, found = levels[-1].section.number, _NUMBERED.match(heading)
        # "A Note on Fees" has no number; "A. Fees" and "Annex A" have.
        if found and (found["label"] or found["stop"] or not found["number"].isalpha()):
            own, heading = found["number"], heading[found.end() :]
            relative = not found["label"] and "." not in own
        else:
            own, relative = str(levels[-1].children) if self._counted else None, True
        parents = [level.section.heading for level in levels if level.section.heading]
        section = Section(heading.strip(" .:"), own, parents)
        if own and parent and relative:
            section.number = f"{parent}.{own}"
            self._local["headings"].append((section, own))
        elif own and parent and "." not in own:  # Section 2 of Article IV
            section.clauses.add(f"{parent}.{own}")
        self.sections.append(section)
        levels.append(_Level(block.depth, section))
        self._clause = section.number

    def add_paragraph(self, block: _Block) -> None:
        """Each of its lines may open a clause."""
        section = self.sections[-1]
        section.paragraphs.append(Paragraph(block.text, block.page))
        if block.place:
            self._local["items"].append((section, block.place))
            if section.number:
                section.clauses.add(f"{section.number}.{block.place}")
        for at, line in enumerate(unmarked(block.lines).split("\n")):
            found = _CLAUSE.match(line := " ".join(line.split()))
            if found and ("." in found["number"] or (not at and _titles_a_part(found, block))):
                self._clause = found["number"]
                section.clauses.add(self._clause)
            elif self._clause and (lettered := _LETTERED.match(line)):
                section.clauses.add(f"{self._clause}.{lettered[1] or lettered[2]}")

    def add_running_numbers(self) -> None:
        """Where numbering never starts again, the 7 under Part B is also plain 7."""
        taken = {section.number for section in self.sections if section.number}
        for found in self._local.values():
            numbers = {number for _, number in found}
            runs_on = len({id(section) for section, _ in found}) > 1 or not taken
            if len(numbers) == len(found) and runs_on:
                for section, number in found:
                    section.clauses.add(number)


def _titles_a_part(found: re.Match[str], block: _Block) -> bool:
    """A paragraph such as "Article 5" or "**3. Fees**", where no heading style was used."""
    return bool(found["label"] or (found["stop"] and block.text.startswith(("**", "__"))))


def _blocks(markdown: str) -> Iterator[_Block]:
    depth, place, page = 0, "", None
    counters: list[int] = []
    row: list[str] | None = None
    for token in _MARKDOWN.parse(markdown):
        text = ""
        match token.type:
            case "heading_open":
                depth = int(token.tag[1])
            case "ordered_list_open":
                counters.append(int(token.attrs.get("start", 1)) - 1)
            case "ordered_list_close":
                counters.pop()
            case "list_item_open" if token.info:
                counters[-1] += 1
                place = ".".join(map(str, counters))
            case "tr_open":
                row = []
            case "tr_close":
                text, row = " | ".join(row or ()), None
            case "inline" if row is not None:
                row.append(token.content)
            case "inline":
                text = " ".join(token.content.split())
            case "fence" | "code_block":
                text = token.content.strip()
            case "html_block" if marker := _PAGE.match(token.content):
                page = int(marker[1])
            case "html_block":
                text = " ".join(_BLOCK_TAGS.sub(" ", token.content).split())
        if unmarked(text).strip():
            yield _Block(
                text, page, depth, place, token.content if token.type == "inline" else text
            )
        if token.type == "inline":
            depth, place = 0, ""


def unmarked(markup: str) -> str:
    """Without links' targets, tags and emphasis."""
    text = _MARKUP.sub("", markup)
    return html.unescape(text) if "&" in text else text
