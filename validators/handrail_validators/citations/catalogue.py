"""Looks up the names and versions that people give to the documents in scope."""

import re
import weakref
from array import array
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from handrail_validators.cache import Cache
from handrail_validators.citations import names
from handrail_validators.citations.contents import Contents, keys_of
from handrail_validators.citations.model import Reference, Resolution
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Scope
from handrail_validators.documents.words import address_parts, plain, stem, words
from handrail_validators.text.labels import steps
from handrail_validators.text.moments import months_in

_KINDS = frozenset(map(stem, names.DOCUMENT_NOUNS))
_FILLER = frozenset(keys_of("document wording current latest official full pdf"))
_POSSESSOR = re.compile(r"(.+?)['’]s (.+)")
_ACRONYM = re.compile(r"\b[A-Z]{3,6}\b")
_BEFORE_A_CAPITAL = re.compile(r"(?<![\w.-])[a-z][\w.-]*+(?=(?:['’]s)? [A-Z])")
_SHORT_WORD = re.compile(r"(?<![\w'’-])(?:[A-Z]&[A-Z]|[A-Z][A-Za-z]{1,3}|\d\d)\b")
_LETTER, _LATIN = r"[a-zß-öø-ɏ]", r"[0-9a-zß-öø-ɏ]"
_ADDRESS_END = rf"(?:(?<=[a-z])\d{{1,3}}(?!\d)|(?![-_]?{_LATIN}))"
"""A footnote's number may touch a web address, and so may a mark or a word in another script."""
_NEARBY = 100
_TELLING = 3
"""So many words of one title leave no doubt which document is meant."""
_COVER = 300
"""Characters at a document's start, where it may give its publisher and its own title."""
_FRONT_MATTER = 1000


