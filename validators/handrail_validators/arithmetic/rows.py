"""The sums that a table's heading says each of its rows holds."""

import re
from collections.abc import Iterator, Sequence

from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.equations import find_equations
from handrail_validators.arithmetic.slips import is_right_as_written
from handrail_validators.arithmetic.token import FIGURE, Token
from handrail_validators.arithmetic.tokenizer import symbols

_ROLES = {
    role: re.compile(rf"(?i)\W*(?:{names})(?: ?\(.{{1,6}}\))?\W*")
    for role, names in {
        "working": "formula|calculation|computation|working|expression",
        "quantity": "qty|quantity|units|hours",
        "price": "(?:unit |hourly )?(?:price|cost|rate)|(?:price|cost) (?:each|per unit)",
        "result": "result|value|amount|answer|(?:line |sub)?total(?: cost| price)?",
    }.items()
}
_EXCEPTIONAL = re.compile(r"(?i)[%(*†]|discount|free|\boff\b|bulk|overtime|\bper\b")


class RowRule:
    """A column of working and its result, or a quantity, a price and their product."""

    def __init__(self, heading: Sequence[str]) -> None:
        roles = [next((r for r, name in _ROLES.items() if name.fullmatch(h)), "") for h in heading]
        self._at = roles.index("result") if "result" in roles else 0
        self._before = roles[max(0, self._at - 2) : self._at]
        self._has_held = False

    def equations(self, line: str, cells: Sequence[Sequence[Token]]) -> Iterator[Equation]:
        if self._before[-1:] == ["working"]:
            working, result = cells[self._at - 1 : self._at + 1]
            yield from find_equations(line, [*working, *symbols("="), *result], len(working))
        elif sorted(self._before) == ["price", "quantity"]:
            yield from self._product(line, cells[self._at - 2 : self._at + 1])

    def _product(self, line: str, cells: Sequence[Sequence[Token]]) -> Iterator[Equation]:
        """Only once a row has borne the rule out, since amounts may include tax, or be yearly."""
        if any(len(cell) != 1 or cell[0].kind is not FIGURE for cell in cells):
            return
        *factors, amount = (cell[0] for cell in cells)
        equation = Equation(symbols("a*b", factors), [amount], False, plausible=2)
        if self._has_held and not _EXCEPTIONAL.search(line.replace("**", "")):
            yield equation
        self._has_held = self._has_held or is_right_as_written(equation)
