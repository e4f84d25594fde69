"""Finds the body of a private key, whatever margin or quoting its lines have."""

import re
from collections.abc import Iterator

BEGINS = re.compile(r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
BODY = re.compile(r"(?:(?<!\\)|(?<=\\[rn]))(?<![\w+/]-)[A-Za-z\d/][A-Za-z\d+/=]{23,}+")

_LAST_LINE = re.compile(r"(?:(?:\\[rn]|\W|\d{1,5}(?=[\t:|→ ])){1,40}+[A-Za-z\d+/]{1,23}+=*+){0,2}")
_LONGEST_MARGIN, _LONGEST_HEADERS = 60, 400


def private_keys(text: str) -> Iterator[tuple[int, int, str]]:
    """One that breaks off in dots is an illustration."""
    for begins in BEGINS.finditer(text):
        first = line = _line(text, begins.end(), _LONGEST_HEADERS)
        while line and (following := _line(text, line.end(), _LONGEST_MARGIN)):
            line = following
        if not (first and line) or line.end() - first.start() < 40:
            continue
        ends = text.find("-----END", line.end(), line.end() + 3 * _LONGEST_MARGIN)
        short = _LAST_LINE.match(text, line.end(), ends) if ends >= 0 else None
        if line is not first or not text.startswith(("...", "…"), line.end()):
            yield first.start(), (short or line).end(), "private_key"


def _line(text: str, after: int, within: int) -> re.Match[str] | None:
    near = BODY.search(text, after, after + within + 24)
    if not near or "-----" in text[after : near.start()]:
        return None
    return BODY.match(text, near.start())
