"""The parts of a policy that keep an agent on course."""

import json
from typing import Literal, Self

from pydantic import (
    Field,
    JsonValue,
    NonNegativeInt,
    PositiveInt,
    field_validator,
    model_validator,
)

from handrail.errors import suggestion
from handrail.policy.guard_settings import GuardSettings
from handrail.settings import Names, Pattern, Settings


class Loops(GuardSettings):
    """Nudges a model that goes round in circles, and then stops it."""

    repeats: int = Field(3, ge=2, le=100)
    """How often the same thing may happen in a row."""
    ignore: Names = ()
    """Tools that may give the same result any number of times, such as one that waits."""


class Budgets(GuardSettings):
    """Limits what an agent may do between two messages from the user."""

    steps: PositiveInt = 250
    """Turns with calls."""
    calls: PositiveInt = 1000
    tools: dict[str, NonNegativeInt] = Field(default_factory=dict)
    """Calls, by tool. `*` matches anything."""


class Move(Settings):
    """Is taken after a call for which all its conditions hold."""

    to: str
    tool: Names = ("*",)
    arguments: Pattern | None = None
    """A pattern that one of the arguments contains."""
    result: Pattern | None = None
    """A pattern that the result contains."""
    failed: bool | None = None
    """Whether the result is marked as a failure, or reads like one."""


class Hazard(Settings):
    requires: str
    """The state that every way here has to pass."""


class State(Settings):
    instruction: str = ""
    tools: Names = ()
    next: tuple[Move, ...] = ()
    """The first that fits is taken."""
    end: bool = False
    """Whether a final answer may be given here."""
    hazardous: Hazard | None = None


class Workflow(GuardSettings):
    """A state machine that an agent has to follow."""

    goal: str | None = None
    """By default, the user's last message."""
    states: dict[str, State] = Field(min_length=1)
    """The first is the start."""

    @field_validator("states")
    @classmethod
    def _names_exist(cls, states: dict[str, State]) -> dict[str, State]:
        for name, state in states.items():
            required = [state.hazardous.requires] if state.hazardous else []
            for other in (*(move.to for move in state.next), *required):
                if other not in states:
                    hint = suggestion(other, states)
                    raise ValueError(f"`{name}` names `{other}`, which is no state. {hint}")
        return states


class Schema(GuardSettings):
    """Validates calls against their tools' schemas, and answers against the form asked for."""

    on_invalid: Literal["redirect", "block", "flag"] = "redirect"
    """`redirect` asks again, twice at most."""
    answer: dict[str, JsonValue] | None = None
    """A JSON Schema for every final answer."""
    pattern: Pattern | None = None
    """Or a pattern that the whole answer matches."""
    choices: tuple[str, ...] = ()
    """Or the only answers that may be given."""

    @field_validator("answer")
    @classmethod
    def _is_a_schema(cls, schema: dict[str, JsonValue] | None) -> dict[str, JsonValue] | None:
        from handrail_validators.schemas.validation import Unusable, validator_of

        try:
            validator_of(json.dumps(schema or {}))
        except Unusable as reason:
            raise ValueError(str(reason)) from None
        return schema

    @model_validator(mode="after")
    def _has_one_form(self) -> Self:
        if (self.answer is not None) + bool(self.pattern) + bool(self.choices) > 1:
            raise ValueError("give only one of `answer`, `pattern` and `choices`")
        return self


class Secrets(GuardSettings):
    """Masks secrets in answers, and withholds calls that would send one out."""

    prompts: bool = False
    """Masks them in the prompt too, so that the provider never sees them."""
    patterns: tuple[Pattern, ...] = ()
    """Further things to keep secret."""
    exempt_roles: Names = ()
    """Keys with these roles get secrets as they are."""
    allow_tools: Names = ()
    """Tools that may be given one, such as a payment tool."""


class Lessons(GuardSettings):
    """Remembers refused calls and reported outcomes, and quotes the most similar in prompts."""

    count: int = Field(4, ge=1, le=20)
    shared: bool = False
    """Whether a key gets the lessons of the tenant's other keys."""


class Solver(GuardSettings):
    """Offers the model exact tools for games and fair splits, which Handrail runs."""
