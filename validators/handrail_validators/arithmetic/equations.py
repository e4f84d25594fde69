"""Finds the equations that a sentence states: a whole expression, and one figure as its result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from handrail_validators.arithmetic.tokens import (
    CLOSE,
    EQUALS,
    FIGURE,
    FUNCTION,
    OPEN,
    OPERATOR,
    PAUSE,
    UNKNOWN,
    WORD,
    Token,
    symbols,
)
from handrail_validators.arithmetic.vocabulary import CURRENCY, LABELS, MEASURES, OPERATIONS
from handrail_validators.text.numerals import likeliest_numeral

_MATHS = (FIGURE, OPERATOR, OPEN, CLOSE, FUNCTION)
_RESULT = re.compile(r"-?n|\(n\)|-?(?:n?n/n|frac\{n\}\{n\})")
APPROXIMATE = frozenset(["about", "approximately", "approx", "roughly", "around", "nearly"])
_VERBS = frozenset(["is", "equals", "gives", "makes", "yields"])
_SIGNS = _VERBS | {"=", "≈"}
_LEADS = _VERBS | {"was", "were", "are", "be", "has", "had", "have", "because", "since", "so"}
"""After such a word an expression starts afresh, whatever came before."""
_SCIENTIFIC = re.compile(r"-?n\*n\^(?:-?n|\{-?n\}|\(-?n\))")
_SAYINGS = frozenset(["24/7", "24/7/365", "9/11", "20/20", "50/50"])
_SCORE = re.compile(r"(?i)\b(?:w[io]ns?|lost|beat|score\w*|record|vot\w+|ratio|odds|rang\w+)\b")
_DATE = re.compile(r"\d{1,4}([-/])\d{1,2}\1\d{1,4}")
_NEAR = 3
_IDEOGRAPHS = "\u3040"
"""From here on, scripts put no space between a figure and the next word."""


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
    plausible: int = 0
    """If set: a result off by more than this factor means that it is no equation at all."""
    total: bool = False
    """A total that lies among its own items is an average or a count."""
    figures: list[Token] = field(init=False)

    def __post_init__(self) -> None:
        self.figures = [t for t in (*self.expression, *self.result) if t.kind is FIGURE]

    def last_position(self, tokens: Sequence[Token]) -> int:
        """Where in `tokens` its last figure stands."""
        own = {id(token) for token in self.figures}
        return next(n for n in reversed(range(len(tokens))) if id(tokens[n]) in own)


def find_equations(
    sentence: str, tokens: Sequence[Token], only_at: int | None = None
) -> Iterator[Equation]:
    """Whatever leaves doubt about where an expression starts or a result ends is passed over."""
    for at, sign in enumerate(tokens):
        if sign.text not in _SIGNS or only_at not in (None, at):
            continue
        if tokens[at - 1].kind not in _MATHS:
            continue
        after = at + 1
        hedged = after < len(tokens) and tokens[after].text in APPROXIMATE
        expression = _expression_before(tokens, at)
        result = _result_from(tokens, after + hedged) if expression else ()
        if not result:
            continue
        equation = Equation(expression, result, hedged or sign.text == "≈")
        across_lines = only_at is not None  # The expression's offsets are then another line's.
        is_sum = _computes(expression) if across_lines else _states_a_sum(sentence, equation, sign)
        if is_sum and _in_one_unit("" if across_lines else sentence, equation):
            power = _power_of_ten(result)
            yield _for_the_mantissa(equation, power) if power else equation


def _expression_before(tokens: Sequence[Token], end: int) -> Sequence[Token]:
    start, depth = end, 0
    while start and tokens[start - 1].kind in _MATHS:
        depth += (tokens[start - 1].kind is CLOSE) - (tokens[start - 1].kind is OPEN)
        if depth < 0:  # The equation stands inside brackets.
            return tokens[start:end] if tokens[start - 1].text == "(" else ()
        start -= 1
    if start and end - start > 2 and tokens[start - 1].text.lower() in LABELS:
        titled = tokens[start + 1].text == "-" and tokens[start + 1].end < tokens[start + 2].start
        if titled and tokens[start - 1].text[0].isupper():  # Step 2 - 16 × 25
            return tokens[start + 2 : end]
    if start == end or not _starts_clean(tokens, start):
        return ()
    return tokens[start:end]


def _starts_clean(tokens: Sequence[Token], start: int) -> bool:
    """Whether nothing earlier in the clause belongs to the expression that starts here."""
    first = tokens[start]
    for distance, at in enumerate(range(start - 1, -1, -1)):
        token = tokens[at]
        if token.kind in (EQUALS, PAUSE):
            break
        if token.kind is WORD:
            word = token.text.lower()
            if distance == 0 and word in _LEADS and first.kind is not OPERATOR:
                return True
            joined = token.end == first.start or first.kind is OPERATOR
            # A capital in mid-sentence makes a name, and the figure its number: Tier 1 + 2.
            named = token.text[0].isupper() and at > 0
            variable = len(word) == 1 or token.text.isupper() or named
            if distance == 0 and (variable or (joined and word not in _VERBS)):
                return False
            if word in OPERATIONS and (distance == 0 or tokens[start - 1].text in ("of", "by")):
                return distance >= _NEAR
        elif token.kind in (OPERATOR, FUNCTION) or distance == 0:
            return False
        elif token.kind is FIGURE and distance < _NEAR:
            follows_a_result = at > 0 and tokens[at - 1].kind is EQUALS
            return tokens[start - 1].text in (_VERBS | {"and"} if follows_a_result else _VERBS)
    return True


def _result_from(tokens: Sequence[Token], start: int) -> Sequence[Token]:
    end, depth = start, 0
    while end < len(tokens) and tokens[end].kind in _MATHS:
        token = tokens[end]
        depth += (token.kind is OPEN) - (token.kind is CLOSE)
        aside = token.text == "(" and end > start and token.start > tokens[end - 1].end
        if depth < 0 or (aside and tokens[end - 1].kind is FIGURE):
            break
        end += 1
    result = tokens[start:end]
    if not (_RESULT.fullmatch(_shape(result)) or _power_of_ten(result)):
        return ()
    return result if ends_clean(result[-1], tokens[end : end + _NEAR + 2]) else ()


def _shape(tokens: Sequence[Token]) -> str:
    return "".join(["n" if token.kind is FIGURE else token.text for token in tokens])


def _power_of_ten(tokens: Sequence[Token]) -> Sequence[Token]:
    """The 10^3 of a figure in scientific notation."""
    base = 2 + (bool(tokens) and tokens[0].text == "-")
    found = len(tokens) > 4 and tokens[base].text == "10" and _SCIENTIFIC.fullmatch(_shape(tokens))
    return tokens[base:] if found else ()


def _for_the_mantissa(equation: Equation, power: Sequence[Token]) -> Equation:
    """The exponent is taken as given, since a change of unit may be hidden in it."""
    opening, closing, over = symbols("()/", ())
    ways = [equation.expression, _with_notation_grouped(equation.expression)]
    written, grouped = ([opening, *way, closing, over, *power] for way in ways)
    mantissa = equation.result[: -len(power) - 1]
    return Equation(grouped, mantissa, equation.approximate, [written], plausible=2)


def _with_notation_grouped(tokens: Sequence[Token]) -> list[Token]:
    """In 6 / 2 × 10^3 the divisor is 2,000."""
    grouped, (opening, closing) = list(tokens), symbols("()", ())
    for found in reversed([*_SCIENTIFIC.finditer("".join(_shape([t])[0] for t in tokens))]):
        start, end = found.start() + (found[0][0] == "-"), found.end()
        if tokens[start + 2].text == "10" and not (start and tokens[start - 1].text == "^"):
            grouped[start:end] = [opening, *tokens[start:end], closing]
    return grouped


def ends_clean(last: Token, following: Sequence[Token]) -> bool:
    """Whether what follows leaves the result complete: not 9 R 2, 2 hours 30 minutes or 4π."""
    if not following:
        return True
    first, words = following[0], [token.text.lower() for token in following[:_NEAR]]
    if first.kind is UNKNOWN:
        return first.text == "|"
    if first.kind is WORD:
        counted = any(token.kind is FIGURE for token in following[:_NEAR])
        if first.text >= _IDEOGRAPHS:
            return not counted
        if len(first.text) == 1 and first.text != "a" and not _is_unit_letter(last, following):
            return False
        if first.start == last.end and last.unit not in MEASURES:
            return False
        if words[0] in OPERATIONS - {"square", "times", "less", "over"}:
            return False
        if "than" in words and not _names_a_thing(following[words.index("than") + 1 :]):
            return False
        if words[1:] in (["^", "2"], ["^", "3"]):
            return last.unit in MEASURES
        if counted and (last.unit in MEASURES or words[0] in ("and", "with", "to", "in", "out")):
            return words[1] in ("per", "for", "in", "at", "a")
    return "remainder" not in words


def _is_unit_letter(figure: Token, following: Sequence[Token]) -> bool:
    """It is a variable if the sum goes on, as in 4 m + n."""
    goes_on = len(following) > 1 and following[1].kind in (*_MATHS, EQUALS, UNKNOWN)
    return bool(figure.unit) and (not goes_on or following[1].text in "/^)}(")


def _names_a_thing(tokens: Sequence[Token]) -> bool:
    """10 more than Ann has is 10; 10 more than twice x is not."""
    first = tokens[0] if tokens else None
    return bool(first and first.kind is WORD and len(first.text) > 1) and not any(
        token.text.lower() in OPERATIONS or token.kind is FIGURE for token in tokens
    )


def _computes(expression: Sequence[Token]) -> bool:
    return expression[0].kind is FUNCTION or any(
        t.kind in (OPERATOR, FUNCTION) for t in expression[1:]
    )


def _states_a_sum(sentence: str, equation: Equation, sign: Token) -> bool:
    """Tell sums from ranges, scores, dates and plain statements."""
    expression = equation.expression
    operators = [token for token in expression[1:] if token.kind is OPERATOR]
    if not operators and not any(token.kind is FUNCTION for token in expression):
        return len(expression) > 3 and sign.kind is EQUALS  # 2(3)
    written = sentence[expression[0].start : expression[-1].end]
    spelt = {token.text for token in operators}
    if written in _SAYINGS or (_DATE.fullmatch(written) and sign.start > expression[-1].end):
        return False
    if spelt == {"-"} and all(sentence[token.start - 1] != " " for token in operators):
        priced = CURRENCY.search(sentence, sign.end, equation.result[-1].start)
        if priced or sign.start == expression[-1].end:
            return equation.result[0].text != "-"
        equation.plausible = 2
        return sign.kind is EQUALS and _is_no_range(sentence, expression)
    if sign.kind is WORD:
        return (
            spelt != {"-"} or "minus" in written
        ) and " " in written  # Not "19X1 is", or "3/4 is".
    return True


def _is_no_range(sentence: str, expression: Sequence[Token]) -> bool:
    """The 50-30 of "she has 50-30 = 20": it falls, in running text that is not about a score."""
    values = [likeliest_numeral(token.text) for token in expression if token.kind is FIGURE]
    if len(expression) != 3 or len(values) != 2 or not (values[0] and values[1]):
        return False
    in_text = re.search(r"\b[a-z]{2,} \$?$", sentence[: expression[0].start][-12:])
    return bool(in_text) and values[0].value > values[1].value and not _SCORE.search(sentence)


def _in_one_unit(sentence: str, equation: Equation) -> bool:
    """A conversion, or a sum of unlike things, has a factor that the text does not show."""
    written = sentence[max(0, equation.expression[0].start - 4) : equation.result[-1].end + 4]
    if len(set(CURRENCY.findall(written))) > 1:
        return False
    units = {token.unit for token in equation.expression if token.unit}
    adds = any(token.text in ("+", "-") for token in equation.expression)
    if any(len(unit) == 1 for unit in units & MEASURES):  # In 2 h + 3 = 11, the h is no unit.
        bare = [token for token in equation.figures if not token.unit]
        if equation.figures[-1] in bare or (adds and bare):
            return False
    if len(units) < 2 and equation.figures[-1].parts == 1:
        return True
    counts = all(
        token.text in ("+", "-") or (token.text.isdecimal() and token.parts == 1)
        for token in equation.expression
    )
    return not (adds and len(units) > 1) and not (counts and equation.figures[-1].parts > 1)