class Catalogue:
    def __init__(self, scope: Scope) -> None:
        self.in_force = list(scope.in_force.values())
        self._scope = weakref.proxy(scope)  # Or a replaced library would wait for the collector.
        self._versions: defaultdict[str, list[Document]] = defaultdict(list)
        for document in (*self.in_force, *reversed(scope.out_of_force)):
            self._versions[document.id].append(document)
        self._by_id = {plain(document.id): document for document in self.in_force}
        self._by_word: defaultdict[str, set[Document]] = defaultdict(set)
        for document in self.in_force:
            for word in {*keys_of(f"{document.title} {document.id}"), *_acronyms(document.title)}:
                self._by_word[word].add(document)
        titles = " ".join(document.title for document in self.in_force)
        self._title_words = set(words(" ".join([titles, *scope.in_force]))) - names.JOINTS
        self._acronyms = set(map(str.lower, _ACRONYM.findall(titles)))
        openers = {document.title.partition(" ")[0] for document in self.in_force}
        self._brands = {word for word in openers if word[:1].islower()} - names.JOINTS
        self._headings = cache(_headings_of)
        self.citations: Cache[list[Reference]] = Cache(2**20)
        self.located: Cache[Resolution] = Cache(2**20)
        self.documents = lru_cache(maxsize=1024)(self._documents)
        self.named = lru_cache(maxsize=1024)(self._named)
        self.mentions = lru_cache(maxsize=1024)(self._mentions)

    def contents(self, document: Document) -> Contents:
        return document.derived(Contents)

    def by_id(self, name: str) -> Document | None:
        return self._by_id.get(plain(names.EXTENSION.sub("", name)))

    def with_capitals(self, sentence: str) -> str:
        """Titles are found by their capitals, which publishers such as npm and eBay go without."""

        def capitalised(word: re.Match[str]) -> str:
            return word[0][0].upper()[0] + word[0][1:] if word[0] in self._brands else word[0]

        return _BEFORE_A_CAPITAL.sub(capitalised, sentence) if self._brands else sentence

    def may_be_named_by(self, found: set[str]) -> bool:
        """A quick look at a sentence's lower-case words."""
        return len(found & self._title_words) > 1 or not found.isdisjoint(self._acronyms)

    def has_two_of(self, found: set[str]) -> bool:
        """Whether titles have two of these words in any form, as they do of every known name."""
        return len(self._by_word.keys() & map(stem, found)) > 1

    def versions(self, name: str) -> list[Document]:
        """Of the document with that id: the one in force first, then from the newest."""
        return self._versions.get(name, [])

    def version(self, document: Document, written: str) -> Document | None:
        """Version 2, v2.0 and 2.0 are the same."""
        wanted = _version_key(written)
        fits = (d for d in self.versions(document.id) if _version_key(d.version) == wanted)
        return next(fits, None)

    def dated(self, document: Document, date: str) -> Document:
        """The version that took effect in "2025" or "January 2025", or else the one given."""
        written, months = words(date), months_in(date)
        for version in self.versions(document.id):
            if str(version.effective.year) in written and months <= {version.effective.month}:
                return version
        return document

    def _documents(self, name: str) -> list[Document]:
        """Those that `name` may mean. A title may be shortened, but no word of it changed."""
        if document := self.by_id(name):
            return [document]
        if names.is_file(name):
            name = names.EXTENSION.sub("", name).rpartition("/")[2]
        keys = keys_of(name)
        if found := self._holding(keys):
            return found
        sharing = {d for key in set(keys) - _KINDS for d in self._by_word.get(key, ())}
        return _shortest_first([d for d in sharing if self._is_lengthened(d, name)])

    def _is_lengthened(self, document: Document, name: str) -> bool:
        """Whether all that `name` adds to the title is true of the document."""
        keys = keys_of(_as_in_title(name, document.title))
        known = [key for key in keys if document in self._by_word.get(key, ())]
        if len(known) < 2:
            return False
        cover = document.text[:_COVER]
        if _KINDS.intersection(keys) and plain(name) in plain(cover):
            return True
        title = set(keys_of(document.title)) - _KINDS
        is_whole = title <= set(keys) or plain(document.id) in plain(name)
        version = f"{document.version} v{document.version} {document.effective:%B %Y}"
        allowed = {*known, *_FILLER, *keys_of(version)}
        allowed.update(set(keys[: keys.index(known[0])]) & set(keys_of(cover)))  # Its publisher.
        owner = _POSSESSOR.fullmatch(name)
        if owner and (is_whole or plain(owner[1]) in document.plain_text):
            allowed.update(keys_of(owner[1]))
        if len(title.intersection(keys)) >= _TELLING:
            allowed.update(keys_of(f"{cover} policy"))  # People call any document a policy.
        if is_whole:
            allowed.update(_KINDS.intersection(keys[-1:]))  # "the Acme Terms of Service agreement"
        return allowed.issuperset(keys)

    def _named(self, name: str) -> list[Document]:
        """As `documents`, but not for words such as "Credit Card" that a title merely has."""
        keys = set(keys_of(name))
        if names.is_generic(name) or (len(keys) < 2 and not names.is_file(name)):
            return []
        if keys & _KINDS or self.by_id(name) or names.is_file(name):
            return self.documents(name)
        return [d for d in self.documents(name) if 2 * len(keys) > len(set(keys_of(d.title)))]

    def resembles(self, name: str) -> bool:
        """Whether a title in force opens or ends as this one does: SP 800-63F beside 800-63B."""
        keys = keys_of(name)
        if len(keys) < 3 or not names.is_capitalised(name):
            return False
        opens = any(keys_of(d.title)[:2] == keys[:2] for d in self._holding(keys[:2]))
        return opens or any(keys_of(d.title)[1:] == keys[1:] for d in self._holding(keys[1:]))

    def shares_publisher(self, name: str) -> bool:
        """Whether it is capitalised, and opens with the same word as a title in force."""
        first = keys_of(name)[:1]
        if " " not in name or not names.is_capitalised(name):
            return False
        return any(keys_of(document.title)[:1] == first for document in self._holding(first))

    def opening_with(self, name: str) -> list[Document]:
        """Those whose front matter has every word of it."""
        keys = set(keys_of(name))
        return [d for d in self.in_force if keys.issubset(keys_of(d.text[:_FRONT_MATTER]))]

    def has_heading(self, documents: Iterable[Document], heading: str) -> bool:
        wanted = _hash_of(heading)
        likely = (document for document in documents if wanted in self._headings(document))
        return any(self.contents(document).has_heading(heading) for document in likely)

    def links_to(self, page: str) -> bool:
        """Whether a document in force has this web address, or one that goes on after it."""
        literal = re.escape(page.casefold())  # A pattern that opens with one is far quicker.
        joins = _LATIN if page[:1].isdigit() else _LETTER
        start = rf"(?<!{joins}{literal})(?<!{_LATIN}-{literal})"
        address = re.compile(literal + start + _ADDRESS_END)
        holders = self._scope.may_have(" ".join(address_parts(page)))
        return any(address.search(document.text.casefold()) for document in holders)

    def _holding(self, keys: Sequence[str]) -> list[Document]:
        holders = [self._by_word.get(key, set()) for key in keys]
        return _shortest_first(list(set.intersection(*holders))) if holders else []

    def _mentions(self, phrase: str) -> bool:
        """Whether a document in force itself refers to something by this name."""
        if self._scope.says(phrase):
            return True
        first, _, rest = phrase.partition(" ")
        if not first.isupper() or " " not in rest:
            return False
        # "The ICC Arbitration Rules" may be "the Arbitration Rules of the ... (ICC)".
        turned = re.compile(f"{plain(rest)}(?:.{{0,{_NEARBY}}} )?{plain(first).lstrip()}")
        with_first = set(self._scope.may_have(first))
        return any(
            turned.search(d.plain_text) for d in self._scope.may_have(rest) if d in with_first
        )


