"""Evaluates tokens exactly, within bounds. Model text never reaches sympy's own parsers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from handrail_validators.arithmetic.exact import HALF, Exact, Unreadable, apply, power
from handrail_validators.arithmetic.token import CLOSE, FIGURE, FUNCTION, OPEN, PAUSE, Token

_MAX_DEPTH = 32
_END = [Token(PAUSE, "", -1, -1)] * 4


@dataclass(frozen=True, slots=True)
class Grammar:
    """Ways in which writers depart from the usual order of operations."""

    tight: bool = False
    """What is written without spaces binds first: 6 / 1/2, 6 / 2(3)."""
    sequential: bool = False
    """Left to right, as on a pocket calculator: 10 + 20 / 2 = 15."""
    markup: bool = False
    """A percentage that is added or taken off is one of what precedes it: $80 + 25%."""
    accounting: bool = False
    """A figure alone in parentheses is negative."""


def evaluate(
    tokens: Sequence[Token], value_of: Callable[[Token], Exact], grammar: Grammar
) -> Exact:
    """The value of all of `tokens`, where `value_of` gives each figure's."""
    if len(tokens) == 1 and tokens[0].kind is FIGURE:
        return value_of(tokens[0])
    return _Parser(tokens, value_of, grammar).whole()


class _Parser:
    def __init__(
        self, tokens: Sequence[Token], value_of: Callable[[Token], Exact], grammar: Grammar
    ) -> None:
        self._tokens = [*tokens, *_END]
        self._value_of, self._grammar = value_of, grammar
        self._at = self._depth = 0

    def whole(self) -> Exact:
        value = self._sum()
        if self._tokens[self._at].text:
            raise Unreadable
        return value

    def _sum(self) -> Exact:
        if self._grammar.sequential:
            value = self._signed()
            while operator := self._take("+", "-", "*", "/"):
                value = apply(operator, value, self._signed())
            return value
        value = self._product()
        while operator := self._take("+", "-"):
            first = self._at
            term = self._product()
            if self._grammar.markup and self._at == first + 1 and self._tokens[first].parts > 1:
                term *= value
            value = apply(operator, value, term)
        return value

    def _product(self) -> Exact:
        value = self._factor()
        while operator := self._take("*", "/") or ("*" if self._juxtaposed() else ""):
            value = apply(operator, value, self._factor())
        return value

    def _factor(self) -> Exact:
        value = self._signed()
        while self._grammar.tight and self._touches(self._at):
            if self._juxtaposed():
                value = apply("*", value, self._signed())
            elif self._touches(self._at + 1) and (operator := self._take("*", "/")):
                value = apply(operator, value, self._signed())
            else:
                break
        return value

    def _signed(self) -> Exact:
        self._depth += 1
        if self._depth > _MAX_DEPTH:
            raise Unreadable
        if sign := self._take("+", "-"):
            value = self._signed() * (-1 if sign == "-" else 1)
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
            mixed = following.kind in (FIGURE, FUNCTION)
            return value + self._mixed_fraction(token) if mixed else value
        if token.kind is OPEN:
            first = self._at
            value = self._sum()
            alone = self._at == first + 1
            if not self._take(")" if token.text == "(" else "}"):
                raise Unreadable
            is_a_base = self._tokens[self._at].text == "^"
            is_negative = self._grammar.accounting and alone and token.text == "(" and not is_a_base
            return -value if is_negative else value
        if token.text == "frac":
            return apply("/", self._argument("{"), self._argument("{"))
        if token.text == "sqrt":
            radicand = self._argument(self._tokens[self._at].text)
            if self._tokens[self._at].text == "{":  # \sqrt[4]{16}
                raise Unreadable
            return power(radicand, HALF)
        if token.text == "cbrt":
            radicand = self._argument(self._tokens[self._at].text)
            root = power(radicand, Exact(1, 3))
            whole = Exact(int(root + HALF))
            return whole if whole**3 == radicand else root
        raise Unreadable

    def _argument(self, opening: str) -> Exact:
        if self._tokens[self._at].text != opening or opening in ("frac", "sqrt", "cbrt"):
            raise Unreadable
        return self._atom()

    def _mixed_fraction(self, whole: Token) -> Exact | int:
        """The 1/2 of 2 1/2. In LaTeX the same shape may be a product, so it is not read."""
        top, slash, bottom = self._tokens[self._at : self._at + 3]
        if top.text == "frac":
            raise Unreadable
        if not (top.kind is FIGURE and slash.text == "/" and bottom.kind is FIGURE):
            return 0
        if not (whole.text + top.text + bottom.text).isdecimal():
            raise Unreadable
        if bottom.parts > 1:  # The sign of 2 1/2% is that of the whole.
            raise Unreadable
        self._at += 3
        return apply("/", self._value_of(top), self._value_of(bottom))

    def _juxtaposed(self) -> bool:
        """2(3) multiplies; 2 (3) may be an aside, unless it follows another bracket."""
        token, previous = self._tokens[self._at], self._tokens[self._at - 1]
        if token.text == "sqrt":
            return True
        return token.text == "(" and (self._touches(self._at) or previous.kind is CLOSE)

    def _touches(self, at: int) -> bool:
        return self._tokens[at].start == self._tokens[at - 1].end

    def _take(self, *texts: str) -> str:
        text = self._tokens[self._at].text
        if text not in texts:
            return ""
        self._at += 1
        return text
