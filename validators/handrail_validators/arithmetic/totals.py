"""The totals of Markdown tables and lists, checked as each total's line arrives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from handrail_validators.arithmetic.equations import Equation
from handrail_validators.arithmetic.rows import RowRule
from handrail_validators.arithmetic.tokens import (
    EQUALS,
    FIGURE,
    PAUSE,
    WORD,
    Token,
    is_table_row,
    symbols,
)
from handrail_validators.arithmetic.vocabulary import CURRENCY

# "Total (deduplicated)" and "Total budgeted" say that they are not the plain sum.
_QUALIFIED = (
    r"(?!estimated|combined|needed|required|projected|expected)[a-z]{3,}ed\b"
    r"|unique|distinct|limit|capacity|target|available"
)
_TOTAL = re.compile(
    r"(?i)[\W\d]*(?:(?:grand|overall|the|your) )?totals?"
    rf"(?: \(?(?!{_QUALIFIED})[a-z$€£]+\)?){{0,2}}\W*"
)
_SUBTOTAL = re.compile(
    r"(?i)\b(?:sub-? ?)?totals?\b|\b(?:net|gross|balance|of which|incl|including)\b"
)
_DEDUCTED = re.compile(
    r"(?i)\b(?:less|minus|discounts?|refunds?|returns?|rebates?|coupon|deduct\w*|paid|deposit)\b"
)
_NOT_ADDITIVE = re.compile(
    r"(?i)\b(?:rate|price|unit|average|avg|mean|per|ratio|margin"
    r"|year|max|min|id|rank|cumulative|running)\b|%"
)
_PARTIAL = re.compile(
    r"(?i)\b(?:top|largest|biggest|main|major|selected"
    r"|examples?|includ\w+|such as|among|options?)\b"
)
_ITEM = re.compile(
    r"(?P<margin>\s*)(?P<bullet>[-*+•]\s|\d{1,3}[.)]\s)?"
    r"(?P<label>(?:The|Your) total(?: cost)?(?= is )|[^:]{1,80}?(?=:|\s[–—-]\s))(?::|\s\S+\s)"
)
_MOST_ROWS = 200


@dataclass(slots=True)
class _Row:
    label: str
    cells: list[list[Token] | None]
    """Each cell's one figure with its sign, an empty list for a blank, or None for all else."""
    kinds: list[object]
    """Each cell's currency and unit, which must agree for cells to add up."""
    margin: int = 0


class Totals:
    def __init__(self) -> None:
        self._rows: list[_Row] = []
        self._header: list[str] = []
        self._rule = RowRule([])
        self._introduction = ""

    def read(self, line: str, tokens: Sequence[Token]) -> Iterator[Equation]:
        """Later totals see the corrections that are made to `tokens`."""
        if line.lstrip().startswith("|") or (is_table_row(line) and not _ITEM.match(line)):
            yield from self._read_table_row(line, tokens)
        elif line.isspace():
            self._rows, self._header = [] if self._header else self._rows, []
        elif (item := _ITEM.match(line)) and (item["bullet"] or _TOTAL.fullmatch(item["label"])):
            shown = [token for token in tokens if token.start >= item.end()]
            signs = [n for n, token in enumerate(shown) if token.kind is EQUALS]
            row = _row(
                item["label"],
                line,
                [shown[signs[-1] + 1 :] if signs else shown],
                len(item["margin"]),
            )
            is_total = _TOTAL.fullmatch(row.label) and not signs
            if (
                is_total
                and len({r.margin for r in self._rows}) == 1
                and not _PARTIAL.search(self._introduction)
            ):
                yield from _sum_of([(r, 0) for r in self._rows], row, 0)
            self._rows = [*self._rows[-_MOST_ROWS:], row]
        elif item is None and re.match(r"\s*(?:[-*+•]|\d{1,3}[.)])\s", line):
            self._rows.append(_Row("", [None], [None]))
        else:
            self._rows, self._header, self._introduction = [], [], line

    def _read_table_row(self, line: str, tokens: Sequence[Token]) -> Iterator[Equation]:
        bars = [found.start() for found in re.finditer(r"\|", f"{line.rstrip().rstrip('|')}|")]
        spans = list(pairwise(bars if line.lstrip().startswith("|") else [-1, *bars]))
        texts = [line[start + 1 : end] for start, end in spans]
        if not self._header:
            self._header, self._rows, self._rule = texts, [], RowRule(texts)
        elif re.fullmatch(r"[\s|:-]*", line):
            pass
        elif len(texts) != len(self._header):
            self._rows.append(_Row("", [None] * len(self._header), [None] * len(self._header)))
        else:
            cells = [[t for t in tokens if start < t.start < end] for start, end in spans]
            row = _row(
                next((text for text in texts if re.search(r"[^\W\d]", text)), ""), line, cells
            )
            yield from self._rule.equations(line, cells)
            additive = [
                n for n, name in enumerate(self._header) if n and not _NOT_ADDITIVE.search(name)
            ]
            for column in additive if _TOTAL.fullmatch(row.label) else ():
                yield from _sum_of([(r, column) for r in self._rows], row, column)
            last = len(texts) - 1
            across = additive == list(range(1, last + 1)) and not re.search(
                r"(?i)q(?:uanti)?ty|hours|count", line + "".join(self._header)
            )
            if across and _TOTAL.fullmatch(self._header[last]) and not _TOTAL.fullmatch(row.label):
                yield from _sum_of(
                    [(_Row(self._header[n], row.cells, row.kinds), n) for n in additive[:-1]],
                    row,
                    last,
                )
            self._rows.append(row)


