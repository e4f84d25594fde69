"""Markers such as [2], which mean something only against the numbered sources of a request."""

import re
from collections.abc import Iterator

_LISTED = re.compile(
    r"""(?mi)(?:^|\\n|>)[ \t]*
    (?:(?:source|document|doc|passage|context)[ ]?\[?(?:doc)?(\d{1,3})\]?[ ]?[:(]
    |\[(?:doc|source[ ])?(\d{1,3})\])
    |<(?:source|document|doc|passage)\b[^<>]{0,200}\b(?:id|index)=\\?["']?(\d{1,3})\b""",
    re.VERBOSE,
)
_MARKER = re.compile(
    r"(?i)(?<![\w\\])(?<!\bin )\[((?:(?:doc|source )?\d{1,3}(?:, ?|[-–])?){1,12})\](?![(:])"
)
_CLOSES_CLAIM = re.compile(r"\s*(?:[.,;:!?\[]|$|and\b|but\b)")


def numbered_sources(evidence: str) -> set[int]:
    numbers = {int("".join(groups)) for groups in _LISTED.findall(evidence)}
    return numbers if numbers & {0, 1} else set()


def markers(sentence: str) -> Iterator[tuple[re.Match[str], list[int]]]:
    """Not an index, an interval, or the label that opens an entry of a source list."""
    for found in _MARKER.finditer(sentence):
        before = sentence[: found.start()].rstrip()
        indexes = re.search(r"(?:\w(?:\[\d+\])+|[=+*(])$", before[-24:])
        if " " in before and not indexes and _CLOSES_CLAIM.match(sentence, found.end()):
            yield found, [int(number) for number in re.findall(r"\d+", found[1])]
