"""Reads Markdown into sections, numbered as people cite them."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from markdown_it import MarkdownIt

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
_LETTERED_PARAGRAPH = re.compile(r"\(?(\w{1,3})\)\s")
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


def read_outline(markdown: str) -> list[Section]:
    """Sections in order, starting with an unnamed one for what precedes the first heading."""
    first = None
    if front := _FRONT_MATTER.match(markdown):  # Left by a site generator.
        markdown, first = markdown[front.end() :], _FIRST_SECTION.search(front[1])
    sections = [Section("")]
    levels = [_Level(0, sections[0], int(first[1]) - 1 if first else 0)]
    page = None
    for kind, depth, text in _blocks(markdown):
        if kind == "page":
            page = depth
        elif kind == "heading":
            while levels[-1].depth >= depth:
                levels.pop()
            levels[-1].children += 1
            sections.append(
                _open_section(" ".join(unmarked(text).split()), levels, counted=bool(first))
            )
            levels.append(_Level(depth, sections[-1]))
        else:
            _add_paragraph(sections[-1], Paragraph(text, page), item=depth)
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


def _add_paragraph(section: Section, paragraph: Paragraph, item: int) -> None:
    section.paragraphs.append(paragraph)
    text = paragraph.markup.lstrip("*_")
    if numbered := _NUMBERED_PARAGRAPH.match(text):
        section.clauses.add(numbered[0])
    elif section.number and (lettered := _LETTERED_PARAGRAPH.match(text)):
        section.clauses.add(f"{section.number}.{lettered[1]}")
    elif section.number and item:
        section.clauses.add(f"{section.number}.{item}")


def _blocks(markdown: str) -> Iterator[tuple[str, int, str]]:
    """Headings with their depth, paragraphs with their number in a list or 0, and pages."""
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
                row.append(token.content)
            case "inline":
                text = " ".join(token.content.split())
            case "fence" | "code_block":
                text = token.content.strip()
            case "html_block" if page := _PAGE.match(token.content):
                yield "page", int(page[1]), ""
            case "html_block":
                text = " ".join(_BLOCK_TAGS.sub(" ", token.content).split())
        if unmarked(text).strip():
            yield ("heading", depth, text) if depth else ("paragraph", item, text)
        if token.type == "inline":
            depth = item = 0


def unmarked(markup: str) -> str:
    """Without links' targets, tags and emphasis."""
    text = _MARKUP.sub("", markup)
    return html.unescape(text) if "&" in text else text
