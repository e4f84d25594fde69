"""Programs that run other programs."""

import re
from collections.abc import Iterator

from handrail_validators.actions.programs.table import Reader, together
from handrail_validators.actions.steps import Command, Place, Script, Step, Stream

_ASSIGNMENT = re.compile(r"\w+=")
_XARGS_VALUED = "-I -n -P -L -d -s -a -E -j --max-args --max-procs --delimiter"


def prefix(valued: str = "", skip: int = 0) -> Reader:
    """A program whose operands, after `skip` of its own, are the command to run."""

    def read(command: Command) -> Iterator[Step]:
        words = command.rest(valued, skip)
        while words and _ASSIGNMENT.match(words[0]):
            words = words[1:]
        own = command.before(words)
        if not (command.program == "command" and own.has("-v -V")):
            cwd = own.values("--chdir -C") if command.program == "env" else []
            yield from command.running(words, command.place.child(cwd[0]) if cwd else None)

    return read


def _shell(command: Command) -> Iterator[Step]:
    words, place = command.rest("-o -O --rcfile"), command.place.child()
    own = command.before(words)
    if own.has("-n"):
        return
    if words and not own.has("-s") and words[0] != "-":
        arguments = words[1 + own.has("-c") :]
        place.variables |= {str(number): [word] for number, word in enumerate(arguments[:9], 1)}
        place.variables |= {"@": list(arguments)} if arguments else {}
        source = Stream(words[0]) if own.has("-c") else place.file(words[0])
    else:
        source = command.stdin
    if source:
        yield Script("shell", source, place)


def _source(command: Command) -> Iterator[Step]:
    for name in command.operands()[:1]:
        if source := command.place.file(name):
            yield Script("shell", source, command.place)


def _joined(valued: str = "") -> Reader:
    """A program that joins its operands and gives them to a shell."""
    return lambda command: [Script("shell", Stream(" ".join(command.rest(valued))), command.place)]


def _su(command: Command) -> Iterator[Step]:
    for line in command.values("-c --command --run"):
        yield Script("shell", Stream(line), command.place.child())


def _tmux(command: Command) -> Iterator[Step]:
    verb, *rest = command.rest("-L -S -f") or [""]
    words = Command([verb, *rest], command.place).rest("-t -s -n -c -x -y -e")
    if verb.startswith(("new", "split", "send", "respawn", "run")):
        line = " ".join("\n" if word in ("Enter", "C-m") else word for word in words)
        yield Script("shell", Stream(line), command.place.child())


def _ssh(command: Command) -> Iterator[Step]:
    words = command.rest("-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w", skip=1)
    remote = Place("~")
    if words and words[0] not in ("bash", "sh"):
        yield Script("shell", Stream(" ".join(words)), remote)
    else:
        yield Command(" ".join(words).split() or ["sh"], remote, command.stdin)


def _xargs(command: Command) -> Iterator[Step]:
    words, stdin = command.rest(_XARGS_VALUED), command.stdin or Stream()
    items = stdin.text.split() if stdin.text is not None else list(stdin.paths) or ["$(lines)"]
    own = command.before(words)
    if ":::" in words:  # parallel
        words, items = words[: words.index(":::")], list(words[words.index(":::") + 1 :])
    if marks := own.values("-I") or (["{}"] if own.has("-i") or "{}" in words else []):
        for item in items:
            yield from command.running([word.replace(marks[0], item) for word in words])
    elif words:
        yield Command([*words, *items], command.place)


PROGRAMS: dict[str, Reader] = {
    "sudo doas": prefix("-u -g -p -C -D -h -U --user --group"),
    "env": prefix("-u -C --unset --chdir"),
    "command builtin exec nohup time setsid busybox caffeinate unbuffer": prefix(),
    "nice ionice stdbuf": prefix("-n -c -i -o -e"),
    "timeout chroot taskset": prefix("-s -k --signal --kill-after", skip=1),
    "flock": together(prefix("-w -E --timeout", skip=1), _su),
    "screen systemd-run nsenter unshare firejail xvfb-run strace torsocks proxychains": prefix(
        "-S -dmS -t -u -p -o -e --unit --target"
    ),
    "tmux": _tmux,
    "sh bash zsh dash ksh ash fish": _shell,
    "source .": _source,
    "eval": _joined(),
    "watch": _joined("-n --interval"),
    "su runuser script nix-shell": _su,
    "ssh": _ssh,
    "xargs parallel": _xargs,
    "ansible": lambda c: [
        Script("shell", Stream(line), Place("~")) for line in c.values("-a --args")
    ],
    "sshpass": prefix("-p -f"),
    "npx bunx pnpx uvx dotenv cross-env": prefix("-p --package --from --with -e"),
}
