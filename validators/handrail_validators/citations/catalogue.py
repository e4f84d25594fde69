"""Looks up the names that people give to the documents and sections in scope."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache

from handrail_validators.citations.references import ANNEXES, DOCUMENT_NOUNS, is_capitalised
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Scope
from handrail_validators.documents.words import plain, stem, words
from handrail_validators.text.number_words import roman

_JOINTS = frozenset(["the", "of", "and", "for", "on", "to", "in", "s", "our"])
_ROMAN = {roman(number).lower(): number for number in range(40)}
_EXTENSION = re.compile(r"(?i)\.(?:md|pdf|docx?|txt|html?)$")


class Catalogue:
    def __init__(self, scope: Scope) -> None:
        in_force = self._in_force = list(scope.in_force.values())
        self._versions = {(d.id, d.version.casefold()) for d in scope.out_of_force}
        self._by_id = {plain(document.id): document for document in in_force}
        self._by_word: defaultdict[str, set[Document]] = defaultdict(set)
        for document in in_force:
            for word in {*_keys(document.title), *_keys(document.id), *_acronyms(document.title)}:
                self._by_word[word].add(document)
        self._outline = cache(_outline)
        self.documents = lru_cache(maxsize=1024)(self._documents)
        self.by_id = lru_cache(maxsize=1024)(self._with_id)
        self.mentions = lru_cache(maxsize=1024)(self._mentions)

    def _with_id(self, name: str) -> Document | None:
        return self._by_id.get(plain(_EXTENSION.sub("", name)))

    def _documents(self, name: str) -> list[Document]:
        """Those that `name` may mean. A title may be shortened, but no word of it changed."""
        if document := self.by_id(name):
            return [document]
        keys = _keys(_EXTENSION.sub("", name))
        if len(keys) > 2 and keys[-1] in map(stem, DOCUMENT_NOUNS) and self._holding(keys[:-1]):
            whole = [d for d in self._holding(keys[:-1]) if set(_keys(d.title)) <= set(keys)]
            if whole:  # "the Acme Terms of Service agreement"
                return whole
        return self._holding(keys)

    def has_version(self, document: Document, version: str) -> bool:
        return (document.id, version.casefold()) in self._versions

    def section(self, document: Document, number: str) -> str | None:
        """The document's own spelling of a section number: B(5) and b.5 are B.5."""
        numbers = self._outline(document)[0]
        parent, bracket, item = number.rpartition("(")
        if bracket and _number_key(number) not in numbers:  # It may be an item within a paragraph.
            label = self.section(document, parent)
            own = self.text_of(document, label) if label else ""
            return label if plain(item) in own else None
        return numbers.get(_number_key(number))

    def heading(self, document: Document, heading: str) -> str | None:
        """The label of the section with this heading, which may be shortened."""
        keys = set(_keys(heading)) - {"section"}
        fits = [(len(own), label) for own, label in self._outline(document)[1] if keys <= own]
        return min(fits, key=lambda fit: fit[0])[1] if keys and fits else None

    def has_annex(self, document: Document, number: str) -> bool:
        """A lettered part may be called an annex. Section 3 is not Schedule 3."""
        named = rf"{ANNEXES}\w*\s+{re.escape(number.partition('.')[0])}\b"
        return not number[0].isdigit() or bool(re.search(named, document.text))

    def resembles(self, name: str) -> bool:
        """Whether a title in force opens or ends as this one does: SP 800-63F beside 800-63B."""
        keys = _keys(name)
        if len(keys) < 3:
            return False
        opens = any(_keys(d.title)[:2] == keys[:2] for d in self._holding(keys[:2]))
        ends = any(_keys(d.title)[1:] == keys[1:] for d in self._holding(keys[1:]))
        return opens or (ends and is_capitalised(name))

    def shares_publisher(self, name: str) -> bool:
        """Whether it is capitalised, and opens with the same word as a title in force."""
        first = _keys(name)[:1]
        return is_capitalised(name) and any(
            _keys(d.title)[:1] == first for d in self._holding(first)
        )

    def text_of(self, document: Document, label: str | None) -> str:
        """Of a section and those below it, or of the whole document."""
        if label is None:
            return document.plain_text
        parts = [part for part in document.outline.parts if part.label == label]
        return plain(" ".join(p.text for part in parts for p in part.paragraphs))

    def _holding(self, keys: Sequence[str]) -> list[Document]:
        holders = [self._by_word.get(key, set()) for key in keys]
        found = set.intersection(*holders) if holders else set()
        return sorted(found, key=lambda document: (len(document.title), document.id))

    def _mentions(self, phrase: str) -> bool:
        """Whether a document in force itself refers to something by this name."""
        wanted = plain(phrase)
        return any(wanted in document.plain_text for document in self._in_force)


def _outline(document: Document) -> tuple[dict[str, str], list[tuple[set[str], str]]]:
    numbers = {
        ".".join(path): part.label or ".".join(path)
        for part in document.outline.parts
        for _, path in part.keys
    }
    if "ii" in numbers:  # Article 4 is Article IV.
        for key, number in list(numbers.items()):
            head, dot, rest = key.partition(".")
            if head in _ROMAN:
                numbers.setdefault(f"{_ROMAN[head]}{dot}{rest}", number)
    headings = [(set(_keys(f"{s.number or ''} {s.heading}")), s.label) for s in document.sections]
    return numbers, [(keys, label) for keys, label in headings if label]


def _number_key(number: str) -> str:
    return ".".join(words(number))


def _keys(name: str) -> list[str]:
    return [stem(word) for word in words(name) if word not in _JOINTS]


def _acronyms(title: str) -> set[str]:
    """Of every run of words: ToS for Terms of Service, and AUP."""
    found = set()
    for run in (words(title), [word for word in words(title) if word not in _JOINTS]):
        initials = "".join(word[0] for word in run)
        for size in range(3, 7):
            found |= {stem(initials[at : at + size]) for at in range(len(initials) - size + 1)}
    return found
