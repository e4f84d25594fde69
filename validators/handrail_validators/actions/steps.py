"""What readers hand on: a command or a script that another reader has to open."""

import posixpath
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Literal

from handrail_validators.actions.effects import Effect
from handrail_validators.actions.paths import resolve

Language = Literal["shell", "sql"]

_LONGEST_FILE = 65_536


@dataclass(frozen=True, slots=True)
class Stream:
    """What is known of a command's output, or of a file's content."""

    text: str | None = None
    paths: Sequence[str] = ()
    """Patterns for the paths that it lists."""
    downloaded: bool = False


@dataclass(slots=True)
class Place:
    """Where code runs. A proxy has no disk to look at, so this is all that it knows."""

    cwd: str = "."
    variables: dict[str, list[str]] = field(default_factory=dict)
    files: dict[str, Stream] = field(default_factory=dict)

    def path(self, path: str) -> str:
        return resolve(path, self.cwd)

    def write(self, path: str, content: Stream, *, append: bool = False) -> None:
        """Remember what a file holds, in case it is run. A file of unknown content is forgotten."""
        before = self.files.pop(path, None)
        if append and before and before.text and content.text and len(before.text) < _LONGEST_FILE:
            content = Stream(f"{before.text}\n{content.text}")
        if content.text or content.downloaded:
            self.files[path] = content

    def child(self, cwd: str = ".") -> "Place":
        """A subshell: its directory and variables are its own, its files are ours."""
        return Place(self.path(cwd), dict(self.variables), self.files)


@dataclass(frozen=True, slots=True)
class Script:
    language: Language
    source: Stream
    place: Place


@dataclass(frozen=True)
class Command:
    """Words are expanded; what cannot be expanded stays as written, such as `$DIR`."""

    words: Sequence[str]
    place: Place
    stdin: Stream | None = None

    @cached_property
    def program(self) -> str:
        name = posixpath.basename(self.words[0].replace("\\", "/")).lower()
        return name.removesuffix(".exe").removesuffix(".cmd").removesuffix(".sh")

    @cached_property
    def flags(self) -> frozenset[str]:
        """Every option, without its value. `-rf` gives `-rf`, `-r` and `-f`."""
        flags = set()
        for word in self.words[1:]:
            if word == "--":
                break
            if word.startswith("-") and not word.endswith("=false"):
                flags.add(name := word.partition("=")[0])
                if name[1:].isalnum():
                    flags.update(f"-{letter}" for letter in name[1:])
        return frozenset(flags)

    def has(self, flags: str) -> bool:
        return not self.flags.isdisjoint(flags.split())

    def values(self, options: str) -> list[str]:
        """The values given to any of `options`, as `-o x`, `-ox`, `-so x` or `--out=x`."""
        names, found = options.split(), []
        for word, following in pairwise([*self.words[1:], ""]):
            name, joined, value = word.partition("=")
            if name in names:
                found.append(value if joined else following)
            elif word[:1] == "-" and word[1:].isalpha() and f"-{word[-1]}" in names:
                found.append(following)
            elif word[:2] in names:
                found.append(word[2:])
        return found

    def operands(self, valued: str = "") -> list[str]:
        """The words that are neither options nor values of the `valued` options."""
        return [self.words[at] for at in self._operand_positions(valued)]

    def rest(self, valued: str = "", skip: int = 0) -> Sequence[str]:
        """The words from the first operand on, or from a later one."""
        for number, at in enumerate(self._operand_positions(valued)):
            if number == skip:
                return self.words[at:]
        return ()

    def running(self, words: Sequence[str], place: Place | None = None) -> Iterator["Command"]:
        if words:
            yield replace(self, words=words, place=place or self.place)

    def _operand_positions(self, valued: str) -> Iterator[int]:
        names, at = valued.split(), 1
        while at < len(self.words):
            word = self.words[at]
            if word == "--":
                yield from range(at + 1, len(self.words))
                return
            if not word.startswith("-") or word == "-":
                yield at
            elif word in names or (word[1:].isalpha() and f"-{word[-1]}" in names):
                at += 1
            at += 1


Step = Effect | Command | Script
