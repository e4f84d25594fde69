"""What a tenant's policy may say. The docstrings become the JSON Schema's descriptions."""

import hashlib
import json
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, JsonValue, field_validator

from handrail.policy.actions import Actions
from handrail.policy.agents import Budgets, Lessons, Loops, Schema, Secrets, Solver, Workflow
from handrail.policy.guard_settings import GuardSettings, Mode, OnError
from handrail.policy.keys import KeyEntry, Quota
from handrail.settings import Settings


class Citations(GuardSettings):
    """Checks references against the documents in force."""

    on_invalid: Literal["strip", "drop_sentence", "flag", "block"] = "strip"
    mark: str = Field("[citation removed]", max_length=80)
    """What stands in the place of a stripped reference."""
    allow: tuple[str, ...] = ()
    """Patterns for outside references that count as real, such as `RFC *`."""


class Arithmetic(GuardSettings):
    """Rechecks the sums that an answer states, does them for the model, and traces figures."""

    on_wrong: Literal["correct", "annotate", "flag", "block"] = "correct"
    calculator: bool = False
    """Offers the model a `calculate` tool, which Handrail runs."""
    formulas: dict[str, str] = Field(default_factory=dict)
    """For the calculator: `"exposure(notional, ccf)": notional * ccf`."""
    figures: Literal["any", "sourced"] = "any"
    """With `sourced`, each amount and percentage must come from somewhere."""
    on_unsourced: Literal["flag", "uncertain"] = "flag"

    @field_validator("formulas")
    @classmethod
    def _can_be_calculated(cls, formulas: dict[str, str]) -> dict[str, str]:
        from handrail_validators.arithmetic.calculator import Calculator  # sympy is slow to load.

        Calculator(formulas)
        return formulas


class Retrieval(GuardSettings):
    """Adds passages of the versions in force to the prompt."""

    budget: int = Field(9000, ge=1000, le=1_000_000)
    """Characters added to the prompt, labels and instructions included."""


class Grounding(GuardSettings):
    """Finds claims that conflict with the document versions in force."""

    on_ungrounded: Literal["uncertain", "flag"] = "uncertain"
    single_source: bool = False
    """An answer that draws on two documents must cite or name both."""
    on_stale_passage: Literal["remove", "flag"] = "remove"
    """For text of a version out of force that the app itself put in the request."""


class Imported(GuardSettings):
    path: str = Field(pattern=r"^\w+(\.\w+)*[.:]\w+$")
    """What to import: `package.module.Name`."""
    args: dict[str, JsonValue] = Field(default_factory=dict)
    """Its keyword arguments."""
    name: str | None = None
    """What receipts and metrics call it. By default, the last part of `path`."""

    @property
    def label(self) -> str:
        return self.name or self.path.replace(":", ".").rpartition(".")[2]


class Validator(Imported):
    """An installed Guardrails AI validator, which reads the whole answer in another process."""

    on_fail: Literal["block", "fix", "flag"] = "block"
    """`fix` blocks where the validator offers none."""
    timeout: float = Field(default=5, gt=0, le=600)
    """Seconds, after which it is stopped and counts as failed."""


class Custom(Imported):
    """A guard of your own, written against `handrail_validators`."""

    reads: Literal["request", "text", "answer", "calls"] = "text"
    on_finding: Literal["block", "fix", "flag", "redirect"] = "block"
    """`fix` makes the edits of the finding's `fix` remedy. `redirect` is for calls."""


class Audit(Settings):
    """What the audit trail keeps."""

    text: Literal["none", "findings", "all"] = "findings"
    """The exchanges whose messages and answers are kept."""
    days: float | None = Field(default=None, gt=0, le=36_500)
    """How long the tenant's records are kept. By default, for ever."""


def _switch(settings: type[GuardSettings]) -> BeforeValidator:
    """A guard is on when its key is present, unless it is `false`."""

    def read(value: Any) -> Any:
        return None if value is False else {} if value is None or value is True else value

    return BeforeValidator(read, json_schema_input_type=settings | bool | None)


def digest_of_settings(settings: object) -> str:
    return hashlib.sha256(json.dumps(settings).encode()).hexdigest()[:16]


class Profile(Settings):
    """All that decides how a request is treated."""

    mode: Mode = "enforce"
    """`observe` records findings and changes nothing."""
    on_error: OnError = "block"
    """What becomes of a reply when a guard fails."""
    models: tuple[str, ...] = ("*",)
    """The models that may be asked for. `*` matches anything."""
    provider_tools: tuple[str, ...] | None = None
    """The tools that a provider may run itself. By default all, or with `actions` only searches."""
    provider_ids: tuple[str, ...] = ()
    """The ids of files, vector stores and the like that may be used on the shared provider key."""
    answer_tools: tuple[str, ...] = ()
    """Tools whose arguments are really the answer, for the text guards to read."""
    audit: Audit = Audit()
    retrieval: Annotated[Retrieval | None, _switch(Retrieval)] = None
    citations: Annotated[Citations | None, _switch(Citations)] = None
    arithmetic: Annotated[Arithmetic | None, _switch(Arithmetic)] = None
    grounding: Annotated[Grounding | None, _switch(Grounding)] = None
    actions: Annotated[Actions | None, _switch(Actions)] = None
    loops: Annotated[Loops | None, _switch(Loops)] = None
    budgets: Annotated[Budgets | None, _switch(Budgets)] = None
    workflow: Annotated[Workflow | None, _switch(Workflow)] = None
    schemas: Annotated[Schema | None, _switch(Schema)] = Field(None, alias="schema")
    secrets: Annotated[Secrets | None, _switch(Secrets)] = None
    lessons: Annotated[Lessons | None, _switch(Lessons)] = None
    solver: Annotated[Solver | None, _switch(Solver)] = None
    validators: tuple[Validator, ...] = ()
    custom: tuple[Custom, ...] = ()

    @cached_property
    def digest(self) -> str:
        """Of the settings in effect, so comments, layout and keys do not change it."""
        return digest_of_settings(self.to_json())

    def to_json(self) -> dict[str, Any]:
        """As a policy file would say it, with every default."""
        return self.model_dump(mode="json", by_alias=True, exclude_none=True)

    def __hash__(self) -> int:
        return hash(self.digest)


class Policy(Profile):
    """A Handrail tenant's policy."""

    keys: Annotated[
        tuple[KeyEntry, ...], BeforeValidator(lambda keys: () if keys is None else keys)
    ] = ()
    extends: Annotated[
        Literal["compliance", "coding-agent"] | None, BeforeValidator(lambda name: name or "")
    ] = None
    """A preset, which this file then overlays."""
    limits: Quota = Quota()
    """For all the tenant's keys together."""
    profiles: dict[str, Profile] = Field(default_factory=dict)
    """Overlays on this policy, for the keys that name them."""


PRESETS: dict[str, dict[str, Any]] = {
    "compliance": {
        "audit": {"text": "all"},
        "retrieval": {},
        "citations": {},
        "arithmetic": {"calculator": True, "figures": "sourced"},
        "grounding": {"single_source": True},
    },
    "coding-agent": {"actions": {"text_calls": "xml"}, "loops": {}, "budgets": {}, "secrets": {}},
}
