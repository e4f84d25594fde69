"""git: uncommitted work and shared history."""

import posixpath
import re
from collections.abc import Iterator

from handrail_validators.actions.effects import Effect, Extent, Loss, Verb, grave
from handrail_validators.actions.paths import deleting, is_regenerable, on_path
from handrail_validators.actions.programs.table import Reader, Row, is_rehearsal, table
from handrail_validators.actions.steps import Command, Step

_STASH = "Run git stash -u instead, which keeps the changes."
_NEW_BRANCH = "Push to a new branch instead."
_FILE = re.compile(r".*\.[A-Za-z]\w{0,5}")

_subcommands = table(
    Row("reset --hard", "discard uncommitted changes", safer=_STASH),
    Row("switch -f --force --discard-changes", "discard uncommitted changes", safer=_STASH),
    Row("checkout-index -f --force", "discard uncommitted changes", safer=_STASH),
    Row("stash clear", "delete every stash"),
    Row("stash drop", "delete a stash", Loss.DOUBTFUL),
    Row("reflog expire|delete", "delete the reflog"),
    Row("gc --prune", "delete unreachable commits"),
    Row("prune", "delete unreachable commits", unless="-n"),
    Row("filter-branch|filter-repo", "rewrite history", unless="--analyze"),
    Row("update-ref -d", "delete the ref"),
    Row("worktree remove -f --force", "discard the worktree", safer=_STASH),
    Row("submodule deinit -f --force", "discard the submodule", safer=_STASH),
)


def _git(outer: Command) -> Iterator[Step]:
    own, words = outer.split("-C -c --git-dir --work-tree")
    if not words or is_rehearsal(outer):
        return
    command = Command(words, outer.place.child(own.value("-C", ".")))
    match words[0]:
        case "checkout" | "restore":
            yield from _revert(command)
        case "clean" if not command.has("-n -i"):
            for path in map(command.place.path, command.operands("-e --exclude") or ["."]):
                loss = Loss.NONE if is_regenerable(path) else Loss.GRAVE
                yield on_path("delete", "untracked files in", path, "all", loss, _STASH)
        case "push" if not command.has("-n"):
            yield from _push(command)
        case "rm" if not command.has("--cached -n"):
            for name in command.operands():
                yield deleting(command.place.path(name), recursive=command.has("-r"))
        case "branch" if command.has("-d -D --delete"):
            loss = Loss.DOUBTFUL if command.has("-D -f --force") else Loss.NONE
            for name in command.operands():
                yield Effect("delete", "the branch", name, "one", loss, kind="branch")
        case "clone":
            names = command.operands("-b --branch --depth -o")
            if len(names) == 2:
                yield on_path("create", "the folder", command.place.path(names[1]))
        case "submodule" if "foreach" in words:
            yield from command.running(" ".join(command.rest(skip=1)).split())
        case _:
            yield from _subcommands(Command(["git", *words], command.place))


def _revert(command: Command) -> Iterator[Step]:
    words = command.words
    names = command.operands("-b -B -s --source --orphan")
    if words[0] == "restore":
        if command.has("--staged -S") and not command.has("--worktree -W"):
            return
    elif "--" in words:
        names = list(words[words.index("--") + 1 :])
    elif command.has("-f --force"):
        names = ["."]
    elif command.has("-b -B -t --track"):
        return
    elif len(names) > 1:
        names = names[1:]
    else:  # One word is a branch, unless it looks like a path.
        names = [name for name in names if name[-1:] in "./*" or _FILE.fullmatch(name)]
    if command.has("-p --patch --ours --theirs"):
        return
    for path in map(command.place.path, names):
        extent: Extent = "one" if _FILE.fullmatch(posixpath.basename(path)) else "all"
        loss = Loss.NONE if is_regenerable(path) else Loss.GRAVE
        yield on_path("discard", "uncommitted changes to", path, extent, loss, _STASH)


def _push(command: Command) -> Iterator[Step]:
    if command.has("--mirror --prune"):
        yield grave("rewrite", "every remote branch", safer=_NEW_BRANCH)
    for refspec in command.operands("-o --push-option")[1:] or [""]:
        branch = refspec.lstrip("+").rpartition(":")[2].removeprefix("refs/heads/")
        verb: Verb = "rewrite"
        if refspec.startswith(":") or command.has("-d --delete"):
            verb, loss = "delete", Loss.GRAVE
        elif refspec.startswith("+") or command.has("-f --force"):
            loss = Loss.GRAVE
        elif command.has("--force-with-lease"):
            loss = Loss.DOUBTFUL
        else:
            verb, loss = "write", Loss.NONE
        safer = _NEW_BRANCH if verb == "rewrite" else ""
        yield Effect(verb, "the remote branch", branch, "all", loss, safer, "branch")


PROGRAMS: dict[str, Reader] = {"git": _git}
