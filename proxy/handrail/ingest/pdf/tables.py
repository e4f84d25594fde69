"""Settles each table's column headings, and carries them on to the pages that continue it."""

from handrail.ingest.pdf.blocks import Block, Cell, Table
from handrail.ingest.pdf.lines import Line, words_of
from handrail.ingest.pdf.page import usual_style

_MOST_HEADING_ROWS = 3


def settle_tables(blocks: list[Block]) -> list[Block]:
    settled: list[Block] = []
    for block in blocks:
        last = settled[-1] if settled else None
        if isinstance(block, Table):
            block.rows = [part for row in block.rows for part in _unstacked(row)]
            if isinstance(last, Table) and _continues(last, block):
                _carry_on(last, block)
                if not block.rows:
                    continue
            else:
                count = _heading_rows(block.rows)
                block.headings, block.rows = block.rows[:count], block.rows[count:]
        settled.append(block)
    return settled


def is_group_title(row: list[Cell]) -> bool:
    return len(set(row)) == 1


def _unstacked(row: list[Cell]) -> list[list[Cell]]:
    """Where only the columns are ruled, all the rows seem to be one."""
    cells = [cell for cell in row if cell.lines]
    height = len(cells[0].lines) if cells else 0
    if height < 2 or len(set(cells)) < 2 or any(len(cell.lines) != height for cell in cells):
        return [row]
    if not any(all(_is_figure(line.text) for line in cell.lines) for cell in cells):
        return [row]
    if any(line.text[0].islower() for line in cells[0].lines[1:]):
        return [row]
    return [[Cell(cell.lines[at : at + 1]) for cell in row] for at in range(height)]


def _is_figure(text: str) -> bool:
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def _continues(last: Table, table: Table) -> bool:
    if table.page != last.page + 1 or len(table.rows[0]) != len((last.headings + last.rows)[0]):
        return False
    if _repeated(last, table):
        return True
    own_headings = _stands_out(table.rows[0], table.rows[1:]) and not is_group_title(table.rows[0])
    return not own_headings and table.box.shares_width(last.box)


def _repeated(last: Table, table: Table) -> int:
    """How many of the heading rows are printed again."""
    known = [_texts(row) for row in last.headings]
    count = 0
    while count < len(table.rows) and _texts(table.rows[count]) in known:
        count += 1
    return count


def _texts(row: list[Cell]) -> list[str]:
    return [cell.text for cell in row]


def _carry_on(last: Table, table: Table) -> None:
    table.headings = last.headings
    table.rows = table.rows[_repeated(last, table) :]
    if table.rows and last.rows and _is_remainder(table.rows[0], last.rows[-1]):
        for cell, rest in dict(zip(last.rows[-1], table.rows.pop(0), strict=True)).items():
            cell.lines += rest.lines


def _is_remainder(row: list[Cell], above: list[Cell]) -> bool:
    """Whether the page cut a row in two, in the middle of a sentence."""
    if len(set(row)) != len(set(above)) or (row[0].lines and not row[0].text[0].islower()):
        return False
    pairs = [(a, b) for a, b in zip(above, row, strict=True) if b.lines]
    if any(not a.lines or _is_figure(b.text) for a, b in pairs):
        return False
    return len(pairs) < len(row) and any(not a.lines[-1].stops for a, _ in pairs)


def _heading_rows(rows: list[list[Cell]]) -> int:
    start = 1 if is_group_title(rows[0]) else 0
    if len(rows) < start + 2 or not _names_columns(rows[start], rows[start + 1 :]):
        return 0
    count = start + 1
    while count < min(start + _MOST_HEADING_ROWS, len(rows) - 1):
        if not _subdivides(rows[count], rows[count - 1]):
            break
        count += 1
    return count


def _names_columns(row: list[Cell], below: list[list[Cell]]) -> bool:
    """A first row does, unless it looks like the data under it."""
    if is_group_title(row):
        return False
    if _stands_out(row, below):
        return True
    if row[0].text.endswith(":") or any(len(cell.text.split()) > 12 for cell in row):
        return False
    if len(row) == 2 and _is_bold(row[0].lines) and not _is_bold(row[1].lines):
        return False  # Names, each beside its value.
    years = all(cell.text.isdecimal() and len(cell.text) == 4 for cell in row[1:])
    return years or not any(_is_figure(cell.text) for cell in row)


def _stands_out(row: list[Cell], below: list[list[Cell]]) -> bool:
    body = [line for other in below for cell in other[1:] for line in cell.lines]
    bold = all(_is_bold(cell.lines) for cell in row if cell.lines)
    return bold and any(cell.lines for cell in row[1:]) and not _is_bold(body)


def _is_bold(lines: list[Line]) -> bool:
    return usual_style(words_of(lines)).bold


def _subdivides(row: list[Cell], above: list[Cell]) -> bool:
    """Whether a row names the parts of a heading that spans several columns."""
    divided = any(
        above[at] is above[at + 1] and above[at].lines and row[at] is not row[at + 1]
        for at in range(len(row) - 1)
    )
    stub = row[0] is above[0] or not row[0].lines or not above[0].lines
    bold = all(_is_bold(cell.lines) for cell in row if cell.lines)
    return divided and (stub or bold or not any(_is_figure(cell.text) for cell in row))
