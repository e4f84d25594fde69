"""Tells from its look alone whether some words are the name of a document."""

import re

DOCUMENT_NOUNS = frozenset(
    """act addendum agreement bulletin bylaws charter checklist circular conditions contract
    direction directive doc document documentation faq framework guidance guide guideline
    guidelines handbook licence license manual memo memorandum notice playbook policies policy
    procedure procedures regulation regulations report requirements rulebook rules
    runbook schedule sla sop specification standard standards statement terms tos whitepaper
    wording""".split()
)
LOOSE_NOUNS = frozenset(["code", "order", "paper", "protocol", "scheme"])
"""They name a document only where it is said to have sections."""
JOINTS = frozenset(["of", "and", "for", "on", "to", "the", "&", "in"])
"""The words that a title leaves in lower case."""
SOURCES = r"(?:sources?|citations?|references|cited from)(?: used| cited| consulted)?"
"""The words that announce where claims come from, as a pattern."""
EXTENSIONS = "md pdf doc docx txt htm html ppt pptx xls xlsx csv rst".split()
EXTENSION = re.compile(rf"(?i)\.(?:{'|'.join(EXTENSIONS)})$")

_PRINTED_FILE = re.compile(r"(?i)[\w ./-]+\.(?:pdf|docx?)(?:#page=\d+)?")
_SLUG = re.compile(r"[^\W\d][\w.]*+(?:[-_/][\w.]++)+")
_KIND_FIRST = re.compile(
    r"\b(?:(?:Policy|Guid(?:e|ance|elines?)|Handbook|Manual|Directive|Procedures?) (?:of|for|on|to)"
    r"|Terms of (?:Service|Use|Sale)|Code of (?:\w+ )?(?:Conduct|Ethics|Practice))\b"
)
_SERIAL = re.compile(r"\d[/-]\d|[A-Z]-\d")
_LAW = re.compile(r"\b(?:Act|Code(?! of)|Regulations?|Rules|Directive|Law|Statute|Convention)\b")
_PLACEHOLDER = re.compile(r"(?i)(?:your|insert|enter|add|name|link|my|company|optional)[-_ ]")
_VAGUE_WORDS = frozenset("above attached current full latest note official provided same".split())


def is_slug(name: str) -> bool:
    return bool(_SLUG.fullmatch(name))


def is_file(name: str) -> bool:
    return bool(EXTENSION.search(name)) and name.count(" ") < 8


def is_identifier(name: str) -> bool:
    return is_slug(name) or is_file(name)


def is_printed_file(name: str) -> bool:
    """One that is made to be read, whereas notes.md may be a file of the user's project."""
    return bool(_PRINTED_FILE.fullmatch(name))


def is_capitalised(name: str) -> bool:
    words = name.split()
    return bool(words) and all(not word[0].islower() or word in JOINTS for word in words)


def is_title(name: str) -> bool:
    """Capitalised words that name a kind of document: Travel Policy, Regulation 2022/907."""
    if " " not in name or not is_capitalised(name):
        return False
    first, *others = name.lower().split()
    if first in DOCUMENT_NOUNS and _SERIAL.search(name):
        return True
    return not DOCUMENT_NOUNS.isdisjoint(others) or bool(_KIND_FIRST.search(name))


def is_described(name: str) -> bool:
    """In lower case perhaps, but ending in a kind of document: the audit manual."""
    words = name.lower().split()
    if len(words) > 2 and words[-1] in LOOSE_NOUNS:
        return len(words) < 7
    return 1 < len(words) < 7 and words[-1] in DOCUMENT_NOUNS


def is_generic(name: str) -> bool:
    """It says only that some document is meant: the guide, the current policy wording."""
    words = set(name.lower().split()) - JOINTS - _VAGUE_WORDS
    if name.lower().rstrip(".") in ("ibid", "id"):
        return True
    kinds = {word.removesuffix("s") if word not in DOCUMENT_NOUNS else word for word in words}
    return bool(kinds) and kinds <= DOCUMENT_NOUNS and not is_law(name)


def is_law(name: str) -> bool:
    return bool(_LAW.search(name))


def is_placeholder(name: str) -> bool:
    return bool(_PLACEHOLDER.match(name))
