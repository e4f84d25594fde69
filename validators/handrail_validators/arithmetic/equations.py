"""Finds the equations that a sentence states: a whole expression, and one figure as its result."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from handrail_validators.arithmetic.bounds import MATHS, expression_before, result_from
from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.scientific import power_of_ten, with_notation_grouped
from handrail_validators.arithmetic.token import EQUALS, FIGURE, FUNCTION, OPERATOR, WORD, Token
from handrail_validators.arithmetic.tokenizer import symbols
from handrail_validators.arithmetic.values import value_of
from handrail_validators.arithmetic.vocabulary import LOSSES, VERBS
from handrail_validators.text.currencies import codes_named

APPROXIMATE = frozenset(["about", "approximately", "approx", "roughly", "around", "nearly"])
_SIGNS = VERBS | {"=", "≈"}
_PADDED = re.compile(r"(?<![\w.,'’ ])0\d|(?<!\d) 0\d|^0\d")
"""A leading zero marks a time, a date or a code."""
_SCORE = re.compile(r"(?i)\b(?:w[io]ns?|lost|beat|score\w*|record|vot\w+|ratio|odds|rang\w+)\b")
_WORD_BEFORE = re.compile(r"\b(?!on )[a-z]{2,} \$?\Z")
_DATE = re.compile(r"\d{1,4}([-/])\d{1,2}\1\d{1,4}")


def find_equations(
    sentence: str, tokens: Sequence[Token], only_at: int | None = None
) -> Iterator[Equation]:
    """Whatever leaves doubt about where an expression starts or a result ends is passed over."""
    for at, sign in enumerate(tokens):
        is_a_sign = sign.text in _SIGNS and only_at in (None, at)
        if not is_a_sign or tokens[at - 1].kind not in MATHS:
            continue
        after = at + 1
        hedged = after < len(tokens) and tokens[after].text in APPROXIMATE
        expression = expression_before(tokens, at)
        if hedged:
            after += 1
        named = _length_of_loss(tokens[after : after + 4])
        result = result_from(tokens, after + named) if expression else ()
        if not result:
            continue
        equation = Equation(expression, result, hedged or sign.text == "≈")
        following = tokens[after + named + len(result) :][:2]
        equation.approximate |= any(word.text in APPROXIMATE for word in following[1:])
        if result[0].kind is FIGURE:
            equation.unsigned = named > 0 or any(word.text in LOSSES for word in following)
        across_lines = only_at is not None  # The expression's offsets are then another line's.
        is_sum = _computes(expression) if across_lines else _states_a_sum(sentence, equation, sign)
        if is_sum and _in_one_unit(equation):
            power = power_of_ten(result)
            yield _for_the_mantissa(equation, power) if power else _with_notation(equation)


def _length_of_loss(tokens: Sequence[Token]) -> int:
    """How many of them say "a loss of" or "a net loss of"."""
    words = [token.text for token in tokens]
    if "of" not in words[2:] or words[0] not in ("a", "an"):
        return 0
    at = words.index("of", 2)
    return at + 1 if words[at - 1] in LOSSES else 0


def _for_the_mantissa(equation: Equation, power: Sequence[Token]) -> Equation:
    """The exponent is taken as given, since a change of unit may be hidden in it."""
    opening, closing, over = symbols("()/")
    ways = [equation.expression, with_notation_grouped(equation.expression)]
    written, grouped = ([opening, *way, closing, over, *power] for way in ways)
    mantissa = equation.result[: -len(power) - 1]
    return Equation(grouped, mantissa, equation.approximate, [written], plausible=2)


def _with_notation(equation: Equation) -> Equation:
    """A figure in scientific notation is more likely one operand than a product."""
    grouped = with_notation_grouped(equation.expression)
    if len(grouped) == len(equation.expression):
        return equation
    return replace(equation, expression=grouped, others=[equation.expression])


def _computes(expression: Sequence[Token]) -> bool:
    kinds = [token.kind for token in expression]
    return FUNCTION in kinds or OPERATOR in kinds[1:]


def _states_a_sum(sentence: str, equation: Equation, sign: Token) -> bool:
    """Tell sums from ranges, scores, dates and plain statements."""
    expression = equation.expression
    operators = [token for token in expression[1:] if token.kind is OPERATOR]
    if not _computes(expression):
        return len(expression) > 3 and sign.kind is EQUALS  # 2(3)
    written = sentence[expression[0].start : expression[-1].end]
    spelt = {token.text for token in operators}
    if _DATE.fullmatch(written) and sign.start > expression[-1].end:
        return False
    if _PADDED.search(written.replace("{,}", ",")) or _is_a_name(sentence, written, equation):
        return False
    if any(sentence.startswith(("at", "@"), token.start) for token in operators):
        equation.plausible = Exact(5, 4)  # "6 apples at $3" may cost $3 in all.
        return sign.kind is EQUALS
    if _may_be_a_range(sentence, expression):
        if equation.figures[-1].currency or sign.start == expression[-1].end:
            return equation.result[0].text != "-"
        return sign.kind is EQUALS and _is_no_range(sentence, equation)
    if sign.kind is WORD:
        # Not "19X1 is", or "3/4 is".
        return " " in written and (spelt != {"-"} or "minus" in written)
    return True


def _may_be_a_range(sentence: str, expression: Sequence[Token]) -> bool:
    """Figures with only hyphens between them, as in 10-20."""
    joints = [token for token in expression if token.kind is not FIGURE]
    return expression[0].kind is FIGURE and all(
        token.text == "-" and sentence[token.start - 1] != " " for token in joints
    )


def _is_a_name(sentence: str, written: str, equation: Equation) -> bool:
    """No slip makes 24/7 come to 168 hours, or a 205/55 tyre 205 mm."""
    pair, result = re.fullmatch(r"(\d{1,3})/(\d{1,3})", written), equation.result
    if pair is None or len(result) > 1 or result[0].parts > 1:
        return False
    top, bottom, stated = int(pair[1]), int(pair[2]), value_of(result[0])
    if bottom < 7 and _in_running_text(sentence, equation.expression):
        return top < 10 and stated == top + bottom  # A 4/1 split.
    return bool(stated >= top)


def _in_running_text(sentence: str, expression: Sequence[Token]) -> bool:
    start = expression[0].start
    return bool(_WORD_BEFORE.search(sentence, max(0, start - 16), start))


def _is_no_range(sentence: str, equation: Equation) -> bool:
    """The 50-30 of "she has 50-30 = 20": it falls, in running text that is not about a score."""
    values = [value_of(figure) for figure in equation.figures]
    if len(equation.expression) != 3 or len(values) != 3:
        return False
    first, second, stated = values
    if first <= second or stated in (first + second, second + 12 - first):  # Games, or 9-5 hours.
        return False
    return _in_running_text(sentence, equation.expression) and not _SCORE.search(sentence)


def _in_one_unit(equation: Equation) -> bool:
    """A conversion, or a sum of unlike things, has a factor that the text does not show."""
    currencies = [figure.currency.codes for figure in equation.figures if figure.currency]
    if currencies and not frozenset.intersection(*currencies):
        return False
    units = {token.unit for token in equation.expression if token.unit}
    adds = any(token.text in ("+", "-") for token in equation.expression)
    if any(len(figure.unit) == 1 and figure.measure for figure in equation.operands):
        # In 2 h + 3 = 11, the h is no unit.
        bare = [token for token in equation.figures if not token.unit]
        cancels = len(equation.figures) - len(bare) > 1
        if bare and (adds or (equation.figures[-1] in bare and not cancels)):
            return False
    is_priced = any(figure.currency for figure in equation.operands)
    if is_priced and equation.only_adds and any(map(_counts_things, equation.operands)):
        return False  # $2 - 6 marks
    if len(units) < 2 and equation.figures[-1].parts == 1:
        return True
    counts = all(
        token.text in ("+", "-") or (token.text.isdecimal() and token.parts == 1)
        for token in equation.expression
    )
    if adds and len(units) > 1 and not _adds_amounts(equation.expression):
        return False
    return not (counts and equation.figures[-1].parts > 1)


def _counts_things(figure: Token) -> bool:
    is_money = figure.currency or codes_named(figure.unit)
    return bool(figure.unit) and figure.parts == 1 and not is_money


def _adds_amounts(expression: Sequence[Token]) -> bool:
    """Whether each term is money, whatever it is for: $900 rent + 3 meals × $25."""
    marks = ["$" if token.currency else token.text for token in expression]
    return all("$" in term for term in re.split("[-+]", "".join(marks)))
