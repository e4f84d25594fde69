"""One figure of an answer beside the figures that the documents give for things like its own."""

from typing import NamedTuple

from handrail_validators.documents.words import terms
from handrail_validators.grounding.comparison import Comparison
from handrail_validators.grounding.provisions import Provision
from handrail_validators.grounding.wording import Mention, are_alike, is_an_adjective
from handrail_validators.text.figures import Figure

ON_TOPIC = 0.23
"""The fit from which two figures are about the same thing."""
LIKELY = 0.42
_MOMENTS = {"date", "clock"}
_ROUNDING = 40
_SMALLEST_BARE_AMOUNT = 100


class Match(NamedTuple):
    """A figure of a document, and how well its subject fits that of the answer's figure."""

    provision: Provision
    mention: Mention
    standing: float
    fit: float


def top_fit(matches: list[Match]) -> float:
    return matches[0].fit if matches else 0.0


class Amount:
    """Each of its lists has the best fit first."""

    def __init__(self, comparison: Comparison, mention: Mention) -> None:
        self.comparison, self.mention, self.figure = comparison, mention, mention.figure
        self.claim, self.sentence = comparison.claim, comparison.claim.sentence
        self.weights = comparison.focus.weigh(mention.terms)
        self.agreeing: list[Match] = []
        self.differing: list[Match] = []
        """In force, and of a kind that could stand in its place."""
        self.outdated: list[Match] = []
        """Out of force, and equal to it."""
        for provision in comparison.in_force:
            if provision.mentions or provision.framing:
                self._weigh_in_force(provision)
        for provision in comparison.out_of_force:
            self._weigh_out_of_force(provision)
        for matches in (self.agreeing, self.differing, self.outdated):
            matches.sort(key=lambda match: -match.fit)

    def _weigh_in_force(self, provision: Provision) -> None:
        is_about = self.comparison.focus.is_about(provision.passage.document)
        for other in provision.mentions:
            if _agree(self.figure, other.figure):
                self.agreeing.append(self._match(provision, other))
            elif is_about and _could_replace(self.mention, other):
                self.differing.append(self._match(provision, other))
        if any(_agree(self.figure, figure) for figure in provision.framing):
            self.agreeing.append(self._match(provision, Mention(self.figure, provision.terms)))

    def _weigh_out_of_force(self, provision: Provision) -> None:
        for other in provision.mentions:
            if _agree(self.figure, other.figure) and _could_replace(self.mention, other):
                self.outdated.append(self._match(provision, other))

    def _match(self, provision: Provision, other: Mention) -> Match:
        standing = self.comparison.standing(provision)
        return Match(provision, other, standing, standing * self.weights.fit(other.terms))


def _agree(figure: Figure, other: Figure) -> bool:
    """Miles told in kilometres, or days in months, are rounded."""
    if figure.dimension and other.dimension and figure.dimension != other.dimension:
        return False
    if is_an_adjective(other) and not figure.recurring:
        return False
    if figure.dimension == other.dimension == "time" and _are_far_apart(figure, other):
        return False
    if figure.same_as(other):
        return (
            figure.dimension == other.dimension
            or not {figure.dimension, other.dimension} & _MOMENTS
        )
    if figure.dimension != other.dimension or figure.dimension in ("", "money", "%"):
        return False
    return figure.unit != other.unit and abs(figure.value - other.value) <= other.value / _ROUNDING


def _are_far_apart(figure: Figure, other: Figure) -> bool:
    """By more than any rounding. Most are, and whole numbers show it far sooner than fractions."""
    ours, theirs = figure.value, other.value
    one, another = ours.numerator * theirs.denominator, theirs.numerator * ours.denominator
    return one > 2 * another or another > 2 * one


def _could_replace(mention: Mention, other: Mention) -> bool:
    """A table often leaves the unit to a heading, and a PDF may lose a currency's sign."""
    figure, rival = mention.figure, other.figure
    if figure.currencies and rival.currencies and not figure.currencies & rival.currencies:
        return figure.value == rival.value  # A sum in another currency is another rule's.
    if are_alike(figure, rival) and not is_bare(figure):
        return True
    if {figure.dimension, rival.dimension} & _MOMENTS:
        return False
    if is_bare(figure):
        if mention.keys:
            return mention.is_a_value and (other.is_a_value or not rival.dimension)
        return not rival.dimension
    if not is_bare(rival):
        if figure.dimension and rival.dimension:
            return False
        is_of_one_unit = figure.unit == rival.unit  # "8 unused days" and "5 days"
        return is_of_one_unit or (
            not (figure.dimension or rival.dimension) and _count_the_same(mention, other)
        )
    if figure.dimension == "money":
        return other.is_a_value or rival.value >= _SMALLEST_BARE_AMOUNT
    headings = {word for key in other.keys[:2] for word in key.words}
    return other.is_a_value and (
        figure.dimension == "%" or not headings.isdisjoint(terms(figure.unit))
    )


def _count_the_same(mention: Mention, other: Mention) -> bool:
    """The nouns of "3 voting members" and "five members" are each among the other's words."""
    if mention.figure.spelt and mention.figure.value == 1:  # "One person" may be just "a person".
        return False
    ours, theirs = (terms(each.figure.unit) for each in (mention, other))
    return any(other.terms.get(t, 0) == 1 for t in ours) and any(
        mention.terms.get(t, 0) == 1 for t in theirs
    )


def is_bare(figure: Figure) -> bool:
    return not (figure.dimension or figure.unit)
