"""One claim beside the provisions that are nearest to it, in force and not."""

from collections.abc import Iterator, Sequence
from itertools import accumulate, chain, pairwise, starmap
from math import fsum

from handrail_validators.documents.document import Passage
from handrail_validators.documents.keywords import best_of
from handrail_validators.documents.library import Scope
from handrail_validators.documents.numbering import opens_item
from handrail_validators.documents.search import masks
from handrail_validators.findings import Quotation
from handrail_validators.grounding.cites import Cites
from handrail_validators.grounding.claims import Claim
from handrail_validators.grounding.focus import Focus
from handrail_validators.grounding.provisions import (
    Provision,
    ReadPassage,
    is_history,
    provisions_in,
)
from handrail_validators.grounding.tense import is_bygone
from handrail_validators.grounding.weights import fits

_PASSAGES, _FAR = 14, 7
_WORTH_READING = 0.5
"""The share of the best keyword score that a passage of another document needs to be read."""
_NOT_CITED = 0.92
_AT_ONCE = 16
"""Claims. Those of one answer are near much the same passages, which are then searched once."""


def compare(claims: Sequence[Claim], focus: Focus) -> Iterator["Comparison"]:
    read = provisions_in(focus.scope.library).read
    for at in range(0, len(claims), _AT_ONCE):
        comparisons = [Comparison(claim, focus) for claim in claims[at : at + _AT_ONCE]]
        nearby = [list(map(read, comparison.search())) for comparison in comparisons]
        pool = dict.fromkeys(chain(*nearby))
        edges = pairwise(accumulate((len(each.provisions) for each in pool), initial=0))
        columns = dict(zip(pool, starmap(slice, edges), strict=True))
        table = fits([each.weights for each in comparisons], [each.terms for each in pool])
        for comparison, near, row in zip(comparisons, nearby, table.tolist(), strict=True):
            comparison.rank({each: row[columns[each]] for each in near})
        yield from comparisons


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
        self._standings: dict[Passage, float] = {}

    @property
    def fit(self) -> float:
        """Of the nearest provision in force."""
        return self.fits[self.in_force[0]] if self.in_force else 0.0

    @property
    def verbatim(self) -> Quotation | None:
        """If its whole sentence is one that is in force. A right figure can hide a wrong actor."""
        said = self.claim.sentence.bare
        last_word = said.casefold().rstrip(" .;").split()[-1:]
        for provision in self.in_force[:3]:
            text = provision.wording.text
            if "".join(last_word) in text.casefold() and _as_written(text) == _as_written(said):
                return provision.passage.quoted(text)
        return None

    def with_share(self, least: float) -> list[Provision]:
        """Those in force with at least that `share`, which takes one of the rarest words."""
        rarest, rest = set(), self._rarity
        for word in sorted(self._rarities, key=self._rarities.__getitem__, reverse=True):
            if rest < 0.999 * least * self._rarity:
                break
            rarest.add(word)
            rest -= self._rarities[word]
        likely = [each for each in self.in_force if not rarest.isdisjoint(each.wording.words)]
        return [provision for provision in likely if self.share(provision) >= least]

    def share(self, provision: Provision) -> float:
        """Of the claim's own words, by their rarity, the share that the provision itself has."""
        shared = self.claim.wording.words & provision.wording.words
        return fsum(map(self._rarities.__getitem__, shared)) / self._rarity

    def standing(self, provision: Provision) -> float:
        """What its fit counts for: most if the claim cites it, least in an unrelated document."""
        if not self.cites:
            return self._standings[provision.passage]
        if self.cites.hold(provision.passage, provision.paragraph):
            return 1.0
        return self._standings[provision.passage] * _NOT_CITED

    def search(self) -> list[Passage]:
        """The passages that are worth reading, by keywords and by citation."""
        scope, terms = self.focus.scope, self.claim.terms
        query = {term: terms[term] for term in sorted(filter(str.isalnum, terms))}
        query |= {str(figure.written): 1.0 for figure in self.claim.wording.figures}
        query |= {term.partition("=")[2]: 1.0 for term in terms if "=" in term}
        scores = scope.library.index.scores(query)
        subject = self.focus.subject
        near = [best_of(scores, among, _PASSAGES) for among in subject.near]
        least = _WORTH_READING * max((scores[found[0]] for found in near if found), default=0)
        worthy = ((scores >= least) & ~subject.passages).nonzero()[0]
        far = [best_of(scores, worthy[among[worthy]], _FAR) for among in scope.derived(masks)]
        passages = scope.library.passages.at(n for found in near + far for n in found)
        return list(dict.fromkeys([*passages, *self.cites.passages()[:_PASSAGES]]))

    def rank(self, nearby: dict[ReadPassage, list[float]]) -> None:
        """Given the fit of each provision in those passages, whatever its standing."""
        scope, cites = self.focus.scope, bool(self.cites)
        for read, own in nearby.items():
            is_a_rule = read.passage.document in scope and not read.is_history
            (self.in_force if is_a_rule else self.out_of_force).extend(read.provisions)
            standing = self._standings[read.passage] = self.focus.standing(read)
            for provision, fit in zip(read.provisions, own, strict=True):
                self.fits[provision] = fit * (self.standing(provision) if cites else standing)
        for provisions in (self.in_force, self.out_of_force):
            provisions.sort(key=self.fits.__getitem__, reverse=True)


def states_a_rule(passage: Passage, scope: Scope) -> bool:
    return passage.document in scope and not is_history(passage)


def _as_written(sentence: str) -> list[str]:
    """Signs count, but case, spacing, its number and its last stop do not."""
    if opens_item(sentence):
        sentence = sentence.partition(" ")[2]
    return sentence.casefold().rstrip(" .;").split()
