"""Finds where a sentence may name a document, and where each such name starts and ends."""

import re
from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

from handrail_validators.citations import names
from handrail_validators.citations.catalogue import Catalogue

_AFTER_CAPITAL = r"[\w&@-]*+(?:[./]\w++)*+(?:['’]s)?"
_WORD = rf"(?:[A-Z]{_AFTER_CAPITAL}|\d[\w-]*+(?:[./]\w++)*+|\([A-Z]{{2,6}}\)(?= [A-Z\d]))"
_JOINT = r" (?:(?:of|and|for|on|&)(?: the)?|[-–]) "
_RUN = re.compile(rf"[A-Z](?<![\w'’-].){_AFTER_CAPITAL}(?:(?:{_JOINT}(?=[A-Z])| ){_WORD}){{0,15}}")
_JOINTS = re.compile(_JOINT)
_OPENER = re.compile(
    r"(?:The|Per|See|Under|In|From|As|By|Both|Also|Our|Your|This|An?|If|And|But|For|Check|Read"
    r"|Based on(?: the)?) "
)
_NOT_OF_THE_NAME = re.compile(r"['’]s$| (?:Version|Rev|Revision) \d")
_NOUNS = names.DOCUMENT_NOUNS | names.LOOSE_NOUNS
_KIND = re.compile(
    rf"\b(?:{'|'.join(sorted(_NOUNS, key=len, reverse=True))})\b"
    r"(?: of (?:service|use)| and conditions| documents?| wording)?"
)
_DESCRIPTION = re.compile(
    r"(?i)(?:^|\b(?:the|our|your|this|that|of|in|per|under) )[*_]*"
    r"((?:(?!(?:is|are|was|says?|that|which|and|or|the|of|in|to|for|you|we|our|your|this|under)\b)"
    r"[\w'’-]+ ){0,5})$"
)
_IDENTIFIER = re.compile(r"(?<![\w./:@-])[^\W\d]\w*+(?:[-_./]\w++)+")
_JOINED = re.compile(r"[-_./]\w")
_NO_LETTERS = bytes(code for code in range(128) if not chr(code).isalpha())
_AS_SPACES = bytes.maketrans(_NO_LETTERS, b" " * len(_NO_LETTERS))


class Mention(NamedTuple):
    name: str
    start: int
    end: int


def mentions_in(sentence: str, catalogue: Catalogue) -> list[Mention]:
    """In order. Where two readings overlap, a known name wins, and then the longer."""
    found: list[Mention] = []
    for run in _RUN.finditer(sentence):
        found += _fitted(Mention(run[0], *run.span()), catalogue)
    found += _described(sentence)
    for word in _identifiers(sentence):
        if names.is_file(word[0]) or catalogue.by_id(word[0]):
            found.append(Mention(word[0], *word.span()))
    if len(found) < 2:
        return found
    found.sort(key=lambda mention: (not catalogue.named(mention.name), -len(mention.name)))
    kept: list[Mention] = []
    for mention in found:
        if all(mention.end <= other.start or other.end <= mention.start for other in kept):
            kept.append(mention)
    return sorted(kept, key=lambda mention: mention.start)


def _identifiers(sentence: str) -> Iterator[re.Match[str]]:
    """A joint is quick to find, and only the word around it is read."""
    end, closed = 0, f"{sentence} "
    while joint := _JOINED.search(sentence, end):
        start = sentence.rfind(" ", 0, joint.start()) + 1
        end = closed.index(" ", joint.end())
        yield from _IDENTIFIER.finditer(sentence, start, end)


def _ascii_words(text: str) -> list[str]:
    """The runs of A to Z in either case, several times faster than a pattern finds them."""
    return text.encode("ascii", "replace").translate(_AS_SPACES).decode().split()


def _described(sentence: str) -> Iterator[Mention]:
    """Names that end in a lower-case kind of document: "the ASU travel policy"."""
    nouns = _NOUNS.intersection(_ascii_words(sentence))
    if not nouns:
        return
    for kind in _KIND.finditer(sentence, min(map(sentence.find, nouns))):
        window = max(0, kind.start() - 80)
        words = _DESCRIPTION.search(sentence, window, kind.start())
        if words and not _ends_earlier(words[1]):
            yield Mention(sentence[words.start(1) : kind.end()], words.start(1), kind.end())


def _ends_earlier(description: str) -> bool:
    """In "the Bylaws let members act", what follows the name only looks like more of it."""
    words = description.split()
    return any(
        word.lower() in names.DOCUMENT_NOUNS and word.istitle() and following.islower()
        for word, following in pairwise(words)
    )


def _fitted(run: Mention, catalogue: Catalogue) -> Iterator[Mention]:
    """Capitals alone cannot show where a title starts and ends, so try its likely edges."""
    if opener := _OPENER.match(run.name):
        run = _slice(run, opener.end(), len(run.name))
    if tail := _NOT_OF_THE_NAME.search(run.name):
        run = _slice(run, 0, tail.start())
    if " " not in run.name or catalogue.named(run.name):
        yield run
        return
    joints = list(_JOINTS.finditer(run.name))
    starts = [0, *(joint.end() for joint in joints)]
    ends = [*(joint.start() for joint in joints), len(run.name)]
    stretches = [(starts[a], ends[b - 1]) for a, b in combinations(range(len(starts) + 1), 2)]
    for start, end in sorted(stretches, key=lambda stretch: stretch[0] - stretch[1]):
        if catalogue.named(run.name[start:end]):
            if start:
                yield from _fitted(_slice(run, 0, ends[starts.index(start) - 1]), catalogue)
            yield _slice(run, start, end)
            if end < len(run.name):
                after = starts[ends.index(end) + 1]
                yield from _fitted(_slice(run, after, len(run.name)), catalogue)
            return
    yield run


def _slice(mention: Mention, start: int, end: int) -> Mention:
    return Mention(mention.name[start:end], mention.start + start, mention.start + end)
