"""Finds every citation in a sentence, whatever its form."""

import re
from operator import attrgetter

from handrail_validators.citations import names
from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.delimited import enclosed, source_line
from handrail_validators.citations.model import Citation, Form, Reference, without
from handrail_validators.citations.pieces import URL
from handrail_validators.citations.prose import in_prose
from handrail_validators.documents.references import addresses
from handrail_validators.text.segment import MASK, mask_code

_CODE = re.compile(r"(?<!`)`([^`\n]{2,200})`(?!`)")
_CITES_CODE = re.compile(rf"(?i)(?:\b{names.SOURCES}[*_]*:[^()]*|according to (?:the )?)$")
_TARGET = re.compile(rf"(?<=\])\([^()\s]*\)|{URL}")


def without_code(text: str, catalogue: Catalogue, *, listed: bool = False) -> str:
    """With code masked, but for a source that is only set in backticks. Offsets hold."""
    if "`" not in text:
        return text

    def revealed(code: re.Match[str]) -> str:
        name = code[1].partition("@")[0].lstrip("[")
        is_document = names.is_printed_file(code[1]) or catalogue.by_id(name)
        is_cited = listed or _CITES_CODE.search(text, max(0, code.start() - 200), code.start())
        return f"*{code[1]}*" if is_document or is_cited else code[0]

    return mask_code(_CODE.sub(revealed, text))


def find_citations(sentence: str, catalogue: Catalogue, *, listed: bool = False) -> list[Citation]:
    """`listed` says that the sentence stands under a heading such as "Sources"."""
    sentence = sentence.replace("\xa0", " ").replace("\u202f", " ")
    citations = _own_labels(sentence, catalogue) if "@" in sentence else []
    sentence = catalogue.with_capitals(without(sentence, citations))
    if line := source_line(sentence, catalogue, listed=listed):
        return [line]
    if "(" in sentence or "[" in sentence or "【" in sentence:
        apart = list(enclosed(sentence, catalogue, listed=listed))
        citations += apart
        sentence = without(sentence, apart)
    if "/" in sentence:
        sentence = _TARGET.sub(lambda target: MASK * len(target[0]), sentence)
    for reference in in_prose(sentence, catalogue):
        citations.append(Citation(reference.start, reference.end, [reference], Form.PROSE))
    return sorted(citations, key=attrgetter("start"))


def _own_labels(sentence: str, catalogue: Catalogue) -> list[Citation]:
    """Those that retrieval could have written are looked up whole, however odd their headings."""
    found = []
    for address, start, end in addresses(sentence):
        for document in catalogue.versions(address.id):
            has_label = not address.label or catalogue.contents(document).labelled(address.label)
            if document.version == address.version and has_label:
                reference = Reference(start, end, address.id, address.version, address=address)
                found.append(Citation(start, end, [reference], Form.DELIMITED))
    return found
