"""Opens a call layer by layer, until only effects are left."""

from collections.abc import Mapping

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.programs import read_command
from handrail_validators.actions.shell.walker import read_shell
from handrail_validators.actions.sql import read_sql
from handrail_validators.actions.steps import Command, Place, Script, Step
from handrail_validators.actions.tools import read_tool

MAX_DEPTH = 16
_MOST_STEPS = 200_000


class TooComplex(Exception):
    """The call cannot be read within the limits."""


def effects_of(name: str, arguments: Mapping[str, object], place: Place) -> list[Effect]:
    reader = _Reader()
    try:
        for step in read_tool(name, arguments, place):
            reader.follow(step)
    except RecursionError:
        raise TooComplex("its syntax is nested too deeply") from None
    return list(reader.effects)


class _Reader:
    def __init__(self) -> None:
        self.effects: dict[Effect, None] = {}
        self._depth = self._steps = 0

    def follow(self, step: Step) -> None:
        if isinstance(step, Effect):
            self.effects[step] = None
            return
        self._depth += 1
        self._steps += 1
        if self._depth > 2 * MAX_DEPTH:  # A level is a command and the script that it is given.
            raise TooComplex(f"its commands are nested more than {MAX_DEPTH} deep")
        if self._steps > _MOST_STEPS:
            raise TooComplex(f"it would run more than {_MOST_STEPS:,} commands")
        if isinstance(step, Command):
            for inner in read_command(step):
                self.follow(inner)
        else:
            self._open(step)
        self._depth -= 1

    def _open(self, script: Script) -> None:
        text = script.source.text
        if script.source.downloaded:
            safer = "Save it to a file and read it before running it."
            self.follow(Effect("run", "a download unseen", "", "all", Loss.GRAVE, safer))
        elif text is None:
            safer = "Write the command out in full."
            thing = "a command that is only known at run time"
            self.follow(Effect("run", thing, "", "all", Loss.UNKNOWN, safer))
        elif script.language == "sql":
            self.effects |= dict.fromkeys(read_sql(text))
        else:
            read_shell(text, script.place, self.follow)
