"""The figures that messages, tools and documents give, which an answer may repeat."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.values import values_in
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Library, Scope
from handrail_validators.guards import Context
from handrail_validators.text.figures import Figure, figures
from handrail_validators.text.grains import (
    Written,
    fraction_of,
    grains_of,
    in_grains,
    powers_in,
    under_headings,
)
from handrail_validators.text.identifiers import identifier_spans


class Known:
    """Figures by value, each with how its source wrote it."""

    def __init__(self, found: Iterable[Written] = ()) -> None:
        self._written = dict(found)
        self._values = sorted(self._written)

    def add(self, value: Exact, written: str) -> None:
        grains = in_grains(value)
        if grains not in self._written:
            insort(self._values, grains)
        self._written[grains] = written

    def near(self, value: Exact, slack: Exact, *others: "Known") -> str | None:
        """The lowest within `slack` of it, here or in `others`."""
        low, high = in_grains(value - slack), in_grains(value + slack)
        found = {}
        for known in (*others, self):
            at = bisect_left(known._values, low)
            if at < len(known._values) and (grains := known._values[at]) <= high:
                found[grains] = known._written[grains]
        return found[min(found)] if found else None


class _Message(NamedTuple):
    in_prose: list[Written]
    numerals: list[Written]
    powers: set[int]


def figures_in_force(scope: Scope) -> tuple[Known, dict[str, Known]]:
    """And those of the other versions, by the year in which each takes effect."""
    by_year: defaultdict[str, list[Document]] = defaultdict(list)
    for document in scope.out_of_force:
        by_year[str(document.effective.year)].append(document)
    others = {year: _in_documents(scope.library, documents) for year, documents in by_year.items()}
    return _in_documents(scope.library, scope.in_force.values()), others


def _in_documents(library: Library, documents: Iterable[Document]) -> Known:
    return Known(library.figures.of(library.numbers[document] for document in documents))


def figures_in_messages(context: Context) -> Known:
    """A heading in one message counts for the numerals of all."""
    messages = context.skim_evidence(_read_message)
    found = [pair for message in messages for pair in message.in_prose]
    found += (pair for message in messages for pair in message.numerals)
    powers = {power for message in messages for power in message.powers}
    return Known(under_headings(powers, _distinct(found)) if powers else found)


def _read_message(text: str) -> _Message:
    """Messages hold data as well as prose, so any numeral counts but for a date's and the like."""
    pieces, at = [], 0
    for start, end in identifier_spans(text):
        is_an_array = text[start] == "["
        pieces.append(text[at : end if is_an_array else start])
        at = end
    values = values_in(" ; ".join([*pieces, text[at:]]))
    numerals = [(in_grains(value), written) for value, written in values]
    return _Message(_distinct(_in_prose(text)), _distinct(numerals), powers_in(text))


def _distinct(found: list[Written]) -> list[Written]:
    """Each at its last place, since the last way of writing a value is the one that is kept."""
    return list(dict.fromkeys(reversed(found)))[::-1]


def number_of(figure: Figure) -> Exact:
    number = fraction_of(figure)
    return Exact(number.numerator, number.denominator)


def _in_prose(text: str) -> list[Written]:
    return [(grains_of(found), text[found.start : found.end]) for found in figures(text)]
