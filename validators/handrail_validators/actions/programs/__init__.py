"""What programs do, a file to a family. A program that is not listed is taken to be harmless."""

from collections.abc import Iterable

from handrail_validators.actions.programs import databases, files, find, git, wrappers
from handrail_validators.actions.programs.table import Reader
from handrail_validators.actions.steps import Command, Script, Step, Stream

_READERS: dict[str, Reader] = {
    name: reader
    for family in (wrappers, files, find, git, databases)
    for names, reader in family.PROGRAMS.items()
    for name in names.split()
}


def read_command(command: Command) -> Iterable[Step]:
    if script := command.place.files.get(command.place.path(command.words[0])):
        return [Script("shell", script, command.place.child())]
    if command.words[0].startswith("$") and len(command.words) == 1 and "/" not in command.words[0]:
        return [Script("shell", Stream(), command.place)]
    reader = _READERS.get(command.program)
    if reader is None or (command.words[1:2] in (["--help"], ["--version"])):
        return ()
    return reader(command)
