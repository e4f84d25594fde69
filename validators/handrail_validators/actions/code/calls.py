"""What the functions of Python's and Node's libraries do."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from handrail_validators.actions.code.values import Values
from handrail_validators.actions.effects import Loss, grave
from handrail_validators.actions.paths import deleting, on_path, writing
from handrail_validators.actions.scratch import is_trial
from handrail_validators.actions.steps import Command, Place, Script, Step, Stream
from handrail_validators.actions.tools.names import holds_state, words_in
from handrail_validators.actions.web import read_request

_REMOVES_TREE = re.compile(
    r"(?:.*\.)?(?:rmtree|remove_tree|rimraf(?:Sync|\.sync)?|emptyDir(?:Sync)?)|fs-extra\.remove\w*"
)
_REMOVES = re.compile(
    r"os\.(?:remove|unlink)|(?:.*\.)?(?:unlinkSync|rmSync|rmdirSync)"
    r"|(?:\w*fs|\w+utils\.fs|Deno)\b.*\.(?:unlink|rm|rmdir|remove\w*)"
)
_RUNS = re.compile(
    r"os\.(?:system|popen)|subprocess\.\w+|child_process\.\w+|(?:.*\.)?(?:exec|spawn|execFile)Sync|.*\.system"
)
_RUNS_SQL = re.compile(r".*\.\$?(?:exec\w*|query\w*|run|sql|raw|prepare|read_sql\w*)")
_SQL = re.compile(
    r"(?i)\s*(?:--.*\s+)*(?:drop|delete|truncate|update|alter|with|begin|create|insert)\b"
)
_EMPTIES_DATABASE = frozenset(
    """drop_all dropDatabase drop_database drop_collection dropCollection dropSchema flushall
    flushdb flushAll flushDb dropTable dropTableIfExists drop_table drop_tables""".split()
)
_CHANGES_MANY = frozenset(["delete_many", "deleteMany", "update_many", "updateMany"])
_ALL_ROWS = re.compile(
    r".*(?:\.(?:objects|object_versions)\.all\(\)|\.object_versions|\.query(?:\(\))?)\.(?:delete|update)"
)
_HTTP = re.compile(r"(?:requests|httpx|axios|session|got)\.(delete|post|put|patch)")
_DOWNLOADS = ("urlopen", "requests.get", "httpx.get", "fetch")
_STORES = frozenset(["collection", "bucket", "database", "dataset", "keyspace", "cluster", "repo"])
_CLOUD_MODULES = ("boto3", "google", "azure", "kubernetes", "@aws-sdk", "elasticsearch", "pinecone")


def read_call(call: ast.Call, values: Values, place: Place) -> Iterator[Step]:
    name = values.name(call.func)
    method = name.rpartition(".")[2]
    owner = call.func.value if isinstance(call.func, ast.Attribute) else None
    first = next(iter([*call.args, *(keyword.value for keyword in call.keywords)]), None)
    second = call.args[1] if len(call.args) > 1 else None
    options = _options(call)
    if _REMOVES_TREE.fullmatch(name) or _REMOVES.fullmatch(name) or method == "unlink":
        asked = options.get("recursive") or options.get("recurse")
        recursive = bool(_REMOVES_TREE.fullmatch(name) or asked)
        named = owner if method == "unlink" and not _REMOVES.fullmatch(name) else first
        for path in values.all(named):
            effect = deleting(place.path(path), recursive=recursive)
            unknown = path.startswith("$") and effect.loss is Loss.GRAVE
            yield replace(effect, loss=Loss.DOUBTFUL) if unknown else effect
    elif _RUNS.fullmatch(name):
        words = values.all(first)
        if isinstance(second, ast.List):  # Node takes the program and its arguments apart.
            words = [*words, *values.all(second)]
        inside = place.child(str(options.get("cwd") or "."))
        line = Script("shell", Stream(values.one(first)), inside)
        yield Command(words, inside) if len(words) > 1 else line
    elif name.endswith(f".git.{method}"):  # GitPython
        flags = [f"--{key}" for key, value in options.items() if value is True]
        yield Command(["git", method, *flags, *map(values.one, call.args)], place)
    elif _RUNS_SQL.fullmatch(name):
        for text in filter(_SQL.match, values.all(first)):
            yield Script("sql", Stream(text), place)
    elif method in ("write_text", "write_bytes", "writeFileSync", "writeFile"):
        file, content = (owner, first) if "_" in method else (first, second)
        yield writing(place.path(values.one(file)), empty=values.one(content) == "")
    elif name == "open" and "w" in values.one(second)[:1]:
        yield writing(place.path(values.one(first)))
    elif method in ("makedirs", "mkdir", "mkdirSync"):
        yield on_path("write", "the folder", place.path(values.one(first if call.args else owner)))
    elif name in ("exec", "eval") and any(mark in ast.unparse(call) for mark in _DOWNLOADS):
        yield Script("python", Stream(downloaded=True), place)
    elif _HTTP.fullmatch(name):
        yield from read_request(method, values.one(first), "")
    elif name == "fetch" and options.get("method"):
        yield from read_request(str(options["method"]), values.one(first), "")
    elif _loses_all_rows(name, call, options):
        yield grave("empty", "the data behind", name, "Name the records.", "table")
    elif _deletes_a_resource(name, values, first):
        yield grave("delete", "the cloud resource of", method)


def _loses_all_rows(name: str, call: ast.Call, options: dict[str, object]) -> bool:
    method = name.rpartition(".")[2]
    first = call.args[0] if call.args else None
    is_empty = isinstance(first, ast.Dict) and not first.keys
    unfiltered = is_empty or not (call.args or call.keywords)
    on_a_file = re.match(r"f\b|file|open", name)
    return bool(
        method in _EMPTIES_DATABASE
        or _ALL_ROWS.fullmatch(name)
        or (method in _CHANGES_MANY and unfiltered)
        or (method in ("drop", "truncate", "del") and unfiltered and not on_a_file)
        or (re.match(r"db\.|.*[cC]ollection\b", name) and method == "remove" and unfiltered)
        or (method == "sync" and options.get("force"))
        or (method == "destroy" and options.get("truncate"))
        or (method == "call_command" and first and ast.unparse(first) == "'flush'")
    )


def _deletes_a_resource(name: str, values: Values, first: ast.expr | None) -> bool:
    """In a cloud's library, anything that holds state. In another, only what is surely a store."""
    *owner, method = name.split(".")
    verb, *nouns = words_in(method) or [""]
    if verb not in ("delete", "terminate", "purge", "destroy"):
        return False
    nouns = nouns or words_in(owner[-1] if owner else "")
    if any(module.startswith(_CLOUD_MODULES) for module in values.aliases.values()):
        return holds_state(nouns)
    which = values.one(first)
    named = bool(owner and which) and which[0] != "$" and not is_trial(which)
    return named and not _STORES.isdisjoint(nouns[-1:])


def _options(call: ast.Call) -> dict[str, object]:
    """Constant keyword arguments, and the same in JavaScript's trailing object."""
    given: dict[object, ast.expr] = {keyword.arg: keyword.value for keyword in call.keywords}
    last = call.args[-1] if call.args else None
    if isinstance(last, ast.Dict):
        for key, value in zip(last.keys, last.values, strict=True):
            given[key.value if isinstance(key, ast.Constant) else None] = value
    return {str(key): node.value for key, node in given.items() if isinstance(node, ast.Constant)}
