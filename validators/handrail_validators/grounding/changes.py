"""What changed in substance between two versions. Sentences are paired by content, not place."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from handrail_validators.documents.document import Document, sentences
from handrail_validators.documents.words import plain
from handrail_validators.grounding.facts import facts_of, likeness

_SAME_SUBJECT = 0.4
_REWORDING = 0.7


@dataclass(frozen=True, slots=True)
class Change:
    kind: str
    """added, removed, wording, or what differs: figure, identifier, obligation, negation."""
    section: str | None
    before: str = ""
    after: str = ""


def changes_between(old: Document, new: Document) -> Iterator[Change]:
    """Renumbering, moving and light rewording are no change."""
    before, after = _sentences(old), _sentences(new)
    gone = [entry for key, entry in before.items() if key not in after]
    holders: defaultdict[str, list[int]] = defaultdict(list)
    for number, (_, sentence) in enumerate(gone):
        for term in facts_of(sentence).terms:
            holders[term].append(number)
    paired: set[int] = set()
    for section, sentence in (entry for key, entry in after.items() if key not in before):
        facts = facts_of(sentence)
        shared = Counter(number for term in sorted(facts.terms) for number in holders[term])
        alike = [(likeness(facts, facts_of(gone[n][1])), n) for n, _ in shared.most_common(10)]
        similarity, number = max(alike, default=(0, 0))
        if similarity < _SAME_SUBJECT:
            yield Change("added", section, after=sentence)
            continue
        paired.add(number)
        kinds = facts.differences(facts_of(gone[number][1])) or ["wording"] * (
            similarity < _REWORDING
        )
        if kinds:
            yield Change(", ".join(kinds), section, gone[number][1], sentence)
    for number, (section, sentence) in enumerate(gone):
        if number not in paired:
            yield Change("removed", section, before=sentence)


def _sentences(document: Document) -> dict[str, tuple[str | None, str]]:
    return {
        plain(sentence): (passage.section.label, sentence)
        for passage in document.passages
        for sentence in sentences(passage.text)
    }
