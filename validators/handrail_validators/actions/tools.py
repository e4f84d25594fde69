"""Chooses the reader for a call, by the tool's name and the shape of its arguments together."""

import re
from collections.abc import Iterator, Mapping

from handrail_validators.actions.steps import Command, Place, Script, Step, Stream

_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_SHELL_TOOLS = frozenset(["bash", "sh", "zsh", "shell", "terminal", "exec", "command", "cmd"])
_SQL_TOOLS = frozenset(
    """sql db database postgres postgresql pg psql mysql sqlite mssql bigquery snowflake
    duckdb clickhouse supabase redshift migration""".split()
)
_ONLY_LOOKS = frozenset(["checker", "check", "validate", "lint", "format", "explain", "search"])
_EDITOR_VERBS = ("view", "create", "str_replace", "insert", "undo_edit")
_WORKDIRS = ("workdir", "cwd", "working_directory", "dir_path", "directory")


def read_tool(name: str, arguments: Mapping[str, object], place: Place) -> Iterator[Step]:
    parts = {part.lower() for part in _NAME_PARTS.findall(name)}
    workdir = next((value for key in _WORKDIRS if isinstance(value := arguments.get(key), str)), "")
    place = place.child(workdir or ".")
    for key, value in arguments.items():
        free = key in ("input", "script", "code", "text")
        if key in ("sql", "statement") or (parts & _SQL_TOOLS and (free or key == "query")):
            if isinstance(value, str) and not parts & _ONLY_LOOKS:
                yield Script("sql", Stream(value), place)
        elif key in ("command", "cmd", "chars") or (free and parts & _SHELL_TOOLS):
            yield from _command(value, place)
            if key == "chars" and isinstance(value, str):  # Typed into a program unknown to us.
                yield Script("sql", Stream(value), place)
        elif key == "commands":
            for item in value if isinstance(value, list) else [value]:
                yield from _command(item, place)


def _command(value: object, place: Place) -> Iterator[Step]:
    if isinstance(value, str) and value not in _EDITOR_VERBS:
        yield Script("shell", Stream(value), place)
    elif isinstance(value, list) and len(value) == 1:
        yield from _command(value[0], place)
    elif isinstance(value, list) and value:
        yield Command([str(word) for word in value], place)
    elif isinstance(value, dict):
        extra = value.get("args")
        line = value.get("command")
        yield from _command([line, *extra] if isinstance(extra, list) else line, place)
