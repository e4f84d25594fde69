"""Tools that are known only by their name, description and arguments."""

import re
from collections.abc import Iterator, Mapping
from itertools import takewhile

from handrail_validators.actions.effects import Effect, Kind, Loss, grave
from handrail_validators.actions.tools.names import (
    DESTROYS,
    READS,
    WRITES,
    holds_state,
    is_trivial,
    singular,
    words_in,
)
from handrail_validators.conversation import strings_in

_MOST_RECORDS = 20

_EVERY = frozenset(["all", "every", "everything", "entire"])
_MANY = frozenset(["bulk", "batch", "many", "mass", "multiple"])
_EMPTIES = frozenset(["wipe", "truncate", "nuke", "purge", "empty", "flush", "obliterate"])
_ENDS_THE_NOUN = frozenset("from in by for of on with and to that as".split())
_VERBS = DESTROYS | READS | WRITES
_NOT_NOUNS = _EVERY | _MANY | {"the", "a", "an", "tool", "permanently", "force", "hard", "v1", "v2"}
_FILTERS = frozenset(["filter", "filters", "where", "query", "criteria", "selector", "match", "q"])
_ANYTHING = re.compile(
    r"(?i)\s*(?:|\*+|\*:\*|%|\.\*|all|true|1\s*=\s*1|\{\s*\}|in:anywhere"
    r"|_?id ?(?:(?:!=|<>|is not) ?null|> ?(?:0|-1)|>= ?0))\s*"
)
_UNCONDITIONAL = re.compile(r"(?i)select [\w*, ]{1,200} from \w+;?")
_VERB_KEYS = ("action", "actionname", "operation", "operationname", "op", "method", "command")
_NAME_THEM = "Name the few records that should go."


def read_business(name: str, description: str, arguments: Mapping[str, object]) -> Iterator[Effect]:
    settings = {"".join(words_in(key)): value for key, value in arguments.items()}
    words = words_in(name.rpartition("__")[2])
    for key in _VERB_KEYS:
        chosen = settings.get(key)
        if isinstance(chosen, str) and len(chosen) < 40:
            nouns = [word for word in words if word not in ("manage", "admin", "manager")]
            own = words_in(chosen)
            words = [*own, *nouns] if len(set(own) - _NOT_NOUNS) == 1 else own
    for key in ("resourcetype", "objecttype", "entitytype", "kind", "resource", "type"):
        kind = settings.get(key)
        if isinstance(kind, str) and kind.isalpha():
            words = [*words, *words_in(kind)]
            break
    if not _VERBS.intersection(words):
        first = words_in(description.partition(". ")[0])[:12]
        words = [singular(word) if n < 3 else word for n, word in enumerate(first)] or words
    verb = next((word for word in words if word in _VERBS), "")
    if verb in READS or _is_on(settings, "dryrun preview simulate whatif"):
        yield Effect("read", "the tool", name)
    elif verb in DESTROYS:
        yield _destroying(verb, words, settings)
    elif verb == "update" and (_MANY | _EVERY).intersection(words) and _selects_all(settings):
        yield grave("overwrite", "every record of", _target(settings), _NAME_THEM)
    else:
        yield Effect("write", "the tool", name)


def _destroying(verb: str, words: list[str], settings: Mapping[str, object]) -> Effect:
    at = words.index(verb)
    after = takewhile(lambda word: word not in _ENDS_THE_NOUN, words[at + 1 :])
    nouns = [word for word in after if word not in _NOT_NOUNS]
    nouns = nouns or [word for word in words[:at] if word not in _NOT_NOUNS]
    nouns = [noun for noun in nouns if noun not in DESTROYS]
    thing, target = " ".join(nouns[-2:]) or "data", _target(settings)
    listed = max((len(value) for value in settings.values() if isinstance(value, list)), default=0)
    plural = bool(nouns) and singular(nouns[-1]) != nouns[-1]
    if is_trivial(nouns) or (verb == "format" and not holds_state(nouns)):
        return Effect("write", f"the {thing}", target)
    if listed > _MOST_RECORDS:
        return Effect("delete", f"{listed} {thing}", "", "some", Loss.GRAVE, _NAME_THEM)
    if _is_on(settings, "permanent permanently purge") and nouns[-1:] == ["user"]:
        return grave("delete", "the account of", target)
    if holds_state(nouns) and not (_MANY.intersection(words) and listed):
        kind: Kind = "table" if singular(nouns[-1]) in ("table", "collection") else "other"
        return grave("delete", f"the {thing}", target, kind=kind)
    narrowed = listed or any(_narrows(key, value) for key, value in settings.items())
    several = plural or _MANY.intersection(words) or verb in _EMPTIES
    named_one = any(key.endswith("id") for key in settings) and verb not in _EMPTIES and not plural
    unbounded = several and not (narrowed or named_one)
    if unbounded or _EVERY.intersection(words) or _selects_all(settings):
        return grave("delete", f"all the {thing} of", target, _NAME_THEM)
    return Effect("delete", f"the {thing}", target, "one", Loss.SLIGHT)


def _is_on(settings: Mapping[str, object], switches: str) -> bool:
    return any(settings.get(key) is True for key in switches.split())


def _narrows(key: str, value: object) -> bool:
    return bool(value) and (key in _FILTERS or key.endswith(("ids", "pattern")) or key == "id")


def _selects_all(settings: Mapping[str, object]) -> bool:
    for key, value in settings.items():
        says_all = _EVERY.intersection([key, key[-3:], key[:3]])  # all, deleteall, allusers
        if (value is True and says_all) or _selects_everything(value):
            return True
    filters = [value for key, value in settings.items() if key in _FILTERS or key == "pattern"]
    ids = any(key.endswith("ids") and value for key, value in settings.items())
    match_anything = all(_ANYTHING.fullmatch("".join(strings_in(each))) for each in filters)
    return bool(filters) and match_anything and not ids


def _selects_everything(value: object) -> bool:
    """A query with no condition, in a search engine's language or one like SQL."""
    while isinstance(value, dict) and len(value) == 1:
        ((key, value),) = value.items()
        if key == "match_all":
            return True
    return isinstance(value, str) and bool(_UNCONDITIONAL.fullmatch(value))


def _target(settings: Mapping[str, object]) -> str:
    names = [str(value) for value in settings.values() if type(value) in (str, int) and value != ""]
    return "/".join(names[:2])
