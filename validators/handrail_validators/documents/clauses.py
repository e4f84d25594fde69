"""Follows how the numbered clauses of a section nest, and gives each part its names."""

from collections.abc import Sequence
from dataclasses import dataclass

from handrail_validators.documents.numbering import Marker
from handrail_validators.documents.parts import Key, Part
from handrail_validators.documents.series import Series
from handrail_validators.text.labels import Family, steps

_DEEPEST = 8


def numbered_part(marker: Marker, parent: Part, *, stands_alone: bool) -> Part:
    """Under "D.", the heading "3." is D.3, unless it `stands_alone` as in running numbers."""
    own = steps(marker.number)
    above = next((part for part in parent.lineage if part.keys), Part())
    if marker.family is not Family.PART:
        label = f"{marker.word} {marker.number}"
        return Part(label, number=own, keys=frozenset([(marker.family, own)]), parent=parent)
    repeats_parent = marker.is_dotted and own[: len(above.number)] == above.number
    tail = own[len(above.number) :] if repeats_parent else own
    keys: set[Key] = {(family, (*path, *tail)) for family, path in above.keys}
    if stands_alone or marker.word:
        keys.add((Family.PART, own))
    label = _label(marker, above, stands_alone=stands_alone or repeats_parent)
    return Part(label, number=own, keys=frozenset(keys), parent=parent)


def _label(marker: Marker, above: Part, *, stands_alone: bool) -> str:
    is_annex = any(key == (Family.ANNEX, above.number) for key in above.keys)
    if is_annex and not marker.is_item and not marker.number[0].isalpha():
        return f"{above.label} para. {marker.number}"
    if stands_alone:
        return marker.number
    if not above.label:
        return ""
    return f"{above.label}({marker.number})" if marker.is_item else f"{above.label}.{marker.number}"


@dataclass(frozen=True, slots=True)
class Clause:
    part: Part
    marker: Marker
    way: str
    """Of counting: "1", "a", "A", "i" or "I". It is empty for 7.41 and for "Article 5"."""
    indent: int
    series: Series | None
    stands_alone: bool

    def is_counted_like(self, marker: Marker, indent: int) -> bool:
        same_look = (self.marker.punctuation, self.indent) == (marker.punctuation, indent)
        return same_look and self.way in marker.readings

    def is_followed_by(self, marker: Marker) -> bool:
        place = self.marker.readings.get(self.way, -1)
        return marker.readings.get(self.way) == place + 1


class OpenClauses:
    """The clauses that the text is inside at one point, outermost first."""

    def __init__(self) -> None:
        self.stack: list[Clause] = []
        self.is_interrupted = False
        """Unnumbered text has come since the last clause opened."""

    def close_for(
        self, marker: Marker, later: Sequence[Marker], indent: int, series: Series | None
    ) -> str:
        """Close all that `marker` does not lie within. Returns its way of counting."""
        if marker.is_dotted or marker.word:
            while self.stack and not _holds(self.stack[-1], marker):
                self.stack.pop()
            return ""
        way = _way_of(marker, later[0] if later else None, self.stack)
        sibling = self._sibling(marker, way, indent, series)
        if self._is_nested(marker, way, sibling, later):
            sibling = len(self.stack)
        del self.stack[min(sibling, _DEEPEST) :]
        return way

    def _is_nested(self, marker: Marker, way: str, sibling: int, later: Sequence[Marker]) -> bool:
        """A list that is out of turn lies within the open ones, if one of those goes on after."""
        closed = self.stack[sibling:]
        if len(closed) < 2 or closed[0].stands_alone or closed[0].is_followed_by(marker):
            return False
        last = marker.readings[way]
        for following in later:
            if following.readings.get(way) != last + 1:
                return any(clause.is_followed_by(following) for clause in closed[1:])
            last += 1
        return False

    def _sibling(self, marker: Marker, way: str, indent: int, series: Series | None) -> int:
        """The place of the clause that it follows, or the stack's length if it starts a list."""
        places = list(enumerate(self.stack))[::-1]
        for place, clause in places:
            if series and clause.series is series:
                return place
        if series and series.runs_on:
            return 0
        alike = [(place, c) for place, c in places if c.way == way and not c.stands_alone]
        for place, clause in alike:
            if clause.is_counted_like(marker, indent) and clause.is_followed_by(marker):
                return place
        same_look = [place for place, clause in alike if clause.is_counted_like(marker, indent)]
        if marker.readings[way] > 1 and alike:
            return same_look[0] if same_look else alike[0][0]
        if same_look and (self.is_interrupted or same_look[0] == len(self.stack) - 1):
            return same_look[0]  # The list starts again.
        return len(self.stack)


def _holds(clause: Clause, marker: Marker) -> bool:
    """Clause 3.1 holds 3.1.2, and "Article 5" holds "Section 2"."""
    if marker.family is not Family.PART:
        return False
    own, outer = steps(marker.number), clause.part.number
    if clause.marker.word and marker.word:
        return clause.marker.word != marker.word
    return len(own) > len(outer) and own[: len(outer)] == outer


def _way_of(marker: Marker, following: Marker | None, stack: list[Clause]) -> str:
    """(i) is a letter after (h), unless (ii) comes next."""
    readings = marker.readings
    if len(readings) > 1 and not (following and following.number.lower() == "ii"):
        for clause in reversed(stack):
            if clause.is_followed_by(marker):
                return clause.way
    return min(readings, key=lambda way: readings[way])
