"""The sources that a request brings itself: names, files, addresses and numbers."""

import re
from urllib.parse import unquote

from handrail_validators.citations import names
from handrail_validators.citations.markers import Scheme, numbering_in
from handrail_validators.citations.model import Reference
from handrail_validators.citations.pieces import URL
from handrail_validators.documents.words import plain, words
from handrail_validators.guards import Context
from handrail_validators.lazy import cached_property
from handrail_validators.text.labels import Family

_URL = re.compile(URL)
_LISTS_SOURCES = re.compile(
    r"(?im)(?:^|\\n|[{,] ?)\W{0,4}(?:sources?|url|link|uri|search results|references)\W{0,3}[:=]"
    r"|<(?:source|document|doc|context|result)s?\b"
)
_SAME_PAGE = re.compile(r"^https?://(?:www\.)?|[?&]utm_\w+=[^&#]*|#.*")


def page_of(url: str) -> str:
    """Without what differs between two addresses of one page."""
    return _SAME_PAGE.sub("", unquote(url).casefold()).rstrip("/")


def _words(message: str) -> str:
    return " ".join(words(message.replace("\\n", " ")))


def _lists_sources(message: str) -> bool:
    return bool(_LISTS_SOURCES.search(message))


def _pages(message: str) -> set[str]:
    """A tool's result is often JSON, with its escapes."""
    return {page_of(url) for url in _URL.findall(message.replace("\\/", "/").replace("\\", " "))}


class Supplied:
    def __init__(self, context: Context) -> None:
        self._context = context

    @cached_property
    def words(self) -> str:
        return f" {' '.join(filter(None, self._context.read_evidence(_words)))} "

    @cached_property
    def scheme(self) -> Scheme:
        return Scheme(self._context.read_evidence(numbering_in))

    @cached_property
    def gives_sources(self) -> bool:
        return bool(self.scheme.numbers or any(self._context.read_evidence(_lists_sources)))

    @cached_property
    def urls(self) -> set[str]:
        return set[str]().union(*self._context.read_evidence(_pages))

    def has(self, reference: Reference) -> bool:
        """Whether the request has its name, and each of its numbers."""
        if names.is_file(reference.name) and not self._has_file(reference):
            return False
        name = names.EXTENSION.sub("", reference.name)
        places = (label for label in reference.labels if label.family is not Family.PAGE)
        numbers = [number.text for label in places for number in label.numbers]
        return all(plain(part) in self.words for part in (name, *numbers) if part)

    def was_asked_for(self, file: str) -> bool:
        """Whether a call named it. What came back may be its text, which need not name it too."""
        calls = (call for turn in self._context.conversation.turns for call in turn.calls)
        return names.is_file(file) and any(file in call.source for call in calls)

    def has_bare(self, reference: Reference) -> bool:
        """Whether it may be a part of a text in the request, or the user asked about it."""
        wanted = [heading.text for heading in reference.headings]
        wanted += [reference.name] if reference.name else []
        for label in reference.labels:
            if label.family is Family.PAGE and self.gives_sources:
                return True
            for number in label.numbers:
                is_telling = self.gives_sources or not number.text.isalnum()
                wanted.append(number.text if is_telling else f"{label.kind} {number.text}")
        return any(plain(part) in self.words for part in wanted)

    def _has_file(self, reference: Reference) -> bool:
        """guide.pdf is not staff_guide.pdf. Where the request gives pages, the page counts too."""
        stem = re.escape(names.EXTENSION.sub("", reference.name))
        given = re.compile(rf"(?i)(?:(?<![\w-])|(?<=\\n)){stem}(?![\w-])(?:\.\w+#page=(\d+))?")
        pages = set(given.findall(self._context.evidence))
        wanted = {
            number.text for label in reference.labels_of(Family.PAGE) for number in label.numbers
        }
        return bool(pages) and (pages == {""} or wanted <= pages)
