"""The one evaluator of expressions, exact and bounded. No model text reaches sympy's parsers."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from handrail_validators.arithmetic.exact import Exact, Malformed, Unreadable, apply, power, root
from handrail_validators.arithmetic.token import (
    CLOSE,
    FIGURE,
    FUNCTION,
    OPEN,
    OPERATOR,
    PAUSE,
    Token,
)

_MAX_DEPTH = 32
_END = [Token(PAUSE, "", -1, -1)] * 4
_SUM, _PRODUCT, _TIGHT_PRODUCT = 1, 2, 3
"""How tightly an operator binds."""


class Grammar(NamedTuple):
    """Ways in which writers depart from the usual order of operations."""

    tight: bool = False
    """What is written without spaces binds first: 6 / 1/2, 6 / 2(3)."""
    sequential: bool = False
    """Left to right, as on a pocket calculator: 10 + 20 / 2 = 15."""
    markup: bool = False
    """A percentage that is added or taken off is one of what precedes it: $80 + 25%."""
    accounting: bool = False
    """A figure alone in parentheses is negative."""


USUAL = Grammar()


class Parser:
    _apply = staticmethod(apply)

    def __init__(
        self, tokens: Sequence[Token], value_of: Callable[[Token], Any], grammar: Grammar = USUAL
    ) -> None:
        """`value_of` gives each figure's value."""
        self._tokens = [*tokens, *_END]
        self._value_of: Callable[[Token], Exact] = value_of
        self._grammar = grammar
        self._at = self._depth = 0

    def value(self) -> Exact:
        """Of all of the tokens. Raises Unreadable."""
        value = self._expression()
        if self._tokens[self._at].text:
            raise Malformed
        return value

    def _expression(self, floor: int = 0) -> Exact:
        """Read on while the operators bind more tightly than `floor`."""
        value = self._signed()
        while (binding := self._binding()) > floor:
            operator = "*"
            if self._tokens[self._at].kind is OPERATOR:
                operator = self._tokens[self._at].text
                self._at += 1
            first = self._at
            right = self._expression(binding)
            is_a_markup = self._grammar.markup and binding == _SUM and self._at == first + 1
            if is_a_markup and self._tokens[first].parts > 1:
                right *= value
            value = self._apply(operator, value, right)
        return value

    def _binding(self) -> int:
        """Of the operator that comes next, which may be an unwritten times. 0 if there is none."""
        text, grammar = self._tokens[self._at].text, self._grammar
        if text in ("+", "-") or (text in ("*", "/") and grammar.sequential):
            return _SUM
        if text in ("*", "/"):
            is_tight = grammar.tight and self._touches(self._at) and self._touches(self._at + 1)
        elif text in ("(", "sqrt") and not grammar.sequential and self._juxtaposed():
            is_tight = grammar.tight and self._touches(self._at)
        else:
            return 0
        return _TIGHT_PRODUCT if is_tight else _PRODUCT

    def _signed(self) -> Exact:
        token, following = self._tokens[self._at], self._tokens[self._at + 1]
        if token.kind is FIGURE and following.kind is not FIGURE and following.text != "^":
            self._at += 1  # Most operands are a lone figure.
            return self._value_of(token)
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Unreadable
        if sign := self._take("+", "-"):
            value = -self._signed() if sign == "-" else self._signed()
        else:
            value = self._atom()
            if self._take("^"):
                value = power(value, self._signed())
        self._depth -= 1
        return value

    def _atom(self) -> Exact:
        token = self._tokens[self._at]
        self._at += 1
        if token.kind is FIGURE:
            value, following = self._value_of(token), self._tokens[self._at]
            if token.scale and following.text == "^":  # 4 million² may square only the unit.
                raise Unreadable
            return value + self._mixed_fraction(token) if following.kind is FIGURE else value
        if token.kind is OPEN:
            first = self._at
            value = self._expression()
            alone = self._at == first + 1
            if not self._take(")" if token.text == "(" else "}"):
                raise Malformed
            is_a_base = self._tokens[self._at].text == "^"
            is_negative = self._grammar.accounting and alone and token.text == "(" and not is_a_base
            return -value if is_negative else value
        if token.text == "frac":
            return apply("/", self._argument("{"), self._argument("{"))
        if token.kind is FUNCTION:
            radicand = self._argument(self._tokens[self._at].text)
            if self._tokens[self._at].text == "{":  # \sqrt[4]{16}
                raise Malformed
            return root(radicand, 2 if token.text == "sqrt" else 3)
        raise Malformed

    def _argument(self, opening: str) -> Exact:
        if self._tokens[self._at].text != opening or opening in ("frac", "sqrt", "cbrt"):
            raise Malformed
        return self._atom()

    def _mixed_fraction(self, whole: Token) -> Exact | int:
        """The 1/2 of 2 1/2. In LaTeX the same shape may be a product, so it is not read."""
        top, slash, bottom = self._tokens[self._at : self._at + 3]
        if not (top.kind is FIGURE and slash.text == "/" and bottom.kind is FIGURE):
            return 0
        # The percent sign of 2 1/2% belongs to the whole number too.
        if bottom.parts > 1 or not (whole.text + top.text + bottom.text).isdecimal():
            raise Malformed
        self._at += 3
        return apply("/", self._value_of(top), self._value_of(bottom))

    def _juxtaposed(self) -> bool:
        """2(3) multiplies; 2 (3) may be an aside, unless it follows another bracket."""
        token, previous = self._tokens[self._at], self._tokens[self._at - 1]
        return token.text == "sqrt" or self._touches(self._at) or previous.kind is CLOSE

    def _touches(self, at: int) -> bool:
        return self._tokens[at].start == self._tokens[at - 1].end

    def _take(self, *texts: str) -> str:
        text = self._tokens[self._at].text
        if text not in texts:
            return ""
        self._at += 1
        return text
