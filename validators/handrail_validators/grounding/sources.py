"""What an answer rests on, and whether it blends documents without saying so."""

from collections.abc import Iterable, Iterator, Sequence

from handrail_validators.documents.document import Document, Passage
from handrail_validators.documents.words import terms
from handrail_validators.findings import Finding, Source
from handrail_validators.grounding import conflicts
from handrail_validators.grounding.claims import Sentence
from handrail_validators.grounding.comparison import Comparison
from handrail_validators.grounding.given import Given

_RESTS_ON = 0.4
_FEWEST_WORDS = 4
_TAKEN_FROM, _NOT_FROM = 0.8, 0.45
"""The shares of a claim's words that show where it comes from, and where it does not."""


def likely_sources(comparisons: Sequence[Comparison]) -> Iterator[Source]:
    for comparison in comparisons:
        if comparison.fit >= _RESTS_ON:
            yield comparison.in_force[0].passage.source


def sole_sources(comparisons: Sequence[Comparison]) -> Iterator[tuple[Sentence, Document]]:
    for comparison in comparisons:
        if passage := _only_source(comparison):
            yield comparison.claim.sentence, passage.document


def check_single_source(
    taken: Iterable[tuple[Sentence, Document]], sentences: Sequence[Sentence], given: Given
) -> Iterator[tuple[Sentence, Finding]]:
    """Two documents may be set side by side, if each is cited or named."""
    first: Document | None = None
    for sentence, document in taken:
        first = first or document
        pairs = [(first, document), (document, first)]
        if document is not first and not all(_is_named(*two, sentences, given) for two in pairs):
            yield sentence, conflicts.several_sources(sentence, document, first)


def _only_source(comparison: Comparison) -> Passage | None:
    """The passage that has nearly all of its words, if no other document has many of them."""
    if len(comparison.claim.wording.words) < _FEWEST_WORDS:
        return None
    sources = comparison.with_share(_TAKEN_FROM)
    if not sources:
        return None
    source = max(sources, key=comparison.share).passage
    others = (near for near in comparison.in_force if near.passage.document is not source.document)
    return source if all(comparison.share(near) < _NOT_FROM for near in others) else None


def _is_named(
    document: Document, other: Document, sentences: Sequence[Sentence], given: Given
) -> bool:
    """By a citation, or by a word that tells its title from the other's."""
    if any(place.document is document for s in sentences for c in s.cited for place in c.places):
        return True
    own = set(terms(document.title)) - set(terms(other.title))
    texts = [given.question.text, *(sentence.text for sentence in sentences)]
    names = [word for text in texts for word in text.split()[1:] if not word.islower()]
    return bool(own.intersection(terms(" ".join(names))))
