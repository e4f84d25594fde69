"""Finds which of a document's plain numbers count on from each other, and which start again."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from handrail_validators.documents.blocks import Block, Sort
from handrail_validators.documents.numbering import Marker

_LONGEST_SKIP = 5
_MOST_RIVALS = 5
_LEAST_REACH = 1
"""To be cited alone, numbers run through half of a document under two headings, or a fifth of it
under five, and so on. Two lists that happen to join do not."""


class _Style(NamedTuple):
    is_item: bool
    is_heading: bool
    depth: int
    word: str


@dataclass(slots=True, eq=False)
class Series:
    """Such as 1, 2, 2A, 3."""

    style: _Style
    first_block: int
    last_block: int = 0
    last: int = 0
    owners: set[int] = field(default_factory=set)
    """The headings that its numbers stand under."""
    runs_on: bool = False
    """It does not start again under each heading, so its numbers are cited alone."""


def find_series(blocks: Sequence[Block], markers: Sequence[list[Marker]]) -> dict[Marker, Series]:
    found: dict[Marker, Series] = {}
    ending_in: defaultdict[int, list[Series]] = defaultdict(list)
    for marker, at, owner in _with_owners(blocks, markers):
        if marker.count is None:
            continue
        block = blocks[at]
        style = _Style(marker.is_item, block.sort is Sort.HEADING, block.depth, marker.word)
        series = _continued(marker, style, owner, ending_in)
        if series:
            ending_in[series.last].remove(series)
        series = found[marker] = series or Series(style, at)
        series.style, series.last, series.last_block = style, marker.count, at
        series.owners.add(owner)
        rivals = ending_in[series.last]
        rivals.append(series)
        if len(rivals) > _MOST_RIVALS:
            rivals.remove(min(rivals, key=lambda rival: (len(rival.owners), rival.last_block)))
    start = min((series.first_block for series in found.values()), default=0)
    end = max((series.last_block for series in found.values()), default=0)
    for series in found.values():
        share = (series.last_block - series.first_block) / max(1, end - start)
        series.runs_on = len(series.owners) > 1 and share * len(series.owners) >= _LEAST_REACH
    return found


def _with_owners(
    blocks: Sequence[Block], markers: Sequence[list[Marker]]
) -> Iterator[tuple[Marker, int, int]]:
    """Each marker, its block, and the nearest numbered heading above it, or else any heading."""
    headings: list[int] = []
    for at, block in enumerate(blocks):
        while block.sort is Sort.HEADING and headings and blocks[headings[-1]].depth >= block.depth:
            headings.pop()
        if markers[at]:
            owners = [place for place in headings if markers[place]] or headings or [-1]
            yield from ((marker, at, owners[-1]) for marker in markers[at])
        if block.sort is Sort.HEADING:
            headings.append(at)


def _continued(
    marker: Marker, style: _Style, owner: int, ending_in: dict[int, list[Series]]
) -> Series | None:
    count = marker.count or 0
    previous = count - 1 if marker.number.isdigit() else count

    def may_continue(series: Series) -> bool:
        if series.last == previous:
            return series.style.is_item == style.is_item
        # Numbers are skipped where a paragraph was deleted, or its number was not read.
        return series.style == style and (owner in series.owners or len(series.owners) > 1)

    def fit(series: Series) -> tuple[bool, bool, bool, int, int]:
        is_next, is_alike = series.last == previous, series.style == style
        is_local = is_next and is_alike and owner in series.owners
        return is_local, is_next, is_alike, min(len(series.owners), 2), series.last_block

    lasts = range(max(1, previous - _LONGEST_SKIP), previous + 1)
    candidates = (series for last in lasts for series in ending_in.get(last, ()))
    return max(filter(may_continue, candidates), key=fit, default=None)
