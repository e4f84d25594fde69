"""Finds citations in a sentence: in brackets, parentheses, links, source lists and prose."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.references import (
    DOCUMENT_NOUNS,
    LABEL,
    LOCATOR,
    Reference,
    is_file,
    is_slug,
    is_title,
    names_a_kind,
    pieces,
    read_locator,
)
from handrail_validators.documents.outline import LABELS
from handrail_validators.text.segment import MASK

_DELIMITED = re.compile(
    r"\[(?P<bracket>[^\[\]]{2,300})\](?P<target>\([^()\s]{1,500}\))?"
    r"|\((?P<paren>(?:[^()\[\]]|\(\w{1,12}\)){2,300})\)"
)
_CUE = re.compile(r"(?i)[\s*_]*(?:(?P<source>sources?|refs?|references?)[*_]*:[*_]*|see|cf\.|per) ")
_ENTRY = re.compile(r"\s*(?:(?P<note>\[\^?\w{1,4}\]:?)|[-*+•]|\d{1,3}[.)])\s+")
_PLACEHOLDER = re.compile(r"(?i)(?:your|insert|enter|add|name|link|my|company|optional)[-_ ]")
_AFTER_CLAIM = re.compile(r"(?:[\w%)\]”\"*][.,;!?]? |[.,;!?\]”\"])$")
_TAKES_AN_OBJECT = re.compile(
    r"(?i)\b(?:an?|the|to|of|for|with|as|at|on|in|into|is|are|use|run|type|click|named|called"
    r"|replace|select|press|under|dear|from|by|or|and) $"
)
_SURNAME = r"[A-Z][^\W\d][\w'’-]*"
_AUTHOR_YEAR = re.compile(
    rf"(?P<name>{_SURNAME})(?: et al\.?,?|(?:, {_SURNAME})*,? & {_SURNAME},)"
    r" (?:19|20)\d\d[a-z]?(?:, pp?\. ?[\d–-]+)?"
)
_LETTER = re.compile(r"[^\W\d]")
_CLAUSE_END = re.compile(r"\s*(?:[.,;:!?\[|]|$)")

_CAPITALISED = r"(?:[A-Z0-9][\w&-]*+(?:\.\w+)*+(?:['’]s)?)"
_TITLE = rf"{_CAPITALISED}(?: (?:(?:of|and|for|on|&) )?{_CAPITALISED}){{0,11}}"
_NOUNS = "|".join(sorted(DOCUMENT_NOUNS))
_DESCRIBED = (
    r"(?:(?!(?:is|are|was|says?|states?|that|which|and|or|the|of|in|to|for|you|we)\b)"
    r"[\w'’-]+ ){0,4}"
    rf"(?i:{_NOUNS})\b(?: of (?:service|use))?"
)
_NAME = (
    rf"[*_]{{0,2}}(?P<name>{_TITLE}(?: (?:{_NOUNS})\b)?|{_DESCRIBED}|\w+(?:[-_]\w+)+)[*_]{{0,2}}"
)
_THE = r"(?:(?:the|our) )?"
_HEADING = r"[\"“](?P<heading>[^\"“”]{2,80})[\"”]"
_REPORTS = r"(?:(?:says?|states?|requires?|specifies|provides)\b|[a-z ]{3,30}[:,] [\"“])"
_ASIDE = r"(?: \([^()]{2,60}\))?"
_OF = r"(?:of|in|(?P<to>to))"
_COVERS = (
    r"(?:(?:cover|address|explain|describe|discuss|define|say|state|set|spell)(?:e?s)?|deals? with)"
    r" (?:this|it|that|so|these)(?: out)? (?:in|under|at)"
)
_ATTRIBUTING = ("ccording to", " per", "Per", "ed in", "set out in", "laid out in", "forth in")
_POINTING = ("nder", "See", " see", "ased on", "ursuant to", "ccordance with", "line with")
"""These lead to laws and other outside texts too, so a title must be like the tenant's own."""


def _after(leads: tuple[str, ...]) -> str:
    return "|".join(f"(?<={lead} )" for lead in leads)


_PROSE = [
    (sign, re.compile(pattern))
    for sign, pattern in (
        ("locator", rf"[*_]{{0,2}}(?P<locator>{LOCATOR})[*_]{{0,2}}{_ASIDE} {_OF} {_THE}{_NAME}"),
        ("quote", rf"(?:\b[Tt]he )?{_HEADING} (?:section|chapter|clause) (?:of|in) {_THE}{_NAME}"),
        ("locator", rf"(?:\b[Tt]he )?\b(?P<name>{_TITLE}),? (?P<locator>{LOCATOR})"),
        ("quote", rf"{_HEADING} (?:of|in) {_THE}(?P<name>{_TITLE})"),
        ("locator", rf"\b(?P<name>{_TITLE}) {_COVERS} (?P<apart>(?P<locator>{LOCATOR}))(?! of)"),
        ("title", rf"(?:{_after(_ATTRIBUTING)}){_THE}(?P<name>{_TITLE})"),
        ("title", rf"(?:{_after(_POINTING)})(?P<loose>){_THE}(?P<name>{_TITLE})"),
        ("title", rf"\b[Tt]he (?P<name>{_TITLE})(?= {_REPORTS})"),
    )
]
"""Each with the sign without which it cannot match, since they are slow to try."""
_PROSE_HINT = re.compile(rf"(?i)[§\"“]|\b(?:{_NOUNS}|{LABELS}|code of)")
_BEFORE_NAME_OR_NUMBER = re.compile(r"\s(?=[\dA-Z]|[a-z]\.?\d)")
_LEADS_TO_TITLE = ("he", "our", *_ATTRIBUTING, *_POINTING)
_ENDS_IN_LABEL = re.compile(rf"(?i:{LABEL})\Z")


