"""Gathers all the equations of a segment, with what they need of the lines before it."""

import re
from dataclasses import dataclass

from handrail_validators.arithmetic.equation import Equation
from handrail_validators.arithmetic.equations import find_equations
from handrail_validators.arithmetic.lists import may_count_in_a_total
from handrail_validators.arithmetic.plain import is_plainly_right
from handrail_validators.arithmetic.prose import find_in_prose
from handrail_validators.arithmetic.suffixes import take_unit
from handrail_validators.arithmetic.token import EQUALS, FIGURE, OPERATOR, PAUSE, UNKNOWN, Token
from handrail_validators.arithmetic.tokenizer import tokenize
from handrail_validators.arithmetic.totals import Totals
from handrail_validators.text.numerals import MAX_DIGITS
from handrail_validators.text.segment import Segment

_DIGIT = re.compile(r"\d")
_TOO_LONG = re.compile(rf"[0-9]{{{MAX_DIGITS + 1},}}+\Z")
_TWO_FIGURES = re.compile(r"\d(?:[.,]++[^\d]|[^\d.,])[^\d]{0,59}+\d")
_MAY_STATE = re.compile(
    r"[=＝≈≃≅]|\\approx|\\simeq|\([^()\d]*+\d[^()]*\d"
    r"|\b(?:is|equals|gives|yields|makes|leaves|(?:comes|out|up|amounts) to|get|results in|from"
    r"|total(?:l?ing| of))\b"
)
_EQUALS = re.compile(r"=|≈|\\approx")
_NAME_NOISE = re.compile(r"\\[\[(]|[\s$&*]")
_LEFT_OPEN = re.compile(
    r"(?:[-+×÷/^−]|(?<!\\)\(|(?<!\*)\*|\\cdot|\b(?:of|by|times|plus|minus))[\s\\]*$"
)
_ONLY_DELIMITERS = re.compile(r"(?:\\[\[\]()\\]|[\s$])*+")
_NO_OWN_NAME = re.compile(r"(?:[-+•]|\d+\.).?")
"""Bullets with no name or one letter, as in "- x = 2", may each give another solution."""
_LONGEST_LINE = 200


@dataclass(slots=True)
class Statement:
    sentence: str
    tokens: list[Token]
    equations: list[Equation]


class Statements:
    def __init__(self) -> None:
        self._previous = "\n"
        self._working: tuple[str, list[Token]] = ("", [])
        """The name that the last line with an equals sign gave a value to, and its tokens."""
        self._totals = Totals()

    @property
    def _awaits_result(self) -> bool:
        tokens = self._working[1]
        return bool(tokens) and tokens[-1].kind is EQUALS

    def pass_over(self, segment: Segment) -> bool:
        """Say whether it could: most sentences have no figure, and do not open a line."""
        if self._previous.endswith("\n"):
            if segment.text != "\n" or segment.code:
                return False
            self._totals.end_table()
        elif _DIGIT.search(segment.text):
            return False
        self._previous = segment.prose
        return True

    def read(self, segment: Segment, *, every_figure: bool) -> Statement:
        previous, sentence = self._previous, segment.prose
        self._previous = sentence
        opens_line, has_digits = previous.endswith("\n"), _DIGIT.search(sentence)
        if not (opens_line or has_digits) or _TOO_LONG.match(sentence):
            return Statement(sentence, [], [])
        sign = _EQUALS.search(sentence)
        tokens: list[Token] = []
        equations: list[Equation] = []
        if has_digits:
            joins_others = opens_line and (may_count_in_a_total(sentence) or self._awaits_result)
            states = sign or (_TWO_FIGURES.search(sentence) and _MAY_STATE.search(sentence))
            if every_figure or joins_others or (states and not is_plainly_right(sentence)):
                tokens = tokenize(sentence, opens_line=opens_line)
            if states and tokens:
                bounded = _bounded(tokens, segment, previous)
                equations = [*find_equations(sentence, bounded), *find_in_prose(sentence, bounded)]
        if not opens_line:
            return Statement(sentence, tokens, equations)
        if sign:
            equations += self._continuing(sentence, sign.start(), tokens)
        elif tokens and self._awaits_result and tokens[0].kind is FIGURE:
            earlier, self._working = self._working[1], ("", [])
            if sum(token.kind is FIGURE for token in tokens) == 1:
                equations += find_equations(sentence, [*earlier, *tokens], len(earlier) - 1)
        elif not _ONLY_DELIMITERS.fullmatch(sentence):
            bare = len(sentence) < _LONGEST_LINE and not sentence[0].isalpha()
            may_be_working = bare and _TWO_FIGURES.search(sentence)
            self._working = ("", tokenize(sentence) if may_be_working else [])
        return Statement(sentence, tokens, [*equations, *self._totals.read(sentence, tokens)])

    def _continuing(self, line: str, sign: int, tokens: list[Token]) -> list[Equation]:
        """A line such as "= 7" or "Total = 7" gives the result of "Total = 3 + 4" above it."""
        name = _NAME_NOISE.sub("", line[:sign])
        above, earlier = self._working
        self._working = (name or above, tokens)
        at = next((n for n, token in enumerate(tokens) if token.kind is EQUALS), None)
        if at is None or name not in ("", above) or _NO_OWN_NAME.fullmatch(name):
            return []
        if name.count("(") > name.count(")"):  # The sign of P(X = 5) is part of the name.
            return []
        earlier = _up_to_the_sign(earlier, tokens[at])
        return list(find_equations(line, [*earlier, *tokens[at:]], only_at=len(earlier)))


def _up_to_the_sign(tokens: list[Token], sign: Token) -> list[Token]:
    """Less the punctuation and the unit that end a line, as if the sign had stood on it."""
    while tokens and tokens[-1].kind is PAUSE:
        tokens = tokens[:-1]
    for at in reversed(range(len(tokens))):
        if tokens[at].kind is FIGURE:
            end = take_unit(tokens[at], [*tokens, sign], at + 1)
            return tokens[: at + 1] if end == len(tokens) else tokens
    return tokens


def _bounded(tokens: list[Token], segment: Segment, previous: str) -> list[Token]:
    """An expression that may run on beyond its segment is made unreadable at that end."""
    opening, closing = Token(OPERATOR, "*", -9, -9), Token(UNKNOWN, "", -9, -9)
    if not segment.whole:
        return [opening, *tokens, closing]
    return [opening, *tokens] if _LEFT_OPEN.search(previous[-16:]) else tokens
