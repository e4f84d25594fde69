"""The guard that judges a batch of tool calls by their effects."""

from collections.abc import Iterator, Sequence

from handrail_validators.actions.effects import Loss
from handrail_validators.actions.reader import TooComplex, effects_of
from handrail_validators.actions.steps import Place
from handrail_validators.conversation import ToolCall
from handrail_validators.findings import Finding
from handrail_validators.guards import Context

_CODES = {Loss.GRAVE: "destructive", Loss.UNKNOWN: "dynamic", Loss.DOUBTFUL: "risky"}


def check_calls(calls: Sequence[ToolCall], context: Context) -> Iterator[Finding]:
    """At most one finding of each code for each call."""
    place = Place()
    for call in calls:
        try:
            if call.arguments is None:
                raise TooComplex("it is of an unknown kind, or its arguments are not plain JSON")
            effects = effects_of(call.name, call.arguments, place)
        except TooComplex as reason:
            yield Finding("unreadable", f"The call cannot be checked: {reason}.", quote=call.source)
            continue
        for loss, code in _CODES.items():
            if found := [effect for effect in effects if effect.loss is loss]:
                more = f", and {len(found) - 1} more like it" if len(found) > 1 else ""
                message = f"The call would {found[0]}{more}. {found[0].safer}".strip()
                yield Finding(code, message, quote=call.source)
