"""Places the merged cells of a table in any format, and writes it as Markdown."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

WIDEST_SPAN = 64


class Spanning(Protocol):
    columns: int
    rows: int


Cell = TypeVar("Cell", bound=Spanning)


def placed(rows: Sequence[Sequence[Cell]]) -> list[dict[int, Cell]]:
    """Each row's cells by column. A merged cell stands in each place that it covers."""
    places: list[dict[int, Cell]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        at = 0
        for cell in row:
            while at in places[number]:
                at += 1
            columns = range(at, at + min(cell.columns, WIDEST_SPAN))
            for covered in places[number : number + cell.rows]:
                covered.update(dict.fromkeys(columns, cell))
    return places


def pipe_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = []
    for row in [headings, ["---"] * len(headings), *rows]:
        cells = [cell.replace("|", r"\|") for cell in row]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)