@dataclass(slots=True)
class Citation:
    """A span of a sentence that does nothing but cite."""

    start: int
    end: int
    references: list[Reference]
    in_prose: bool = False


def find_citations(sentence: str, catalogue: Catalogue, *, listed: bool) -> list[Citation]:
    """`listed` says that the sentence stands under a heading such as "Sources"."""
    if line := _source_line(sentence, catalogue, listed=listed):
        return [line]
    citations = []
    for found in _DELIMITED.finditer(sentence) if "[" in sentence or "(" in sentence else ():
        if citation := _delimited(sentence, found, catalogue):
            citations.append(citation)
    if not ((signs := _signs(sentence, citations)) and _PROSE_HINT.search(sentence)):
        return citations
    for citation in _in_prose(sentence, catalogue, signs):
        if all(citation.end <= other.start or other.end <= citation.start for other in citations):
            citations.append(citation)
    return sorted(citations, key=lambda citation: citation.start)


def _signs(sentence: str, found: list[Citation]) -> set[str]:
    """Of a citation in prose, outside those that are found already."""
    for citation in reversed(found):
        sentence = sentence[: citation.start] + MASK + sentence[citation.end :]
    signs = {"quote"} if '"' in sentence or "“" in sentence else set()
    if "§" in sentence:
        signs.add("locator")
    for space in _BEFORE_NAME_OR_NUMBER.finditer(sentence):
        at = space.start()
        if sentence.endswith(_LEADS_TO_TITLE, 0, at):
            signs.add("title")
        if _ENDS_IN_LABEL.search(sentence, sentence.rfind(" ", 0, at) + 1, at + 1):
            signs.add("locator")
    return signs


def _source_line(sentence: str, catalogue: Catalogue, *, listed: bool) -> Citation | None:
    entry, cue = _ENTRY.match(sentence), _CUE.match(sentence)
    if not (entry or cue):
        return None
    opening = (
        cue if cue and cue["source"] else entry if entry and (listed or entry["note"]) else None
    )
    end = len(sentence.rstrip(" \t\r\n."))
    if not opening or "[" in sentence[opening.end() :] or "://" in sentence:
        return None
    references = _read_references(sentence, opening.end(), end, catalogue)
    if references and all(_names_a_document(r, catalogue, cued=True) for r in references):
        return Citation(opening.end(), end, references)
    return None


def _delimited(sentence: str, found: re.Match[str], catalogue: Catalogue) -> Citation | None:
    start, end = found.span("bracket" if found["bracket"] else "paren")
    before = sentence[max(0, found.start() - 12) : found.start()]
    if (
        MASK in found[0] or before[-1:].isalnum() or before.endswith(("_", "!"))
    ):  # tokens[i], f(x), ![image]
        return None
    if not _LETTER.search(sentence, start, end):
        return None
    cue = _CUE.match(sentence, start, end)
    start = cue.end() if cue else start
    if papers := _papers(sentence, start, end):
        return Citation(*found.span(), papers)
    references = _read_references(sentence, start, end, catalogue)
    if not references:
        return None
    cued = bool(cue and cue["source"])

    def closes_claim() -> bool:
        return bool(
            _AFTER_CLAIM.search(before)
            and not _TAKES_AN_OBJECT.search(before)
            and _CLAUSE_END.match(sentence, found.end())
            and sentence.count(" ", 0, found.start()) > 1
        )

    def cites(reference: Reference) -> bool:
        name = reference.name
        if _names_a_document(reference, catalogue, cued=cued):
            return True
        if _PLACEHOLDER.match(name) or found["target"]:
            aside = before.endswith(("(", "(see "))
            local = is_file((found["target"] or "")[1:-1]) and catalogue.shares_publisher(name)
            return bool(found["target"]) and (aside or local) and is_title(name)
        if found["bracket"]:
            return closes_claim() and (is_slug(name) or is_file(name) or is_title(name))
        if is_title(name) and (cue or (reference.headings and '"' in found[0].replace("“", '"'))):
            return True
        return closes_claim() and catalogue.resembles(name)

    citing = list(map(cites, references))
    if not any(citing):
        return None
    outer = found.span()
    if before.endswith("(") and sentence.startswith(")", found.end()):
        outer = outer[0] - 1, outer[1] + 1
    return Citation(
        *outer, [r for r, does in zip(references, citing, strict=True) if does or is_slug(r.name)]
    )


