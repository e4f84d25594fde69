"""Finds a table of contents that was typed, by its lines coming again further on."""

import re
from collections.abc import Sequence

from handrail_validators.documents.words import plain

_FEWEST_ENTRIES = 3
_PAGE_NUMBER = re.compile(r"(?<=[\s.…])\d{1,4}$")
_TITLE = re.compile(r"(?i)contents:?|(table|list) ?of ?(contents?:?|(tables|figures).{0,12})")


def letters(text: str) -> str:
    """What is compared when two texts may be the same title."""
    return "".join(filter(str.isalpha, text.casefold()))


def is_contents_title(line: str) -> bool:
    return bool(_TITLE.fullmatch(line.strip()))


def typed_contents(lines: Sequence[str]) -> set[int]:
    """The places of its entries. A price list looks the same, but is not repeated."""
    last_place = {plain(line): at for at, line in enumerate(lines)}

    def comes_again(text: str, at: int) -> bool:
        return bool(plain(text).strip()) and last_place.get(plain(text), 0) > at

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
