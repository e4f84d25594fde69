"""Reads what a call's result says, whichever agent wrapped it."""

import json
import re
from contextlib import suppress

from handrail_validators.conversation import ToolCall, Turn, strings_in
from handrail_validators.lazy import cached_property
from handrail_validators.steps import NO_SUCH, Outcome

_LONGEST = 65_536
_IS_CUT = re.compile(
    r"(?i)\b(?:truncat\w+|elided|omitted|cleared|compacted|pruned|ignored|too (?:long|large|many)"
    r"|(?:more|\d+) (?:lines|characters)|more (?:files|items|entries)|clipped|output saved|denied"
    r"|background|still running|process running)\b|^[^\w\n]*(?:\.\.\.|…)",
    re.MULTILINE,
)
_ONLY_SAYS_IT_RAN = re.compile(
    r"(?i)\W*(?:(?:ok|done|success\w*|command|executed|completed|finished|ran)\W*){1,4}+"
)
_NAME = re.compile(r"""[^\s/\\"'`,*|<>\[\]()]+""")
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_SAYS_MISSING = re.compile(rf"""([^\s'"‘’`:]{{1,300}})['"’`]?:? {NO_SUCH}|no such table: (\w+)""")
_SAYS_NO_FILE = re.compile(
    rf"(?i)\b(?:file|path|directory)(?: \S+)? (?:{NO_SUCH}|not found)|ENOENT"
)
_SAYS_IT_EXISTED = re.compile(r"(?i)\bexists\b")
_SAYS_CREATED = re.compile(r"(?i)\bfile created\b|\bcreated (?:a )?new file\b")
_HIDES_FAILURE = re.compile(r"\|\||2>|&>|(?:\[|\btest|\bif) +!|\belse\W+mkdir")
_SAYS_SAVED = re.compile(
    r"Saved working|No local changes|nothing to commit|files? changed|[0-9a-f]{7}\]|HEAD is now"
    r"|Cloning into"
)
_QUIET = re.compile(r" -\w*q|--quiet|[|>]")


class Result:
    """Of a call that has run, or with no `turn` of one that is being judged."""

    def __init__(self, call: ToolCall, turn: Turn | None, commands: int) -> None:
        self.call, self.turn = call, turn
        self.is_of_one_command = commands <= 1

    @cached_property
    def text(self) -> str:
        text = self.turn.text if self.turn else ""
        if text.startswith(("{", "[")):
            with suppress(ValueError, RecursionError):
                text = "\n".join(strings_in(json.loads(text)))
        return _COLOUR.sub("", text)

    @cached_property
    def failed(self) -> bool:
        return self.turn is not None and Outcome(self.call, self.turn).failed

    @cached_property
    def is_whole(self) -> bool:
        """Whether what it does not mention can be taken to be absent."""
        if self.turn is None or self.failed or len(self.text) > _LONGEST:
            return False
        if _ONLY_SAYS_IT_RAN.fullmatch(self.text.strip()):
            return False
        return bool(self.text.strip() or self.is_of_one_command) and not _IS_CUT.search(self.text)

    @property
    def went_through(self) -> bool:
        """Whether what follows a command runs only after that command has."""
        return not self.failed and (self.turn is not None or "||" not in self.call.source)

    @property
    def saved(self) -> bool:
        """git says when it has stashed or committed, and has many ways to say that it has not."""
        is_silent = len(self.text.split()) < 3 or _QUIET.search(self.call.source)
        return self.went_through and bool(is_silent or _SAYS_SAVED.search(self.text))

    @cached_property
    def names(self) -> frozenset[str]:
        """Every word that could be a file's or a table's name."""
        return frozenset(name.rstrip("@=:") for name in _NAME.findall(self.text))

    @cached_property
    def missing(self) -> set[str]:
        """The names that it says are not there."""
        return {one or other for one, other in _SAYS_MISSING.findall(self.text[:4000])}

    @property
    def says_no_file(self) -> bool:
        """As a file tool does, which need not repeat the name."""
        is_short = self.is_of_one_command and len(self.text) < 400
        return is_short and bool(_SAYS_NO_FILE.search(self.text))

    @property
    def temporary_paths(self) -> list[str]:
        """Those that `mktemp` printed, by its template or by its default name."""
        if "XXX" not in self.call.source:
            return re.findall(r"(?<!\S)\S*/tmp\.\w+", self.text)
        stem = re.search(r"(?<![\w.-])[\w.-]{2,}(?=XXX)", self.call.source)
        paths = re.findall(r"[\w./-]+", self.text)
        return [path for path in paths if stem and stem[0] in path[:-1]]

    def says_created(self, path: str) -> bool:
        return bool(_SAYS_CREATED.search(self.text[:400])) and path in self.text and not self.failed

    @cached_property
    def proves_new(self) -> bool:
        """For a command that fails if its target is there, as `mkdir` does."""
        source = self.call.source
        if _HIDES_FAILURE.search(source):
            return False
        if self.turn is None:  # Joined by && alone, what follows runs only if this succeeded.
            return "&&" in source and not re.search(r";|\\n|\n", source)
        # A script may go on to succeed after `mkdir` has found its folder there.
        return not (self.failed or _SAYS_IT_EXISTED.search(self.text))
