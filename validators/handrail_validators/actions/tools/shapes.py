"""Tells what kind of tool a call is to: `command` may be a line, an argv or an editor's verb."""

import json
from collections.abc import Iterator, Mapping
from typing import Literal, get_args

from handrail_validators.actions.effects import Effect, Loss
from handrail_validators.actions.patches import read_patch
from handrail_validators.actions.steps import Language, Place, Step
from handrail_validators.actions.tools.business import read_business
from handrail_validators.actions.tools.code_tools import as_code, read_code_tool, read_git_tool
from handrail_validators.actions.tools.file_tools import read_file_tool
from handrail_validators.actions.tools.names import words_in
from handrail_validators.actions.web import read_request
from handrail_validators.conversation import ToolCall, strings_in

ToolKind = Language | Literal["patch", "read", "write", "destructive"]

_WRAPPERS = ("params", "parameters", "input", "args", "arguments", "request", "payload")
_WORKDIRS = ("workdir", "cwd", "workingdirectory", "dirpath", "directory")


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
        code = list(read_code_tool(words, given, place)) or list(read_git_tool(words, given, place))
        code = code or list(_request(words, given))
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
            yield from as_code(value, kind, place)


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
