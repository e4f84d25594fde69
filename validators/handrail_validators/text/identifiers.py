"""Finds the numbers that name something and measure nothing: dates, codes, list numbers."""

import re

from handrail_validators.text.moments import MOMENT

_PATTERNS = {
    "a date or a time of day": MOMENT,
    "a time or a ratio": r"\d++(?::\d++)++",
    "a date, a version or a telephone number": r"\d++(?:[-/]\d++){2,}+",
    "a span of years": r"(?:19|20)\d\d[-–/](?:19|20)?\d\d\b",
    "round the clock": r"24 ?[x×*/] ?7(?: ?[x×*/] ?365)?\b",
    "an international number": r"\+\d{1,3}(?:[ -]\(?\d{1,5}\)?){3,6}",
    "a number with an area code": r"\(\d{3,5}\) ?\d{3,4}[ -]\d{4}",
    "a number in groups": r"\d{3,5}(?: \d{3,4})? \d{4}\b",
    "an address on the web": r"(?:https?://|www\.)[^\s)|]++",
    "a note's mark or a source's": r"\[\^?\d{1,3}(?:, ?\d{1,3}){0,9}\]",
}
_IDENTIFIER = re.compile(rf"(?<![\w.,])(?=[\d(+\[hwA-S])(?:{'|'.join(_PATTERNS.values())})")
_LINE_OPENING = re.compile(r"(?:\A|\n)[ \t>#*_-]*\Z")
_AFTER_LIST_NUMBER = re.compile(r"[.)][*_]*(?:\s|$)")
_TITLE = re.compile(r"[*_]*\s+[*_]*[A-Z(]")
_JOINED_BEFORE = re.compile(r"(?:\w[-‑/]|[^\W_]|\w_|[\d][.,]|[#@^§]|=\")\Z")
_JOINED_AFTER = re.compile(r"[^\W_²³¹⁰-⁹]|_\w|[-‑/]\d|\(\w{1,4}\)|\.[A-Za-z]\b")
_NAME_BEFORE = re.compile(r"(?:[\w,;] [A-Z][\w&]*|\b[A-Z]{2,})[ \xa0]\Z")
_GROUPED = re.compile(r"\d{1,3}(?:,\d\d)*,\d{3}\b")  # No name has a thousands separator.
_PADDED = re.compile(r"0\d")
_YEAR = re.compile(r"(?:19|20)\d\d")


def identifier_spans(text: str) -> list[tuple[int, int]]:
    """Those that their shape gives away, in order."""
    return [found.span() for found in _IDENTIFIER.finditer(text)]


def ends_a_name(text: str, start: int) -> bool:
    """Whether the number that starts there ends a name, such as AU-6, v2 or #14."""
    if _GROUPED.match(text, start):
        return False
    return bool(_JOINED_BEFORE.search(text, max(0, start - 2), start))


def is_a_name(text: str, start: int, end: int) -> bool:
    """For a numeral with no unit or currency, which only its surroundings tell from a count."""
    if _GROUPED.match(text, start):
        return False
    if is_a_year(text[start:end]) or _JOINED_AFTER.match(text, end):
        return True
    if _PADDED.match(text, start) or _is_a_list_number(text, start, end):
        return True
    # ISO 27001, TLS 1.2, "in Windows 10".
    return bool(_NAME_BEFORE.search(text, max(0, start - 24), start))


def _is_a_list_number(text: str, start: int, end: int) -> bool:
    if text[start - 1 : start] == "(" and text[end : end + 1] == ")":
        return end - start <= 2 or "." in text[start:end]  # (2), or a clause cited as (7.50).
    opening = _LINE_OPENING.search(text, max(0, start - 12), start)
    if opening is None:
        return False
    if _AFTER_LIST_NUMBER.match(text, end) or "#" in opening[0]:
        return True
    return "." in text[start:end] and bool(_TITLE.match(text, end))


def is_a_year(numeral: str) -> bool:
    return bool(_YEAR.fullmatch(numeral))
