"""Lists the public surface of the Handrail that is imported, one fact a line.

`surface.json` is what this prints with a checkout of c959a1e first on the path:

    PYTHONPATH=$OLD/proxy:$OLD/validators:tests python -m released.surface

It is never edited. Later versions may add facts, and may not take any away.
"""

import ast
import inspect
import json
import re
import tempfile
from pathlib import Path
from typing import Literal, get_args, get_origin

from fastapi.routing import iter_route_contexts
from prometheus_client.metrics import MetricWrapperBase
from typer.main import get_command

import handrail
import handrail_validators
from handrail.cli import app
from handrail.policy.cases import Cases
from handrail.policy.config import Config, ConfigSettings
from handrail.policy.model import Policy
from handrail.server.app import App
from handrail.server.telemetry.metrics import Metrics
from handrail.server.worker import Worker
from rig.home import Home, hashed

# Codes are plain strings, made in many ways, so the release's are named here.
FINDING_CODES = """
audio_output card_number carried_forward credential cycle destructive dynamic early_answer echo
empty_promise endless_thanks false_quotation forbidden guard_error iban invalid_answer
invalid_arguments later_figures national_id needs_approval other_version out_of_calls out_of_order
out_of_rounds out_of_steps over_budget pattern private_key protected read_only repaired
repeated_call risky scale_error secret_in_call several_sources stale_passage took_users_role
undeclared_tool unfinished_call unfounded_success unknown_document unknown_page unknown_section
unknown_source unknown_version unreadable unsourced_figure unsupported_claim unsupported_figure
unusable_schema validation_failed version_not_in_force wrong_result
""".split()

# The members that docs/library.md names, besides each class's own parameters.
MEMBERS = {
    "Conversation": ["question", "evidence"],
    "Library": ["scope"],
    "Segment": ["text", "prose", "code", "start", "edit"],
    "TextGuard": ["held_from", "feed", "flush"],
    "ToolCall": ["arguments"],
}


def commands(command=None, name="handrail"):
    command = command or get_command(app)
    yield name
    arguments = [given for given in command.params if given.param_type_name == "argument"]
    for place, argument in enumerate(arguments, 1):
        yield f"{name} takes argument {place}"
        if argument.nargs == -1:
            yield f"{name} takes more arguments"
    for option in command.params:
        if option not in arguments:
            yield from _option(name, option)
    for word, below in getattr(command, "commands", {}).items():
        yield from commands(below, f"{name} {word}")


def _option(command, option):
    for flag in [*option.opts, *option.secondary_opts]:
        yield f"{command} {flag}" if option.is_flag else f"{command} {flag} VALUE"
        if option.multiple:
            yield f"{command} {flag} may be repeated"
        if get_origin(option.type_descriptor.annotation) is Literal:
            for choice in get_args(option.type_descriptor.annotation):
                yield f"{command} {flag} {choice}"


def command_demands(command=None, name="handrail"):
    """What must be given. Of these, a later version may have fewer, but no more."""
    command = command or get_command(app)
    for place, given in enumerate(command.params, 1):
        if given.required and given.param_type_name == "argument":
            yield f"{name}: argument {place}"
        elif given.required:
            yield f"{name}: {given.opts[0]}"
    for word, below in getattr(command, "commands", {}).items():
        yield from command_demands(below, f"{name} {word}")


def routes():
    with tempfile.TemporaryDirectory() as folder:
        upstreams = {"main": {"api": "openai", "base_url": "http://127.0.0.1:9/v1"}}
        admins = [{"key": hashed("boss"), "name": "boss"}]
        home = Home(Path(folder), upstreams=upstreams, admins=admins)
        home.tenant("acme")
        worker = Worker(Config.load(home.config))
        served = App(worker)
        worker.database.close()
    for path in served._ways:
        yield f"POST {path}"
    yield from _routes_in(served._side.routes)
    for path, operations in served._side.openapi()["paths"].items():
        for method, operation in operations.items():
            route = f"{method.upper()} {_unnamed(path)}"
            yield route
            for parameter in operation.get("parameters", ()):
                if parameter["in"] == "query":
                    yield f"{route}?{parameter['name']}"


def _routes_in(listed):
    for route in iter_route_contexts(listed):
        for method in route.methods:
            yield f"{method} {_unnamed(route.path)}"


