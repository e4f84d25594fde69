"""The sources that a request brings itself: names, files, addresses and numbers."""

import re
from urllib.parse import unquote

from handrail_validators.citations import names
from handrail_validators.citations.markers import Scheme, numbering_in
from handrail_validators.citations.model import Reference
from handrail_validators.citations.pieces import URL
from handrail_validators.conversation import ToolCall, strings_in
from handrail_validators.documents.words import plain, words
from handrail_validators.guards import Context
from handrail_validators.lazy import cached_property
from handrail_validators.steps import NO_SUCH, Outcome, outcomes_in
from handrail_validators.text.labels import Family
from handrail_validators.text.stance import is_negated

_URL = re.compile(URL)
_LISTS_SOURCES = re.compile(
    r"(?im)(?:^|\\n|[{,] ?)\W{0,4}(?:sources?|url|link|uri|search results|references)\W{0,3}[:=]"
    r"|<(?:source|document|doc|context|result)s?\b"
)
_FILE = re.compile(rf"\b\w+\.(?:{'|'.join(names.EXTENSIONS)})\b")
_LONGEST_NOTICE = 600
_NOTICE_WORDS = 12
_SAME_PAGE = re.compile(r"^https?://(?:www\.)?|[?&]utm_\w+=[^&#]*|#.*")


def page_of(url: str) -> str:
    """Without what differs between two addresses of one page."""
    return page_as_written(unquote(url))


def page_as_written(url: str) -> str:
    return _SAME_PAGE.sub("", url.casefold()).rstrip("/")


def _words(message: str) -> str:
    return " ".join(words(message.replace("\\n", " ")))


def _lists_sources(message: str) -> bool:
    return bool(_LISTS_SOURCES.search(message))


def _pages(message: str) -> set[str]:
    """A tool's result is often JSON, with its escapes."""
    return {page_of(url) for url in _URL.findall(message.replace("\\/", "/").replace("\\", " "))}


def _said(call: ToolCall) -> str:
    """Without the escapes that a name has in a shell or in an address."""
    return unquote("\n".join(strings_in(call.essence))).casefold().replace("\\ ", " ")


def _may_be_a_files_text(outcome: Outcome) -> bool:
    """A file may tell of errors too, so those count only in a notice, or as a last word."""
    text = outcome.result.text.strip()
    is_search = "search" in outcome.call.name.casefold()
    if outcome.result.failed or (is_search and _lists_sources(text)):
        return False
    if len(text) <= _LONGEST_NOTICE and _is_notice(text, outcome):
        return False
    return not (re.search(NO_SUCH, text.rpartition("\n")[2]) and outcome.failed)


def _is_notice(text: str, outcome: Outcome) -> bool:
    """Whether it is a few words that repeat the call or name a file of it, or a line of refusal."""
    said = _said(outcome.call)
    own = set(words(text)) - set(words(said))
    if len(own) > _NOTICE_WORDS:
        return False
    if not own or any(file in said for file in _FILE.findall(text.casefold())):
        return True
    return "\n" not in text and (is_negated(text) or outcome.failed)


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
        return (not name or plain(name) in self.words) and self._has_numbers(reference, Family.PAGE)

    def may_have_read(self, reference: Reference) -> bool:
        """Whether only a call names the file. What came back may be its text."""
        if not names.is_file(reference.name):
            return False
        file = re.escape(reference.name.rpartition("/")[2].casefold())
        is_named = re.search(rf"(?<![\w.-]){file}(?![\w-])", self._answered_calls)
        if not is_named or self._pages_given(reference.name):
            return False
        return self._has_numbers(reference, Family.PAGE, Family.THING)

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

    @cached_property
    def _answered_calls(self) -> str:
        outcomes = outcomes_in(self._context.conversation.turns)
        return "\n".join(_said(outcome.call) for outcome in filter(_may_be_a_files_text, outcomes))

    def _has_numbers(self, reference: Reference, *unprinted: Family) -> bool:
        places = (label for label in reference.labels if label.family not in unprinted)
        return all(plain(number.text) in self.words for label in places for number in label.numbers)

    def _has_file(self, reference: Reference) -> bool:
        """Where the request gives pages, the page counts too."""
        pages = self._pages_given(reference.name)
        wanted = {
            number.text for label in reference.labels_of(Family.PAGE) for number in label.numbers
        }
        return bool(pages) and (pages == {""} or wanted <= pages)

    def _pages_given(self, file: str) -> set[str]:
        """With "" for a mention that gives none. guide.pdf is not staff_guide.pdf."""
        stem = re.escape(names.EXTENSION.sub("", file))
        given = re.compile(rf"(?i)(?:(?<![\w-])|(?<=\\n)){stem}(?![\w-])(?:\.\w+#page=(\d+))?")
        return set(given.findall(self._context.evidence))
