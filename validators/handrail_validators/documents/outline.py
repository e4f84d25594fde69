"""Reads Markdown into sections, numbered as people cite them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it import MarkdownIt
from markdown_it.token import Token

LABELS = (
    "section|article|clause|chapter|part|paragraph|appendix|annex|schedule|exhibit|rule|subsection"
)
_NUMBER = r"(?:\d{1,3}[A-Za-z]?|[A-Z]|[IVXL]{1,6})(?:[.-]\d{1,3}[A-Za-z]?)*"
_NUMBERED = re.compile(
    rf"(?:(?P<label>(?i:{LABELS})\s+|§\s*))?(?P<number>{_NUMBER})(?P<stop>[.):]?)(?:[\s–—-]+|$)"
)
_NUMBERED_PARAGRAPH = re.compile(
    r"(?:\d{1,3}[A-Z]?|[A-Z])(?:\.\d{1,3}[A-Za-z]?)+(?=\.?\s+[A-Z“\"])"
)
_LETTERED_PARAGRAPH = re.compile(r"\((\w{1,3})\)\s")
_ATTRIBUTES = re.compile(r"\{[#:][^}]*\}")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n((?:[\w-]+:.*\n)(?:.*\n)*?)---[ \t]*(?:\n|$)")
_FIRST_SECTION = re.compile(r"^section:\s*[\"']?(\d+)", re.MULTILINE)
_MARKDOWN = MarkdownIt("commonmark").enable("table")


@dataclass(slots=True)
class Section:
    heading: str
    number: str | None = None
    parents: Sequence[str] = ()
    """The headings above it, outermost first."""
    paragraphs: list[str] = field(default_factory=list)
    clauses: set[str] = field(default_factory=set)
    """The numbers of its own numbered paragraphs and list items."""

    @property
    def label(self) -> str | None:
        """What to cite it by."""
        return self.number or self.heading or None


@dataclass(slots=True)
class _Level:
    depth: int
    section: Section
    children: int = 0


def read_outline(markdown: str) -> list[Section]:
    """Sections in order, starting with an unnamed one for what precedes the first heading."""
    first = None
    if front := _FRONT_MATTER.match(markdown):  # Left by a site generator.
        markdown, first = markdown[front.end() :], _FIRST_SECTION.search(front[1])
    sections = [Section("")]
    levels = [_Level(0, sections[0], int(first[1]) - 1 if first else 0)]
    for kind, depth, text in _blocks(markdown):
        if kind == "heading":
            while levels[-1].depth >= depth:
                levels.pop()
            levels[-1].children += 1
            sections.append(_open_section(text, levels, counted=bool(first)))
            levels.append(_Level(depth, sections[-1]))
        else:
            _add_paragraph(sections[-1], text, item=depth)
    return sections


def _open_section(heading: str, levels: list[_Level], *, counted: bool) -> Section:
    """Under "D.", the heading "3." is D.3. `counted` numbers a heading by its place."""
    parent, number = levels[-1].section.number, None
    found = _NUMBERED.match(heading)
    # "A Note on Fees" has no number; "A. Fees" and "Annex A" have.
    if found and (found["label"] or found["stop"] or not found["number"].isalpha()):
        number, heading = found["number"], heading[found.end() :]
        relative = not found["label"] and "." not in number
    else:
        number, relative = str(levels[-1].children) if counted else None, True
    if number and parent and relative:
        number = f"{parent}.{number}"
    parents = [level.section.heading for level in levels if level.section.heading]
    return Section(heading.strip(" .:"), number, parents)


def _add_paragraph(section: Section, text: str, item: int) -> None:
    section.paragraphs.append(text)
    if numbered := _NUMBERED_PARAGRAPH.match(text):
        section.clauses.add(numbered[0])
    elif section.number and (lettered := _LETTERED_PARAGRAPH.match(text)):
        section.clauses.add(f"{section.number}.{lettered[1]}")
    elif section.number and item:
        section.clauses.add(f"{section.number}.{item}")


def _blocks(markdown: str) -> Iterator[tuple[str, int, str]]:
    """Headings with their depth, and paragraphs with their number in an ordered list, or 0."""
    depth = item = 0
    counters: list[int] = []
    row: list[str] | None = None
    for token in _MARKDOWN.parse(markdown):
        text = ""
        match token.type:
            case "heading_open":
                depth = int(token.tag[1])
            case "ordered_list_open":
                counters.append(int(token.attrs.get("start", 1)))
            case "ordered_list_close":
                counters.pop()
            case "list_item_open" if token.info and len(counters) == 1:
                item, counters[0] = counters[0], counters[0] + 1
            case "tr_open":
                row = []
            case "tr_close":
                text, row = " | ".join(row or ()), None
            case "inline" if row is not None:
                row.append(_text_of(token))
            case "inline":
                text = _text_of(token)
            case "fence" | "code_block":
                text = token.content.strip()
            case "html_block":
                text = " ".join(re.sub(r"<!--.*?-->|<[^<>]*>", " ", token.content).split())
        if text:
            yield ("heading", depth, text) if depth else ("paragraph", item, text)
        if token.type == "inline":
            depth = item = 0


def _text_of(inline: Token) -> str:
    pieces = [
        " " if child.type.endswith("break") else child.content
        for child in inline.children or ()
        if child.type != "html_inline"
    ]
    return " ".join(_ATTRIBUTES.sub("", "".join(pieces)).split())
