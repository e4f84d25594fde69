"""Puts a page's text in reading order, column by column."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from handrail.ingest.pdf.blocks import Column, Table
from handrail.ingest.pdf.lines import Line, fragments, lines_of, words_of
from handrail.ingest.pdf.page import Page, around

_Item = Line | Table
_NARROWEST = 7
"""In ems, the width of a column of prose."""


class _Split(NamedTuple):
    above: list[_Item]
    left: list[_Item]
    right: list[_Item]
    below: list[_Item]


def columns_of(page: Page, tables: list[Table]) -> list[Column]:
    items: list[_Item] = [*fragments(page.words), *tables]
    parts = list(_parts(sorted(items, key=lambda item: item.box.top)))
    columns = []
    for part in parts:
        box = around(item.box for item in part)
        right = box.right
        if len(parts) == 1 and box.width < page.box.width / 2:
            right = page.box.right - (box.left - page.box.left)  # No line reaches the margin.
        own: list[_Item] = [*lines_of(words_of(_lines(part)))]
        own += [item for item in part if isinstance(item, Table)]
        columns.append(Column(page.number, right, sorted(own, key=lambda item: item.box.top)))
    return columns


def _parts(items: list[_Item]) -> Iterator[list[_Item]]:
    waiting = [items]
    while waiting:
        part = waiting.pop()
        splits = [split for x in _left_edges(part) for split in _splits(part, x)]
        if splits:
            waiting += reversed(max(splits, key=lambda split: len(split.left) + len(split.right)))
        elif part:
            yield part


def _lines(items: Sequence[_Item]) -> list[Line]:
    return [item for item in items if isinstance(item, Line)]


def _left_edges(items: list[_Item]) -> list[int]:
    """Where several lines start, or hang their labels, well to the right of the others."""
    least = min((item.box.left for item in items), default=0) + 35
    starts: Counter[int] = Counter()
    for item in items:
        if item.box.left > least:
            starts[math.floor(item.box.left)] += 3 if isinstance(item, Table) else 1
    common = [x for x, count in starts.most_common(12) if count + starts[x + 1] >= 3]
    return sorted({x for x in starts for edge in common if 0 <= edge - x < 40})[:40]


def _splits(items: list[_Item], x: float) -> Iterator[_Split]:
    """Each stretch in which nothing crosses x, and there is a column on either side."""
    crossing = [at for at, item in enumerate(items) if item.box.left < x < item.box.right + 4]
    for before, after in pairwise([-1, *crossing, len(items)]):
        start, end = before + 1, after
        if end - start < 2:
            continue
        # What is level with a line that crosses is part of that line.
        while before >= 0 and start < end and items[start].box.y < items[before].box.bottom:
            start += 1
        while after < len(items) and start < end and items[end - 1].box.y > items[after].box.top:
            end -= 1
        start = _after_title(items, start, end, x)
        if after < len(items):
            end = _before_next_heading(items, start, end, x)
        left = [item for item in items[start:end] if item.box.left < x]
        right = [item for item in items[start:end] if item.box.left >= x]
        if _are_columns(left, right):
            yield _Split(items[:start], left, right, items[end:])


def _after_title(items: list[_Item], start: int, end: int, x: float) -> int:
    """A line that is set to the right, above both columns, is read before them."""
    title = items[start] if end - start >= 3 else None
    if not isinstance(title, Line):
        return start
    indented = title.box.left > x + 5 * title.style.size
    return start + 1 if indented and title.box.y < items[start + 1].box.top else start


def _before_next_heading(items: list[_Item], start: int, end: int, x: float) -> int:
    """A short line that stands below both columns belongs to the wide text after them."""
    if end - start < 2 or items[end - 1].box.left >= x:
        return end
    last = items[end - 1].box
    bottom = max(item.box.bottom for item in items[start : end - 1])
    return end - 1 if last.top - bottom > last.height else end


def _are_columns(on_left: list[_Item], on_right: list[_Item]) -> bool:
    """The sides of a table are not: they are drawn row by row, and their rows are level."""
    left, right = _lines(on_left), _lines(on_right)
    tabled = [len(left) < len(on_left), len(right) < len(on_right)]
    left_is_column = tabled[0] or (len(left) > 2 and _is_prose(left))
    if not (left_is_column and (tabled[1] or _is_prose(right))):
        return False
    a, b = around(item.box for item in on_left), around(item.box for item in on_right)
    if min(a.bottom, b.bottom) - max(a.top, b.top) < 10:
        return False
    if any(tabled):
        return True
    drawn = sorted(left + right, key=lambda line: line.words[0].order)
    turns = sum(one.box.left >= b.left > other.box.left for one, other in pairwise(drawn))
    if turns <= 1 + len(drawn) / 40:
        return True
    return _runs_on(left) and _runs_on(right) and not _share_rows(left, right)


def _is_prose(lines: list[Line]) -> bool:
    """Or a list, whose items may be short."""
    items = sum(bool(line.label or line.bulleted) for line in lines)
    if items >= max(2, len(lines) / 3) and len(words_of(lines)) >= 2 * items:
        return True
    wide = [line for line in lines if line.box.width > _NARROWEST * line.style.size]
    long = [line for line in wide if len(line.words) >= 3]
    return 2 * len(words_of(long)) > len(words_of(lines)) and len(long) >= 2


def _runs_on(lines: list[Line]) -> bool:
    """Whether many lines fill the width, and carry on a sentence from the line above."""
    width = around(line.box for line in lines).width
    carried = sum(line.text[0].islower() for line in lines)
    full = sum(line.box.width > 0.75 * width for line in lines)
    return min(carried, full) >= max(5, len(lines) / 3)


def _share_rows(left: list[Line], right: list[Line]) -> bool:
    """Whether the two sides start their paragraphs level with each other, as cells do."""
    ours, theirs = _paragraph_starts(left), _paragraph_starts(right)
    level = sum(any(abs(y - other) < 2 for other in theirs) for y in ours)
    return level >= max(2, 0.7 * min(len(ours), len(theirs)))


def _paragraph_starts(lines: list[Line]) -> list[float]:
    return [b.baseline for a, b in pairwise(lines) if b.baseline - a.baseline > 1.5 * b.style.size]
