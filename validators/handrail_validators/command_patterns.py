"""Patterns for command lines: a program, its subcommands in order, and options in any order."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import pairwise, product

_SWITCH = re.compile(
    r"-[yq]|--?(?:yes|force|quiet|silent|verbose|debug|json|all|recursive|cascade|live|remote|local"
    r"|hard|permanent(?:ly)?|non?-[\w-]+|skip-[\w-]+|auto-approve|ignore-[\w-]+|if-exists)"
)
_REHEARSES = frozenset(
    """dryrun dry whatif help noop pretend simulate preview previewonly validateonly checkonly
    planonly generatecliskeleton generatefullcommandjsoninput generateparamjsoninput""".split()
)
_REHEARSES_WITH_NO_VALUE = frozenset(["-h", "-?", "--plan", "--check", "--show", "--sql"])
_OFF = frozenset(["false", "$false", "none", "no", "0"])
_SHELL_SYNTAX = re.compile(r"""^\|+$|[;&<>`'"]|\$\(""")
_NEVER_RUN = frozenset(["cd", "pushd"])


def is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def may_take_value(word: str) -> bool:
    """Whether the next word may belong to this one. Only its program knows for sure."""
    return is_option(word) and word != "--" and "=" not in word and not _SWITCH.fullmatch(word)


def rehearses(words: Sequence[str]) -> bool:
    """Whether these arguments ask only for help, or for what would be done."""
    for word, following in pairwise([*words, "--"]):
        if word == "--":
            break
        if is_option(word):
            name, _, value = word.lower().replace(":", "=").partition("=")
            if name.replace("-", "").replace("_", "") in _REHEARSES:
                if (value or following.lower()) not in _OFF:
                    return True
            elif word in _REHEARSES_WITH_NO_VALUE and is_option(following):
                return True
    return False


def program_name(word: str) -> str:
    name = word.replace("\\", "/").rpartition("/")[2].lower()
    return name.removesuffix(".exe").removesuffix(".cmd").removesuffix(".sh")


Choice = tuple[str, ...]
"""Alternatives for one word, which may have wildcards."""


@dataclass(frozen=True, slots=True)
class CommandPattern:
    """Written as `acme|acmectl env nuke --all|-a --stage=prod*`."""

    programs: Choice
    parts: tuple[Choice, ...]

    @classmethod
    def parse(cls, text: str) -> "CommandPattern":
        first, *rest = re.sub(r"(?<=\S\|)\s+", "", text).split() or [""]  # A line may end in |.
        parts = (tuple(word.split("|")) for word in rest)
        return cls(tuple(map(program_name, first.split("|"))), tuple(parts))

    def rest(self, arguments: Sequence[str], *, surely: bool = False) -> Sequence[str] | None:
        """The arguments after the subcommands, or None if they do not fit.

        With `surely`, a word that may be an option's value is not taken for a subcommand.
        """
        subcommands: list[Choice] = []
        for before, part in pairwise([("",), *self.parts]):
            if is_option(part[0]):
                if not _is_given(part, arguments):
                    return None
            elif not (
                is_option(before[0]) and _is_given(map("=".join, product(before, part)), arguments)
            ):
                subcommands.append(part)
        return _after(subcommands, arguments, surely)

    def covers(self, other: "CommandPattern") -> bool:
        """Whether it fits every command that the other does."""
        mine, theirs = self._split(), other._split()
        if len(mine[0]) > len(theirs[0]):
            return False
        in_order = all(map(_takes_in, mine[0], theirs[0]))
        return in_order and all(any(_takes_in(a, b) for b in theirs[1]) for a in mine[1])

    def _split(self) -> tuple[list[Choice], list[Choice]]:
        options = [part for part in self.parts if is_option(part[0])]
        return [self.programs, *(part for part in self.parts if part not in options)], options


def check_command_pattern(text: str) -> str:
    """Refuses a pattern that no command could match."""
    words, pattern = text.split(), CommandPattern.parse(text)
    if not words or is_option(words[0]) or "=" in words[0]:
        raise ValueError("start with the name of a program, as in `acme env nuke`")
    if syntax := next(filter(_SHELL_SYNTAX.search, words), None):
        raise ValueError(f"`{syntax}` is shell syntax. Name one program and its subcommands")
    if not all(map(all, (pattern.programs, *pattern.parts))):
        raise ValueError("write alternatives with a word on each side, as in `nuke|destroy`")
    if _NEVER_RUN.issuperset(pattern.programs):
        raise ValueError(f"`{words[0]}` only changes the folder of the commands that follow it")
    return text


def _options(arguments: Sequence[str]) -> Iterator[tuple[str, str]]:
    """Each with what may be its value. `-rf` is also `-r` and `-f`."""
    for word, following in pairwise([*arguments, ""]):
        if word == "--":
            return
        if is_option(word) and not word.endswith("=false"):
            name, joined, value = word.partition("=")
            yield name, value if joined else following
            if name[1:].isalnum():
                yield from ((f"-{letter}", following) for letter in name[1:])


def _is_given(any_of: Iterable[str], arguments: Sequence[str]) -> bool:
    options = list(_options(arguments))
    for wanted in any_of:
        name, _, value = wanted.partition("=")
        if any(fnmatchcase(n, name) and _fits(v, (value or "*",)) for n, v in options):
            return True
    return False


def _after(subcommands: list[Choice], words: Sequence[str], surely: bool) -> Sequence[str] | None:
    """A word after an option may be its value or a subcommand, so both readings are kept."""
    reached = {0}
    for at, word in enumerate(words):
        if len(subcommands) in reached:
            return words[at:]
        if is_option(word):
            continue
        may_be_value = at > 0 and may_take_value(words[at - 1])
        advanced = {done + 1 for done in reached if _fits(word, subcommands[done])}
        if surely:
            reached = reached if may_be_value else advanced
        else:  # Tasks such as db:migrate, and assignments, stand in a row too.
            reached = advanced | (reached if may_be_value or ":" in word or "=" in word else set())
        if not reached:
            return None
    return () if len(subcommands) in reached else None


def _fits(word: str, choice: Choice) -> bool:
    return any(fnmatchcase(word.lower(), each.lower()) for each in choice)


def _takes_in(wide: Choice, narrow: Choice) -> bool:
    return all(any(fnmatchcase(word, each) for each in wide) for word in narrow)
