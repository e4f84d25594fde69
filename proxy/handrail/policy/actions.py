"""The `actions` part of a policy."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PositiveFloat, PositiveInt

from handrail.policy.guard_settings import GuardSettings
from handrail.settings import Names, Secret, Settings, listed

OnCall = Literal["block", "redirect", "approve", "flag"]
Verb = Literal[
    "change", "read", "run", "create", "write", "move", "permit", "overwrite", "empty", "delete",
    "discard", "rewrite",
]  # fmt: skip
ToolKind = Literal[
    "shell", "powershell", "cmd", "sql", "python", "javascript", "patch", "read", "write",
    "destructive",
]  # fmt: skip


Verbs = Annotated[
    tuple[Verb, ...], BeforeValidator(listed, json_schema_input_type=Verb | list[Verb])
]


class Limit(Settings):
    over: float | None = None
    under: float | None = None


def _as_limit(value: Any) -> Any:
    return Limit.model_validate(value) if isinstance(value, dict) else value


class Rule(Settings):
    """Decides each effect for which all its conditions hold. `*` matches anything."""

    action: Literal["allow", "block", "approve"]
    tool: Names = ()
    role: Names = ()
    """The role on the caller's key."""
    effect: Verbs = ()
    """`change` is anything but `read`."""
    target: Names = ()
    arguments: dict[
        str, Annotated[Limit | str | bool | int | float, BeforeValidator(_as_limit)]
    ] = Field(default_factory=dict)
    """By dotted path: a value, a pattern, or a numeric limit."""


class Protect(Settings):
    """What may not be deleted or emptied, whatever the rules say."""

    paths: Names = ()
    tables: Names = ()
    branches: Names = ()


class Webhook(Settings):
    """Where to announce each call that waits for approval."""

    url: Secret
    secret: Secret
    """What to sign with."""


class Actions(GuardSettings):
    """Judges tool calls before the client can run them."""

    on_destructive: OnCall = "block"
    """Calls that would lose something irreplaceable, and calls that cannot be read."""
    on_risky: OnCall = "flag"
    """Calls whose harm depends on something that they do not show."""
    on_dynamic: OnCall = "flag"
    """Commands that are only known at run time."""
    rules: tuple[Rule, ...] = ()
    """In order, and before the default line."""
    protect: Protect = Protect()
    tools: dict[str, ToolKind] = Field(default_factory=dict)
    """What a tool is, where its name and arguments do not show it."""
    budget: PositiveInt = 20
    """Files that may be deleted by name since the user's last message."""
    text_calls: Literal["none", "xml", "fenced"] = "none"
    """Calls written in the answer: the known XML forms, or those and fenced blocks."""
    wait: float = Field(default=0, ge=0, le=3600)
    """Seconds that a request waits for an approval."""
    expiry: PositiveFloat = 3600
    """Seconds that an approval may stay undecided, and then unused."""
    webhook: Webhook | None = None
