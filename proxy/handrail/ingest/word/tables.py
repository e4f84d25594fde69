"""Reads a Word table's rows and merged cells."""

from collections.abc import Callable, Iterator

from handrail.ingest.markdown.blocks import Block, Cell, Row, Table
from handrail.ingest.word.package import Element, W, child, is_on, name_of, value, whole

_NO_SHADE = ("auto", "ffffff")


def read_table(table: Element, read_blocks: Callable[[Element], list[Block]]) -> Table:
    rows = []
    above: dict[int, Cell] = {}
    for row in within(table, "tr"):
        column = whole(value(row, "trPr", "gridBefore"), 0)
        cells = [Cell([], column)] if column else []
        here: dict[int, Cell] = {}
        for element in within(row, "tc"):
            width = max(1, whole(value(element, "tcPr", "gridSpan"), 1))
            if _continues(element, "vMerge") and column in above:
                here[column] = above[column]
                here[column].rows += 1
            elif _continues(element, "hMerge") and cells:
                cells[-1].columns += width
            else:
                here[column] = Cell(read_blocks(element), width, shaded=_is_shaded(element))
                cells.append(here[column])
            column += width
        rows.append(Row(cells, is_on(value(row, "trPr", "tblHeader"))))
        above = here
    return Table(rows)


def within(container: Element, *names: str) -> Iterator[Element]:
    """The outermost elements of these names, whatever content controls are wrapped round them."""
    for element in container:
        if name_of(element) in names:
            yield element
        else:
            yield from within(element, *names)


def _continues(cell: Element, merge: str) -> bool:
    return value(cell, "tcPr", merge) not in (None, "restart")


def _is_shaded(cell: Element) -> bool:
    shade = child(cell, "tcPr", "shd")
    return shade is not None and shade.get(f"{W}fill", "auto").lower() not in _NO_SHADE
