"""Programs that delete, replace or open up files."""

import posixpath
from collections.abc import Iterator

from handrail_validators.actions.effects import TEMPORARY, Effect, Loss, Verb
from handrail_validators.actions.patches import read_patch
from handrail_validators.actions.paths import deleting, is_system, on_path, writing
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
        yield on_path("write", "the folder", target)
    else:
        yield writing(target, empty=sources == ["/dev/null"])
    if command.program == "mv":
        into = len(sources) > 1 or command.operands()[-1].endswith("/")
        for source in sources:
            moved = f"{target}/{posixpath.basename(source)}" if into else target
            yield Effect("move", "a path to", moved, kind="path", origin=source)
    if content := command.place.files.get(sources[0]):
        for path in (target, f"{target}/{posixpath.basename(sources[0])}"):
            command.place.files.write(path, content)


def _tee(command: Command) -> Iterator[Step]:
    append = command.has("-a --append")
    for path in _paths(command):
        command.place.files.write(path, command.stdin or Stream(), append=append)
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
            yield on_path("permit", "everything in", path, "all", Loss.GRAVE, safer)
        else:
            yield on_path("permit", "the file", path)


def _make_folder(command: Command) -> Iterator[Step]:
    """Only without -p does its success show that the folder was new."""
    verb: Verb = "write" if command.has("-p --parents") else "create"
    return (on_path(verb, "the folder", path) for path in _paths(command, "-m"))


def _edit_in_place(command: Command) -> Iterator[Step]:
    if command.has("-i --in-place") or any(word.startswith("-i") for word in command.words):
        names = _paths(command, "-e -f")[not command.has("-e -f") :]
        yield from (on_path("write", "the file", path) for path in names)


def _patch(command: Command) -> Iterator[Step]:
    patch = " ".join(command.operands()) or (command.stdin and command.stdin.text)
    return read_patch(patch or "", command.place)


def _make_key(command: Command) -> Iterator[Step]:
    """It asks before it overwrites a key, unless the answer is piped in."""
    for name in command.values("-f") if not command.has("-l -y -R -F -p") else ():
        yield writing(command.place.path(name), append=command.stdin is None)


PROGRAMS: dict[str, Reader] = {
    "rm unlink shred srm rimraf del-cli": _remove,
    "cp mv install": _copy,
    "tee": _tee,
    "truncate": _truncate,
    "dd": _dd,
    "mkdir": _make_folder,
    "mktemp": lambda _: [Effect("create", TEMPORARY)],
    "sed": _edit_in_place,
    "ssh-keygen": _make_key,
    "apply_patch applypatch": _patch,
    "chmod chown chgrp": _permit,
}
