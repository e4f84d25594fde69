"""Where an expression starts and its result ends, if the words around them leave no doubt."""

import re
from collections.abc import Sequence

from handrail_validators.arithmetic.scientific import power_of_ten, shape_of
from handrail_validators.arithmetic.token import (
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
)
from handrail_validators.arithmetic.vocabulary import OPERATIONS, VERBS
from handrail_validators.text.labels import family_of

MATHS = (FIGURE, OPERATOR, OPEN, CLOSE, FUNCTION)
_RESULT = re.compile(r"-?n|\(n\)|-?(?:n?n/n|frac\{n\}\{n\})")
_LEADS = VERBS | {"was", "were", "are", "be", "has", "had", "have", "because", "since", "so"}
"""After such a word an expression starts afresh, whatever came before."""
_TAKING = ("of", "by", "the", "that")
_JOINING = frozenset(["from", "with", "than", "into", "each", "every", "above", "below", "under"])
_DEPTH = {OPEN: 1, CLOSE: -1}
_NEAR = 3
_IDEOGRAPHS = "\u3040"
"""Scripts from this code point up put no space between a figure and the next word."""


def expression_before(tokens: Sequence[Token], end: int) -> Sequence[Token]:
    start, depth = end, 0
    while start and tokens[start - 1].kind in MATHS:
        depth -= _DEPTH.get(tokens[start - 1].kind, 0)
        if depth < 0:  # The equation stands inside brackets.
            return tokens[start:end] if tokens[start - 1].text == "(" else ()
        start -= 1
    if start and end - start > 2 and family_of(tokens[start - 1].text):
        titled = tokens[start + 1].text == "-" and tokens[start + 1].end < tokens[start + 2].start
        if titled and tokens[start - 1].text[0].isupper():  # Step 2 - 16 × 25
            return tokens[start + 2 : end]
    if start == end or not _starts_clean(tokens, start):
        return ()
    return tokens[start:end]


def _starts_clean(tokens: Sequence[Token], start: int) -> bool:
    """Whether nothing earlier in the clause belongs to the expression that starts here."""
    first = tokens[start]
    if start == 0 or tokens[start - 1].kind is PAUSE:
        # A sign that stands apart may be a bullet, or carry on from "1 + 2 + ...".
        return not (first.kind is OPERATOR and _stand_apart(first, tokens[start + 1]))
    if first.currency and _is_a_verb_or_a_name(tokens[start - 1]):
        return True
    for distance, at in enumerate(range(start - 1, -1, -1)):
        token = tokens[at]
        if token.kind in (EQUALS, PAUSE):
            break
        if token.kind is WORD:
            word = token.text.lower().rstrip("₀₁₂₃₄₅₆₇₈₉")
            if distance == 0 and word in _LEADS and first.kind is not OPERATOR:
                return True
            joined = token.end == first.start or first.kind is OPERATOR
            # A capital in mid-sentence makes a name, and the figure its number: Tier 1 + 2.
            named = token.text[0].isupper() and at > 0
            variable = (len(word) == 1 and word not in "èé") or token.text.isupper() or named
            if distance == 0 and (variable or (joined and word not in VERBS)):
                return False
            if word in OPERATIONS and (distance == 0 or tokens[start - 1].text in _TAKING):
                return distance >= _NEAR
        elif token.kind in (OPERATOR, FUNCTION) or distance == 0:
            return False
        elif token.kind is FIGURE and distance < _NEAR:
            follows_a_result = at > 0 and tokens[at - 1].kind is EQUALS
            return tokens[start - 1].text in (VERBS | {"and"} if follows_a_result else VERBS)
    return True


def _stand_apart(sign: Token, following: Token) -> bool:
    return following.kind is FIGURE and sign.end < (following.currency or following).start


def _is_a_verb_or_a_name(token: Token) -> bool:
    """As in "would receive $40 × 3" and "paid Ann $40 × 3". Shorter words may join two amounts."""
    word = token.text.lower()
    if token.kind is not WORD or word in OPERATIONS or word in _JOINING:
        return False
    return len(word) > 3 or (len(word) == 3 and token.text.istitle())


def result_from(tokens: Sequence[Token], start: int) -> Sequence[Token]:
    end, depth = start, 0
    while end < len(tokens) and tokens[end].kind in MATHS:
        depth += _DEPTH.get(tokens[end].kind, 0)
        if depth < 0 or (end > start and _opens_an_aside(tokens, end)):
            break
        end += 1
    result = tokens[start:end]
    if not (_RESULT.fullmatch(shape_of(result)) or power_of_ten(result)):
        return ()
    if _is_a_division(result, tokens[end : end + 1]):
        return ()
    return result if ends_clean(result[-1], tokens[end : end + _NEAR + 2]) else ()


def _opens_an_aside(tokens: Sequence[Token], at: int) -> bool:
    """As in "= 40 (rounded)". The bracket of "= 40 (1 + r)" multiplies."""
    figure, bracket = tokens[at - 1 : at + 1]
    if bracket.text != "(" or figure.kind is not FIGURE or figure.end == bracket.start:
        return False
    inside = tokens[at + 1 : at + 3]
    if inside and inside[0].currency:
        return True
    return not any(token.kind in (OPERATOR, FUNCTION, OPEN) for token in inside)


def _is_a_division(result: Sequence[Token], following: Sequence[Token]) -> bool:
    """A further step of the working, as in "= $600 / 2 = $300", where a fraction is a result."""
    terms = [token for token in result if token.kind is FIGURE]
    if len(terms) < 2 or power_of_ten(result):
        return False
    if following and following[0].kind is EQUALS:
        return True
    return not all(term.text.isdecimal() and term.parts == 1 for term in terms)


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
        if first.start == last.end and not last.measure:
            return False
        if words[0] in OPERATIONS - {"square", "times", "less", "over"}:
            return False
        if "than" in words and not _names_a_thing(following[words.index("than") + 1 :]):
            return False
        if words[1:] in (["^", "2"], ["^", "3"]):
            return last.measure is not None
        if counted and (last.measure or words[0] in ("and", "with", "to", "in", "out")):
            return words[1] in ("per", "for", "in", "at", "a")
    return "remainder" not in words


def _is_unit_letter(figure: Token, following: Sequence[Token]) -> bool:
    """It is a variable if the sum goes on, as in 4 m + n."""
    goes_on = len(following) > 1 and following[1].kind in (*MATHS, EQUALS, UNKNOWN)
    return bool(figure.unit) and (not goes_on or following[1].text in "/^)}(")


def _names_a_thing(tokens: Sequence[Token]) -> bool:
    """10 more than Ann has is 10; 10 more than twice x is not."""
    if not tokens or tokens[0].kind is not WORD or len(tokens[0].text) == 1:
        return False
    return not any(token.text.lower() in OPERATIONS or token.kind is FIGURE for token in tokens)
