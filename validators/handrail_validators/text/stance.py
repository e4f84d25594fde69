"""How binding a sentence is, and whether it denies what it speaks of."""

import re

_FORCES = {
    "must": re.compile(
        r"(?i)\b(?:must|shall|mandatory|compulsory|obligatory|ha(?:ve|s) to|needs? to"
        r"|(?:is|are) (?:required|prohibited|forbidden))\b"
    ),
    "should": re.compile(
        r"(?i)\b(?:should\w*|recommend(?:s|ed)|(?:dis|en)courage[sd]|advise[sd]|ought)\b"
    ),
    "may": re.compile(r"(?i)\b(?:may(?! not| only)|optional|not (?:required|mandatory))\b"),
}
_NEGATION = re.compile(
    r"(?i)\b(?:not|never|no|cannot|neither|nor|banned|barred|prohibit\w+|forbid\w*|disallow\w+)\b"
    r"|n['’]t\b"
)
_PAST = re.compile(
    r"(?i)\b(?:previously|formerly|(?:was|were) originally|originally(?=,)|superseded|repealed"
    r"|used to (?:be|have|allow|require|say|give)|(?:it|you|they|we) used to"
    r"|substituted|deleted (?:vide|by|portion)"
    r"|(?:up|down|changed|raised|lowered|reduced|cut|moved|rose|fell|\w\wcreased) from"
    r"|(?:until|before|prior to) (?:\w+ ){0,2}(?:(?:19|20)\d\d|amendment|revision)"
    r"|(?:earlier|older?|previous|prior|former|future|upcoming)"
    r" (?:version|revision|edition|policy|terms|rule|limit|wording|agreement)s?)\b"
)


def forces(sentence: str) -> frozenset[str]:
    """Which of "must", "should" and "may" it says, in these words or others."""
    return frozenset(force for force, pattern in _FORCES.items() if pattern.search(sentence))


def is_negated(sentence: str) -> bool:
    """True of "Fees are not refunded", and also of "Gifts are prohibited"."""
    return _NEGATION.search(sentence) is not None


def speaks_of_the_past(text: str) -> bool:
    """Whether it says openly that what it tells is not the present rule."""
    return _PAST.search(text) is not None
