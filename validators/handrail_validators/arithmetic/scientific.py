"""Figures such as 6.02 × 10^23, which are several tokens."""

import re
from collections.abc import Sequence

from handrail_validators.arithmetic.token import FIGURE, Token
from handrail_validators.arithmetic.tokenizer import symbols

_SCIENTIFIC = re.compile(r"-?(?P<figure>n\*n\^(?:-?n|\{-?n\}|\(-?n\)))")


def shape_of(tokens: Sequence[Token]) -> str:
    return "".join(["n" if token.kind is FIGURE else token.text for token in tokens])


def power_of_ten(tokens: Sequence[Token]) -> Sequence[Token]:
    """The 10^3 of a figure in scientific notation."""
    base = 3 if tokens and tokens[0].text == "-" else 2
    if len(tokens) > 4 and tokens[base].text == "10" and _SCIENTIFIC.fullmatch(shape_of(tokens)):
        return tokens[base:]
    return ()


def with_notation_grouped(tokens: Sequence[Token]) -> list[Token]:
    """In 6 / 2 × 10^3 the divisor is 2,000."""
    grouped = list(tokens)
    opening, closing = symbols("()")
    one_letter_each = "".join(shape_of([token])[0] for token in tokens)
    for found in reversed(list(_SCIENTIFIC.finditer(one_letter_each))):
        start, end = found.span("figure")
        if tokens[start + 2].text == "10" and not (start and tokens[start - 1].text == "^"):
            grouped[start:end] = [opening, *tokens[start:end], closing]
    return grouped
