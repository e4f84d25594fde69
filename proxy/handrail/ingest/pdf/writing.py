"""Writes paragraphs, tables and notes as Markdown."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from handrail.ingest.markdown.inline import escape_opening
from handrail.ingest.pdf.blocks import Block, Paragraph, Table
from handrail.ingest.pdf.lines import Line, apart
from handrail.ingest.pdf.notes import MARK, Notes
from handrail.ingest.pdf.page import UNNAMED, Word
from handrail.ingest.pdf.spelling import Spelling
from handrail.ingest.pdf.tables import is_group_title
from handrail_validators.documents.grid import pipe_table
from handrail_validators.documents.markup import SUPERSCRIPTS
from handrail_validators.documents.numbering import is_label
from handrail_validators.text.sentences import sentence_starts

_MARKUP = re.compile(r"[\\`*]|\b_|_\b|<(?=[A-Za-z/!?])|\[(?=\^)|\](?=[(:])|&(?=#?\w+;)")
_LEADING_MARKS = re.compile(r"((?:\[\^[^\]]+\] ?)+)(\S+) ")
_LEADER = re.compile(r"(?:[.·] ?){5,}|…{3,}")


class Writer:
    def __init__(self, spelling: Spelling, notes: Notes) -> None:
        self._spelling = spelling
        self._notes = notes

    def markdown(self, blocks: list[Block], page_count: int) -> str:
        pages: dict[int, list[str]] = defaultdict(list)
        for block in blocks:
            if isinstance(block, Table):
                pages[block.page].append(self._table(block))
            else:
                for page, text in self._paragraph(block):
                    pages[page].append(text)
        for note in self._notes.found:
            pages[note.page].append(f"[^{note.mark}]: {self._text(note.lines)}")
        parts = []
        for number in range(1, page_count + 1):
            parts += [f"<!-- page {number} -->", *pages[number]]
        return "\n\n".join(parts)

    def _paragraph(self, paragraph: Paragraph) -> Iterator[tuple[int, str]]:
        """Its text on each page. A sentence stays whole on the page where it starts."""
        text, label = self._text(paragraph.lines), paragraph.lines[0].label
        if label and text.startswith(label):
            text = f"{label} {text.removeprefix(label).lstrip()}"
        if paragraph.depth:
            title = f"{paragraph.number} {_label_first(text)}".lstrip()
            yield paragraph.page, f"{'#' * paragraph.depth} {title}"
            return
        pages = {0: paragraph.page}  # By where their text starts.
        starts = sentence_starts(text) if paragraph.turns else []
        start, turn = 0, 0
        for at, page in paragraph.turns.items():
            turn += len(self._text(paragraph.lines[start:at]))
            start = at
            following = bisect_right(starts, max(turn, *pages))
            if following < len(starts):
                pages[starts[following]] = page
        first, *others = (text[a:b].strip() for a, b in pairwise([*pages, len(text)]))
        if opening := _opening(paragraph, first):
            yield paragraph.page, opening
        yield from zip(list(pages.values())[1:], others, strict=True)

    def _table(self, table: Table) -> str:
        titles = [row for row in table.headings if is_group_title(row)]
        headings = [row for row in table.headings if not is_group_title(row)]
        names, rows = [], []
        for at in range(table.width):
            cells = dict.fromkeys(row[at] for row in headings)
            names.append(" ".join(self._text(cell.lines) for cell in cells if cell.lines))
        for first, *others in titles + table.rows:
            # A row's heading is written once, however many columns it spans.
            values = ["" if cell is first else self._text(cell.lines) for cell in others]
            rows.append([self._text(first.lines), *values])
        return pipe_table(names, rows)

    def _text(self, lines: list[Line]) -> str:
        return self._spelling.join(self._line(line) for line in lines)

    def _line(self, line: Line) -> str:
        parts = []
        for last, word in zip([None, *line.words], line.words, strict=False):
            if last and apart(last, word):
                parts.append(" ")
            if line.raises(word):
                parts.append(self._superscript(word))
            elif last is None and line.bulleted and UNNAMED.match(word.text):
                parts.append("•")
            else:
                parts.append(_escaped(self._spelling.spaced(word)))
        return _LEADER.sub(" … ", "".join(parts)).strip().replace("  ", " ")

    def _superscript(self, word: Word) -> str:
        if word in self._notes.references:
            return "".join(f"[^{mark}]" for mark in MARK.findall(word.text))
        return _escaped(word.text.translate(SUPERSCRIPTS))


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _opening(paragraph: Paragraph, text: str) -> str:
    """The text with its margin number, label or bullet at the very start."""
    bulleted = paragraph.lines[0].bulleted
    if bulleted:
        text = text.removeprefix("\\")[1:].lstrip()
    text = escape_opening(_label_first(text))
    if paragraph.number:
        number = paragraph.number.removesuffix("*")
        stop = "" if "." in number else "."
        star = " \\*" if paragraph.number.endswith("*") else ""
        return f"{number}{stop} {text}{star}"
    return f"- {text}" if bulleted and text else text


def _label_first(text: str) -> str:
    """An amended paragraph may have its note's mark before its number."""
    found = _LEADING_MARKS.match(text)
    if found and is_label(found[2]):
        return f"{found[2]} {found[1].strip()}{text[found.end() :]}"
    return text
