"""Rows that say what a subcommand does, so that adding a program takes a few lines."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import translate
from functools import cached_property
from typing import cast

from handrail_validators.actions.effects import Effect, Loss, Verb
from handrail_validators.actions.steps import Command, Place, Script, Step, Stream

Reader = Callable[[Command], Iterable[Step]]

_REHEARSALS = "--dry-run --dryrun --dry_run --help -help --what-if --pretend --noop"


@dataclass(frozen=True)
class Row:
    """`words` are subcommands in order, and then any options of which one must be given.

    A subcommand may have `|` alternatives and wildcards.
    """

    words: str
    does: str
    """A verb and a thing: "delete the volume"."""
    loss: Loss = Loss.GRAVE
    unless: str = ""
    """Options of which none may be there."""
    safer: str = ""

    @cached_property
    def _options(self) -> str:
        return " ".join(word for word in self.words.split() if word.startswith("-"))

    @cached_property
    def _subcommands(self) -> list[re.Pattern[str]]:
        words = [word.split("|") for word in self.words.split() if not word.startswith("-")]
        return [re.compile("|".join(map(translate, word)), re.IGNORECASE) for word in words]

    def rest(self, command: Command) -> Sequence[str] | None:
        """The words after the subcommands, or None if the command does not have them."""
        words, at = command.words[1:], 0
        for pattern in self._subcommands:
            while at < len(words) and (words[at].startswith("-") or not pattern.match(words[at])):
                # Options may come first, and a word that follows one may be its value.
                previous = words[at - 1] if at else ""
                may_be_value = previous.startswith("-") and "=" not in previous
                if not (words[at].startswith("-") or may_be_value):
                    return None
                at += 1
            if at == len(words):
                return None
            at += 1
        return words[at:]

    def effect(self, command: Command) -> Effect | None:
        if (self._options and not command.has(self._options)) or command.has(self.unless):
            return None
        rest = self.rest(command)
        if rest is None or (self.does.startswith("delete") and rest[:1] == ["help"]):
            return None
        verb, _, thing = self.does.partition(" ")
        target = " ".join(word for word in rest[:6] if not word.startswith("-"))
        return Effect(cast(Verb, verb), thing, target, "all", self.loss, self.safer)


def table(*rows: Row, rehearsal: str = "") -> Reader:
    """The first row that fits gives the effect. A dry run has none."""

    def read(command: Command) -> Iterator[Effect]:
        if not is_rehearsal(command) and not command.has(rehearsal):
            effects = (row.effect(command) for row in rows)
            if effect := next(filter(None, effects), None):
                yield effect

    return read


def together(*readers: Reader) -> Reader:
    return lambda command: (step for reader in readers for step in reader(command))


def opening(subcommands: str, valued: str = "", skip: int = 0, *, remote: bool = False) -> Reader:
    """After these subcommands, and `skip` operands such as a container, comes a command."""
    row = Row(subcommands, "")

    def read(command: Command) -> Iterator[Step]:
        rest = row.rest(command)
        if rest is None:
            return
        own, words = Command(["", *rest], command.place).split(valued, skip)
        if "--" in rest and command.program not in ("docker", "podman", "uv"):
            words = rest[rest.index("--") + 1 :]
        place = Place(own.value("-w --workdir", ".")) if remote else command.place
        if len(words) == 1 and " " in words[0]:
            yield Script("shell", Stream(words[0]), place)
        else:
            yield from command.running(words, place)

    return read


def is_rehearsal(command: Command) -> bool:
    return command.has(_REHEARSALS) and "--dry-run=none" not in command.words
