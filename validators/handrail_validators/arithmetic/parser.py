"""Evaluates tokens exactly, within bounds. Model text never reaches sympy's own parsers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sympy import Float, Rational

from handrail_validators.arithmetic.tokens import Kind, Token
from handrail_validators.text.numerals import MAX_DIGITS

_MAX_BITS = MAX_DIGITS * 10 // 3
_MAX_DEPTH = 32
_ROOT_DIGITS = 50


class Unreadable(Exception):
    """The tokens are not one whole expression, or its value is undefined or out of bounds."""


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
    tokens: Sequence[Token], value_of: Callable[[Token], Rational], grammar: Grammar
) -> Rational:
    """The value of all of `tokens`, where `value_of` gives each figure's."""
    return _Parser(tokens, value_of, grammar).whole()


class _Parser:
    def __init__(
        self, tokens: Sequence[Token], value_of: Callable[[Token], Rational], grammar: Grammar
    ) -> None:
        self._tokens = [*tokens, *[Token(Kind.PAUSE, "", -1, -1)] * 4]
        self._value_of, self._grammar = value_of, grammar
        self._at = self._depth = 0

    def whole(self) -> Rational:
        value = self._sum()
        if self._tokens[self._at].text:
            raise Unreadable
        return value

    def _sum(self) -> Rational:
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

    def _product(self) -> Rational:
        value = self._factor()
        while operator := self._take("*", "/") or ("*" if self._juxtaposed() else ""):
            value = apply(operator, value, self._factor())
        return value

    def _factor(self) -> Rational:
        value = self._signed()
        while self._grammar.tight and self._touches(self._at):
            if self._juxtaposed():
                value = apply("*", value, self._signed())
            elif self._touches(self._at + 1) and (operator := self._take("*", "/")):
                value = apply(operator, value, self._signed())
            else:
                break
        return value

    def _signed(self) -> Rational:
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

    def _atom(self) -> Rational:
        token = self._tokens[self._at]
        self._at += 1
        if token.kind is Kind.FIGURE:
            return self._value_of(token) + self._mixed_fraction(token)
        if token.kind is Kind.OPEN:
            first = self._at
            value = self._sum()
            alone = self._at == first + 1
            if not self._take(")" if token.text == "(" else "}"):
                raise Unreadable
            return -value if alone and token.text == "(" and self._grammar.accounting else value
        if token.text == "frac":
            return apply("/", self._argument("{"), self._argument("{"))
        if token.text == "sqrt":
            radicand = self._argument(self._tokens[self._at].text)
            if self._tokens[self._at].text == "{":  # \sqrt[3]{8}
                raise Unreadable
            return power(radicand, Rational(1, 2))
        raise Unreadable

    def _argument(self, opening: str) -> Rational:
        if self._tokens[self._at].text != opening or opening in ("frac", "sqrt"):
            raise Unreadable
        return self._atom()

    def _mixed_fraction(self, whole: Token) -> Rational | int:
        """The 1/2 of 2 1/2. In LaTeX the same shape may be a product, so it is not read."""
        top, slash, bottom = self._tokens[self._at : self._at + 3]
        if top.text == "frac":
            raise Unreadable
        if not (top.kind is Kind.FIGURE and slash.text == "/" and bottom.kind is Kind.FIGURE):
            return 0
        if not (whole.text + top.text + bottom.text).isdecimal():
            raise Unreadable
        self._at += 3
        return apply("/", self._value_of(top), self._value_of(bottom))

    def _juxtaposed(self) -> bool:
        """2(3) multiplies; 2 (3) may be an aside, unless it follows another bracket."""
        token, previous = self._tokens[self._at], self._tokens[self._at - 1]
        if token.text == "sqrt":
            return True
        return token.text == "(" and (self._touches(self._at) or previous.kind is Kind.CLOSE)

    def _touches(self, at: int) -> bool:
        return self._tokens[at].start == self._tokens[at - 1].end

    def _take(self, *texts: str) -> str:
        text = self._tokens[self._at].text
        if text not in texts:
            return ""
        self._at += 1
        return text


def apply(operator: str, left: Rational, right: Rational) -> Rational:
    if operator == "/":
        if not right:
            raise Unreadable
        value = left / right
    else:
        value = left * right if operator == "*" else left + (right if operator == "+" else -right)
    if _bits(value) > 4 * _MAX_BITS:
        raise Unreadable
    return value


def power(base: Rational, exponent: Rational) -> Rational:
    """A huge power would hold the interpreter, so its size is bounded before it is computed."""
    if (not base and exponent <= 0) or (base < 0 and exponent.q != 1):
        raise Unreadable
    if exponent.q == 1 and _bits(base) * abs(exponent.p) <= _MAX_BITS:
        return base**exponent
    ratio = max(abs(base), 1 / abs(base)) if base else Rational(1)
    growth = min(2 * (ratio - 1), _bits(ratio))  # Both bound log2(ratio) from above.
    if base < 0 or _bits(exponent) > _MAX_BITS or growth * abs(exponent) > _MAX_BITS:
        raise Unreadable
    return Rational(Float(base, _ROOT_DIGITS) ** Float(exponent, _ROOT_DIGITS))


def _bits(value: Rational) -> int:
    return int(max(value.p.bit_length(), value.q.bit_length()))
