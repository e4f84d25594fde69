"""Reduces a sentence to terms, and says which of them each of its figures is about.

Answers and documents are both read this way, so that they can be compared term by term.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from handrail_validators.documents.words import terms
from handrail_validators.text.figures import Figure, figures
from handrail_validators.text.moments import moments

Terms = Mapping[str, float]
"""Each term with its nearness: 1 for the words at hand, less for those around them.

A term is a word's stem, two neighbouring stems ("high risk"), a name ("plan=b") or a figure
("#money350").
"""

_OTHER_FIGURES_WORDS = 0.3
"""The nearness, for one figure, of words that belong to another of the same kind."""

_MOST_FIGURES = 40
_LONGEST_WORD = 40
_WORD = re.compile(r"[^\W_]+(?:\.\d+)*")
_DESIGNATOR = re.compile(r"[A-Z]|[IVX]{2,4}|\d{1,3}[A-Za-z]?")
_LISTS_DESIGNATORS = re.compile(r",? (?:and |or |& )?|/")
_PAUSE = re.compile(r"[,;:()|]|\s[-–—]\s")
_BORDERS = [
    re.compile(r"[;|•●▪]|\s\(?(?:[a-z]|[ivx]+)\)\s"),
    re.compile(r",\s"),
    re.compile(r"\s(?:and|or|but)\s|\(|\.\s"),
]
"""What parts two figures with their words, the strongest first."""


@dataclass(slots=True)
class Token:
    term: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, eq=False)
class Mention:
    """A figure, and the terms that say what it is a figure of."""

    figure: Figure
    terms: Terms
    keys: tuple["Wording", ...] = ()
    """In a table: the heading of its column, and the cells to its left."""
    is_a_value: bool = False
    """It is all that its cell holds, and not in the first column, which may number the rows."""

    @property
    def term(self) -> str:
        return _token_of(self.figure).term


@dataclass(frozen=True, slots=True, eq=False)
class Reading:
    """A sentence or a row, in its surroundings."""

    wording: "Wording"
    terms: Terms
    mentions: list[Mention]


class _Stretch(NamedTuple):
    start: int
    end: int


class Wording:
    def __init__(self, text: str) -> None:
        self.text = text
        self.figures = sorted([*figures(text), *moments(text)], key=lambda figure: figure.start)
        words = _words(text, self.figures)
        tokens = [*words, *_pairs(text, words), *map(_token_of, self.figures)]
        self.terms = frozenset([token.term for token in tokens])
        self.words = frozenset([token.term for token in words])
        # Many are kept, and only a figure asks where the terms stand.
        self._words, self._tokens = (words, tokens) if self.figures else ([], [])

    def within(self, around: Terms) -> Reading:
        mentions = [Mention(f, self._about(f, around)) for f in self.figures[:_MOST_FIGURES]]
        return Reading(self, {**around, **at(1, self.terms)}, mentions)

    def _about(self, figure: Figure, around: Terms) -> Terms:
        """Words that belong to another figure hardly count, even if they stand around it too."""
        stretches = self._stretches(figure)
        own = next(s for s in stretches if s.start <= figure.start < s.end)
        start, end = stretches[0].start, stretches[-1].end
        others, shared = list[str](), list[str]()
        for token in self._tokens:
            is_anothers = start <= token.start < own.start or own.end <= token.start < end
            (others if is_anothers else shared).append(token.term)
        about = {**around, **at(_OTHER_FIGURES_WORDS, others), **at(1, shared)}
        del about[_token_of(figure).term]
        return about

    def _stretches(self, figure: Figure) -> list[_Stretch]:
        """Shares the sentence out among the figures of this one's kind.

        In "Fix high risks in 30 days and low risks in 90 days of discovery", each figure has the
        words that stand as the other's do. "Fix" and "discovery" belong to both.
        """
        alike = [other for other in self.figures if are_alike(figure, other)]
        parted = [(a, self._border(a, b, alike), b) for a, b in pairwise(alike)]
        parted = [(a, border, b) for a, border, b in parted if border]
        if not parted:
            return [_Stretch(0, len(self.text))]
        lead = max(len(self._between(border, b.start)) for _, border, b in parted)
        trail = max(len(self._between(a.end, border)) for a, border, _ in parted)
        opening = self._between(0, alike[0].start)[::-1][:lead]
        closing = self._between(alike[-1].end, len(self.text))[:trail]
        start = opening[-1].start if opening else alike[0].start
        end = closing[-1].end if closing else alike[-1].end
        edges = [start, *(border for _, border, _ in parted), end]
        return [_Stretch(*edge) for edge in pairwise(edges)]

    def _border(self, first: Figure, second: Figure, alike: list[Figure]) -> int:
        """0 if nothing parts them, as in a range."""
        if not self._between(first.end, second.start):
            return 0
        for border in _BORDERS:
            if found := list(border.finditer(self.text, first.end, second.start)):
                ends_its_words = not self._between(first.end, found[0].start())
                return found[0].end() if ends_its_words else found[-1].end()
        if not self._between(0, alike[0].start):
            return second.start  # "$50 single/$90 family"
        if not self._between(alike[-1].end, len(self.text)):
            return first.end  # "Single $50 Family $90"
        return 0

    def _between(self, start: int, end: int) -> list[Token]:
        return [word for word in self._words if start <= word.start < end]


def are_alike(one: Figure, other: Figure) -> bool:
    """Whether one could stand in the other's place."""
    if one.dimension != other.dimension:
        return False
    if is_an_adjective(one) or is_an_adjective(other):
        return one.recurring and other.recurring
    return bool(one.dimension) or one.unit == other.unit


