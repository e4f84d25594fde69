"""One claim beside the provisions that are nearest to it, in force and not."""

from math import fsum

from handrail_validators.documents.document import Passage
from handrail_validators.documents.keywords import best
from handrail_validators.documents.library import Scope
from handrail_validators.documents.numbering import opens_item
from handrail_validators.findings import Quotation
from handrail_validators.grounding.cites import Cites
from handrail_validators.grounding.claims import Claim
from handrail_validators.grounding.focus import Focus
from handrail_validators.grounding.provisions import Provision, is_history, provisions_in
from handrail_validators.grounding.tense import is_bygone

_PASSAGES, _FAR = 14, 7
_WORTH_READING = 0.5
"""The share of the best keyword score that a passage of another document needs to be read."""
_NOT_CITED = 0.92


class Comparison:
    def __init__(self, claim: Claim, focus: Focus) -> None:
        self.claim, self.focus = claim, focus
        self.is_bygone = is_bygone(claim, focus.scope, compares=focus.compares_versions)
        self.weights = focus.weigh(claim.terms)
        self.cites = Cites.of(claim.sentence)
        self.in_force: list[Provision] = []
        """The best fit first."""
        self.out_of_force: list[Provision] = []
        self._rarities = {word: focus.rarity(word) for word in claim.wording.words}
        self._rarity = fsum(self._rarities.values()) or 1
        self.fits: dict[Provision, float] = {}
        self._weigh(self._search())

    @property
    def fit(self) -> float:
        """Of the nearest provision in force."""
        return self.fits[self.in_force[0]] if self.in_force else 0.0

    @property
    def verbatim(self) -> Quotation | None:
        """If its whole sentence is one that is in force. A right figure can hide a wrong actor."""
        said = _as_written(self.claim.sentence.bare)
        for provision in self.in_force[:3]:
            if _as_written(provision.wording.text) == said:
                return provision.passage.quoted(provision.wording.text)
        return None

    def share(self, provision: Provision) -> float:
        """Of the claim's own words, by their rarity, the share that the provision itself has."""
        shared = self.claim.wording.words & provision.wording.words
        return fsum(map(self._rarities.__getitem__, shared)) / self._rarity

    def standing(self, provision: Provision) -> float:
        """What its fit counts for: most if the claim cites it, least in an unrelated document."""
        if not self.cites:
            return self.focus.standing(provision.passage)
        if self.cites.hold(provision.passage, provision.paragraph):
            return 1.0
        return self.focus.standing(provision.passage) * _NOT_CITED

    def _weigh(self, passages: list[Passage]) -> None:
        scope, cites = self.focus.scope, bool(self.cites)
        readings = list(map(provisions_in(scope.library).read, passages))
        fits = iter(self.weights.fits([read.terms for read in readings]))
        for passage, read in zip(passages, readings, strict=True):
            is_a_rule = passage.document in scope and not read.is_history
            (self.in_force if is_a_rule else self.out_of_force).extend(read.provisions)
            standing = self.focus.standing(passage)
            for provision in read.provisions:
                self.fits[provision] = next(fits) * (
                    self.standing(provision) if cites else standing
                )
        for provisions in (self.in_force, self.out_of_force):
            provisions.sort(key=self.fits.__getitem__, reverse=True)

    def _search(self) -> list[Passage]:
        scope = self.focus.scope
        query = {term: near for term, near in sorted(self.claim.terms.items()) if term.isalnum()}
        query |= {str(figure.written): 1.0 for figure in self.claim.wording.figures}
        query |= {term.partition("=")[2]: 1.0 for term in self.claim.terms if "=" in term}
        scores = scope.library.index.scores(query)
        near = [n for among in self.focus.near for n in best(scores, among, _PASSAGES)]
        least = _WORTH_READING * scores[near].max(initial=0)
        is_worth_it = scores >= least
        far = [n for among in self.focus.far for n in best(scores, among & is_worth_it, _FAR)]
        passages = scope.library.passages.at([*near, *far])
        return list(dict.fromkeys([*passages, *self.cites.passages()[:_PASSAGES]]))


def states_a_rule(passage: Passage, scope: Scope) -> bool:
    return passage.document in scope and not is_history(passage)


def _as_written(sentence: str) -> list[str]:
    """Signs count, but case, spacing, its number and its last stop do not."""
    if opens_item(sentence):
        sentence = sentence.partition(" ")[2]
    return sentence.casefold().rstrip(" .;").split()
