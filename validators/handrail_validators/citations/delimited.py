"""Finds the citations that stand apart: in brackets, parentheses, links and lists of sources."""

import re
from collections.abc import Iterator
from enum import IntEnum

from handrail_validators.citations import names
from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.model import Citation, Form, Reference, is_place
from handrail_validators.citations.pieces import read_references
from handrail_validators.text.segment import MASK
from handrail_validators.text.sentences import BULLET

_DELIMITED = re.compile(
    r"[\[【](?P<bracket>[^\[\]【】]{2,400})[\]】](?:\((?P<target>(?:[^()\s]|\(\w*\)){1,500})\))?"
    r"|\((?P<paren>(?:[^()\[\]]|\([^()\[\]]{1,80}\)){2,400}+)\)"
)
_SUM = re.compile(r"\([\d.$€£% ]++(?:[+−×*÷][\d.$€£% ]++)++\)")
_CUE = re.compile(
    rf"(?i)[\s*_>]*(?:(?P<source>{names.SOURCES})[*_]*:[*_]* ?|\d+:\d+†"
    r"|(?:ref|reference)[*_]*:[*_]* |(?:see(?: also)?:?|cf\.|(?:as )?per) )"
)
_ENTRY = re.compile(rf"\s*(?:{BULLET})?(?P<note>\[\^?\w{{1,4}}\]:?\s+|[¹²³⁴-⁹]+ ?)?")
_AFTER_CLAIM = re.compile(r"(?:[\w%)\]”\"*\ufffc][.,;!?]? |[.,;!?\]”\"\ufffc])$")
_TAKES_AN_OBJECT = re.compile(
    r"(?i)\b(?:an?|the|to|of|for|with|as|at|on|in|into|is|are|use|run|type|click|named|called"
    r"|replace|select|press|under|dear|from|by|or|and) $"
)
_CLAUSE_END = re.compile(r"[\s*_]*(?:[.,;:!?\[|\ufffc]|$)")
_SURNAME = r"[A-Z][^\W\d][\w'’-]*"
_AUTHOR_YEAR = re.compile(
    rf"(?P<name>{_SURNAME})(?: et al\.?,?|(?:, {_SURNAME})*,? & {_SURNAME},)"
    r" (?:19|20)\d\d[a-z]?(?:, pp?\. ?[\d–-]+)?"
)
_NO_SOURCE = re.compile(
    r"(?i)(?:none|n/a|no|not|unknown|general|own|my|your|based|calculat\w+|provided|user)\b"
)
_BYTES_A_CHARACTER = 48
"""About what a citation takes in memory once it is read."""


class _Setting(IntEnum):
    """How strongly what is around some words says that they cite."""

    ASIDE = 0
    CLOSES_CLAIM = 1
    BRACKETED = 2
    """In square brackets at the end of a claim."""
    POINTED_TO = 3
    SOURCE = 4


def source_line(sentence: str, catalogue: Catalogue, *, listed: bool) -> Citation | None:
    """A footnote, a line that opens with "Source:", or an entry under such a heading."""
    if not listed and sentence[:1].isalpha() and ":" not in sentence:
        return None
    entry = _ENTRY.match(sentence)
    start = entry.end() if entry else 0
    cue = _CUE.match(sentence, start)
    if (cue and cue["source"]) or (listed and entry and entry[0].strip()):
        setting = _Setting.SOURCE
    elif listed or (entry and entry["note"]) or (cue and ":" in cue[0]):
        setting = _Setting.POINTED_TO
    else:
        return None
    start, end = cue.end() if cue else start, len(sentence.rstrip(" \t\r\n."))
    if not re.search(r"(?<!\w)[*_]+\w", sentence[start:end]):
        end = len(sentence[:end].rstrip(".*_"))  # The emphasis is of the whole line.
    if "[" in sentence[start:] or MASK in sentence:
        return None
    references = _citing(read_references(sentence, start, end, catalogue), setting, catalogue)
    return Citation(start, end, references, Form.ENTRY) if references else None


def enclosed(sentence: str, catalogue: Catalogue, *, listed: bool) -> Iterator[Citation]:
    at = 0
    while found := _DELIMITED.search(sentence, at):
        citation = _read(sentence, found, catalogue, listed=listed)
        if citation:
            yield citation
        at = found.end() if citation else found.start() + 1


def _read(
    sentence: str, found: re.Match[str], catalogue: Catalogue, *, listed: bool
) -> Citation | None:
    start, end = found.span("paren" if found["paren"] else "bracket")
    before = sentence[max(0, found.start() - 16) : found.start()]
    is_attached = before[-1:].isalnum() and found[0][0] != "【"  # tokens[i], f(x)
    if MASK in found[0] or is_attached or before.endswith(("_", "![", "!")):
        return None
    if _SUM.fullmatch(found[0]):
        return None
    cue = _CUE.match(sentence, start, end)
    start = cue.end() if cue else start
    at, setting = found.start(), _setting(sentence, found, cue, listed=listed)
    inside = _inside(sentence[at:end], start - at, setting, catalogue)
    references = [reference.moved(at) for reference in inside]
    if not references:
        return None
    outer = found.span()
    if before.endswith("(") and sentence.startswith(")", found.end()):
        outer = outer[0] - 1, outer[1] + 1
    return Citation(*outer, references, Form.DELIMITED)