def is_an_adjective(figure: Figure) -> bool:
    """As "annual" and "monthly" are, which name a thing more often than they measure it."""
    if not (figure.recurring and figure.spelt):
        return False
    return figure.written == 1 and figure.end - figure.start <= len("quarterly")


def at(nearness: float, found: Iterable[str]) -> Terms:
    return dict.fromkeys(found, nearness)


def merged(*groups: Terms) -> Terms:
    """Each term at its nearest."""
    nearest = dict(groups[0]) if groups else {}
    for group in groups[1:]:
        for term, nearness in group.items():
            if nearness > nearest.get(term, 0):
                nearest[term] = nearness
    return nearest


def _words(text: str, within: list[Figure]) -> list[Token]:
    """Outside figures. A letter or a number that follows a word makes a name of it: Plan B."""
    spans = [range(f.start, f.end) for f in within if not is_an_adjective(f)]
    in_figures = {at for span in spans for at in span}
    tokens: list[Token] = []
    named, previous_end = "", 0
    for found in _WORD.finditer(text):
        word, (start, end) = found[0], found.span()
        term, name, may_designate = (_known_word if len(word) < _LONGEST_WORD else _word)(word)
        if start in in_figures:
            named = ""
        elif may_designate and named and _joins_a_name(tokens[-1], text[previous_end:start]):
            tokens.append(Token(f"{named}={word.casefold()}", start, end))
        elif tokens and tokens[-1].term == "non" and text[previous_end:start] == "-":
            tokens[-1] = Token(f"non-{term}", tokens[-1].start, end)
        elif term:
            named = name
            tokens.append(Token(term, start, end))
        elif word in ("and", "or") and tokens and "=" in tokens[-1].term:
            continue  # Plans B and C
        else:
            named = ""
        previous_end = end
    return tokens


def _word(word: str) -> tuple[str, str, bool]:
    """Its term, what it is called in a name that it opens, and whether it may end a name."""
    stems = terms(word)
    name = stems[0] if stems and not stems[0][0].isdigit() else ""
    return ".".join(stems), name, _DESIGNATOR.fullmatch(word) is not None


_known_word = lru_cache(maxsize=20_000)(_word)


def _joins_a_name(last: Token, gap: str) -> bool:
    if "=" in last.term:
        return bool(_LISTS_DESIGNATORS.fullmatch(gap))
    return gap in (" ", "-", " - ", "\xa0")


def _pairs(text: str, words: list[Token]) -> list[Token]:
    """In either order, so that "limit on meals" meets "meal limit"."""
    pairs = []
    for first, second in pairwise(words):
        gap, one, other = text[first.end : second.start], first.term, second.term
        if "=" not in other and (gap == " " or (len(gap) < 9 and not _PAUSE.search(gap))):
            term = f"{one} {other}" if one < other else f"{other} {one}"
            pairs.append(Token(term, first.start, second.end))
    return pairs


def _token_of(figure: Figure) -> Token:
    return Token(f"#{figure.dimension}{figure.value}", figure.start, figure.end)
