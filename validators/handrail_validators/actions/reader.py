"""Opens a call layer by layer, until only effects are left."""

from collections.abc import Iterable

from handrail_validators.actions.code.javascript import read_javascript
from handrail_validators.actions.code.python import read_python
from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.programs import read_command
from handrail_validators.actions.shell.walker import read_shell
from handrail_validators.actions.sql import read_sql
from handrail_validators.actions.steps import Command, Script, Step, TooComplex
from handrail_validators.actions.windows import read_windows, windows_language

MAX_DEPTH = 16
_MOST_STEPS = 200_000
_MOST_CHARACTERS = 32_000_000


def effects_of(steps: Iterable[Step]) -> list[Effect]:
    reader = _Reader()
    try:
        for step in steps:
            reader.follow(step)
    except RecursionError:
        raise TooComplex("its syntax is nested too deeply") from None
    return list(reader.effects)


class _Reader:
    def __init__(self) -> None:
        self.effects: dict[Effect, None] = {}
        self._depth = self._steps = self._characters = 0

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
        else:
            self._read(text, script)

    def _read(self, text: str, script: Script) -> None:
        self._characters += len(text)
        if self._characters > _MOST_CHARACTERS:
            raise TooComplex(f"it expands to more than {_MOST_CHARACTERS:,} characters")
        language = (
            windows_language(text) or "shell" if script.language == "shell" else script.language
        )
        steps: Iterable[Step] = ()
        if language == "shell" or (text.startswith("$(") and text.endswith(")")):
            read_shell(text, script.place, self.follow)
        elif language == "sql":
            steps = read_sql(text)
        elif language in ("python", "javascript"):
            steps = (read_python if language == "python" else read_javascript)(text, script.place)
        else:
            steps = read_windows(text, script.place, cmd=language == "cmd")
        for step in steps:
            self.follow(step)
