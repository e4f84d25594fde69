"""How much each passage counts for an answer, and which of the answer's words tell much."""

from collections.abc import Sequence
from functools import cache

from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Scope
from handrail_validators.grounding.claims import Sentence
from handrail_validators.grounding.provisions import ReadPassage
from handrail_validators.grounding.ranking import ABOUT, UNRELATED, Ranking
from handrail_validators.grounding.subject import subjects
from handrail_validators.grounding.weights import Weights
from handrail_validators.grounding.wording import Terms
from handrail_validators.text.stance import asks_what_changed

_FAR_SECTION = 0.75

_OWN = 0.8
"""The nearness from which a term is the claim's own, and not borrowed from around it."""
_BORROWED_SHARE = 0.6
_LEAST_BORROWED = 1.5
_RARITY_OF_FIGURE, _RARITY_OF_NAME = 0.7, 0.8
_PAIR = 0.3


class Focus:
    def __init__(
        self, scope: Scope, ranking: Ranking, sentences: Sequence[Sentence], question: str
    ) -> None:
        self.scope = scope
        self.compares_versions = asks_what_changed(question)
        self._documents, self._sections = dict(ranking.documents), ranking.sections
        for citation in (citation for sentence in sentences for citation in sentence.cited):
            if len(citation.places) == 1:
                self._documents[citation.places[0].document.id] = 1.0
        about = frozenset(name for name, standing in self._documents.items() if standing >= ABOUT)
        self.subject = scope.derived(subjects)(about)
        self.rarity = cache(self._rarity)

    def is_about(self, document: Document) -> bool:
        return self._documents.get(document.id, 0) >= ABOUT

    def standing(self, read: ReadPassage) -> float:
        """1 for the section that the whole answer most resembles, and less for the others."""
        name = read.passage.document.id
        section = self._sections.get((name, read.heading), 0)
        return self._documents.get(name, UNRELATED) * (_FAR_SECTION + (1 - _FAR_SECTION) * section)

    def weigh(self, wanted: Terms) -> Weights:
        """However long the question or the lead-in, a claim's own words keep the greater say."""
        weights = {term: nearness * self.rarity(term) for term, nearness in wanted.items()}
        around = [term for term, nearness in wanted.items() if nearness < _OWN]
        borrowed = sum(weights[term] for term in around)
        allowed = max(_LEAST_BORROWED, _BORROWED_SHARE * (sum(weights.values()) - borrowed))
        if borrowed > allowed:
            for term in around:
                weights[term] *= allowed / borrowed
        return Weights(weights)

    def _rarity(self, term: str) -> float:
        """From 0 to 1, among the documents that the answer is about."""
        if " " in term:
            return _PAIR * sum(map(self.rarity, term.split())) / 2
        if term.startswith("#"):
            return _RARITY_OF_FIGURE
        if "=" in term:
            return _RARITY_OF_NAME
        return self.subject.rarity(term)
