"""Finds headings by their looks, where a document does not mark them."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from handrail.ingest.markdown.blocks import BULLET, Block, Paragraph

_LONGEST_SENTENCE_AS_HEADING = 10
_LONGEST_HEADING = 30
_LONGEST_UNMARKED_HEADING = 16
_FEWEST_MARKED = 3
_LARGER = 1.15
_NUMBER = re.compile(r"\d{1,3}[A-Z]?(\.\d{1,3})*(?=[.)]? )")
_CAPTION = re.compile(r"(?i:table|figure) [A-Z]?[-.]?\d")
_SENTENCE_ENDS = (".", ";", ",", ":", " and", " or")


class _Look(NamedTuple):
    size: float
    steps: int
    """In its number: 2 for 4.1, and 0 if it has none."""
    capitals: bool


def reads_as_prose(text: str) -> bool:
    """Contracts set whole clauses in heading styles, for the sake of their numbers."""
    words = len(text.split())
    if text.rstrip("”\"')").endswith(_SENTENCE_ENDS):
        return words > _LONGEST_SENTENCE_AS_HEADING
    return words > _LONGEST_HEADING


def could_be_heading(paragraph: Paragraph) -> bool:
    line = paragraph.line
    if paragraph.label == BULLET or _CAPTION.match(line) or not re.search(r"[^\W\d_]{2}", line):
        return False
    if len(line.split()) > _LONGEST_UNMARKED_HEADING or reads_as_prose(line):
        return False
    is_numbered = bool(paragraph.label or _NUMBER.match(line))
    return is_numbered or not line.endswith((".", ";", ","))


def find_headings(blocks: Sequence[Block]) -> int:
    """Returns how many were found, if the outline rests on them."""
    paragraphs = [block for block in blocks if isinstance(block, Paragraph)]
    sizes: Counter[float] = Counter()
    for paragraph in paragraphs:
        sizes[paragraph.size] += len(paragraph.text)
    large = _LARGER * max(sizes, key=sizes.__getitem__, default=0)
    marked = [paragraph for paragraph in paragraphs if paragraph.depth]
    if len(marked) < _FEWEST_MARKED:
        return _find_all(paragraphs, large)
    _find_stray(blocks, marked, large)
    return 0


def _find_all(paragraphs: Sequence[Paragraph], large: float) -> int:
    """Each short line in bold or large type is one."""
    open_looks: list[_Look] = []
    above = found = 0
    for paragraph in paragraphs:
        if paragraph.depth:
            above, open_looks = paragraph.depth, []
        elif (paragraph.bold or paragraph.size > large) and could_be_heading(paragraph):
            _open(open_looks, _look_of(paragraph))
            paragraph.depth = above + len(open_looks)
            found += 1
    return found


def _find_stray(blocks: Sequence[Block], marked: Sequence[Paragraph], large: float) -> None:
    """A preface's headings are often only set large, to keep them out of the numbering."""
    depths: dict[float, int] = {}
    for heading in marked:
        depths[heading.size] = min(heading.depth, depths.get(heading.size, heading.depth))
    for block, following in pairwise(blocks):
        if not isinstance(block, Paragraph) or block.depth or block.size <= large:
            continue
        opens_text = not isinstance(following, Paragraph) or reads_as_prose(following.text)
        if opens_text and could_be_heading(block):
            block.depth = min((abs(size - block.size), depths[size]) for size in depths)[1]


def _look_of(paragraph: Paragraph) -> _Look:
    number = _NUMBER.match(paragraph.line)
    steps = number[0].count(".") + 1 if number else 0
    return _Look(paragraph.size, steps, paragraph.text.isupper())


def _open(open_looks: list[_Look], look: _Look) -> None:
    """A heading closes the last one that looked like it, and those that it outranks."""
    if look in open_looks:
        del open_looks[open_looks.index(look) :]
    else:
        while open_looks and _outranks(look, open_looks[-1]):
            open_looks.pop()
    open_looks.append(look)


def _outranks(look: _Look, other: _Look) -> bool:
    if look.steps and other.steps:
        return look.steps <= other.steps
    if look.size != other.size:
        return look.size > other.size
    if look.capitals != other.capitals:
        return look.capitals
    return look.steps > other.steps
