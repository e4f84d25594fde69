"""Finds a table of contents that was typed, by its lines coming again further on."""

import re
from collections.abc import Sequence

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

    def comes_again(text: str, at: int) -> bool:
        return bool(_words(text)) and last_place.get(_words(text), 0) > at

    runs: list[list[int]] = [[]]
    is_under_title = False
    for at, line in enumerate(map(str.strip, lines)):
        has_page = _PAGE_NUMBER.search(line) and comes_again(_PAGE_NUMBER.sub("", line), at)
        if has_page or (is_under_title and comes_again(line, at)):
            runs[-1].append(at)
        elif line:
            runs.append([])
            is_under_title = is_contents_title(line)
    return {at for run in runs if len(run) >= _FEWEST_ENTRIES for at in run}


def _words(line: str) -> tuple[str, ...]:
    return tuple(re.findall(r"\w+", line.casefold()))
