"""The equation that a column of figures makes with its total."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.token import FIGURE, PAUSE, WORD, Token
from handrail_validators.arithmetic.tokenizer import symbols

MOST_ROWS = 200

# "Total (deduplicated)", "Total budgeted" and "Total with tax" say that they are not the plain sum.
_QUALIFIED = (
    r"(?!estimated|combined|needed|required|projected|expected)[a-z]{3,}ed\b"
    r"|unique|distinct|limit|capacity|target|available|remaining"
    r"|(?:with|without|after|before|for|plus|less|incl?|excl?|including|excluding)\b"
)
TOTAL = re.compile(
    r"(?i)[\W\d]*(?:(?:grand|overall|estimated|the|your) ){0,2}totals?"
    rf"(?: \(?(?!{_QUALIFIED})[^\s\d()*:=]+\)?){{0,2}}\W*"
)
"""The label of a plain total."""

PARTIAL = re.compile(
    r"(?i)\b(?:top|largest|biggest|main|major|selected"
    r"|examples?|includ\w+|such as|among|options?)\b"
)
"""Words that introduce only some of the items."""

_SUBTOTAL = re.compile(
    r"(?i)\b(?:sub-? ?)?totals?\b|\b(?:net|gross|balance|of which|incl|including)\b"
)
_DEDUCTED = re.compile(
    r"(?i)\b(?:less|minus|discounts?|refunds?|returns?|rebates?|coupon|deduct\w*|paid|deposit)\b"
)
_COUNT = re.compile(r"(?<![\d.,])\d{1,3}(?![\d%]|[.,]\d)")
_ASIDE = re.compile(r"\([^\d()]+\)")  # Such as (optional), (waived) or (included).
_LETTERS = {FIGURE: "n", WORD: "w"}
_LONE_FIGURE = re.compile(r"(-?n|\(n\))w{0,2}")


class Entry(NamedTuple):
    label: str
    tokens: list[Token] | None
    """Its one figure with its sign, an empty list for a blank, or None for all else."""

    @property
    def figure(self) -> Token:
        return next(token for token in self.tokens or [] if token.kind is FIGURE)


def entry(label: str, cell: Sequence[Token]) -> Entry:
    own = [token for token in cell if token.kind is not PAUSE]
    shape = "".join(_LETTERS.get(token.kind, token.text) for token in own)
    if lone := _LONE_FIGURE.fullmatch(shape):
        return Entry(label, own[: len(lone[1])])
    return Entry(label, [] if shape in ("", "-") else None)


def sum_of(entries: Sequence[Entry], total: Entry, *, loose: bool = False) -> Iterator[Equation]:
    """None, unless each entry is a blank or a figure of the total's own kind.

    In a `loose` list, such as lines without bullets, any one entry may be no item.
    """
    items = [item for item in entries if item.tokens != []]
    if not total.tokens or total.figure.parts > 1 or not 2 <= len(items) <= MOST_ROWS:
        return
    if not all(item.tokens and _are_alike(item.figure, total.figure) for item in items):
        return
    marks = [n for n, item in enumerate(items) if _SUBTOTAL.search(item.label)]
    plain = [item for n, item in enumerate(items) if n not in marks]
    choices = [plain]
    if marks:
        last = marks[-1]
        choices += [items[last:], items[last + 1 :], [items[n] for n in marks], items]
    if marks == [0] and "sub" in items[0].label.lower():
        choices.insert(0, items)  # Its own items are not shown.
    if len(choices[0]) > 1:
        ways = [_added(rows, deduct) for rows in choices if rows for deduct in (True, False)]
        if any(_COUNT.search(item.label) for item in plain):
            ways.append(_weighted(plain))
        optional = [item.figure for item in items if loose or _ASIDE.search(item.label)]
        yield Equation(
            ways[0], total.tokens, False, ways[1:], plausible=3, total=True, optional=optional
        )


def _are_alike(item: Token, total: Token) -> bool:
    if (item.per, item.per_item, item.parts) != (total.per, total.per_item, total.parts):
        return False
    if item.currency and total.currency:
        return item.unit == total.unit and bool(item.currency.codes & total.currency.codes)
    return item.unit == total.unit and item.currency is total.currency


def _added(items: Sequence[Entry], deduct: bool) -> list[Token]:
    expression: list[Token] = []
    for item in items:
        negative = len(item.tokens or ()) > 1 or (deduct and _DEDUCTED.search(item.label))
        expression += symbols("-a" if negative else "+a", [item.figure])
    return expression


def _weighted(items: Sequence[Entry]) -> list[Token]:
    """The figure of "Tickets (x2): $40" may be the price of one."""
    expression: list[Token] = []
    for item in items:
        count = _COUNT.search(item.label)
        expression += symbols(f"+{count[0] if count else 1}*a", [item.figure])
    return expression
