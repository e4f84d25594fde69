"""An expression with its stated result, and what is known of how the writer meant them."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.token import FIGURE, Token


@dataclass(slots=True)
class Equation:
    expression: Sequence[Token]
    result: Sequence[Token]
    """One figure or fraction, perhaps with a sign or in accountants' parentheses."""
    approximate: bool
    others: Sequence[Sequence[Token]] = ()
    """Other expressions that the writer may have meant."""
    rounded: bool = False
    """Every operand may have been rounded, as in a report's "from $1.2bn to $1.3bn"."""
    exact: bool = False
    """No operand was rounded: one has been corrected, and the result is to follow it."""
    unsigned: bool = False
    """The result is a size, whose direction is given in words."""
    plausible: int | Exact = 0
    """If set: a result off by more than this factor means that it is no equation at all."""
    total: bool = False
    """A total that lies among its own items is an average or a count."""
    optional: Sequence[Token] = ()
    """Items that a total may rightly leave out."""
    operands: list[Token] = field(init=False)
    figures: list[Token] = field(init=False)

    def __post_init__(self) -> None:
        self.operands = [token for token in self.expression if token.kind is FIGURE]
        self.figures = self.operands + [token for token in self.result if token.kind is FIGURE]

    @property
    def only_adds(self) -> bool:
        return all(token.kind is FIGURE or token.text in "+-" for token in self.expression)
