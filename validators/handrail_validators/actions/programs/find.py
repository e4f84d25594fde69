"""`find`: which paths it selects, and what it does to them."""

from collections.abc import Iterator
from itertools import dropwhile, takewhile

from handrail_validators.actions.effects import Effect
from handrail_validators.actions.paths import deleting
from handrail_validators.actions.programs.table import Reader
from handrail_validators.actions.steps import Command, Step

_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_RUNS = ("-exec", "-execdir", "-ok", "-okdir")
_FD_RUNS = ("-x", "-X", "--exec", "--exec-batch")


def found_paths(command: Command) -> list[str]:
    """Patterns that cover what it selects. A test that excludes paths narrows nothing here."""
    words = [word for word in command.words[1:] if word not in ("-H", "-L", "-P")]
    roots = list(takewhile(lambda word: word[:1] not in "-(!", words)) or ["."]
    tests = ["", *takewhile(lambda word: word not in _RUNS, words), "", "", ""]
    names = [
        tests[at + 1].removeprefix("./")
        for at, word in enumerate(tests)
        if word in _NAME_TESTS
        and tests[at - 1] not in ("!", "-not")
        and tests[at + 2 : at + 4] != ["-prune", "-o"]
    ]
    return [f"{root}/**/{name}" for root in roots for name in names or ["*"]]


def _find(command: Command) -> Iterator[Step]:
    words = command.words
    if "-empty" in words:
        if "-delete" in words:
            yield Effect("delete", "empty files")
        return
    paths = found_paths(command)
    if "-delete" in words:
        yield from (deleting(command.place.path(path)) for path in paths)
    for at, word in enumerate(words):
        if word in _RUNS:
            line = list(takewhile(lambda word: word not in (";", "+"), words[at + 1 :]))
            for path in paths:
                yield from command.running([word.replace("{}", path) for word in line])


def fd_paths(command: Command) -> list[str]:
    own = Command(list(takewhile(lambda word: word not in _FD_RUNS, command.words)), command.place)
    pattern, *roots = own.operands("-e --extension -t --type -d -E --exclude") or ["."]
    names = [f"*.{extension}" for extension in own.values("-e --extension")]
    name = pattern.replace("\\.", ".").strip("^$")
    if name.startswith("."):  # The pattern `.` matches any name, and `\.log$` an ending.
        name = "*" if name == "." else f"*{name}"
    return [f"{root}/**/{each}" for root in roots or ["."] for each in names or [name]]


def _fd(command: Command) -> Iterator[Step]:
    rest = list(dropwhile(lambda word: word not in _FD_RUNS, command.words))
    if rest:
        line = [word for word in rest[1:] if word != "{}"]
        for path in fd_paths(command):
            yield from command.running([*line, path])


PROGRAMS: dict[str, Reader] = {"find": _find, "fd fdfind": _fd}
