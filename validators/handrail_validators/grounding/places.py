"""Finds a real section that is cited for what another section says."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from handrail_validators.citations.cited import Cited
from handrail_validators.documents.library import Scope
from handrail_validators.documents.words import plain, terms
from handrail_validators.findings import Finding
from handrail_validators.grounding import conflicts
from handrail_validators.grounding.cites import Cites
from handrail_validators.grounding.claims import Sentence
from handrail_validators.grounding.comparison import Comparison
from handrail_validators.grounding.provisions import Provision, provisions_in
from handrail_validators.grounding.wording import merged
from handrail_validators.text.labels import labels

_MOST_PASSAGES, _MOST_CLAIMS = 60, 40
_SUBSTANCE = 2.0
"""The weight of its own words below which a sentence only points: "See section 4"."""
_HINTED, _SAID, _PLAINLY_SAID = 0.2, 0.36, 0.45
_AS_WELL, _FAR_BEHIND = 0.85, 0.6
_LEAST_EVIDENCE, _LEAST_MARGIN = 1.2, 0.22
_SPREAD, _MOST_POOLED = 0.8, 30
"""A claim may sum up several provisions of a short section."""
_NUMBER = re.compile(r"\d+(?:\.\d+)*|\b[A-Z]\b|\b[IVX]+\b")


class _Support(NamedTuple):
    """How well the cited place and the best other one fit a claim."""

    weight: float
    here: float
    there: float
    elsewhere: Provision


def check_places(
    sentences: Sequence[Sentence], comparisons: Sequence[Comparison], scope: Scope
) -> Iterator[Finding]:
    current = [c for c in comparisons if c.in_force and not c.is_bygone]
    all_cites = Cites([place for s in sentences for c in s.cited for place in c.places])
    for sentence in sentences:
        specific = [citation for citation in sentence.cited if _is_specific(citation, scope)]
        if not specific:
            continue
        own = [c for c in current if sentence in (c.claim.sentence, *c.claim.sentence.lead_ins)]
        for citation in specific:
            cites = Cites(citation.places)
            beside = Cites([p for other in specific if other is not citation for p in other.places])
            backed = [c for c in own if not _comes_after(c, sentence, citation)]
            if any(_plainly_bears_out(cites, c) for c in backed[:_MOST_CLAIMS]):
                continue
            supports = _supports(cites, beside, backed[:_MOST_CLAIMS], scope)
            source = _true_source(supports)
            if _only_points(own) and (source or all(s.here < _HINTED for s in supports)):
                supports = _supports(cites, beside, _uncited_near(sentence, current), scope)
                source = _true_source(supports)
                if source and all_cites.hold(source.passage, source.paragraph):
                    source = None  # It is one more source in a list.
            if source and not _refers_to(source, sentence.text[citation.start : citation.end]):
                yield conflicts.wrong_section(sentence, conflicts.Pointer.to(source.passage))


def _is_specific(citation: Cited, scope: Scope) -> bool:
    places = citation.places
    return bool(places) and all((p.paragraphs or p.pages) and p.document in scope for p in places)


def _comes_after(comparison: Comparison, sentence: Sentence, citation: Cited) -> bool:
    """A citation in brackets stands for what goes before it, and not for a later clause."""
    claim, before = comparison.claim, sentence.text[: citation.start + 1]
    if claim.sentence is not sentence or sentence.cells or not before.endswith(("(", "[")):
        return False
    said = set(terms(before))
    return bool(said) and 2 * len(claim.wording.words & said) < len(claim.wording.words)


def _only_points(own: list[Comparison]) -> bool:
    """As "See section 4" does. It then stands for the claims around it."""
    return sum(c.focus.rarity(word) for c in own for word in c.claim.wording.words) < _SUBSTANCE


def _uncited_near(sentence: Sentence, comparisons: list[Comparison]) -> list[Comparison]:
    uncited = [c for c in comparisons if c.claim.sentence is sentence or not c.cites]
    uncited.sort(key=lambda c: abs(c.claim.sentence.number - sentence.number))
    return uncited[:_MOST_CLAIMS]


def _elsewhere(cites: Cites, comparison: Comparison) -> Provision | None:
    """The nearest provision that is not cited, for a claim that says enough to tell."""
    if len(comparison.claim.wording.words) < 2:
        return None
    others = (p for p in comparison.in_force if comparison.focus.is_about(p.passage.document))
    return next((p for p in others if not cites.hold(p.passage, p.paragraph)), None)


def _plainly_bears_out(cites: Cites, comparison: Comparison) -> bool:
    """By its nearest provision alone, as most do. The rest of the place then need not be read."""
    cited = next((p for p in comparison.in_force if cites.hold(p.passage, p.paragraph)), None)
    other, fit = _elsewhere(cites, comparison), comparison.weights.fit
    return bool(cited and other and fit(cited.terms) >= max(_SAID, _AS_WELL * fit(other.terms)))


def _supports(
    cites: Cites, beside: Cites, backed: list[Comparison], scope: Scope
) -> list[_Support]:
    """It may share a claim with the citations `beside` it."""
    provisions = provisions_in(scope.library)
    cited = cites.passages()[:_MOST_PASSAGES]
    read = [p for passage in cited for p in provisions.of(passage)]
    near = [provision for comparison in backed for provision in comparison.in_force]
    within = [p for p in dict.fromkeys([*read, *near]) if cites.hold(p.passage, p.paragraph)]
    if not within:
        return []
    pooled = merged(*(p.terms for p in within)) if len(within) < _MOST_POOLED else {}
    supports = []
    for comparison in backed:
        weights, other = comparison.weights, _elsewhere(cites, comparison)
        if other is None:
            continue
        here = max(_SPREAD * weights.fit(pooled), *(weights.fit(p.terms) for p in within))
        there = weights.fit(other.terms)
        if here >= _HINTED and beside.hold(other.passage, other.paragraph):
            there = here
        supports.append(_Support(weights.total, here, there, other))
    return supports


def _true_source(supports: list[_Support]) -> Provision | None:
    """None if the cited place bears out some of the claims, or no other place clearly does."""
    borne = [s for s in supports if s.here >= min(_PLAINLY_SAID, max(_SAID, _AS_WELL * s.there))]
    if any(s.here >= _AS_WELL * s.there for s in borne) or 4 * len(borne) > len(supports):
        return None
    said = [s for s in supports if s.there >= _SAID]
    here = sum(s.weight * s.here for s in said)
    there = sum(s.weight * s.there for s in said)
    margin = _LEAST_MARGIN * sum(s.weight for s in said)
    if there < _LEAST_EVIDENCE or here > min(_FAR_BEHIND * there, there - margin):
        return None
    return max(said, key=lambda s: s.weight * (s.there - s.here)).elsewhere


def _refers_to(source: Provision, citation: str) -> bool:
    """Then the answer repeats a cross-reference: "a breach of section 5.2 is uncapped".

    Or numbering restarts, and the source too has the number that is cited.
    """
    steps, own = _NUMBER.findall(citation), (source.passage.label or "").split(".")
    numbers, text = set(steps), source.wording.text
    if plain(citation) in plain(text) or (len(own) > 1 and steps[-len(own) :] == own):
        return True
    if any("." in number and number in text for number in numbers):
        return True
    return any(
        numbers & {*_NUMBER.findall(text[label.start : label.end])} for label in labels(text)
    )
