"""Tells what kind of tool a call is to: `command` may be a line, an argv or an editor's verb."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Literal, cast, get_args

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.patches import read_patch
from handrail_validators.actions.steps import Command, Language, Place, Script, Step, Stream
from handrail_validators.actions.tools.business import read_business
from handrail_validators.actions.tools.file_tools import read_file_tool
from handrail_validators.actions.tools.names import words_in
from handrail_validators.actions.web import read_request
from handrail_validators.conversation import ToolCall, strings_in

ToolKind = Language | Literal["patch", "read", "write", "destructive"]

_LANGUAGES: dict[str, Language] = {
    name: cast(Language, language)
    for language, names in {
        "sql": """sql db database postgres postgresql pg psql mysql sqlite mssql bigquery snowflake
            duckdb clickhouse redshift athena migration cql cypher neo4j oracle""",
        "python": "python python3 ipython py jupyter notebook cell",
        "javascript": "javascript js node nodejs typescript mongosh",
        "powershell": "powershell pwsh",
        "shell": "bash sh zsh shell terminal command console ssh cli",
    }.items()
    for name in names.split()
}
_ONLY_LOOKS = frozenset(
    ["checker", "check", "validate", "lint", "format", "explain", "search", "edit"]
)
_WRAPPERS = ("params", "parameters", "input", "args", "arguments", "request", "payload")
_TYPED = ("argv", "args", "chars", "keys", "keystrokes")
_WORKDIRS = ("workdir", "cwd", "workingdirectory", "dirpath", "directory")
_SQL_OPENING = re.compile(
    r"(?i)\s*(?:(?:drop|alter) (?:table|database|schema)|delete from"
    r"|truncate table|update \S+ set) "
)
_PROGRAMS = frozenset(
    ["git", "kubectl", "docker", "aws", "gcloud", "az", "helm", "terraform", "gh"]
)


def read_tool(
    call: ToolCall, place: Place, description: str = "", declared: ToolKind | None = None
) -> Iterator[Step]:
    arguments = call.arguments or {}
    if len(arguments) == 1 and isinstance(wrapped := next(iter(arguments.values())), dict):
        arguments = wrapped if next(iter(arguments)) in _WRAPPERS else arguments
    given = {key.lower().replace("_", ""): value for key, value in arguments.items()}
    words = words_in(call.name)
    place = place.child(next((v for key in _WORKDIRS if isinstance(v := given.get(key), str)), "."))
    inner = given.get("toolname") if call.name == "use_mcp_tool" else None
    if declared:
        yield from _as_declared(declared, call, place)
    elif isinstance(inner, str):
        source = given.get("arguments")
        yield from read_tool(
            ToolCall(inner, source if isinstance(source, str) else json.dumps(source)), place
        )
    elif (steps := read_file_tool(words, given, place)) is not None:
        yield from steps
    else:
        code = list(_code(words, given, place)) or list(_request(words, given))
        yield from code or read_business(call.name, description, arguments)


def _as_declared(kind: ToolKind, call: ToolCall, place: Place) -> Iterator[Step]:
    texts = [value for key, value in (call.arguments or {}).items() if key != "description"]
    if kind == "destructive":
        yield Effect("run", "the destructive tool", call.name, "all", Loss.GRAVE)
    elif kind == "read" or kind == "write":
        yield Effect(kind, "the tool", call.name)
    elif kind == "patch":
        yield from read_patch("\n".join(strings_in(texts)), place)
    elif kind in get_args(Language):
        for value in texts:
            yield from _script(value, kind, place)


def _code(words: list[str], given: Mapping[str, object], place: Place) -> Iterator[Step]:
    stated = [*words_in(str(given.get("language") or given.get("shell") or "")), *words]
    language = next((_LANGUAGES[word] for word in stated if word in _LANGUAGES), None)
    shell: Language = "powershell" if language == "powershell" else "shell"
    shell = "cmd" if "cmd" in words_in(str(given.get("shell"))) else shell
    looks = bool(_ONLY_LOOKS.intersection(words))
    for key, value in given.items():
        if key in ("sql", "statement", "statements", "sqlstatements", "sqlquery", "querystring"):
            if not looks:
                yield from (Script("sql", Stream(text), place) for text in strings_in(value))
        elif key.endswith(("command", "cmd", "commandline")) or key in _TYPED:
            program = next(iter(_PROGRAMS.intersection(words)), None)
            if key == "args" and not program:
                continue
            if key == "command" and isinstance(extra := given.get("args"), list):
                value = [value, *extra] if isinstance(value, str) and " " not in value else value
            if (
                program
                and isinstance(value, str)
                and not value.startswith(program)
                and " " in value
            ):
                value = f"{program} {value}"
            elif program and isinstance(value, list) and value[:1] != [program]:
                value = [program, *value]
            if language or not (isinstance(value, str) and value.isidentifier()):
                yield from _script(value, shell, place)
            if isinstance(value, str) and (language == "sql" or _SQL_OPENING.match(value)):
                yield Script("sql", Stream(value), place)
        elif key == "commands":
            for item in value if isinstance(value, list) else [value]:
                yield from _script(item, shell, place)
        elif key in ("code", "script", "input", "query", "source", "text") and isinstance(
            value, str
        ):
            runs = {"run", "execute", "exec", "interpreter", "repl", "eval", "query"} & set(words)
            guess = "sql" if _SQL_OPENING.match(value) else "python" if key == "code" else None
            if not looks and (chosen := language or (guess if runs else None)):
                yield Script(cast(Language, chosen), Stream(value), place)


def _script(value: object, language: Language, place: Place) -> Iterator[Step]:
    if isinstance(value, str):
        yield Script(language, Stream(value), place)
    elif isinstance(value, list) and (len(value) == 1 or language != "shell"):
        yield from _script(" ".join(map(str, value)), language, place)
    elif isinstance(value, list) and value:
        yield Command([str(word) for word in value], place)
    elif isinstance(value, dict):
        extra, line = value.get("args"), value.get("command")
        yield from _script([line, *extra] if isinstance(extra, list) else line, language, place)


def _request(words: list[str], given: Mapping[str, object]) -> Iterator[Step]:
    url = next(
        (
            v
            for k in ("url", "uri", "endpoint", "path", "input")
            if isinstance(v := given.get(k), str)
        ),
        "",
    )
    named = next(
        (word for word in words if word in ("get", "post", "put", "patch", "delete")), None
    )
    nested = (value.get("method") for value in given.values() if isinstance(value, dict))
    method = (
        given.get("method")
        or next(filter(None, nested), None)
        or given.get("httpmethod")
        or given.get("verb")
        or named
    )
    body = json.dumps(
        [given.get(key) for key in ("body", "data", "json", "query") if given.get(key)]
    )
    generic = {"request", "requests", "http", "api", "rest", "fetch", "graphql"}.intersection(words)
    if "graphql" in words or (generic and isinstance(method, str) and "/" in url):
        yield from read_request(str(method or "POST"), url, body)
