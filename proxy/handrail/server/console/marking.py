"""Marks the words in which two texts differ."""

import re
from difflib import SequenceMatcher

Marked = list[tuple[str, bool]]
"""Pieces of a text, and whether each is a difference."""

_MOST_WORDS = 3000


def differences(before: str, after: str) -> tuple[Marked, Marked]:
    """The comparison is quadratic, so long texts go unmarked."""
    old, new = (re.findall(r"\s*\w+(?:[.,]\w+)*|\s*\S|\s+", text) for text in (before, after))
    if max(len(old), len(new)) > _MOST_WORDS:
        return [(before, False)], [(after, False)]
    matcher = SequenceMatcher(None, old, new)
    if matcher.ratio() < 0.35:  # Such as an answer and the notice that took its place.
        return [(before, True)], [(after, True)]
    steps = [(kind != "equal", a, b, c, d) for kind, a, b, c, d in matcher.get_opcodes()]
    return (
        [("".join(old[a:b]), differs) for differs, a, b, _, _ in steps],
        [("".join(new[a:b]), differs) for differs, _, _, a, b in steps],
    )
