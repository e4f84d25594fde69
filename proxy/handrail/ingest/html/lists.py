"""Gives the items of a list the labels that a browser shows."""

import re

from selectolax.lexbor import LexborNode

from handrail.ingest.html.looks import Declarations
from handrail.ingest.markdown.blocks import BULLET
from handrail.ingest.numerals import numeral

_FORMS = {
    **dict.fromkeys(["1", "decimal"], "decimal"),
    **dict.fromkeys(["a", "lower-alpha", "lower-latin"], "lowerLetter"),
    **dict.fromkeys(["A", "upper-alpha", "upper-latin"], "upperLetter"),
    **dict.fromkeys(["i", "lower-roman"], "lowerRoman"),
    **dict.fromkeys(["I", "upper-roman"], "upperRoman"),
    **dict.fromkeys(["disc", "circle", "square"], "bullet"),
    "decimal-leading-zero": "decimalZero",
    "none": "none",
}


class ItemCounter:
    def __init__(self, element: LexborNode, style: Declarations) -> None:
        self._form = _form(element, style) or ("decimal" if element.tag == "ol" else "bullet")
        self._step, first = 1, 1
        if "reversed" in element.attributes:
            self._step, first = -1, sum(item.tag == "li" for item in element.iter())
        self._next = number_in(element, "start", first)

    def label(self, item: LexborNode, style: Declarations) -> str:
        number = number_in(item, "value", self._next)
        self._next = number + self._step
        form = _form(item, style) or self._form
        if form == "none":
            return ""
        return BULLET if form == "bullet" else f"{numeral(number, form)}."


def number_in(element: LexborNode, attribute: str, default: int) -> int:
    digits = re.match(r"\s*(\d{1,9})", element.attributes.get(attribute) or "")
    return int(digits[1]) if digits else default


def _form(element: LexborNode, style: Declarations) -> str | None:
    named = style.get("list-style-type") or style.get("list-style", "")
    words = [*named.split(), element.attributes.get("type") or ""]
    return next((_FORMS[word] for word in words if word in _FORMS), None)
