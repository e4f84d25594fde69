"""Finds, for each statement of one version, what became of it in another."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

from handrail_validators.documents.blocks import Sort
from handrail_validators.documents.statements import Statement
from handrail_validators.documents.words import terms, words

Key = Callable[[Statement], Hashable]
Match = tuple[int, int]
"""A place in the old version, and one in the new."""
Gap = tuple[Sequence[int], Sequence[int]]
"""The places in each version that are not matched yet."""

_ALIKE_IN_PLACE = 0.45
_ALIKE_ELSEWHERE = 0.75
_MOST_HOLDERS = 40
"""A word that more statements have is no help in finding one."""
_MOST_CANDIDATES = 8
_FEW_WORDS = 4


@dataclass(frozen=True, slots=True)
class Pair:
    before: Statement | None
    after: Statement | None
    moved: bool = False


def align(old: list[Statement], new: list[Statement]) -> list[Pair]:
    """Every statement of each, once, in the order of the new version."""
    aligner = _Aligner(old, new)
    gaps = [aligner.whole]
    # Contracts repeat a sentence under many headings, so its section is tried first.
    for key in (_with_path, attrgetter("section.heading", "body"), attrgetter("body")):
        gaps = [rest for gap in gaps for rest in aligner.match_in_order(gap, key)]
    aligner.match_moved(_with_path)
    for gap in gaps:
        aligner.match_edited(gap)
    aligner.match_elsewhere()
    return list(aligner.pairs())


def _with_path(statement: Statement) -> Hashable:
    return *statement.section.parents, statement.section.heading, statement.body


class _Aligner:
    def __init__(self, old: list[Statement], new: list[Statement]) -> None:
        self._old, self._new = old, new
        self.whole: Gap = range(len(old)), range(len(new))
        self._became: dict[int, int] = {}
        self._was: dict[int, int] = {}
        self._moved: set[int] = set()
        """Places in the new version."""

    def match_in_order(self, gap: Gap, key: Key) -> Iterator[Gap]:
        """Match equal statements, as a patience diff does, and yield the gaps between them."""
        old_places, new_places = gap
        old = [key(self._old[at]) for at in old_places]
        new = [key(self._new[at]) for at in new_places]
        old_at = new_at = 0
        for old_stop, new_stop in [*_longest_chain(_equals(old, new)), (len(old), len(new))]:
            old_end, new_end = old_stop, new_stop
            while old_at < old_end and new_at < new_end and old[old_at] == new[new_at]:
                self._match(old_places[old_at], new_places[new_at])
                old_at, new_at = old_at + 1, new_at + 1
            while old_at < old_end and new_at < new_end and old[old_end - 1] == new[new_end - 1]:
                old_end, new_end = old_end - 1, new_end - 1
                self._match(old_places[old_end], new_places[new_end])
            if old_at < old_end and new_at < new_end:
                yield old_places[old_at:old_end], new_places[new_at:new_end]
            if old_stop < len(old):
                self._match(old_places[old_stop], new_places[new_stop])
            old_at, new_at = old_stop + 1, new_stop + 1

    def match_moved(self, key: Key) -> None:
        old, new = self._unmatched(self.whole)
        for i, j in _equals([key(self._old[at]) for at in old], [key(self._new[at]) for at in new]):
            self._match(old[i], new[j], moved=True)

    def match_edited(self, gap: Gap) -> None:
        matches = self._alike(self._unmatched(gap), _ALIKE_IN_PLACE)
        in_order = set(_longest_chain(sorted(matches)))
        for match in matches:
            self._match(*match, moved=match not in in_order)
        old, new = self._unmatched(gap)
        if len(old) == len(new) == 1 and _takes_place_of(self._new[new[0]], self._old[old[0]]):
            self._match(old[0], new[0])

    def match_elsewhere(self) -> None:
        """Only what each version says once: stock wording that goes here and comes there is new."""
        old, new = self._unmatched(self.whole)
        gap = _said_once(self._old, old), _said_once(self._new, new)
        for match in self._alike(gap, _ALIKE_ELSEWHERE):
            self._match(*match, moved=True)

    def pairs(self) -> Iterator[Pair]:
        removed_after: defaultdict[int, list[Pair]] = defaultdict(list)
        last = -1
        for at, statement in enumerate(self._old):
            if at not in self._became:
                removed_after[last].append(Pair(statement, None))
            elif self._became[at] not in self._moved:
                last = self._became[at]
        yield from removed_after[-1]
        for at, statement in enumerate(self._new):
            before = self._old[self._was[at]] if at in self._was else None
            yield Pair(before, statement, at in self._moved)
            yield from removed_after.get(at, ())

    def _match(self, old: int, new: int, *, moved: bool = False) -> None:
        self._became[old], self._was[new] = new, old
        # A rule that has become a note is no longer in force, so it counts as moved.
        if moved or (self._old[old].sort is Sort.NOTE) != (self._new[new].sort is Sort.NOTE):
            self._moved.add(new)

    def _unmatched(self, gap: Gap) -> Gap:
        old = [at for at in gap[0] if at not in self._became]
        return old, [at for at in gap[1] if at not in self._was]

    def _alike(self, gap: Gap, least: float) -> list[Match]:
        """Pairs that share this much of their words. The most alike choose first."""
        old_words = {at: _vocabulary(self._old[at]) for at in gap[0]}
        holders = defaultdict(list)
        for at, counts in old_words.items():
            for word in counts:
                holders[word].append(at)
        scored = []
        for new in gap[1]:
            counts = _vocabulary(self._new[new])
            helpful = (holders[word] for word in counts if len(holders[word]) <= _MOST_HOLDERS)
            shared = Counter(old for places in helpful for old in places)
            for old, _ in shared.most_common(_MOST_CANDIDATES):
                both = (counts & old_words[old]).total()
                likeness = 2 * both / (counts.total() + old_words[old].total())
                if likeness >= least:
                    elsewhere = self._old[old].section.heading != self._new[new].section.heading
                    scored.append((elsewhere, -likeness, old, new))
        became: dict[int, int] = {}
        taken = set()
        for _, _, old, new in sorted(scored):
            if old not in became and new not in taken:
                became[old] = new
                taken.add(new)
        return list(became.items())


def _vocabulary(statement: Statement) -> Counter[str]:
    """Words that carry meaning count twice, so that "to the" does not make two sentences alike."""
    return Counter(words(statement.body) + terms(statement.body))


def _equals(old: list[Hashable], new: list[Hashable]) -> list[Match]:
    """Of the keys that both have equally often, first with first and second with second."""
    counts = Counter(old)
    places = defaultdict(list)
    for at in reversed(range(len(new))):
        places[new[at]].append(at)
    even = {key for key, found in places.items() if len(found) == counts[key]}
    return [(at, places[key].pop()) for at, key in enumerate(old) if key in even]


def _longest_chain(matches: list[Match]) -> list[Match]:
    """The most matches that do not cross. They are given in the order of the old version."""
    ends: list[Match] = []
    """For each length, the match that ends a chain so long the earliest."""
    previous: dict[Match, Match] = {}
    for match in matches:
        length = bisect_left(ends, match[1], key=lambda end: end[1])
        if length:
            previous[match] = ends[length - 1]
        ends[length : length + 1] = [match]
    chain = ends[-1:]
    while chain and chain[-1] in previous:
        chain.append(previous[chain[-1]])
    return chain[::-1]


def _takes_place_of(new: Statement, old: Statement) -> bool:
    """A heading, or a few words, can change wholly and still be the same line."""
    if new.sort is not old.sort:
        return False
    is_short = max(len(old.body.split()), len(new.body.split())) <= _FEW_WORDS
    return is_short or new.sort in (Sort.HEADING, Sort.COLUMNS)


def _said_once(statements: list[Statement], places: Sequence[int]) -> list[int]:
    counts = Counter(statement.body for statement in statements)
    return [at for at in places if counts[statements[at].body] == 1]
