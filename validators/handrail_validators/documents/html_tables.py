"""Rewrites the HTML tables of a Markdown file as pipe tables, so that one reader serves both."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

_TABLE_TAG = re.compile(r"<(/?)table\b[^<>]*>", re.IGNORECASE)
_INLINE_TAGS = frozenset("a b br code del em i s span strike strong sub sup u".split())
_WIDEST_SPAN = 50


@dataclass(slots=True)
class _Cell:
    is_heading: bool
    across: int
    down: int
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join("".join(self.pieces).split()).replace("|", "\\|")


def with_pipe_tables(markdown: str) -> str:
    pieces, done, depth, start = [], 0, 0, 0
    for tag in _TABLE_TAG.finditer(markdown):
        if not tag[1] and depth:
            depth += 1
        elif not tag[1] and _opens_line(markdown, tag.start()):
            depth, start = 1, tag.start()
        elif tag[1] and depth:
            depth -= 1
            if not depth:
                pieces += [markdown[done:start], _pipe_table(markdown[start : tag.end()])]
                done = tag.end()
    return "".join([*pieces, markdown[done:]])


def _opens_line(markdown: str, at: int) -> bool:
    before = markdown[max(0, at - 80) : at].rpartition("\n")[2].strip()
    return not before or before.endswith(">")


def _pipe_table(source: str) -> str:
    table = _Table()
    table.feed(source)
    table.close()
    rows = _grid([row for row in table.rows if row])
    width = max(map(len, rows), default=0)
    headings: list[list[_Cell]] = []
    while len(rows) > 1 and all(cell.is_heading for cell in rows[0]) and len(headings) < 4:
        headings.append(rows.pop(0))
    columns = []
    for at in range(width):
        above = dict.fromkeys(row[at].text for row in headings if at < len(row))
        columns.append(" ".join(above).strip())
    lines = [columns, ["---"] * width, *map(_texts, rows)]
    body = "\n".join(f"| {' | '.join(line)} |" for line in lines) if width else ""
    return f"\n\n{table.outside.text}\n\n{body}\n\n"


def _texts(row: list[_Cell]) -> list[str]:
    if all(cell is row[0] for cell in row):
        return [row[0].text]  # The title of a group of rows.
    return [cell.text for cell in row]


def _grid(rows: list[list[_Cell]]) -> list[list[_Cell]]:
    """A merged cell is repeated in each place that it covers."""
    places: list[dict[int, _Cell]] = [{} for _ in rows]
    for number, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in places[number]:
                column += 1
            for covered in places[number : number + cell.down]:
                covered.update(dict.fromkeys(range(column, column + cell.across), cell))
    empty = _Cell(is_heading=True, across=1, down=1)
    return [[row.get(column, empty) for column in range(max(row) + 1)] for row in places]


class _Table(HTMLParser):
    """A table within a cell is read as that cell's text."""

    def __init__(self) -> None:
        super().__init__()
        self.rows: list[list[_Cell]] = [[]]
        self.outside = _Cell(is_heading=False, across=1, down=1)
        """Text in no cell, such as a caption."""
        self._cell = self.outside
        self._depth = 0
        self._in_head = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "table":
            self._depth += 1
        elif self._depth == 1 and tag in ("thead", "tbody"):
            self._in_head = tag == "thead"
        elif self._depth == 1 and tag == "tr":
            self.rows.append([])
        elif self._depth == 1 and tag in ("td", "th"):
            across, down = (_span(dict(attrs).get(name)) for name in ("colspan", "rowspan"))
            self._cell = _Cell(tag == "th" or self._in_head, across, down)
            self.rows[-1].append(self._cell)
        else:
            self._add_tag(tag, self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        if tag == "table":
            self._depth -= 1
        elif self._depth == 1 and tag == "thead":
            self._in_head = False
        elif tag != "br":
            self._add_tag(tag, f"</{tag}>")

    def handle_data(self, data: str) -> None:
        self._cell.pieces.append(data.replace("<", "&lt;"))

    def _add_tag(self, tag: str, written: str) -> None:
        self._cell.pieces.append(written if tag in _INLINE_TAGS else " ")


def _span(written: str | None) -> int:
    if written and re.fullmatch(r"[1-9]\d{0,3}", written):
        return min(int(written), _WIDEST_SPAN)
    return 1
