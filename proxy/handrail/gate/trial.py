"""Puts a finished answer through the gate, with no wire format and no server."""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass

from handrail.errors import HandrailError
from handrail.gate.answer import Terms
from handrail.gate.events import Call, Event, Text
from handrail.gate.gate import Gate, Runner, run_inline
from handrail.gate.lineup import guards_of
from handrail.gate.receipt import Receipt
from handrail.policy.model import Profile
from handrail_validators.conversation import Conversation, Tool, ToolCall, Turn
from handrail_validators.documents.library import Scope
from handrail_validators.guards import Context


@dataclass(frozen=True, slots=True)
class Trial:
    """What a client would receive."""

    text: str
    calls: list[ToolCall]
    receipt: Receipt


def context_for(question: str, said: Iterable[Event], scope: Scope, role: str | None) -> Context:
    """The tools that are called count as declared."""
    tools = {event.call.name: Tool(event.call.name) for event in said if isinstance(event, Call)}
    return Context(Conversation([Turn("user", question)], tools), scope, role)


def try_answer(profile: Profile, context: Context, said: Iterable[Event], run: Runner) -> Trial:
    guards = guards_of(profile)
    gate = Gate(guards, context, Receipt(profile.digest, mask=guards.mask), Terms(streamed=False))
    gate.feed(said)
    run_inline(gate.close(), run)
    (got,) = gate.receipt.delivered[0] or [Turn("assistant")]
    return Trial(got.text, list(got.calls), gate.receipt)


def explain(profile: Profile, context: Context, said: Iterable[Event]) -> list[dict[str, str]]:
    """Each effect of the calls, with what the policy makes of it and why."""
    calls = [event.call for event in said if isinstance(event, Call)]
    if not (calls and profile.actions):
        return []
    from handrail.gate.actions import action_policy
    from handrail_validators.actions.guard import judge_calls

    return [
        {"effect": str(j.effect), "loss": j.effect.loss.name.lower()}
        | {"outcome": j.code or "allowed", "basis": j.basis}
        for j in judge_calls(action_policy(profile.actions), calls, context)
    ]


def read_answer(said: str) -> list[Event]:
    """Calls, if `said` is JSON for one or a list of them as people copy them; otherwise text."""
    try:
        value = json.loads(said)
    except (ValueError, RecursionError) as error:
        if re.match(r"[\s\[]*\{", said) and re.search(r'"(?:arguments|input)"\s*:', said):
            raise HandrailError(
                f"This looks like a call, but is not valid JSON: {error}."
            ) from None
        return [Text(said)]
    calls = [_call(item) for item in (value if isinstance(value, list) else [value])]
    if not calls or not all(calls):
        return [Text(said)]
    return [Call(call, None) for call in calls if call]


def _call(item: object) -> ToolCall | None:
    inner = item.get("function", item) if isinstance(item, dict) else None
    if not isinstance(inner, dict):
        return None
    name = inner.get("name", inner.get("tool"))
    arguments = inner.get("arguments", inner.get("input"))
    if not isinstance(name, str) or arguments is None:
        return None
    if isinstance(arguments, str):
        return ToolCall(name, arguments, freeform=not arguments.lstrip().startswith("{"))
    return ToolCall(name, json.dumps(arguments))