def has_a_place(line: str) -> bool:
    """Whether the line's figures may be wanted for a total."""
    return (
        line.lstrip()[:1] in "|-*+•0123456789" or "otal" in line or "OTAL" in line or " | " in line
    )


def _row(label: str, line: str, cells: Sequence[Sequence[Token]], margin: int = 0) -> _Row:
    figures: list[list[Token] | None] = []
    kinds: list[object] = []
    for cell in cells:
        own = [token for token in cell if token.kind is not PAUSE]
        shape = "".join("n" if t.kind is FIGURE else "w" if t.kind is WORD else t.text for t in own)
        lone = re.fullmatch(r"(-?n|\(n\))(?:w{0,2}|/w)", shape)
        figure = next((token for token in own if token.kind is FIGURE), None)
        figures.append(own[: len(lone[1])] if lone else [] if shape in ("", "-") else None)
        near = line[max(0, figure.start - 5) : figure.end + 2] if figure else ""
        currency, per = CURRENCY.findall(near)[:1], own[-1].text if "/" in shape else ""
        kinds.append(figure and (*currency, figure.unit, per, figure.parts))
    return _Row(label, figures, kinds, margin)


def _sum_of(places: Sequence[tuple[_Row, int]], total: _Row, column: int) -> Iterator[Equation]:
    result = total.cells[column]
    entries = [
        (row.label, row.cells[at], row.kinds[at]) for row, at in places if row.cells[at] != []
    ]
    if not result or not 2 <= len(entries) <= _MOST_ROWS:
        return
    if any(cell is None or kind != total.kinds[column] for _, cell, kind in entries):
        return
    if any(token.parts > 1 for token in result):
        return
    items = [(label, cell) for label, cell, _ in entries if cell]
    marks = [n for n, (label, _) in enumerate(items) if _SUBTOTAL.search(label)]
    plain = [item for n, item in enumerate(items) if n not in marks]
    after = (
        [items[marks[-1] :], items[marks[-1] + 1 :], [items[n] for n in marks], items]
        if marks
        else []
    )
    ways = [_added(rows, deduct) for rows in (plain, *after) if rows for deduct in (True, False)]
    if len(plain) > 1:
        yield Equation(ways[0], result, False, ways[1:], plausible=3, total=True)


def _added(items: Sequence[tuple[str, list[Token]]], deduct: bool) -> list[Token]:
    expression: list[Token] = []
    for label, cell in items:
        negative = len(cell) > 1 or (deduct and _DEDUCTED.search(label))
        figure = next(token for token in cell if token.kind is FIGURE)
        expression += symbols("-a" if negative else "+a", [figure])
    return expression
