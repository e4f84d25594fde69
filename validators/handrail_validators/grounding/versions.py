"""Finds a claim whose words, though not its figures, are those of a version out of force."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from handrail_validators.documents.words import plain, terms
from handrail_validators.findings import Finding
from handrail_validators.grounding import conflicts
from handrail_validators.grounding.comparison import Comparison
from handrail_validators.grounding.given import Given
from handrail_validators.grounding.provisions import Provision, likeness
from handrail_validators.text.sentences import clauses
from handrail_validators.text.stance import forces, is_negated

_MOST_SUSPECTS, _MOST_COUNTERPARTS = 4, 40
_LEAST_FIT, _CONTENDS = 0.2, 0.7

# The likeness of an old sentence to the one that took its place.
_COUNTERPART, _REVISED, _BARELY_CHANGED = 0.5, 0.6, 0.75
# The share of a claim's words that an old sentence has.
_HALF, _MOST, _NEARLY_ALL = 0.55, 0.72, 0.9
# How much better an old sentence fits than any in force.
_SLIGHTLY, _CLEARLY, _FAR = 0.05, 0.15, 0.2
_ON_ITS_SUBJECT, _WELL = 0.38, 0.5
_NEAR = 0.5
"""The nearness from which a provision has a word, in itself or its headings."""
_LONGEST_CHANGE = 4

_NAME = re.compile(r"(?<=[a-z,] )[A-Z]\w{2,}(?: [A-Z]\w+)*")
_PERMITS = re.compile(r"(?i)\b(?:yes|can|may|allow\w*|permit\w*|acceptable)\b")
_QUALIFIES = re.compile(r"(?i)\b(?:only|unless|except|without|instead|other than|rather|if)\b")


def check_wording(comparisons: Sequence[Comparison], given: Given) -> Iterator[Finding]:
    for comparison in comparisons:
        if comparison.is_bygone or "no longer" in comparison.claim.wording.text:
            continue
        for suspect in _suspects(comparison, given):
            if suspect.is_the_source():
                successor = suspect.now.passage if suspect.now else None
                sentence = comparison.claim.sentence
                yield conflicts.other_version(sentence, suspect.old.passage, successor)
                break


@dataclass(frozen=True)
class _Suspect:
    """A provision that is not in force, from which a claim may come."""

    comparison: Comparison
    given: Given
    old: Provision
    fit: float
    now: Provision | None
    """What has taken its place, if that is worded much alike."""

    def is_the_source(self) -> bool:
        if self._gives_a_name() or self._has_no_equal():
            return True
        if self.now is None:
            return False
        return self._gives_a_word(self.now) or self._gives_its_stance(self.now)

    def _gives_a_name(self) -> bool:
        """The claim repeats a name from it that no version in force has."""
        text, focus = self.comparison.claim.wording.text, self.comparison.focus
        if self.fit < self.comparison.fit or is_negated(text):
            return False
        current = [document for document in focus.subject.documents if document in focus.scope]
        for name in _NAME.findall(text):
            if plain(name) in plain(self.old.wording.text) and not self.given.says(name):
                singular = plain(name).rstrip(" s")
                if not any(singular in document.plain_text for document in current):
                    return True
        return False

    def _has_no_equal(self) -> bool:
        """It fits clearly better than anything in force, and by words that the claim chose."""
        comparison = self.comparison
        lead, share = self.fit - comparison.fit, comparison.share(self.old)
        nearest = comparison.in_force[:3]
        shared = comparison.claim.wording.words & self.old.wording.words
        chosen = shared - self.given.question.words
        telling = {word for word in chosen if all(p.terms.get(word, 0) < _NEAR for p in nearest)}
        is_unmatched = all(comparison.share(p) < share - _CLEARLY for p in nearest)
        if lead > _CLEARLY and share >= _MOST and len(chosen) > 1 and is_unmatched:
            return True
        if lead > _FAR and self.fit > _WELL and telling:
            return True
        if self.fit < _ON_ITS_SUBJECT or len(telling) < 2:
            return False
        has_gone = not all(map(comparison.focus.subject.is_in_force, telling))
        return lead >= (_SLIGHTLY if has_gone else _CLEARLY)

    def _gives_a_word(self, now: Provision) -> bool:
        """The two differ in a few words, and the claim has the old ones."""
        comparison, claim = self.comparison, self.comparison.claim
        alike, share = likeness(self.old, now), comparison.share(self.old)
        if alike < _REVISED or share < _HALF or share <= comparison.share(now):
            return False
        if self.fit <= comparison.fit or len(claim.wording.words & self.old.wording.words) < 3:
            return False
        chosen = claim.wording.words
        if share < _NEARLY_ALL:
            chosen -= self.given.question.words
        for before, after in _changes(self.old, now):
            if not any(word in chosen and now.terms.get(word, 0) <= _NEAR for word in before):
                continue
            if not after and share >= _MOST and alike >= _BARELY_CHANGED:
                return True
            come = set(after) - self.old.wording.words
            has_the_new = any(claim.terms.get(word, 0) > _NEAR for word in come)
            if come and len(before) <= _LONGEST_CHANGE and not has_the_new:
                return True
        return False

    def _gives_its_stance(self, now: Provision) -> bool:
        """A must has become a may, or a ban a permission, and the claim takes the old side."""
        comparison = self.comparison
        if self.fit < max(0.3, 0.85 * comparison.fit):
            return False
        said = comparison.claim.wording.text
        then, current, nearest = (
            _clause_most_like(said, provision.wording.text)
            for provision in (self.old, now, comparison.in_force[0])
        )
        kept = forces(said) & (forces(current) | forces(nearest))
        if forces(said) & forces(then) and forces(current) and not kept:
            return True
        share = comparison.share(self.old)
        if share < _HALF or likeness(self.old, now) < _BARELY_CHANGED:
            return False
        takes_a_side = is_negated(said) or _PERMITS.search(said) or share > _NEARLY_ALL
        if not takes_a_side or _QUALIFIES.search(said) or comparison.claim.sentence.cells:
            return False
        return is_negated(said) == is_negated(then) != is_negated(current)


def _suspects(comparison: Comparison, given: Given) -> Iterator[_Suspect]:
    for old in comparison.out_of_force[:_MOST_SUSPECTS]:
        fit = comparison.fits[old]
        if fit < max(_LEAST_FIT, _CONTENDS * comparison.fits[comparison.out_of_force[0]]):
            return
        document = old.passage.document
        successor = comparison.focus.scope.in_force.get(document.id, document)
        if successor is document or plain(old.wording.text) not in successor.plain_text:
            yield _Suspect(comparison, given, old, fit, _counterpart(old, comparison))


def _counterpart(old: Provision, comparison: Comparison) -> Provision | None:
    near = comparison.in_force[:_MOST_COUNTERPARTS]
    own = [now for now in near if now.passage.document.id == old.passage.document.id]
    nearest = max(own, key=lambda now: likeness(old, now), default=None)
    return nearest if nearest and likeness(old, nearest) >= _COUNTERPART else None


def _clause_most_like(said: str, sentence: str) -> str:
    """Where several clauses each have a must, should or may. Otherwise the whole sentence."""
    binding = [clause for clause in clauses(sentence) if forces(clause)]
    if len(binding) < 2:
        return sentence
    return max(binding, key=lambda clause: len(set(terms(clause)) & set(terms(said))))


def _changes(old: Provision, now: Provision) -> Iterator[tuple[list[str], list[str]]]:
    """Each run of stems that was replaced or taken out, with what stands there now."""
    before, after = terms(old.wording.text), terms(now.wording.text)
    for kind, *ends in SequenceMatcher(None, before, after, autojunk=False).get_opcodes():
        if kind in ("replace", "delete"):
            yield before[ends[0] : ends[1]], after[ends[2] : ends[3]]
