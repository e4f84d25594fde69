"""Finds every secret in a text, also one that a line break runs through."""

import json
import re
from collections.abc import Collection, Iterator, Sequence
from hashlib import sha256
from itertools import pairwise
from typing import NamedTuple

from handrail_validators.cache import Memo
from handrail_validators.findings import Edit, apply_edits
from handrail_validators.secrets.credentials import PREFIX, credentials, is_wordy
from handrail_validators.secrets.numbers import numbers
from handrail_validators.secrets.private_keys import private_keys
from handrail_validators.secrets.stand_ins import PLACEHOLDER
from handrail_validators.text.patterns import spans

MASK = "[secret removed]"

_WORTH_CACHING = 200
_TELLING = 12
_MOST_LINES = 100
_PIECE, _AROUND = 65_536, 1000
"""Characters that are searched at once, and those on each side that a secret may need."""
_SHAPES = re.sub(rb"[^0 ]", b"a", re.sub(rb"[\d!#$%&@^*?]", b"0", bytes(range(256))))
_LONG_WORD = "a" * 16
_ENDS_A_REMNANT = re.compile(r"""[\s"'\\]""")
_STARTS_TOKEN = re.compile(PREFIX)
_ENDS_IN_GROUPS = re.compile(r"(?:[A-Z]{2}\d\d[A-Z\d ]{0,38}|[^\W\d][^\d]{0,4}\d{3}[\d -]{0,18})$")
_RUN = re.compile(r"[\w.+/=-]+|[A-Z\d -]+")
_MARGIN = re.compile(r"[ \t>]*")
_MORE_GROUPS = re.compile(r"\d+[ -]?\d|[A-Z]{4} ?\d")
_MORE_TOKEN = re.compile(rf"(?!{PREFIX})(?=[\w.-]*?(?:\d|[a-z][A-Z]))[\w.-]{{3,}}+(?![=:])")
_MAY_GO_ON = re.compile(rf"\n[ \t>]*+(?:{_MORE_GROUPS.pattern}|{_MORE_TOKEN.pattern})")


class Secret(NamedTuple):
    start: int
    end: int
    code: str


class Finder:
    def __init__(self, patterns: Sequence[str] = ()) -> None:
        self.patterns = patterns
        """The tenant's own."""
        self.seen: Memo[list[Secret]] = Memo()

    def find(self, text: str) -> list[Secret]:
        """In order, and without overlaps."""
        found = self._in(text)
        if _MAY_GO_ON.search(text):
            found += self._across_lines(text)
        if len(found) < 2:
            return found
        kept: list[Secret] = []
        for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
            if kept and secret.start < kept[-1].end:
                kept[-1] = kept[-1]._replace(end=max(secret.end, kept[-1].end))
            else:
                kept.append(secret)
        return kept

    def may_end_in(self, text: str) -> bool:
        """A quick look. Every secret but a tenant's own has a digit or a symbol, or is long."""
        shape = text.encode("ascii", "replace").translate(_SHAPES).decode()
        return "0" in shape or _LONG_WORD in shape or bool(self.patterns)

    def find_again(self, text: str) -> list[Secret]:
        """For a conversation's turns, which come back with every request."""
        key = sha256(text.encode(errors="surrogatepass")).digest()
        found = self.seen.get(key)
        if found is None:
            found = self.find(text)
            self.seen.put(key, found, 100 * len(found))
        return found

    def mask(self, text: str, known: Collection[str] = ()) -> str:
        """What begins like a `known` secret goes too, since a message may have cut it short."""
        found = self.find_again(text) if len(text) > _WORTH_CACHING else self.find(text)
        edits = [Edit(start, end, MASK) for start, end, _ in found]
        for start in {secret[:_TELLING] for secret in known if secret[:_TELLING] in text}:
            remnants = re.finditer(rf"{re.escape(start)}[^\s\"'\\]*", text)
            edits += [Edit(*remnant.span(), MASK) for remnant in remnants]
        for secret in filter(_ENDS_A_REMNANT.search, known):
            for form in {secret, json.dumps(secret)[1:-1]}:
                places = re.finditer(re.escape(form), text) if form in text else ()
                edits += [Edit(*place.span(), MASK) for place in places]
        return apply_edits(text, edits)

    def _in(self, text: str) -> list[Secret]:
        found = [*_short_secrets(text), *private_keys(text)]
        if self.patterns:
            text = PLACEHOLDER.sub(lambda own: "\0" * len(own[0]), text)
        for pattern in self.patterns:
            found += [(a, b, "pattern") for a, b in spans(pattern, text) if b > a]
        return list(map(Secret._make, found))

    def _across_lines(self, text: str) -> Iterator[Secret]:
        for pieces in _wrapped_runs(text):
            for start, end, code in self._in("".join(text[a:b] for a, b in pieces)):
                yield Secret(_place(start, pieces), _place(end - 1, pieces) + 1, code)


def _short_secrets(text: str) -> Iterator[tuple[int, int, str]]:
    """Some whole words at a time, since no other thread runs during a search."""
    start = 0
    while start < len(text):
        origin, end = max(0, start - _AROUND), text.find(" ", start + _PIECE) + 1 or len(text)
        piece = text[origin : end + _AROUND]
        for first, last, code in (*credentials(piece), *numbers(piece)):
            if start < origin + last <= end:
                yield origin + first, origin + last, code
        start = end


def _place(offset: int, pieces: list[tuple[int, int]]) -> int:
    """Where an offset in the joined pieces lies in the text."""
    for start, end in pieces:
        if offset < end - start:
            return start + offset
        offset -= end - start
    raise AssertionError("the offset lies in one of them")


def may_run_on(line: str, *, continued: bool = False) -> bool:
    """Whether a line ends in what could be the first part of a secret, or is a middle part."""
    line = line.rstrip().removesuffix("\\")
    if not line or not (line[-1].isalnum() or line[-1] in "-_."):
        return False
    if continued and _RUN.fullmatch(line.lstrip(" \t>")):
        return True
    last_word = line.rsplit(maxsplit=1)[-1]
    if _STARTS_TOKEN.search(last_word):
        return True
    return not (line[-1] == "." or line[-1].islower()) and bool(_ENDS_IN_GROUPS.search(line[-50:]))


def _goes_on(line: str) -> bool:
    token = _MORE_TOKEN.match(line)
    return bool(_MORE_GROUPS.match(line) or (token and not is_wordy(token[0])))


def _wrapped_runs(text: str) -> Iterator[list[tuple[int, int]]]:
    """The spans of lines that are to be read as one, without the breaks between them."""
    ends = [0, *(found.end() for found in re.finditer("\n", text)), len(text)]
    run: list[tuple[int, int]] = []
    for start, end in pairwise(ends):
        line, margin = text[start:end], _MARGIN.match(text, start)
        first = margin.end() if margin else start
        if run and not _goes_on(text[first:end]):
            if len(run) > 1:
                yield run
            run = []
        piece = (first, max(first, start + len(line.rstrip().removesuffix("\\"))))
        if may_run_on(line, continued=bool(run)) and len(run) < _MOST_LINES:
            run.append(piece)
        elif run:
            yield [*run, piece]
            run = []
    if len(run) > 1:
        yield run
