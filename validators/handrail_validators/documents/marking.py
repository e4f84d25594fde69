"""Marks the words in which two texts differ."""

import re
from difflib import SequenceMatcher
from itertools import groupby

from handrail_validators.text.currencies import SIGN

Marked = list[tuple[str, bool]]
"""Pieces of a text, and whether each is a difference."""

_TOKEN = re.compile(rf"\s*{SIGN}?\w+(?:[.,'’]\w+)*%?|\s*\S|\s+")
_MOST_COMPARED = 3000
"""Words. The comparison is quadratic, so a longer stretch is marked whole."""
_LEAST_KEPT = 0.35
_FEW_WORDS = 12


def differences(before: str, after: str) -> tuple[Marked, Marked]:
    old, new = _TOKEN.findall(before), _TOKEN.findall(after)
    old_kept, new_kept = _kept([word.strip() for word in old], [word.strip() for word in new])
    total = len(old) + len(new)
    if total > _FEW_WORDS and len(old_kept) + len(new_kept) < _LEAST_KEPT * total:
        # Such as an answer and the notice that took its place, which share words by chance.
        return [(before, True)], [(after, True)]
    return _pieces(old, old_kept), _pieces(new, new_kept)


def _kept(old: list[str], new: list[str]) -> tuple[set[int], set[int]]:
    """The places of the words that both have, in each."""
    start, old_end, new_end = 0, len(old), len(new)
    while start < min(old_end, new_end) and old[start] == new[start]:
        start += 1
    while start < min(old_end, new_end) and old[old_end - 1] == new[new_end - 1]:
        old_end, new_end = old_end - 1, new_end - 1
    old_kept = {*range(start), *range(old_end, len(old))}
    new_kept = {*range(start), *range(new_end, len(new))}
    if max(old_end, new_end) - start <= _MOST_COMPARED:
        matcher = SequenceMatcher(None, old[start:old_end], new[start:new_end])
        for old_at, new_at, size in matcher.get_matching_blocks():
            old_kept.update(range(start + old_at, start + old_at + size))
            new_kept.update(range(start + new_at, start + new_at + size))
    return old_kept, new_kept


def _pieces(words: list[str], kept: set[int]) -> Marked:
    runs = groupby(range(len(words)), key=lambda at: at not in kept)
    return [("".join(words[at] for at in run), differs) for differs, run in runs]
