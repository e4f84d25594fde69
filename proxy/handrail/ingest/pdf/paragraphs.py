"""Joins lines into paragraphs, also from one column or page to the next."""

import math
import re
import unicodedata
from collections import Counter, defaultdict
from itertools import pairwise

from handrail.ingest.pdf.blocks import Block, Column, Paragraph, Table
from handrail.ingest.pdf.lines import Line
from handrail.ingest.pdf.page import Word

_LIST_GOES_ON = re.compile(r"[,;] (?:and|or|and/or)$")
_AMOUNT = re.compile(r"\d+\.\d+ [a-z]")
"""As in "7.5 hours", which looks like a label."""
_ROOM_TO_SPARE = 100
"""In points: enough for a heading and some lines under it."""


def blocks_of(columns: list[Column], margin_numbers: dict[Word, str]) -> list[Block]:
    leading = _leading(columns)
    blocks: list[Block] = []
    right = 0.0  # Of the column that has the last line.
    for column in columns:
        for at, item in enumerate(column.items):
            if isinstance(item, Table):
                blocks.append(item)
                continue
            last = blocks[-1] if blocks else None
            number = next((margin_numbers[w] for w in item.words if w in margin_numbers), "")
            if not isinstance(last, Paragraph) or number:
                blocks.append(Paragraph(column.page, [item], number))
            elif at == 0 and _runs_over(last, item, right):
                if column.page != max(last.turns.values(), default=last.page):
                    last.turns[len(last.lines)] = column.page
                last.lines.append(item)
            elif at > 0 and _continues(last, item, right, leading):
                last.lines.append(item)
            else:
                blocks.append(Paragraph(column.page, [item]))
            right = column.right
    _mark_page_breaks(blocks, columns)
    return blocks


def _mark_page_breaks(blocks: list[Block], columns: list[Column]) -> None:
    ends: dict[int, float] = {}
    for column in columns:
        bottom = max((item.box.bottom for item in column.items), default=-math.inf)
        ends[column.page] = max(bottom, ends.get(column.page, bottom))
    lowest = max(ends.values(), default=0)
    for last, block in pairwise(blocks):
        if isinstance(block, Paragraph) and block.page > last.page:
            runs_over = isinstance(last, Paragraph) and block.page in last.turns.values()
            room = lowest - ends.get(block.page - 1, -math.inf)
            block.after_page_break = room > _ROOM_TO_SPARE and not runs_over


def _leading(columns: list[Column]) -> dict[float, float]:
    """For each size of type, the usual distance between the lines of one sentence."""
    distances: dict[float, Counter[int]] = defaultdict(Counter)
    for column in columns:
        for a, b in pairwise(column.items):
            if isinstance(a, Line) and isinstance(b, Line) and _mid_sentence(a, b):
                distances[b.style.size][round(b.baseline - a.baseline)] += 1
    return {size: counts.most_common(1)[0][0] for size, counts in distances.items()}


def _mid_sentence(last: Line, line: Line) -> bool:
    if last.stops or line.bulleted:
        return False
    if line.label:
        return bool(_AMOUNT.match(line.text)) and len(line.pieces) == 1
    figure = line.text[0].isdigit() or unicodedata.category(line.text[0]) == "Sc"
    return line.text[0].islower() or (figure and last.words[-1].text.islower() and not line.bold)


def _is_full(last: Line, line: Line, right: float) -> bool:
    """Whether the last line had no room for this one's first word."""
    slack = max(2 * last.style.size, 0.12 * (right - last.box.left))
    return last.box.right + line.words[0].box.width + slack > right


def _changes_style(paragraph: Paragraph, line: Line, full: bool) -> bool:
    last = paragraph.lines[-1]
    if abs(last.style.size - line.style.size) > 0.12 * line.style.size:
        return True
    if last.style.coloured and not line.style.coloured and len(paragraph.lines) == 1 and not full:
        return True
    if last.bold and not line.words[0].style.bold:
        return paragraph.lines[0].bold and not (full and _mid_sentence(last, line))
    return line.bold and not last.words[-1].style.bold and (last.stops or not full)


def _starts_item(paragraph: Paragraph, line: Line, full: bool) -> bool:
    """A sentence may also wrap just before "(a)" or "4.2", where it refers to them."""
    last = paragraph.lines[-1]
    if line.bulleted:
        return line.text[0] not in "-–" or last.stops or not full or paragraph.lines[0].bulleted
    if not line.label or _mid_sentence(last, line):
        return False
    tabbed = len(line.pieces) > 1 and line.pieces[0].text == line.label
    if last.stops or not full or tabbed or _LIST_GOES_ON.search(last.text):
        return True
    first = paragraph.lines[0]
    # Labels line up on the left, but Roman numerals often on the right.
    a, b = first.words[0].box, line.words[0].box
    if first.label and min(abs(a.left - b.left), abs(a.right - b.right)) < 2:
        return last is first or last.box.left > line.box.left + 2
    return False


def _runs_over(paragraph: Paragraph, line: Line, right: float) -> bool:
    """Whether a column's first line finishes a sentence from the column before."""
    last = paragraph.lines[-1]
    full = _is_full(last, line, right)
    if _changes_style(paragraph, line, full) or _starts_item(paragraph, line, full):
        return False
    if line.tag.role != last.tag.role:
        return False
    return line.text[0].islower() or (full and not last.stops)


def _continues(paragraph: Paragraph, line: Line, right: float, leading: dict[float, float]) -> bool:
    last, size = paragraph.lines[-1], line.style.size
    full = _is_full(last, line, right)
    gap = line.baseline - last.baseline
    tagged = bool(line.tag.block and last.tag.block)
    together = tagged and line.tag.block == last.tag.block
    if last.text == last.label and len(paragraph.lines) == 1 and not line.label:
        return gap < 3 * size  # A label on a line of its own.
    if together and full and not last.stops and not line.bulleted and gap < 2.5 * size:
        return True
    if _starts_item(paragraph, line, full) or _changes_style(paragraph, line, full):
        return False
    if _mid_sentence(last, line):
        return gap < 2.6 * size or gap < 1.2 * leading.get(size, 0)
    if gap > 1.2 * max(leading.get(size, 0), 1.2 * size):
        return False
    if full and not last.stops and len(last.words) > 8:
        return True  # Some programs tag each line as a paragraph.
    if tagged:
        return together and (full or last.bold == line.bold)
    if last.bold and line.bold and not last.stops:  # A title, broken where it looks best.
        return full or abs(last.box.x - line.box.x) < size
    return full and not _is_indented(paragraph, line)


def _is_indented(paragraph: Paragraph, line: Line) -> bool:
    """Whether a change of indent after the end of a sentence starts a paragraph."""
    last = paragraph.lines[-1]
    shifted = abs(line.box.left - last.box.left) > 0.7 * line.style.size
    return last.stops and shifted and len(paragraph.lines) > 1