def _inside(text: str, start: int, setting: _Setting, catalogue: Catalogue) -> list[Reference]:
    """`text` opens with the bracket. The same citations recur, so a library remembers them."""
    references = catalogue.citations.get((text, setting))
    if references is None:
        references = _papers(text, start, len(text)) or _citing(
            read_references(text, start, len(text), catalogue), setting, catalogue
        )
        catalogue.citations.put((text, setting), references, _BYTES_A_CHARACTER * len(text))
    return references


def _setting(
    sentence: str, found: re.Match[str], cue: re.Match[str] | None, *, listed: bool
) -> _Setting:
    before = sentence[: found.start()]
    opening = _CUE.match(before.lstrip("(-• "))
    if (cue and cue["source"]) or (opening and opening["source"] and not found["paren"]):
        return _Setting.SOURCE
    if cue or found["target"] or (listed and found["bracket"]):
        return _Setting.POINTED_TO
    ends_clause = _CLAUSE_END.match(sentence, found.end())
    if not ends_clause or (found["paren"] and _spells_out(found["paren"], before)):
        return _Setting.ASIDE
    follows_claim = _AFTER_CLAIM.search(before[-12:]) and not _TAKES_AN_OBJECT.search(before[-12:])
    if follows_claim and before.count(" ") > 1:
        return _Setting.BRACKETED if found["bracket"] else _Setting.CLOSES_CLAIM
    return _Setting.ASIDE


def _spells_out(words: str, before: str) -> bool:
    """As in "an NDA (Non-Disclosure Agreement)"."""
    acronym = before.rstrip(" *_s").rpartition(" ")[2].lstrip("*_")
    return len(acronym) > 1 and acronym.isupper() and acronym == "".join(filter(str.isupper, words))


def _papers(sentence: str, start: int, end: int) -> list[Reference]:
    """(Lee et al., 2021; Diaz & Roy, 2019). A lone name and a year may be a place or a product."""
    if not _AUTHOR_YEAR.match(sentence, start, end):
        return []
    papers = list(_AUTHOR_YEAR.finditer(sentence, start, end))
    if "; ".join(paper[0] for paper in papers) != sentence[start:end]:
        return []
    return [Reference(*paper.span(), paper["name"]) for paper in papers]


def _citing(
    references: list[Reference], setting: _Setting, catalogue: Catalogue
) -> list[Reference]:
    """None at all if the words are prose, which has a reader of its own."""
    for reference in references:
        if names.is_generic(reference.name):
            reference.name, reference.of_a_document = "", True
    if references and _is_prose(references[0].name, catalogue):
        return []
    kept: list[Reference] = []
    for reference in references:
        looks_named = names.is_identifier(reference.name) or names.is_title(reference.name)
        if (kept and looks_named) or _cites(reference, setting, catalogue):
            kept.append(reference)
        elif _may_cite(reference, setting):
            reference.tentative = True
            kept.append(reference)
    return kept


def _is_prose(name: str, catalogue: Catalogue) -> bool:
    if not name or catalogue.documents(name) or names.is_identifier(name):
        return False
    if name[0].islower():
        return not names.is_described(name) or name.count(" ") > 2
    return name.count(" ") > 14


def _cites(reference: Reference, setting: _Setting, catalogue: Catalogue) -> bool:
    name = reference.name
    is_numbered = any(map(is_place, reference.labels))
    if not name:
        return is_numbered or (bool(reference.url) and setting is _Setting.SOURCE)
    if names.is_placeholder(name) and not catalogue.named(name):
        return False
    if catalogue.named(name) or catalogue.by_id(name):
        return name[0].isupper() or " " not in name or setting > _Setting.ASIDE or is_numbered
    if catalogue.documents(name):
        return is_numbered or bool(reference.version) or setting is _Setting.SOURCE
    return _is_unknown_document(reference, setting, catalogue)


def _is_unknown_document(reference: Reference, setting: _Setting, catalogue: Catalogue) -> bool:
    name = reference.name
    is_identifier = names.is_identifier(name)
    if setting is _Setting.SOURCE:
        is_one_word = " " not in name and not (is_identifier or name.isupper() or reference.located)
        return not (is_one_word or _NO_SOURCE.match(name))
    if any(is_place(label) or label.kind == "question" for label in reference.labels):
        described = names.is_described(name) or catalogue.shares_publisher(name)
        return is_identifier or names.is_title(name) or described
    if names.is_title(name):
        is_likely = reference.located or (bool(catalogue.in_force) and not names.is_law(name))
        return setting >= _Setting.BRACKETED or (setting > _Setting.ASIDE and is_likely)
    if setting is _Setting.POINTED_TO and names.is_printed_file(name):
        return True
    if is_identifier:
        is_path = "/" in name and not names.is_file(name)
        return bool(reference.version) or (setting is _Setting.BRACKETED and not is_path)
    return setting > _Setting.ASIDE and catalogue.resembles(name)


def _may_cite(reference: Reference, setting: _Setting) -> bool:
    """Perhaps by a heading, as in (Lodging, p. 14), or by a part of a law: (GDPR, Article 5)."""
    if reference.labels:
        return True
    return setting >= _Setting.POINTED_TO or (bool(reference.headings) and not reference.name)
