"""The grammar of a reference: a document's name, perhaps a version, perhaps sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from handrail_validators.documents.outline import LABELS

DOCUMENT_NOUNS = frozenset(
    """act addendum agreement bulletin bylaws charter checklist circular contract directive doc
    document documentation faq framework guidance guide guideline guidelines handbook
    licence license manual memo memorandum notice
    playbook policies policy procedure procedures regulation regulations report
    requirements rulebook rules runbook schedule sop specification standard standards
    terms tos whitepaper""".split()
)

_NUMBER = (
    r"(?:\d{1,3}[A-Za-z]?|[A-Za-z](?=\.?\d)\d{0,3}|(?-i:[IVXL]{1,6}|[A-Z]))"
    r"(?:\.\d{1,3}[A-Za-z]?|\.[A-Za-z](?![A-Za-z])|\(\w{1,4}\))*+(?![\w'’]|\.\d)"
)
_JOIN = r"(?:\s?[-–—]\s?|,? (?:and|or|&|to|through) |, ?)"
LABEL = rf"(?:§§?\s?|\b(?:(?:{LABELS})s?|appendices|secs?\.?|arts?\.|paras?\.?|ch\.)\s)"
LOCATOR = rf"(?i:{LABEL}(?:{_NUMBER})(?:{_JOIN}(?:{_NUMBER})){{0,12}})"
"""Numbered sections: section 4.2, §§5.1-5.4, Articles 3, 4 and 7."""

ANNEXES = "(?i:appendi|annex|schedule|exhibit)"

_LABEL = re.compile(LABEL, re.IGNORECASE)
_RANGE = re.compile(r"[-–—]| to | through ")
_NUMBERS = re.compile(rf"(?<![\w.])(?:{_NUMBER})")
_PIECE = re.compile(
    rf"""(?P<locator>(?-x:{LOCATOR}))
    |§\s?(?P<named>[^;\]]+)
    |["“](?P<quoted>[^"“”]+?)[,.]?["”]
    |(?:@|\b(?i:version\ |rev(?:ision|\.)?\ |ver\.\ |v\.?(?=\d)))(?P<version>\w(?:[\w.-]*\w)?)
    |(?P<page>\b(?i:pp?\.\ ?|(?:pages?|table|figure|question)\ |q(?![1-4]\b))\d+(?:[-–]\d+)?)
    |(?P<stop>[;,:]|\ [-–—>›»→/|]\ )""",
    re.VERBOSE,
)
_FILLER = re.compile(r"(?i)^(?:[\s*_()]|\b(?:of|in|to|the|and|our|also|at)\s)+")
_SLUG = re.compile(r"[^\W\d][\w.]*(?:[-_][\w.]+)+")
_FILE = re.compile(r"(?i)[\w ./-]+\.(?:md|pdf|docx?|txt|html?)")
_KIND_FIRST = re.compile(
    r"\b(?:(?:Policy|Guid(?:e|ance|elines?)|Handbook|Manual|Directive|Procedures?) (?:of|for|on|to)"
    r"|Terms of (?:Service|Use|Sale)|Code of (?:\w+ )?(?:Conduct|Ethics|Practice))\b"
)
_TITLE_JOINTS = frozenset(["of", "and", "for", "on", "to", "the", "&", "in"])


@dataclass(slots=True)
class Span:
    text: str
    start: int
    end: int


@dataclass(slots=True)
class Reference:
    """`start` and `end` are offsets in the sentence."""

    start: int
    end: int
    name: str = ""
    version: str = ""
    numbers: list[Span] = field(default_factory=list)
    ranged: bool = False
    annexed: bool = False
    """Its numbers are those of schedules or the like, which are counted apart from sections."""
    headings: list[str] = field(default_factory=list)
    paged: bool = False
    page: int = 0

    @property
    def located(self) -> bool:
        return bool(self.numbers or self.headings or self.version or self.paged)


def is_slug(name: str) -> bool:
    return bool(_SLUG.fullmatch(name))


def is_file(name: str) -> bool:
    return bool(_FILE.fullmatch(name))


def is_capitalised(name: str) -> bool:
    parts = name.split()
    return len(parts) > 1 and all(not p[0].islower() or p in _TITLE_JOINTS for p in parts)


def is_title(name: str) -> bool:
    """Capitalised words, one of which names a kind of document: Travel Policy, Policy on Travel."""
    return is_capitalised(name) and names_a_kind(name)


def names_a_kind(name: str) -> bool:
    later = any(word.lower() in DOCUMENT_NOUNS for word in name.split()[1:])
    return later or bool(_KIND_FIRST.search(name))


def read_locator(reference: Reference, sentence: str, start: int, end: int) -> None:
    """Add the sections that the locator at `sentence[start:end]` names."""
    label = _LABEL.match(sentence[start:end])
    reference.annexed = bool(label and re.match(ANNEXES, label[0]))
    start += label.end() if label else 0
    reference.numbers += [
        Span(found[0], start + found.start(), start + found.end())
        for found in _NUMBERS.finditer(sentence[start:end])
    ]
    reference.ranged |= bool(_RANGE.search(sentence, start, end))


def pieces(sentence: str, start: int, end: int) -> Iterator[tuple[str, Span]]:
    """Cut a delimited citation into names, locators, headings, versions, pages and stops."""
    for found in (*_PIECE.finditer(sentence, start, end), None):
        between = sentence[start : found.start() if found else end]
        name = _FILLER.sub("", between)
        at = start + len(between) - len(name)
        if name := name.rstrip(" \t\r\n.*_()"):
            yield "name", Span(name, at, at + len(name))
        if found:
            kind = found.lastgroup or ""
            yield kind, Span(found[kind].strip(), *found.span())
            start = found.end()
