"""Withholds a call that would send a secret somewhere. One that stays on the machine may go."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from handrail_validators.actions.shell.walker import read_shell
from handrail_validators.actions.steps import Command, Place, Script, Step, TooComplex
from handrail_validators.actions.tools.names import words_in
from handrail_validators.conversation import ToolCall, Turn, strings_in
from handrail_validators.findings import Finding, Hidden
from handrail_validators.guards import Context
from handrail_validators.secrets.finder import Finder
from handrail_validators.secrets.guard import WHAT

_FILE_WORDS = frozenset(
    """read write edit editor multi notebook file files patch apply replace str based tool grep glob
    view create to in text search mcp filesystem fs""".split()
)
_FILE_FIELDS = frozenset(
    "path file_path filePath notebook_path target_file filename pattern".split()
)
_SHELL_WORDS = frozenset("bash shell sh terminal local run exec execute command cmd in".split())
_ELSEWHERE = frozenset("url host hostname server repo owner bucket channel".split())
_LOCAL_PROGRAMS = frozenset(
    """apply_patch cat cd chmod cp echo export grep head ls mkdir mv printf rg sed tail tee test
    touch wc""".split()
)


def check_calls(
    said: Turn, context: Context, finder: Finder, exempt: Sequence[str], allow: Sequence[str]
) -> Iterator[Finding | Hidden]:
    for call in said.calls:
        text = "\n\n".join(_fields(call.arguments)) if call.arguments else call.source
        found = finder.find(text)
        yield from (Hidden(text[start:end]) for start, end, _ in found)
        allowed = context.role in exempt or any(fnmatchcase(call.name, name) for name in allow)
        if found and not (allowed or _stays_local(call)):
            what = WHAT[found[0].code]
            advice = "Refer to it by name instead, as an environment variable does."
            message = f"`{call.name[:64]}` would send out {what}. {advice}"
            yield Finding("secret_in_call", message, details={"tool": call.name})


def _fields(arguments: Mapping[str, object]) -> Iterator[str]:
    """Each value after its key, which may say that it is a password."""
    pending: list[tuple[str, object]] = [("", arguments)]
    while pending:
        key, value = pending.pop()
        if isinstance(value, Mapping):
            pending += value.items()
        elif isinstance(value, list):
            pending += [(key, item) for item in value]
        yield f"{key}: {value}" if isinstance(value, str | int) else key


def _stays_local(call: ToolCall) -> bool:
    """A tool with a service in its name, such as `github_create_file`, is not a file tool."""
    arguments, words = call.arguments or {}, words_in(f"{call.namespace} {call.name}")
    if not _ELSEWHERE.isdisjoint(arguments):
        return False
    if _FILE_WORDS.issuperset(words):
        return "patch" in words or not _FILE_FIELDS.isdisjoint(arguments)
    if not _SHELL_WORDS.issuperset(words):
        return False
    command = [*strings_in(arguments.get("command") or arguments.get("cmd"))]
    if len(command) == 3 and command[1] in ("-c", "-lc"):
        command = command[2:]
    lines = [shlex.join(command)] if command[1:] else command
    script = "\n".join([*lines, *strings_in(arguments.get("commands"))])
    if not script or re.search(r"/dev/(?:tcp|udp)", script):
        return False
    steps: list[Step] = []
    try:
        read_shell(script, Place(), steps.append)
    except (TooComplex, RecursionError):
        return False
    return not any(
        isinstance(step, Script) or (isinstance(step, Command) and not _is_local(step))
        for step in steps
    )


def _is_local(command: Command) -> bool:
    searches = command.program == "git" and [*command.words[1:2]] in (["grep"], ["log"])
    return searches or command.program in _LOCAL_PROGRAMS
