"""Withholds a call that would send a secret somewhere. One that stays on the machine may go."""

import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase

from handrail_validators.actions.shell.walker import read_shell
from handrail_validators.actions.steps import Command, Place, Script, Step
from handrail_validators.actions.tools.names import words_in
from handrail_validators.conversation import ToolCall, Turn, strings_in
from handrail_validators.findings import Finding, Hidden
from handrail_validators.guards import Context
from handrail_validators.secrets.finder import Finder
from handrail_validators.secrets.guard import WHAT

_FILE_WORDS = frozenset(
    """read write edit editor multi notebook file files patch apply replace str based tool grep glob
    view create to in text""".split()
)
_LOCAL_PROGRAMS = frozenset(
    "cat cd chmod cp echo export grep head ls mkdir mv printf rg sed tail tee test touch wc".split()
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
            yield Finding("secret_in_call", f"`{call.name[:64]}` would send out {what}. {advice}")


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
    arguments = call.arguments or {}
    if _FILE_WORDS.issuperset(words_in(call.name)) and not call.namespace:
        return not {"url", "repo", "owner", "bucket", "channel"} & arguments.keys()
    command = [*strings_in(arguments.get("command") or arguments.get("cmd"))]
    if not command or re.search(r"/dev/(?:tcp|udp)", command[-1]):
        return False
    is_script = len(command) == 1 or (len(command) == 3 and command[1] in ("-c", "-lc"))
    steps: list[Step] = []
    read_shell(command[-1] if is_script else " ".join(command), Place(), steps.append)
    return not any(
        isinstance(step, Script)
        or (isinstance(step, Command) and step.program not in _LOCAL_PROGRAMS)
        for step in steps
    )
