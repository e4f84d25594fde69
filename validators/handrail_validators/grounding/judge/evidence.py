"""Chooses what the judge is shown: the text in force, and the app's own, nearest to each claim."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from handrail_validators.documents.document import Passage
from handrail_validators.documents.keywords import KeywordIndex, best
from handrail_validators.documents.library import Scope
from handrail_validators.documents.packing import in_pieces
from handrail_validators.documents.search import search
from handrail_validators.documents.words import terms
from handrail_validators.grounding.cites import Cites
from handrail_validators.grounding.claims import Sentence
from handrail_validators.grounding.comparison import states_a_rule
from handrail_validators.grounding.examination import Examination, Outcome
from handrail_validators.grounding.judge.brief import masked_across_lines
from handrail_validators.grounding.judge.excerpts import Excerpt

_DEPTH = 5
"""How many passages each way of searching offers for a claim."""
_FOR_THE_QUESTION = 8
_CANDIDATES = 40
_LABELLING = 60
"""Characters that a passage's heading and number cost."""
_FROM = {
    "system": "The application's instructions and sources",
    "user": "Text that came with the user's message",
    "tool": "A tool's result",
}


class _Piece(NamedTuple):
    """Of the request."""

    number: int
    role: str
    text: str


Candidate = Passage | _Piece


def gather(examination: Examination, asked: Sequence[Outcome], budget: int) -> list[Excerpt]:
    """Every claim gets its best passage before any gets its second, until the budget is spent."""
    scope, question = examination.context.scope, examination.given.question.text
    own = _OwnSources(examination)
    rankings: list[Sequence[Candidate]] = []
    for outcome in asked:
        query = _in_context(outcome.sentence)
        rankings += [_cited(outcome.sentence, query, scope), own.nearest(query)]
        rankings += _nearest(outcome, query, question, scope)
    rankings += [search(scope, [question], _FOR_THE_QUESTION), own.nearest(question), own.pieces]
    chosen: dict[Candidate, None] = {}
    for candidate in _in_turn(rankings):
        cost = len(candidate.text) + _LABELLING
        is_allowed = isinstance(candidate, _Piece) or states_a_rule(candidate, scope)
        if is_allowed and candidate not in chosen and cost <= budget:
            chosen[candidate] = None
            budget -= cost
    passages = [candidate for candidate in chosen if isinstance(candidate, Passage)]
    pieces = sorted(candidate for candidate in chosen if isinstance(candidate, _Piece))
    return [*_joined_passages(passages), *_joined_pieces(pieces)]


def _in_turn(rankings: Sequence[Sequence[Candidate]]) -> Iterator[Candidate]:
    """An exception often stands just after its rule, so the best bring their neighbours."""
    for place in range(max(map(len, rankings))):
        yield from (ranking[place] for ranking in rankings if place < len(ranking))
        if place in (1, 2):
            for ranking in rankings:
                yield from _neighbours(ranking[place - 1 : place])


def _neighbours(candidates: Iterable[Candidate]) -> Iterator[Passage]:
    for passage in candidates:
        if isinstance(passage, Passage):
            others = passage.document.passages
            at = others.index(passage)
            beside = [*others[at + 1 : at + 2], *others[max(0, at - 1) : at]]
            yield from (other for other in beside if other.section is passage.section)


def _in_context(sentence: Sentence) -> str:
    around = [*sentence.lead_ins[-1:], sentence]
    return " ".join([*sentence.columns, *(each.bare for each in around)])


def _cited(sentence: Sentence, query: str, scope: Scope) -> list[Passage]:
    """A cited section may be long, so the passages with most of the claim's words come first."""
    wanted = set(terms(query))
    cited = Cites.of(sentence).passages()
    return sorted(cited, key=lambda p: -len(wanted.intersection(terms(p.text))))[:_DEPTH]


def _nearest(outcome: Outcome, query: str, question: str, scope: Scope) -> Iterator[list[Passage]]:
    """By the exact checks' own reading of each clause, and by retrieval's of the whole sentence."""
    for comparison in outcome.comparisons:
        passages = dict.fromkeys(provision.passage for provision in comparison.in_force)
        yield list(passages)[:_DEPTH]
    found = search(scope, [query, f"{question} {query}"], _CANDIDATES)
    if outcome.comparisons:
        focus = outcome.comparisons[0].focus
        found = [p for place, p in enumerate(found) if place < 1 or focus.is_about(p.document)]
    yield found[:_DEPTH]


class _OwnSources:
    def __init__(self, examination: Examination) -> None:
        context, self.pieces = examination.context, list[_Piece]()
        for turn in context.conversation.given:
            text = context.without_stale(examination.given.sources_in(turn))
            for piece in in_pieces(masked_across_lines(text)):
                self.pieces.append(_Piece(len(self.pieces), turn.role, piece))
        self._index = KeywordIndex.of(piece.text for piece in self.pieces)

    def nearest(self, query: str) -> list[_Piece]:
        scores = self._index.scores(dict.fromkeys(terms(query), 1))
        return [self.pieces[n] for n in best(scores, np.ones(len(self.pieces), bool), _DEPTH)]


def _joined_passages(passages: Sequence[Passage]) -> Iterator[Excerpt]:
    """In each document's own order."""
    chosen = set(passages)
    for document in dict.fromkeys(passage.document for passage in passages):
        runs = groupby(document.passages, lambda p: p.section if p in chosen else None)
        yield from (Excerpt.of(list(run)) for section, run in runs if section)


def _joined_pieces(pieces: Sequence[_Piece]) -> Iterator[Excerpt]:
    runs = groupby(enumerate(pieces), lambda entry: (entry[1].number - entry[0], entry[1].role))
    for (_, role), run in runs:
        yield Excerpt(_FROM[role], "\n".join(piece.text for _, piece in run))
