"""The totals of Markdown tables and lists, checked as each total's line arrives."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from handrail_validators.arithmetic.columns import TOTAL, Entry, entry, sum_of
from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.lists import LABEL, ListReader
from handrail_validators.arithmetic.rows import RowRule
from handrail_validators.arithmetic.slips import is_right_as_written
from handrail_validators.arithmetic.token import Token
from handrail_validators.arithmetic.tokenizer import is_table_row, symbols

_NOT_ADDITIVE = re.compile(
    r"(?i)\b(?:rate|price|unit|average|avg|mean|per|each|ratio|margin"
    r"|year|max|min|id|rank|cumulative|running)\b|%"
)
_QUANTITY = re.compile(r"(?i)q(?:uanti)?ty|hours|count")
_DIVIDER = re.compile(r"[\s|:-]*")
_LETTER = re.compile(r"[^\W\d]")


class Totals:
    def __init__(self) -> None:
        self._list = ListReader()
        self._table: _Table | None = None

    def end_table(self) -> None:
        self._table = None

    def read(self, line: str, tokens: Sequence[Token]) -> Iterator[Equation]:
        """Later totals see the corrections that are made to `tokens`."""
        is_a_row = line.lstrip().startswith("|") or (is_table_row(line) and not LABEL.match(line))
        if not is_a_row:
            self.end_table()
            yield from self._list.read(line, tokens)
        elif self._table is None:
            self._list.end("")
            self._table = _Table([line[start:end] for start, end in _cell_spans(line)])
        elif not _DIVIDER.fullmatch(line):
            yield from self._table.read(line, tokens)


class _Table:
    def __init__(self, headings: list[str]) -> None:
        self._headings = headings
        self._rule = RowRule(headings)
        self._rows: list[list[Entry]] = []
        self._additive = [
            n for n, name in enumerate(headings) if n and not _NOT_ADDITIVE.search(name)
        ]

    def read(self, line: str, tokens: Sequence[Token]) -> Iterator[Equation]:
        spans = _cell_spans(line)
        if len(spans) != len(self._headings):
            self._rows.append([Entry("", None)] * len(self._headings))
            return
        cells = [[token for token in tokens if start <= token.start < end] for start, end in spans]
        label = next(filter(_LETTER.search, (line[start:end] for start, end in spans)), "")
        row = [entry(label, cell) for cell in cells]
        yield from self._rule.equations(line, cells)
        if TOTAL.fullmatch(label):
            for column in self._additive:
                yield from sum_of([above[column] for above in self._rows], row[column])
        elif self._adds_across(line) and not _multiplies(row[-3:]):
            items = [Entry(self._headings[n], row[n].tokens) for n in self._additive[:-1]]
            yield from sum_of(items, row[-1])
        self._rows.append(row)

    def _adds_across(self, line: str) -> bool:
        if len(self._additive) < len(self._headings) - 1 or not TOTAL.fullmatch(self._headings[-1]):
            return False
        return not _QUANTITY.search(line + "".join(self._headings))


def _multiplies(entries: Sequence[Entry]) -> bool:
    """Whether the last of three is the product of the others, whatever their headings are."""
    if len(entries) < 3 or not all(each.tokens for each in entries):
        return False
    *factors, amount = (each.figure for each in entries)
    return is_right_as_written(Equation(symbols("a*b", factors), [amount], False))


def _cell_spans(line: str) -> list[tuple[int, int]]:
    bars = [found.start() for found in re.finditer(r"\|", f"{line.rstrip().rstrip('|')}|")]
    if not line.lstrip().startswith("|"):
        bars.insert(0, -1)
    return [(start + 1, end) for start, end in pairwise(bars)]
