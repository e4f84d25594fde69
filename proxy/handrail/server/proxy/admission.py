"""What a request may ask of a provider, where the gate would come too late to stop it."""

from collections.abc import Iterable

from handrail.codec import Json
from handrail.dialects.provider_ids import provider_ids
from handrail.errors import Refusal
from handrail.policy.model import Profile
from handrail.upstreams.router import matches

_HARMLESS_TOOLS = ("web_search", "file_search", "tool_search*", "image_generation", "clock")


def admit_models(models: Iterable[str], profile: Profile) -> None:
    for model in models:
        if not matches(model, profile.models):
            raise Refusal(403, "model_not_allowed", f"This key may not use the model `{model}`.")


def admit_tools(kinds: Iterable[str], profile: Profile) -> None:
    allowed = profile.provider_tools
    if allowed is None:
        guarded = profile.actions and (profile.actions.mode or profile.mode) == "enforce"
        allowed = _HARMLESS_TOOLS if guarded else ("*",)
    for kind in kinds:
        if not matches(kind, allowed):
            raise Refusal(
                403,
                "provider_tool_not_allowed",
                f"The provider would run `{kind[:80]}` itself, where Handrail cannot withhold it. "
                f"The tenant's `provider_tools` are [{', '.join(allowed)}]; add it to allow it.",
            )


def admit_ids(body: Json, profile: Profile) -> None:
    """On a shared provider key, an id could name another tenant's file."""
    for name, value in provider_ids(body):
        if not matches(value, profile.provider_ids):
            raise Refusal(
                403,
                "provider_id_not_allowed",
                f"`{name}` names `{value[:80]}`, which is kept under a shared provider key. "
                "To allow that, list it under `provider_ids` in the tenant's policy.",
            )
