"""Validates one JSON text against one schema. Nothing is ever fetched."""

import json
import re
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache, partial
from itertools import islice
from typing import Any

from jsonschema import Draft7Validator, Draft202012Validator, SchemaError, ValidationError
from jsonschema.exceptions import best_match
from jsonschema.protocols import Validator
from jsonschema.validators import extend, validator_for
from referencing import Registry
from referencing.exceptions import Unresolvable

from handrail_validators.conversation import unique_keys

_MOST_ERRORS = 5
_MAY_NOT_END = re.compile(r'"(?:pattern(?:Properties)?|\$\w*[rR]ef|uniqueItems|unevaluated\w+)"')
_TUPLE = re.compile(r'"items": ?\[')
_INLINE_WORK = 200_000


class Unusable(Exception):
    """The schema is invalid, or refers to one that it does not contain."""


def _no_constant(name: str) -> None:
    raise ValueError(f"{name} is not JSON")


_STRICT = json.JSONDecoder(object_pairs_hook=unique_keys, parse_constant=_no_constant)


def syntax_error(text: str) -> str | None:
    try:
        _STRICT.decode(text)
    except (ValueError, RecursionError) as error:
        return f"it is not valid JSON ({error})"
    return None


def is_quick(schema: str, text: str) -> bool:
    """Patterns backtrack and references multiply. Without them, time is bounded by the sizes."""
    return len(schema) * len(text) < _INLINE_WORK and not _MAY_NOT_END.search(schema)


def errors(schema: str, text: str) -> list[str]:
    """What is wrong with `text`, which is JSON. Values are not repeated, since clients see this."""
    try:
        found = islice(validator_of(schema).iter_errors(_STRICT.decode(text)), _MOST_ERRORS)
        return list(dict.fromkeys(map(_described, found)))
    except Unresolvable:
        raise Unusable("it has a `$ref` to something that it does not contain") from None
    except (re.error, RecursionError, OverflowError, ValueError):
        raise Unusable(
            "it has a pattern that Python cannot read, or refers only to itself"
        ) from None


@lru_cache(maxsize=512)
def validator_of(schema: str) -> Validator:
    rules = json.loads(schema)
    try:
        named = {"$schema": str(rules.pop("$schema", ""))}
        usual = Draft7Validator if _TUPLE.search(schema) else Draft202012Validator
        kind = validator_for(named, default=usual)
        kind.check_schema(rules, format_checker=None)  # type: ignore[call-arg]
    except (SchemaError, ValueError) as error:
        where = getattr(error, "json_path", "$schema")[:80]
        raise Unusable(f"it is not a valid JSON Schema, at {where}") from None
    keywords: dict[str, Callable[..., Any]] = {"multipleOf": _multiple_of}
    keywords |= {name: partial(_or_null, kind.VALIDATORS[name]) for name in ("type", "enum")}
    exact: Validator = extend(kind, keywords)(rules, registry=Registry())  # type: ignore[no-untyped-call]
    return exact


def _or_null(
    check: Callable[..., Any], validator: Validator, wanted: Any, value: Any, schema: Any
) -> Any:
    """`nullable` is OpenAPI's, from which many tools' schemas are made."""
    allowed = value is None and schema.get("nullable") is True
    return () if allowed else check(validator, wanted, value, schema)


def _multiple_of(
    validator: Validator, step: float, value: float, _schema: object
) -> Iterator[ValidationError]:
    """In floating point, 19.99 is no multiple of 0.01."""
    if validator.is_type(value, "number") and Fraction(str(value)) % Fraction(str(step)):
        yield ValidationError("it is not a multiple")


def _described(error: ValidationError) -> str:
    error = best_match([error]) or error
    where, rule, wanted = error.json_path[:80], str(error.validator), error.validator_value
    if rule in ("required", "additionalProperties"):
        return f"{where}: {error.message[:160]}"
    return f"{where} does not meet {json.dumps({rule: wanted}, ensure_ascii=False)[:200]}"
