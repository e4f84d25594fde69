"""Finds an identifier or an address that only a version out of force has."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Scope
from handrail_validators.findings import Finding
from handrail_validators.grounding import conflicts
from handrail_validators.grounding.claims import Sentence
from handrail_validators.grounding.focus import Focus
from handrail_validators.grounding.given import Given
from handrail_validators.grounding.tense import is_about_another_version

_IDENTIFIER = re.compile(
    r"""(?<![\w.+@/-])(?:
        [\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+     # privacy@example.org
      | [a-z\d-]+(?:\.[a-z]{2,})+(?:/[\w/-]+)? # example.org/claims
      | [A-Z]{2,}[ -]\d+(?:[-.]\d+)+\w*       # FIPS 140-2
      | \d{3,5}(?:[ -]\d{3,4}){1,3}           # 0800 123 456
      | --[a-z][\w-]+                         # --dry-run
    )
    | \b(?:[^\W_]+(?:_[^\W_]+)+ | [a-z]+(?:[A-Z][a-z\d]+)+ | \w+(?=\(\)))  # a name in code
    | (?<=`)[\w.:/-]{3,80}(?=`)""",
    re.VERBOSE,
)
_GOES_ON = re.compile(r"[^\W_]|_\w")
_SET_ASIDE = re.compile(
    r"(?i)\b(?:not|instead of|rather than|replace[sd]|renamed|removed|deprecated|old)\b|n['’]t\b"
)


def check_names(sentences: Sequence[Sentence], focus: Focus, given: Given) -> Iterator[Finding]:
    """Code is read too. A sentence may name the old one in order to set it aside."""
    scope = focus.scope
    others = [document for document in focus.subject.documents if document not in scope]
    if not others:
        return
    folded = scope.derived(_folded)
    for sentence in sentences:
        for name in dict.fromkeys(_IDENTIFIER.findall(sentence.text)):
            old = next((document for document in others if _has(folded(document), name)), None)
            if old is None or given.says(name) or _is_set_aside(name, sentence, focus):
                continue
            if not any(_has(folded(document), name) for document in scope.in_force.values()):
                holders = (passage for passage in old.passages if name in passage.text)
                if passage := next(holders, None):
                    yield conflicts.other_version(sentence, passage, None)


def _folded(_scope: Scope) -> Callable[[Document], str]:
    """Markdown may put a backslash before an underscore."""
    return lru_cache(maxsize=64)(lambda document: document.text.lower().replace("\\_", "_"))


def _has(folded: str, name: str) -> bool:
    """As a whole name, in any case."""
    name = name.lower()
    at = folded.find(name)
    while at >= 0:
        if not (folded[at - 1 : at].isalnum() or _GOES_ON.match(folded, at + len(name))):
            return True
        at = folded.find(name, at + 1)
    return False


def _is_set_aside(name: str, sentence: Sentence, focus: Focus) -> bool:
    if any(is_about_another_version(s, focus.scope) for s in (sentence, *sentence.lead_ins)):
        return True
    if sentence.is_code:
        return False
    at = sentence.text.index(name)
    return _SET_ASIDE.search(sentence.text, max(0, at - 25), at + len(name) + 25) is not None