def _unnamed(path):
    """What a path's parameter is called makes no difference to a client."""
    return re.sub(r"\{[^}]*\}", "{}", path)


def settings(model):
    """Each key by its path, with the types and values that it allows."""
    schema = model.model_json_schema()
    return _keys(schema, schema.get("$defs", {}), "", ())


def _keys(schema, definitions, path, within):
    if "$ref" in schema:
        name = schema["$ref"].rpartition("/")[2]
        if name not in within:
            yield from _keys(definitions[name], definitions, path, (*within, name))
        return
    if "const" in schema:
        yield f"{path} = {json.dumps(schema['const'])}"
    elif "enum" in schema:
        yield from (f"{path} = {json.dumps(value)}" for value in schema["enum"])
    elif "type" in schema and path:
        yield f"{path}: {schema['type']}"
    below = [(path, choice) for choice in schema.get("anyOf", []) + schema.get("oneOf", [])]
    for key, value in schema.get("properties", {}).items():
        key_path = f"{path}.{key}".lstrip(".")
        yield key_path
        below.append((key_path, value))
    for keyword, step in [("items", "[]"), ("additionalProperties", ".*")]:
        if isinstance(schema.get(keyword), dict):
            below.append((path + step, schema[keyword]))
    for inner_path, inner in below:
        yield from _keys(inner, definitions, inner_path, within)


def metrics():
    for metric in vars(Metrics()).values():
        if isinstance(metric, MetricWrapperBase):
            (family,) = metric.describe()
            yield f"{family.type} {family.name}"
            yield from (f"{family.type} {family.name} by {label}" for label in metric._labelnames)


def finding_codes():
    """Those that some source file spells out, wherever it is. The demo only repeats them."""
    strings = set()
    for package in (handrail, handrail_validators):
        root = Path(package.__file__).parent
        for file in root.rglob("*.py"):
            if "demo" not in file.relative_to(root).parts:
                strings.update(_made(ast.parse(file.read_bytes())))
    return strings.intersection(FINDING_CODES)


def _made(node):
    """Its constants, but for keys and those compared with: they only ask after a code."""
    if isinstance(node, ast.Constant):
        yield node.value
    elif not isinstance(node, ast.Compare):
        for inner in node.values if isinstance(node, ast.Dict) else ast.iter_child_nodes(node):
            yield from _made(inner)


def python_names():
    yield from handrail_validators.__all__
    for name, members in MEMBERS.items():
        owner = getattr(handrail_validators, name)
        yield from (f"{name}.{member}" for member in members if hasattr(owner, member))
    yield from (f"guardrails.{name}" for name in _guardrails_classes())


def signatures():
    """Of each documented class, function and method."""
    found = {}
    for name in handrail_validators.__all__:
        owner = getattr(handrail_validators, name)
        if name != "TextGuard":
            found[name] = owner
        for member in MEMBERS.get(name, ()):
            if inspect.isfunction(getattr(owner, member, None)):
                found[f"{name}.{member}"] = getattr(owner, member)
    for name, definition in _guardrails_classes().items():
        for method in definition.body:
            if getattr(method, "name", "") == "__init__":
                found[f"guardrails.{name}"] = _without_body(method)
    return {name: inspect.signature(function) for name, function in found.items()}


def _guardrails_classes():
    """Read from the source, since importing the module takes an extra."""
    source = Path(handrail_validators.__file__).with_name("guardrails.py").read_bytes()
    return {node.name: node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)}


def _without_body(function):
    for node in ast.walk(function.args):
        if isinstance(node, ast.arg):
            node.annotation = None
    return eval(f"lambda {ast.unparse(function.args)}: None")


def describe(signature):
    return [
        {"name": given.name, "kind": given.kind.name, "required": given.default is given.empty}
        for given in signature.parameters.values()
    ]


PARTS = {
    "commands": commands,
    "routes": routes,
    "configuration": lambda: settings(ConfigSettings),
    "policy": lambda: settings(Policy),
    "policy cases": lambda: settings(Cases),
    "metrics": metrics,
    "finding codes": finding_codes,
    "python names": python_names,
}

if __name__ == "__main__":
    surface = {part: sorted(set(collect())) for part, collect in PARTS.items()}
    surface["command demands"] = sorted(command_demands())
    surface["signatures"] = {name: describe(found) for name, found in signatures().items()}
    print(json.dumps(surface, indent=1))
