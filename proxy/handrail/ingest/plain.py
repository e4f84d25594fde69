"""Reads plain text, finding its headings, items and tables as a person would."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from handrail.ingest.converted import Converted
from handrail.ingest.markdown.blocks import BULLET, Block, Cell, Paragraph, Row, Table, Verbatim
from handrail.ingest.markdown.contents import typed_contents
from handrail.ingest.markdown.headings import is_title_case
from handrail.ingest.markdown.inline import escape, is_rule
from handrail.ingest.markdown.writing import write
from handrail_validators.documents.numbering import (
    CLAUSE_ENDS,
    Marker,
    decimal,
    division,
    opens_item,
    read_markers,
)

_BULLET = re.compile(r"[-*+•·▪] ")
_COLUMN_GAP = re.compile(r"(?<=\S) {2,}(?=\S)")
_FEWEST_UNDERLINED = 3
_LONGEST_HEADING = 12
_LONGEST_WRAPPED_LINE = 120


def read_plain(text: str) -> Converted:
    """A form feed starts a page."""
    lines = text.rstrip().replace("\f", "\n\f\n").split("\n")
    entries = typed_contents(lines)
    blocks: list[Block] = []
    pages = "\n".join(line for at, line in enumerate(lines) if at not in entries).split("\f")
    for number, page in enumerate(pages, 1):
        if len(pages) > 1:
            blocks.append(Verbatim(f"<!-- page {number} -->"))
        for is_filled, group in groupby(page.split("\n"), lambda line: bool(line.strip())):
            if is_filled:
                blocks += _blocks(list(group))
    _keep_to_underlining(blocks)
    return write(blocks)


def _keep_to_underlining(blocks: list[Block]) -> None:
    """Where a text underlines its main headings, other short lines are items or names."""
    headings = [block for block in blocks if isinstance(block, Paragraph) and block.depth]
    if sum(heading.bold for heading in headings) >= _FEWEST_UNDERLINED:
        for heading in headings:
            if not heading.bold and len(decimal(heading.text)) < 2:
                heading.depth = 0


def _blocks(lines: list[str]) -> Iterator[Block]:
    """Of lines with no empty one between them. A table may have a line that introduces it."""
    for start in (0, 1):
        if table := _table(lines[start:]):
            yield from _paragraphs(lines[:start])
            yield table
            return
    yield from _paragraphs(lines)


def _table(lines: list[str]) -> Table | None:
    lines = [line.rstrip(" ") for line in lines if not is_rule(line)]
    if len(lines) < 2 or all(_is_item(_spaced(line)) for line in lines):
        return None
    for rows in (
        [line.strip().strip("|").split("|") for line in lines],
        [line.split("\t") for line in lines],
        [re.split("\t+", line.strip()) for line in lines],
        _aligned(lines),
    ):
        filled = [[cell for cell in row if cell.strip()] for row in rows]
        if len(set(map(len, rows))) == 1 and min(map(len, filled)) > 1:
            return Table([Row(list(map(_cell, row))) for row in rows])
    return None


def _aligned(lines: list[str]) -> list[list[str]]:
    """Cells between wide gaps, if the gaps line up. Two spaces after a sentence do not."""
    gaps = [list(_COLUMN_GAP.finditer(line)) for line in lines]
    for column in zip(*gaps, strict=False):
        if max(gap.start() for gap in column) >= min(gap.end() for gap in column):
            return []
    return [_COLUMN_GAP.split(line.strip()) for line in lines]


def _cell(text: str) -> Cell:
    return Cell([Paragraph(escape(_spaced(text)))] if text.strip() else [])


def _paragraphs(lines: Sequence[str]) -> Iterator[Paragraph]:
    open_lines: list[str] = []
    texts = list(map(_spaced, lines))
    for text, following in zip(texts, [*texts[1:], ""], strict=False):
        is_apart = not open_lines or _ends_clause(open_lines[-1])
        in_list = open_lines and _are_sibling_items(open_lines[0], text)
        depth = _heading_depth(text, following) if is_apart and not in_list else 0
        if open_lines and (depth or is_rule(text) or _opens_paragraph(text, open_lines)):
            yield _paragraph(open_lines)
            open_lines = []
        if depth:
            yield Paragraph(escape(text), depth=depth, bold=is_rule(following))
        elif not is_rule(text):
            open_lines.append(text)
    if open_lines:
        yield _paragraph(open_lines)


def _opens_paragraph(text: str, open_lines: list[str]) -> bool:
    """A wrapped line can start with a number too, but only in the middle of a sentence."""
    previous = open_lines[-1]
    if _is_item(text):
        in_list = _BULLET.match(open_lines[0]) or opens_item(previous)
        return bool(in_list) or _ends_clause(previous)
    return len(previous) > _LONGEST_WRAPPED_LINE and _ends_clause(previous)


def _paragraph(lines: list[str]) -> Paragraph:
    text = " ".join(lines)
    if bullet := _BULLET.match(text):
        return Paragraph(escape(text[bullet.end() :]), BULLET)
    return Paragraph(escape(text))


def _heading_depth(text: str, following: str) -> int:
    if not any(map(str.isalpha, text)) or len(text.split()) > _LONGEST_HEADING:
        return 0
    is_underlined, stands_alone = is_rule(following), not following
    if marker := _marker(text):
        name = marker.rest
        is_sentence = name.endswith((",", ";", ":")) or name[:1].islower()
        is_title = is_title_case(name) or (stands_alone and not name.endswith("."))
        in_list = _are_sibling_items(following, text)
        if is_underlined or (is_title and not is_sentence and not in_list):
            return 2 + marker.number.count(".")
        return 0
    if is_underlined:
        return 1 if following.startswith("=") else 2
    if _is_item(text) or text.endswith((".", ":", ";", ",")) or ": " in text:
        return 0
    is_title = text[0].isupper() and stands_alone and is_title_case(text)
    return 2 if is_title or (text.isupper() and not following.isupper()) else 0


def _marker(text: str) -> Marker | None:
    """The number of what may be a heading, as 4.1, "B." and "Part 2" are, but (a) is not."""
    for marker in read_markers(text, is_heading=True):
        is_lettered = not (marker.word or marker.is_item) and marker.number[0].isalpha()
        if is_lettered or decimal(text) or division(text):
            return marker
    return None


def _are_sibling_items(item: str, other: str) -> bool:
    return opens_item(item) and len(decimal(item)) == len(decimal(other))


def _is_item(text: str) -> bool:
    return bool(_BULLET.match(text) or opens_item(text))


def _ends_clause(line: str) -> bool:
    return line.endswith((*CLAUSE_ENDS, "!", "?", ")"))


def _spaced(line: str) -> str:
    return " ".join(line.split())
