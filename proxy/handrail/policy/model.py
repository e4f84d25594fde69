"""What a tenant's policy may say. The docstrings become the JSON Schema's descriptions."""

import hashlib
from functools import cached_property
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from handrail.policy.keys import KeyEntry
from handrail.policy.yaml_file import Settings

Mode = Literal["enforce", "observe"]
OnError = Literal["block", "pass"]
OnCall = Literal["block", "redirect", "flag"]


class GuardSettings(Settings):
    mode: Mode | None = None
    """Overrides the tenant's `mode` for this guard."""
    on_error: OnError | None = None
    """Overrides the tenant's `on_error` for this guard."""


class Citations(GuardSettings):
    """Checks references against the documents in force."""

    on_invalid: Literal["strip", "drop_sentence", "flag", "block"] = "strip"
    mark: str = Field("[citation removed]", max_length=80)
    """What stands in the place of a stripped reference."""


class Arithmetic(GuardSettings):
    """Recomputes the equations that an answer states."""

    on_wrong: Literal["correct", "annotate", "flag", "block"] = "correct"


class Retrieval(GuardSettings):
    """Adds passages of the versions in force to the prompt."""

    budget: int = Field(9000, ge=1000, le=1_000_000)
    """Characters added to the prompt, labels and instructions included."""


class Grounding(GuardSettings):
    """Finds answers that rest on a version out of force."""

    on_ungrounded: Literal["uncertain", "flag"] = "uncertain"


class Actions(GuardSettings):
    """Judges tool calls before the client can run them."""

    on_destructive: OnCall = "block"
    """Calls that would lose something irreplaceable, and calls that cannot be read."""
    on_risky: OnCall = "flag"
    """Calls whose harm depends on something that they do not show."""
    on_dynamic: OnCall = "flag"
    """Commands that are only known at run time."""


def _switch(settings: type[GuardSettings]) -> BeforeValidator:
    """A guard is on when its key is present, unless it is `false`."""

    def read(value: Any) -> Any:
        return None if value is False else {} if value is None or value is True else value

    return BeforeValidator(read, json_schema_input_type=settings | bool | None)


class Profile(Settings):
    """All that decides how a request is treated."""

    mode: Mode = "enforce"
    """`observe` records findings and changes nothing."""
    on_error: OnError = "block"
    """What becomes of a reply when a guard fails."""
    models: tuple[str, ...] = ("*",)
    """The models that may be asked for. `*` matches anything."""
    retrieval: Annotated[Retrieval | None, _switch(Retrieval)] = None
    citations: Annotated[Citations | None, _switch(Citations)] = None
    arithmetic: Annotated[Arithmetic | None, _switch(Arithmetic)] = None
    grounding: Annotated[Grounding | None, _switch(Grounding)] = None
    actions: Annotated[Actions | None, _switch(Actions)] = None

    @cached_property
    def digest(self) -> str:
        """Of the settings in effect, so comments, layout and keys do not change it."""
        return hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:16]

    def __hash__(self) -> int:
        return hash(self.digest)


class Policy(Profile):
    """A Handrail tenant's policy."""

    keys: Annotated[
        tuple[KeyEntry, ...], BeforeValidator(lambda keys: () if keys is None else keys)
    ] = ()
    extends: Literal["compliance", "coding-agent"] | None = None
    """A preset, which this file then overlays."""
    profiles: dict[str, Profile] = Field(default_factory=dict)
    """Overlays on this policy, for the keys that name them."""


PRESETS: dict[str, dict[str, Any]] = {
    "compliance": {"retrieval": {}, "citations": {}, "arithmetic": {}, "grounding": {}},
    "coding-agent": {"actions": {}},
}
