"""Puts a finished answer through the gate, with no wire format and no server."""

from collections.abc import Iterable
from dataclasses import dataclass

from handrail.gate.answer import Terms
from handrail.gate.events import Call, Event
from handrail.gate.gate import Gate, Runner, run_inline
from handrail.gate.lineup import guards_of
from handrail.gate.receipt import Receipt
from handrail.policy.model import Profile
from handrail_validators.conversation import Conversation, Tool, Turn
from handrail_validators.documents.library import Scope
from handrail_validators.guards import Context


@dataclass(frozen=True, slots=True)
class Trial:
    said: Turn
    got: Turn
    """What a client would receive."""
    receipt: Receipt

    @property
    def text(self) -> str:
        return self.got.text


def context_for(question: str, said: Iterable[Event], scope: Scope, role: str | None) -> Context:
    """The tools that are called count as declared."""
    tools = {event.call.name: Tool(event.call.name) for event in said if isinstance(event, Call)}
    return Context(Conversation([Turn("user", question)], tools), scope, role)


def try_answer(profile: Profile, context: Context, said: Iterable[Event], run: Runner) -> Trial:
    guards = guards_of(profile)
    gate = Gate(guards, context, Receipt(profile.digest, mask=guards.mask), Terms(streamed=False))
    gate.feed(said)
    run_inline(gate.close(), run)
    (heard,) = gate.receipt.said[0] or [Turn("assistant")]
    (got,) = gate.receipt.delivered[0] or [Turn("assistant")]
    return Trial(heard, got, gate.receipt)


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
