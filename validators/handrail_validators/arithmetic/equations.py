"""Finds the equations that a sentence states: a whole expression, and one figure as its result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from handrail_validators.arithmetic.tokens import Kind, Token
from handrail_validators.arithmetic.vocabulary import CURRENCY, MEASURES, OPERATIONS

_MATHS = (Kind.FIGURE, Kind.OPERATOR, Kind.OPEN, Kind.CLOSE, Kind.FUNCTION)
_RESULT = re.compile(r"-?n|\(n\)|-?(?:n?n/n|frac\{n\}\{n\})")
_APPROXIMATE = frozenset(["about", "approximately", "approx", "roughly", "around", "nearly"])
_VERBS = frozenset(["is", "equals"])
_NEAR = 3


@dataclass(frozen=True, slots=True)
class Equation:
    expression: Sequence[Token]
    result: Sequence[Token]
    """One figure or fraction, perhaps with a sign or in accountants' parentheses."""
    approximate: bool

    @property
    def figures(self) -> list[Token]:
        return [t for t in (*self.expression, *self.result) if t.kind is Kind.FIGURE]


def find_equations(sentence: str, tokens: Sequence[Token]) -> Iterator[Equation]:
    """Whatever leaves doubt about where an expression starts or a result ends is passed over."""
    for at, sign in enumerate(tokens):
        if sign.kind is not Kind.EQUALS and sign.text not in _VERBS:
            continue
        after = at + 1
        hedged = after < len(tokens) and tokens[after].text in _APPROXIMATE
        expression = _expression_before(tokens, at)
        result = _result_from(tokens, after + hedged) if expression else ()
        if not result:
            continue
        equation = Equation(expression, result, hedged or sign.text == "≈")
        if _states_a_sum(sentence, equation, sign) and _in_one_unit(sentence, equation):
            yield equation


def _expression_before(tokens: Sequence[Token], end: int) -> Sequence[Token]:
    start, depth = end, 0
    while start and tokens[start - 1].kind in _MATHS:
        depth += (tokens[start - 1].kind is Kind.CLOSE) - (tokens[start - 1].kind is Kind.OPEN)
        if depth < 0:  # The equation stands inside brackets.
            return tokens[start:end] if tokens[start - 1].text == "(" else ()
        start -= 1
    if start == end or not _starts_clean(tokens, start):
        return ()
    return tokens[start:end]


def _starts_clean(tokens: Sequence[Token], start: int) -> bool:
    """Whether nothing earlier in the clause belongs to the expression that starts here."""
    first = tokens[start]
    for distance, at in enumerate(range(start - 1, -1, -1)):
        token = tokens[at]
        if token.kind in (Kind.EQUALS, Kind.PAUSE):
            break
        if token.kind is Kind.WORD:
            word = token.text.lower()
            joined = token.end == first.start or first.kind is Kind.OPERATOR
            # A capital in mid-sentence makes a name, and the figure its number: Tier 1 + 2.
            named = token.text[0].isupper() and at > 0
            variable = len(word) == 1 or token.text.isupper() or named
            if distance == 0 and (variable or (joined and word not in _VERBS)):
                return False
            if word in OPERATIONS and (distance == 0 or tokens[start - 1].text in ("of", "by")):
                return distance >= _NEAR
        elif token.kind in (Kind.OPERATOR, Kind.FUNCTION) or distance == 0:
            return False
        elif token.kind is Kind.FIGURE and distance < _NEAR:
            return tokens[start - 1].text in _VERBS
    return True


def _result_from(tokens: Sequence[Token], start: int) -> Sequence[Token]:
    end, depth = start, 0
    while end < len(tokens) and tokens[end].kind in _MATHS:
        token = tokens[end]
        depth += (token.kind is Kind.OPEN) - (token.kind is Kind.CLOSE)
        aside = token.text == "(" and end > start and token.start > tokens[end - 1].end
        if depth < 0 or (aside and tokens[end - 1].kind is Kind.FIGURE):
            break
        end += 1
    result = tokens[start:end]
    shape = "".join("n" if token.kind is Kind.FIGURE else token.text for token in result)
    if not _RESULT.fullmatch(shape):
        return ()
    return result if _ends_clean(result[-1], tokens[end : end + _NEAR]) else ()


def _ends_clean(last: Token, following: Sequence[Token]) -> bool:
    """Whether what follows leaves the result complete: not 9 R 2, 2 hours 30 minutes or 4π."""
    if not following:
        return True
    first, words = following[0], [token.text.lower() for token in following]
    if first.kind is Kind.UNKNOWN:
        return first.text == "|"
    if first.kind is Kind.WORD:
        if len(first.text) == 1 and first.text != "a":
            return False
        if first.start == last.end and last.unit not in MEASURES:
            return False
        if words[0] in OPERATIONS - {"square", "times", "less", "over"}:
            return False
        counted = any(token.kind is Kind.FIGURE for token in following)
        if counted and (last.unit in MEASURES or words[0] in ("and", "with", "to", "in", "out")):
            return words[1] in ("per", "for", "in", "at", "a")
    return "remainder" not in words


def _states_a_sum(sentence: str, equation: Equation, sign: Token) -> bool:
    """Tell sums from ranges, scores, dates and plain statements."""
    expression = equation.expression
    operators = [token for token in expression[1:] if token.kind is Kind.OPERATOR]
    if not operators and not any(token.kind is Kind.FUNCTION for token in expression):
        return len(expression) > 3 and sign.kind is Kind.EQUALS  # 2(3)
    written = sentence[expression[0].start : expression[-1].end]
    spelt = {token.text for token in operators}
    if re.fullmatch(r"\d{1,4}([-/])\d{1,2}\1\d{1,4}", written) and sign.start > expression[-1].end:
        return False
    if spelt == {"-"} and all(sentence[token.start - 1] != " " for token in operators):
        return sign.start == expression[-1].end and equation.result[0].text != "-"
    if sign.kind is Kind.WORD:
        return spelt != {"-"} and " " in written  # Not "19X1 is", or "3/4 is".
    return True


def _in_one_unit(sentence: str, equation: Equation) -> bool:
    """A conversion, or a sum of unlike things, has a factor that the text does not show."""
    written = sentence[max(0, equation.expression[0].start - 4) : equation.result[-1].end + 4]
    if len(set(CURRENCY.findall(written))) > 1:
        return False
    units = {token.unit for token in equation.expression if token.unit}
    adds = any(token.text in ("+", "-") for token in equation.expression)
    counts = all(
        token.text in ("+", "-") or (token.text.isdecimal() and token.parts == 1)
        for token in equation.expression
    )
    return not (adds and len(units) > 1) and not (counts and equation.figures[-1].parts > 1)
