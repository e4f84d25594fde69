"""Decides which paragraphs are headings, and how they nest."""

import re
from collections import defaultdict
from dataclasses import dataclass

from handrail.ingest.pdf.blocks import Block, Paragraph, Table
from handrail.ingest.pdf.lines import letters
from handrail.ingest.pdf.page import Bookmark, Style

_DIVISIONS = "part|title|chapter|section|article|schedule|annex|annexure|appendix|exhibit"
_DIVISION = re.compile(rf"(?i:({_DIVISIONS}))[ –—-]+(?:\d+[A-Z]?|[IVXL]+|[A-Z])\b[ .:–—-]*")
_ATTACHMENTS = {"schedule", "annex", "annexure", "appendix", "exhibit"}
_DECIMAL = re.compile(r"(\d{1,3}(?:\.\d{1,3})*)[A-Z]?\.?(?= |[A-Z][a-z])")
_CAPTION = re.compile(r"(?:table|figure|fig\.|chart) [\dA-Z]+\b", re.IGNORECASE)
_MOST_WORDS = 20
_DEEPEST = 6


@dataclass(frozen=True, slots=True)
class _Heading:
    style: Style
    capitals: bool
    level: int
    """As a bookmark or a tag gives it, or 0."""
    scheme: str
    """How it is numbered: "chapter", "1.1", "A.", "(a)" and so on, or not at all."""
    number: tuple[int, ...]
    """The parts of a decimal number."""
    label: str


def mark_headings(blocks: list[Block], bookmarks: list[Bookmark], body: Style) -> list[Block]:
    """Sets their depths. "Chapter 2" and the title under it become one heading."""
    bookmarked: dict[int, dict[str, int]] = defaultdict(dict)
    for bookmark in bookmarks:
        bookmarked[bookmark.page][letters(bookmark.title)] = bookmark.depth
    levels: dict[int, int] = {}  # Of the headings, by their place in `marked`.
    marked: list[Block] = []
    for block, following in zip(blocks, [*blocks[1:], None], strict=False):
        if isinstance(block, Paragraph):
            level = _declared_level(block, bookmarked[block.page])
            if _is_heading(block, following, level, body):
                last = marked[-1] if len(marked) - 1 in levels else None
                if isinstance(last, Paragraph) and _completes(block, last):
                    last.lines += block.lines
                    continue
                levels[len(marked)] = level
        marked.append(block)
    above: list[_Heading] = []
    lesser = _lesser_cover_lines(marked, levels)
    for at, block in enumerate(marked):
        if isinstance(block, Paragraph) and at in levels and at not in lesser:
            heading = _describe(block, levels[at], above)
            above = [*_parents(heading, above), heading]
            block.depth = min(len(above), _DEEPEST)
    return marked


def _lesser_cover_lines(blocks: list[Block], levels: dict[int, int]) -> list[int]:
    """Of the large lines before the first text, only the largest is a heading: the title."""
    cover: dict[int, float] = {}
    for at, block in enumerate(blocks):
        if block.page > 1:
            break
        if isinstance(block, Table) or (at not in levels and _is_text(block)):
            if blocks[-1].page == 1 or isinstance(block, Paragraph) or len(block.rows) > 12:
                cover.pop(at - 1, None)  # That one heads the text.
                break
        elif at in levels and not _is_numbered(block):
            cover[at] = block.lines[0].style.size
    title = max(cover, key=cover.__getitem__, default=None)
    return [at for at in cover if at != title]


def _is_text(paragraph: Paragraph) -> bool:
    return paragraph.lines[-1].stops or len(paragraph.text.split()) > 2 * _MOST_WORDS


def _is_numbered(paragraph: Paragraph) -> bool:
    text = paragraph.text
    return bool(paragraph.lines[0].label or _DECIMAL.match(text) or _DIVISION.match(text))


def _declared_level(paragraph: Paragraph, bookmarked: dict[str, int]) -> int:
    role = paragraph.lines[0].tag.role
    if role.startswith("H"):
        return int(role[1])
    unnumbered = paragraph.text.partition(" ")[2] if paragraph.lines[0].label else paragraph.text
    return bookmarked.get(letters(paragraph.text)) or bookmarked.get(letters(unnumbered), 0)


def _is_heading(paragraph: Paragraph, following: Block | None, level: int, body: Style) -> bool:
    first, text = paragraph.lines[0], paragraph.text
    words = len(text.split())
    if paragraph.number or first.bulleted or len(letters(text)) < 2 or paragraph.turns:
        return False
    sentence = text.endswith((".", ";", ",")) and words > 8
    if level:  # Authors also give heading styles to whole paragraphs.
        return words <= 2 * _MOST_WORDS and not (sentence and not first.bold)
    title = text.removeprefix(first.label).lstrip()
    if sentence or words > _MOST_WORDS or len(paragraph.lines) > 3 or following is None:
        return False
    if title[:1].islower() or text.endswith((",", ";")) or _CAPTION.match(text):
        return False
    if first.style.size >= 1.15 * body.size:
        return True
    if first.style.size < 0.85 * body.size:
        return False
    numbered = _is_numbered(paragraph)
    if all(line.bold for line in paragraph.lines) and not body.bold:
        return numbered or not text.endswith(".")
    if paragraph.lines[-1].stops or len(paragraph.lines) > 1:
        return False
    if _DIVISION.fullmatch(text) or (numbered and first.style.size > body.size + 0.5):
        return True
    alone = len(first.pieces) <= 1 + numbered
    return alone and isinstance(following, Paragraph) and _heads(paragraph, following, body)


