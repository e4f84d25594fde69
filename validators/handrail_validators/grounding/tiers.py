"""Reads a table's heading or cell as a band of values: "< 99%", "₹501 - ₹5,000", "3L / 4L"."""

import re
from collections.abc import Sequence
from fractions import Fraction
from math import inf

from handrail_validators.grounding.amounts import Match
from handrail_validators.grounding.wording import Wording
from handrail_validators.text.figures import Figure

_BELOW = re.compile(r"(?i)[<≤]|\b(?:up ?to|under|below|less|fewer|not exceeding|within)\b")
_ABOVE = re.compile(r"(?i)[>≥+]|\b(?:over|above|more|greater|exceeding|beyond|at least)\b")
_INCLUSIVE = re.compile(r"(?i)[≤≥=+]|\b(?:up ?to|or|and|not|within|at least)\b")
_LONGEST = 80


def in_a_better_band(
    cell: Match, others: Sequence[Match], situation: Sequence[Figure]
) -> Match | None:
    """Another cell of its table, whose band holds the user's figures better than its own does."""
    for other in others:
        if other.provision.passage.section is not cell.provision.passage.section:
            continue
        pairs = zip(cell.mention.keys, other.mention.keys, strict=False)
        keys = next(((own, theirs) for own, theirs in pairs if own.text != theirs.text), None)
        if keys is None:
            continue
        is_better = []
        for figure in situation:
            own, theirs = (_distance_within(key, figure) for key in keys)
            if own is not None and theirs is not None and own != theirs:
                is_better.append(theirs < own)
        if is_better and all(is_better):
            return other
    return None


def _distance_within(key: Wording, figure: Figure) -> Fraction | float | None:
    """How far the figure lies inside the band: 0 if it is named, and `inf` if it lies outside.

    Bands may nest, as "< 99.9%" and "< 99%" do, and then the nearest one holds.
    None if the key is no band of such figures.
    """
    ends = [end.value for end in key.figures if _is_comparable(end, figure)]
    if not ends or len(key.text) > _LONGEST:
        return None
    below, above = _BELOW.search(key.text), _ABOVE.search(key.text)
    if len(ends) == 1 and (below or above):
        inside = ends[0] - figure.value if below else figure.value - ends[0]
        return inside if inside > 0 or (not inside and _INCLUSIVE.search(key.text)) else inf
    return 0 if min(ends) <= figure.value <= max(ends) else inf


def _is_comparable(end: Figure, figure: Figure) -> bool:
    return end.dimension == figure.dimension or {end.dimension, figure.dimension} == {"", "money"}
