"""Finds a table of contents that was typed, by its lines coming again further on."""

import re
from collections.abc import Sequence
from itertools import groupby

_FEWEST_ENTRIES = 3
_PAGE_NUMBER = re.compile(r"(?<=[\s.…])\d{1,4}$")
_TITLE = re.compile(
    r"(table of )?contents:?|(table|list) of (tables|figures).{0,12}", re.IGNORECASE
)


def is_contents_title(line: str) -> bool:
    return bool(_TITLE.fullmatch(line.strip()))


def typed_contents(lines: Sequence[str]) -> set[int]:
    """The places of its entries. A price list looks the same, but is not repeated."""
    last_place = {_words(line): at for at, line in enumerate(lines)}

    def is_entry(at: int) -> bool:
        line = lines[at].strip()
        title = _words(_PAGE_NUMBER.sub("", line))
        return bool(title) and title != _words(line) and last_place.get(title, 0) > at

    found: set[int] = set()
    filled = [at for at, line in enumerate(lines) if line.strip()]
    for are_entries, group in groupby(filled, is_entry):
        places = list(group)
        if are_entries and len(places) >= _FEWEST_ENTRIES:
            found.update(places)
    return found


def _words(line: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", line.casefold()))
