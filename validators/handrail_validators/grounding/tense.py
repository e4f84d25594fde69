"""Tells a claim about the present rule from one that openly speaks of another version."""

import re

from handrail_validators.documents.library import Scope
from handrail_validators.grounding.claims import Claim, Sentence
from handrail_validators.text.stance import speaks_of_the_past

_PRESENT = re.compile(r"(?i)\b(?:now|current(?:ly)?|today|latest|in force)\b")
_CHANGE = re.compile(
    r"(?i)\bwhat(?:['’]s| has| have)? (?:changed|new)\b|\bdiffer\w*\b[^.?]{0,60}\bversions\b"
)
_PAST_TENSE = re.compile(r"(?i)\b(?:was|were|had)\b")


def asks_what_changed(question: str) -> bool:
    """The whole answer then speaks of other versions, without saying so each time."""
    return _CHANGE.search(question) is not None


def is_bygone(claim: Claim, scope: Scope) -> bool:
    """Such talk runs on through its sentence and the next, and into the list that it opens."""
    sentence, text = claim.sentence, claim.wording.text
    if _names_another_version(text, scope):
        return True
    if any(_names_another_version(heading, scope) for heading in sentence.columns):
        return True
    if _PRESENT.search(text):
        return False
    earlier = sentence.claims[: sentence.claims.index(claim)]
    if any(_names_another_version(other.wording.text, scope) for other in earlier):
        return True
    if _cites_another_version(sentence, scope) or _names_another_version(sentence.label, scope):
        return True
    before = [*sentence.lead_ins]
    if sentence.before and _PAST_TENSE.search(text):
        before.append(sentence.before)
    return any(is_about_another_version(other, scope) for other in before)


def is_about_another_version(sentence: Sentence, scope: Scope) -> bool:
    return _cites_another_version(sentence, scope) or _names_another_version(sentence.bare, scope)


def _cites_another_version(sentence: Sentence, scope: Scope) -> bool:
    return any(place.document not in scope for c in sentence.cited for place in c.places)


def _names_another_version(text: str, scope: Scope) -> bool:
    if speaks_of_the_past(text):
        return True
    names = scope.derived(_version_names)
    return bool(names and names.search(text))


def _version_names(scope: Scope) -> re.Pattern[str] | None:
    """The ways to name a version out of force: "version 1.2", "v1.2", "2023-08", "August 2023"."""
    current = {document.version for document in scope.in_force.values()}
    names = set()
    for document in scope.out_of_force:
        number = re.escape(document.version.removesuffix(".0"))
        names.add(rf"(?:version |revision |rev\.? |v){number}(?:\.0)?")
        names.add(rf"{document.effective:%B %Y}|{document.effective:%b %Y}")
        if document.version not in current and re.match(r"\d{4}", document.version):
            names.add(re.escape(document.version))
    return re.compile(rf"(?i)\b(?:{'|'.join(sorted(names))})\b(?!\.\d)") if names else None
