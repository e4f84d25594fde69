"""Finds quotations that are attributed to a source, and looks for them in its text."""

import re
from collections.abc import Iterator

from handrail_validators.documents.words import plain

_FEWEST_WORDS = 5
_QUOTED = re.compile(r'"(?=\S)([^"]{15,})"|“([^”]{15,})”')
_ATTRIBUTES = re.compile(
    r"(?i)(?:\b(?:says?|said|states?|stated|reads?|notes?|provides?|declares?"
    r"|specif\w+|puts? it|writes?|warns?|explains?|adds?|requires?|promises?"
    r"|according to|explicit\w*|in the words of)\b|:)[^\"“]{0,80}$"
)
_OMISSION = re.compile(r"\.\.\.|…|\. \. \.|\[[^\]]{0,40}\]\w*")


def quotations(sentence: str, cited_at: list[int]) -> Iterator[re.Match[str]]:
    """Those that are introduced as someone's words, or have a citation right behind them."""
    for found in _QUOTED.finditer(sentence):
        if len(found[0].split()) >= _FEWEST_WORDS:
            cited = any(0 <= at - found.end() <= 3 for at in cited_at)
            if cited or _ATTRIBUTES.search(sentence, max(0, found.start() - 120), found.start()):
                yield found


def stands_in(quotation: str, text: str) -> bool:
    """`text` is plain. Case, quote marks, emphasis, wrapping and marked omissions do not count."""
    at = 0
    for part in map(plain, _OMISSION.split(quotation)):
        if part.strip():
            at = text.find(part, at)
            if at < 0:
                return False
            at += len(part) - 1
    return True