def _headings_of(document: Document) -> Sequence[int]:
    """Small enough to outlast its parse, so that no search for a heading parses it again."""
    return array("q", (_hash_of(part.heading) for part in document.outline.parts if part.heading))


def _hash_of(heading: str) -> int:
    return hash(frozenset(keys_of(heading)))


def _shortest_first(documents: list[Document]) -> list[Document]:
    return sorted(documents, key=lambda document: (len(document.title), document.id))


def _version_key(version: str) -> str:
    return re.sub(r"^v(?=\d)|(?:\.0)+$", "", ".".join(steps(version)))


def _as_in_title(name: str, title: str) -> str:
    """With the title's own spelling: RBI for Reserve Bank of India, Operational for Op."""
    for acronym in _ACRONYM.findall(title):
        spelt_out = r"\w+ (?:(?:of|and|for|on) )?".join(acronym) + r"\w+"
        name = re.sub(rf"\b{spelt_out}", acronym, name)
    return _SHORT_WORD.sub(lambda short: _in_full(short[0], words(title)), name)


def _in_full(short: str, title: list[str]) -> str:
    word = short.lower().replace("&", "")
    if word in title or word in names.JOINTS:
        return short
    if word.isdecimal():  # Circular 17/01 is Circular 2017/1.
        return next((own for own in title if own in (f"20{word}", word.lstrip("0"))), short)
    if short.isupper():
        initials = {own[0]: own for own in reversed(title) if own not in names.JOINTS}
        is_theirs = len(set(word)) == len(word) and set(word) <= set(initials)
        return " ".join(initials[letter] for letter in word) if is_theirs else short
    return next((own for own in title if own.startswith(word) and len(own) > len(word) + 2), short)


def _acronyms(title: str) -> set[str]:
    """Of every run of words: ToS for Terms of Service, and AUP."""
    found = set()
    for run in (words(title), [word for word in words(title) if word not in names.JOINTS]):
        initials = "".join(word[0] for word in run)
        for size in range(3, 7):
            found |= {stem(initials[at : at + size]) for at in range(len(initials) - size + 1)}
    if "terms and conditions" in title.casefold():
        found |= {"t", "c", "cs"}
    return found
