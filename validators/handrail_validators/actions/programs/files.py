"""Programs that delete, replace or open up files."""

import posixpath
from collections.abc import Iterator

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.paths import deleting, is_system, writing
from handrail_validators.actions.programs.table import Reader
from handrail_validators.actions.steps import Command, Step, Stream


def _paths(command: Command, valued: str = "") -> list[str]:
    return [command.place.path(name) for name in command.operands(valued) if name]


def _remove(command: Command) -> Iterator[Step]:
    recursive = command.program in ("rimraf", "del-cli") or command.has("-r -R --recursive")
    for path in _paths(command, "-n -s" if command.program == "shred" else ""):
        if command.program == "shred" and path.startswith("/dev/"):
            yield writing(path)
        else:
            yield deleting(path, recursive=recursive)


def _copy(command: Command) -> Iterator[Step]:
    *sources, target = _paths(command, "-m -o -g -S") or [""]
    if not sources or command.has("-n --no-clobber -t"):
        return
    if command.program == "mv" and target == "/dev/null":
        yield from (deleting(source, recursive=True) for source in sources)
    elif command.operands()[-1].endswith("/"):
        yield Effect("write", "the folder", target)
    else:
        yield writing(target, empty=sources == ["/dev/null"])
    if content := command.place.files.get(sources[0]):
        for path in (target, f"{target}/{posixpath.basename(sources[0])}"):
            command.place.write(path, content)


def _tee(command: Command) -> Iterator[Step]:
    append = command.has("-a --append")
    for path in _paths(command):
        command.place.write(path, command.stdin or Stream(), append=append)
        yield writing(path, append=append)


def _truncate(command: Command) -> Iterator[Step]:
    empty = command.values("-s --size") == ["0"]
    return (writing(path, empty=empty) for path in _paths(command, "-s --size -r"))


def _dd(command: Command) -> Iterator[Step]:
    for word in command.words:
        if word.startswith("of="):
            yield writing(command.place.path(word[3:]))


def _permit(command: Command) -> Iterator[Step]:
    mode, *names = command.operands() or [""]
    recursive = command.has("-R --recursive")
    for path in map(command.place.path, names):
        wide = recursive or "*" in path
        reckless = mode.lstrip("0") in ("777", "", "a+rwx", "a-rwx")
        if (is_system(path) and (wide or reckless)) or (recursive and reckless):
            safer = "Change only the files that need it, by name."
            yield Effect("permit", "everything in", path, "all", Loss.GRAVE, safer)
        else:
            yield Effect("permit", "the file", path)


PROGRAMS: dict[str, Reader] = {
    "rm unlink shred srm rimraf del-cli": _remove,
    "cp mv install": _copy,
    "tee": _tee,
    "truncate": _truncate,
    "dd": _dd,
    "chmod chown chgrp": _permit,
}
