"""Finds the numbers that are printed in the margin, beside the paragraphs that they number."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from handrail.ingest.pdf.lines import Line, lines_of
from handrail.ingest.pdf.page import Box, Page, Word

_NUMBER = re.compile(r"(\d{1,4})(?:\.\d{1,2}|[a-z])?(?:[-–](\d{1,4}))?\*?")


class _Candidate(NamedTuple):
    page: Page
    number: Line
    beside: Line
    first: int
    last: int
    """Of a range, such as the numbers of several repealed paragraphs."""


def take_margin_numbers(pages: list[Page]) -> dict[Word, str]:
    """Removes them from the pages, and gives each by the first word of the line beside it."""
    lines = [lines_of(page.words) for page in pages]
    for side in (-1, 0):  # A line's last piece is in the right margin, and its first in the left.
        found: list[_Candidate] = []
        for page, own in zip(pages, lines, strict=True):
            found += _candidates(page, own, side)
        if not _count_prose(found):
            continue
        of_lines = _numbers_lines(found)
        if of_lines or len({each.first for each in found}) > len(found) / 2:
            for each in found:
                each.page.remove(each.number.words)
            if not of_lines:
                return {each.beside.words[0]: each.number.text for each in found}
    return {}


def _candidates(page: Page, lines: list[Line], side: int) -> list[_Candidate]:
    """Numbers at one end of their lines, in a strip that other text hardly enters."""
    found, text = [], []
    for line in lines:
        piece = line.pieces[side]
        number = _NUMBER.fullmatch(piece.text)
        if number and len(line.pieces) > 1:
            beside = Line(word for word in line.words if word not in piece.words)
            first = int(number[1])
            found.append(_Candidate(page, piece, beside, first, int(number[2] or first)))
            text.append(beside)
        else:
            text.append(line)
    return [
        each
        for each in found
        if sum(line.box.shares_width(each.number.box) for line in text) <= len(text) / 5
        and (side or each.number.text.isdecimal())  # On the left, 2.1 is an ordinary label.
        and not _is_ruled_off(each)
    ]


def _is_ruled_off(candidate: _Candidate) -> bool:
    left, right = sorted((candidate.number.box.x, candidate.beside.box.x))
    y = candidate.number.box.y
    return any(
        left < rule.x < right and rule.top < y < rule.bottom for rule in candidate.page.rules
    )


def _numbers_lines(found: list[_Candidate]) -> bool:
    """Bills and transcripts number every line, even in the middle of a sentence."""
    broken = sum(
        after.beside.text[0].islower() and not before.beside.stops and len(before.beside.words) > 6
        for before, after in pairwise(found)
    )
    stopped = sum(each.beside.stops for each in found)
    return broken > max(10, len(found) / 3) and stopped > 0


def _count_prose(found: list[_Candidate]) -> bool:
    """They count up, and what is beside them is prose rather than the rest of a table's row."""
    if len(found) < 3:
        return False
    counting = sum(0 <= after.first - before.last <= 1 for before, after in pairwise(found))
    beside = [each.beside for each in found]
    prose = [line for line in beside if len(line.pieces) <= 1 + line.bulleted + bool(line.label)]
    if len(prose) < len(found) / 2:
        return False
    return counting >= 0.7 * (len(found) - 1) and median(len(line.words) for line in prose) >= 6


def count_pictured_numbers(pages: list[Page]) -> dict[Word, str]:
    """Word exports some numbers as pictures, which cannot be read but can be counted.

    The count is trusted only if the pictures grow wider exactly where it gains a digit.
    """
    found = [each for page in pages for each in _pictures_beside_lines(page)]
    widths: dict[int, list[float]] = defaultdict(list)
    for number, (picture, _) in enumerate(found, 1):
        widths[len(str(number))].append(picture.width)
    if len(widths) < 2 or any(max(a) >= min(b) for a, b in pairwise(widths.values())):
        return {}
    return {line.words[0]: str(number) for number, (_, line) in enumerate(found, 1)}


def _pictures_beside_lines(page: Page) -> Iterator[tuple[Box, Line]]:
    small = [box for box in page.pictures if 3 < box.height < 12 and box.width < 30]
    lines = lines_of(page.words) if small else []
    for picture in sorted(small, key=lambda box: box.top):
        beside = [line for line in lines if abs(line.box.y - picture.y) < line.style.size]
        if beside and all(line.box.right < picture.left for line in beside):
            yield picture, min(beside, key=lambda line: abs(line.box.y - picture.y))
