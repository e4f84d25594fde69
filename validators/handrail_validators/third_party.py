"""Runs a Guardrails AI validator as a guard, with nothing sent to anyone."""

import json
import logging
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Any

from handrail_validators.extras import NO_CALLS_HOME
from handrail_validators.findings import Edit, Finding, Job
from handrail_validators.guards import Context


@dataclass(frozen=True, slots=True)
class GuardrailsCheck:
    """Hands the validator to a process of its own, which is also the only one to import it."""

    path: str
    args: Mapping[str, object]
    seconds: float

    def __call__(self, answer: str, _context: Context) -> Iterator[Job]:
        yield Job(partial(_validate, *self._key, answer), self.seconds, self.loading().prepare)

    def loading(self) -> Job:
        return Job(tuple, self.seconds, partial(_load, *self._key))

    @property
    def _key(self) -> tuple[str, str]:
        return self.path, json.dumps(self.args, sort_keys=True)


@cache
def _load(path: str, arguments: str) -> Any:
    """Its settings are changed in memory: the usual way is a file in the user's home folder."""
    os.environ.update(NO_CALLS_HOME, OTEL_SDK_DISABLED="true")
    logging.disable()  # Validators log what they read.
    settings = import_module("guardrails.settings").settings
    settings.rc.enable_metrics = settings.rc.use_remote_inferencing = False
    settings.disable_tracing = True
    validator = resolve_name(path)(**json.loads(arguments))
    if not callable(getattr(validator, "validate", None)):
        raise TypeError("it is not a Guardrails validator")
    return validator


def _validate(path: str, arguments: str, answer: str) -> list[Finding]:
    """A validator's own message may quote the answer, so it goes only to the audit record."""
    validator = _load(path, arguments)
    result = validator.validate(answer, {})
    if not hasattr(result, "error_message"):
        return []
    fix = result.fix_value
    usable = isinstance(fix, str) and (_is_json(fix) or not _is_json(answer))
    remedies = {"fix": [Edit(0, len(answer), fix)]} if usable else {}
    message = f"The answer failed {type(validator).__name__}."
    return [Finding("validation_failed", message, remedies, str(result.error_message))]


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
