"""The figures that messages, tools and documents give, which an answer may repeat."""

import re
from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator

from handrail_validators.arithmetic.exact import Exact
from handrail_validators.arithmetic.values import values_in
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Scope
from handrail_validators.text.currencies import SIGN, is_code
from handrail_validators.text.figures import Figure, figures
from handrail_validators.text.identifiers import identifier_spans
from handrail_validators.text.numerals import SCALES, scale_named

_SCALE_HEADING = re.compile(
    rf"(?:\b[Ii]n |_|{SIGN} ?|\b(?P<code>[A-Z]{{3}}) ?)(?P<scale>['’]?000s?|[A-Za-z]{{1,10}})\b"
)
_HUNDREDTHS = re.compile(
    r"\(%\)|\| ?% ?\||(?:\bin |_)(?:percent|pct|cents|pence)\b"
    r"|minor.units|\Wcurrency\W:"  # Payment APIs give amounts in cents, beside their currency.
)


class Known:
    """Figures by value, each with how its source wrote it."""

    def __init__(self, found: Iterable[tuple[Exact, str]]) -> None:
        self._written = dict(found)
        self._values = sorted(self._written)

    def add(self, value: Exact, written: str) -> None:
        if value not in self._written:
            insort(self._values, value)
        self._written[value] = written

    def near(self, value: Exact, slack: Exact) -> str | None:
        at = bisect_left(self._values, value - slack)
        found = at < len(self._values) and self._values[at] <= value + slack
        return self._written[self._values[at]] if found else None


def figures_in_force(scope: Scope) -> tuple[Known, dict[str, Known]]:
    """And those of the other versions, by the year in which each takes effect."""
    by_year: defaultdict[str, list[Document]] = defaultdict(list)
    for document in scope.out_of_force:
        by_year[str(document.effective.year)].append(document)
    others = {year: _in_documents(documents) for year, documents in by_year.items()}
    return _in_documents(scope.in_force.values()), others


def _in_documents(documents: Iterable[Document]) -> Known:
    texts = (document.text for document in documents)
    return Known(pair for text in texts for pair in _under_headings(text, _in_prose(text)))


def figures_in_messages(text: str) -> Known:
    """Messages hold data as well as prose, so any numeral counts but for a date's and the like."""
    pieces, at = [], 0
    for start, end in identifier_spans(text):
        is_an_array = text[start] == "["
        pieces.append(text[at : end if is_an_array else start])
        at = end
    numerals = values_in(" ; ".join([*pieces, text[at:]]))
    return Known(_under_headings(text, [*_in_prose(text), *numerals]))


def number_of(figure: Figure) -> Exact:
    """As it would stand in a sum: 0.05 for 5%, 0.5 for 50 cents, and 30 for 30 days."""
    number = figure.value if figure.dimension in ("money", "%") else figure.written
    parts = 100 if figure.dimension == "%" else 1
    return Exact(number.numerator, number.denominator * parts)


def scales_named_in(text: str) -> set[int]:
    """The powers of ten of headings such as "in millions", "$M" and "EUR '000"."""
    powers = set()
    for found in _SCALE_HEADING.finditer(text):
        word, priced = found["scale"], not found[0].lower().startswith(("in ", "_"))
        if found["code"] and not is_code(found["code"]):
            continue
        if "000" in word:
            powers.add(3)
        elif priced or word.lower() in SCALES:
            powers.add(scale_named(word, priced=priced))
    return powers - {0}


def _in_prose(text: str) -> Iterator[tuple[Exact, str]]:
    return ((number_of(figure), text[figure.start : figure.end]) for figure in figures(text))


def _under_headings(text: str, found: Iterable[tuple[Exact, str]]) -> Iterator[tuple[Exact, str]]:
    """A bare numeral may also be in any scale that a heading names."""
    units = [Exact(10**power) for power in scales_named_in(text)]
    if _HUNDREDTHS.search(text.lower()):
        units.append(Exact(1, 100))
    for value, written in found:
        yield value, written
        if written[-1].isdigit():
            yield from ((value * unit, written) for unit in units)