def _papers(sentence: str, start: int, end: int) -> list[Reference]:
    """(Lee et al., 2021; Diaz & Roy, 2019). A lone name and a year may be a place or a product."""
    papers = list(_AUTHOR_YEAR.finditer(sentence, start, end))
    if "; ".join(paper[0] for paper in papers) != sentence[start:end]:
        return []
    return [Reference(*paper.span(), paper["name"]) for paper in papers]


def _names_a_document(reference: Reference, catalogue: Catalogue, *, cued: bool) -> bool:
    name = reference.name
    if not name or _PLACEHOLDER.match(name):
        return False
    if catalogue.by_id(name) or (" " in name and name[0].isupper() and catalogue.documents(name)):
        return True
    named = is_slug(name) or is_file(name) or is_title(name) or catalogue.shares_publisher(name)
    if cued or reference.numbers:
        described = name.split()[-1].lower() in DOCUMENT_NOUNS and 1 < len(name.split()) < 7
        return named or described or bool(reference.located and catalogue.documents(name))
    return named and bool(reference.paged or (reference.version and is_slug(name)))


def _read_references(sentence: str, start: int, end: int, catalogue: Catalogue) -> list[Reference]:
    references: list[Reference] = []
    current: Reference | None = None
    for kind, span in pieces(sentence, start, end):
        if kind == "stop":
            current = None if span.text == ";" else current
            continue
        is_name = kind == "name" or (kind == "quoted" and not (current and current.name))
        if is_name and current and current.name and not _is_heading(span.text, current, catalogue):
            current = None
        if current is None:
            inherited = references[-1].name if references and not is_name else ""
            references.append(current := Reference(span.start, span.end, inherited))
        current.end = span.end
        if is_name and (not current.name or current.start == span.start):
            current.name = span.text
        elif kind == "locator":
            read_locator(current, sentence, span.start, span.end)
        elif kind == "version":
            current.version = span.text
        elif kind == "page":
            current.paged = True
            current.page = int(re.findall(r"\d{1,9}", span.text)[-1]) * (span.text[0] in "pP")
        elif kind != "name" or _looks_like_heading(span.text):
            current.headings.append(span.text)
    return references


def _is_heading(text: str, reference: Reference, catalogue: Catalogue) -> bool:
    """Whether what follows a document's name is a part of it, rather than another document."""
    if any(catalogue.heading(d, text) for d in catalogue.documents(reference.name)):
        return not catalogue.by_id(text)
    return not (is_slug(text) or is_file(text) or is_title(text) or catalogue.by_id(text))


def _looks_like_heading(text: str) -> bool:
    return text[0].isupper() and not re.search(r"\d{4}", text) and len(text.split()) < 12


def _in_prose(sentence: str, catalogue: Catalogue, signs: set[str]) -> Iterator[Citation]:
    for sign, pattern in _PROSE:
        for found in pattern.finditer(sentence) if sign in signs else ():
            parts = found.groupdict()
            reference = Reference(*found.span(), found["name"])
            if parts.get("locator"):
                read_locator(reference, sentence, *found.span("locator"))
            if parts.get("heading"):
                if "section" not in found[0] and not re.search(
                    r"(?i)(?:see|under) $", sentence[: found.start()]
                ):
                    continue  # A term that the document uses, not a heading.
                reference.headings.append(found["heading"])
            if parts.get("to") and not reference.annexed:
                continue
            if "loose" in parts and not catalogue.shares_publisher(reference.name):
                continue
            fit = _fit_locator if parts.get("apart") else _fit_name
            if fit(reference, found, catalogue):
                yield Citation(reference.start, reference.end, [reference], in_prose=True)


def _fit_locator(reference: Reference, found: re.Match[str], catalogue: Catalogue) -> bool:
    """In "The Travel Policy covers this in section 9", only the section is the citation."""
    reference.name, reference.start = reference.name.removeprefix("The "), found.start("apart")
    return " " in reference.name and bool(catalogue.documents(reference.name))


def _fit_name(reference: Reference, found: re.Match[str], catalogue: Catalogue) -> bool:
    """Capitals alone cannot show where a title starts and ends, so try its likely edges."""
    name, last = reference.name, found.end("name") >= found.end() - 2
    if opener := re.match(r"(?:The|Per|See|Under|In|From|As|By|Both|Also) ", name):
        name = reference.name = name[opener.end() :]
        reference.start += 0 if opener[0] == "The " or last else opener.end()
    if catalogue.documents(name):
        return reference.located or " " in name
    for joint in re.finditer(r" (?:and|for|on|of) ", name) if last else ():
        if " " in name[: joint.start()] and catalogue.documents(name[: joint.start()]):
            reference.name, reference.end = (
                name[: joint.start()],
                found.start("name") + joint.start(),
            )
            return True
    if not reference.located or not last:
        return is_title(name)
    return names_a_kind(name)