def _heads(paragraph: Paragraph, following: Paragraph, body: Style) -> bool:
    """Whether a line that is neither large nor bold is still the title of what follows."""
    line, text = paragraph.lines[0], paragraph.text
    label = following.lines[0].label
    if _DECIMAL.match(text) or _DIVISION.match(text):
        own = text.split()[0].removesuffix(".")
        introduces = label.startswith(f"{own}.") or (not label and _is_text(following))
        capitalised = all(word[0].isupper() for word in text.split()[1:] if len(word) > 4)
        if introduces and len(text.split()) <= 8 and (capitalised or line.style.italic):
            return True
    coloured = all(word.style.coloured for word in line.words) and not body.coloured
    link = any(sign in text for sign in ("@", "://", "www."))
    capitals = text.isupper() and len(letters(text)) > 5
    return (capitals or (coloured and not link)) and len(following.text.split()) > _MOST_WORDS / 2


def _completes(paragraph: Paragraph, last: Paragraph) -> bool:
    """Whether it is the rest of the heading before it, which was typed as two paragraphs."""
    if _is_numbered(paragraph) or last.page != paragraph.page:
        return False
    if _DIVISION.fullmatch(last.text):
        return True
    a, b = last.lines[-1], paragraph.lines[0]
    centred = paragraph.page == 1 and abs(a.box.x - b.box.x) < 3 < abs(a.box.left - b.box.left)
    alike = a.style == b.style and a.tag.role == b.tag.role
    close = 0 < b.baseline - a.baseline < (2.5 if centred else 1.7) * a.style.size
    return alike and close and (centred or a.style.size > 14)


def _describe(paragraph: Paragraph, level: int, above: list[_Heading]) -> _Heading:
    first, text = paragraph.lines[0], paragraph.text
    number: tuple[int, ...] = ()
    if division := _DIVISION.match(text):
        scheme = division[1].lower()
    elif decimal := _DECIMAL.match(text):
        number = tuple(map(int, decimal[1].removesuffix(".0").split(".")))
        scheme = ".".join("1" * len(number))
    else:
        scheme = _scheme(first.label, above)
    return _Heading(first.style, text.isupper(), level, scheme, number, first.label)


def _scheme(label: str, above: list[_Heading]) -> str:
    """The first label of its series. "I." is a letter after "H.", and otherwise a numeral."""
    counter = label.strip("().")
    if not counter.isalpha():
        return re.sub(r"\d+", "1", re.sub("[A-Z]", "A", label))
    roman = set(counter.lower()) <= set("ivx")
    if roman and len(counter) == 1:
        before = label.replace(counter, chr(ord(counter) - 1))
        roman = all(heading.label != before for heading in above)
    start = "i" if roman else "a"
    return label.replace(counter, start.upper() if counter.isupper() else start)


def _parents(heading: _Heading, above: list[_Heading]) -> list[_Heading]:
    """Which of the open headings stay open. Numbers tell most surely, then levels, then type."""
    for at in reversed(range(len(above))):
        if _follows(heading, above[at]):
            return above[:at]
    for at in reversed(range(len(above))):
        other = above[at]
        if other.number and heading.number[: len(other.number)] == other.number != heading.number:
            return above[: at + 1]
        if _are_siblings(heading, other):
            return above[:at]
        numbered = other.number or other.scheme.isalpha()
        if numbered and not heading.scheme and not _closes(heading, other):
            break  # "Note" or "Exclusions" does not end the numbered section that it is in.
    kept = list(above)
    while kept and _closes(heading, kept[-1]):
        kept.pop()
    return kept


def _follows(heading: _Heading, other: _Heading) -> bool:
    """Whether its number is the next after the other's."""
    if other.number:
        return heading.number == (*other.number[:-1], other.number[-1] + 1)
    if heading.scheme != other.scheme or len(heading.label) != len(other.label):
        return False
    return sum(map(ord, heading.label)) == sum(map(ord, other.label)) + 1


def _are_siblings(heading: _Heading, other: _Heading) -> bool:
    if heading.scheme != other.scheme:
        return False
    if len(heading.number) > 1 or heading.scheme.isalpha():
        return True
    if heading.level and other.level:
        return heading.level == other.level
    if heading.number == (1,) or (heading.label and heading.label == heading.scheme):
        return heading.label == other.label  # Otherwise a new series, inside the other.
    return heading.style == other.style and (
        bool(heading.scheme) or heading.capitals == other.capitals
    )


def _closes(heading: _Heading, other: _Heading) -> bool:
    if heading.level and other.level and heading.level != other.level:
        return heading.level < other.level
    if heading.scheme in _ATTACHMENTS:
        return bool(other.scheme) or other.style.size <= heading.style.size
    if heading.number and other.number:
        return len(heading.number) < len(other.number) or len(heading.number) > 1
    if other.scheme.isalpha() and not heading.scheme.isalpha():
        return heading.style.size > other.style.size + 1
    if abs(heading.style.size - other.style.size) > 0.5:
        return heading.style.size > other.style.size
    if heading.scheme.isalpha():
        return not other.scheme.isalpha()
    if heading.level and not other.level:
        return True
    if heading.capitals != other.capitals and not (heading.scheme and not other.scheme):
        return heading.capitals and not (other.scheme and not heading.scheme)
    return bool(heading.number) and not other.scheme
