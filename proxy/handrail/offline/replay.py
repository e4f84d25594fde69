"""Puts a recorded exchange through another policy. The model is not asked again."""

from handrail.codec import Json
from handrail.errors import Refusal
from handrail.gate.answer import Terms
from handrail.gate.approval import Decision
from handrail.gate.events import Call, Event, Passing, Text
from handrail.gate.gate import Gate, Runner, run_inline, screen
from handrail.gate.lineup import guards_of
from handrail.gate.receipt import Receipt
from handrail.policy.model import Profile
from handrail.store.transcript import conversation_in, read_turn
from handrail_validators.conversation import Turn
from handrail_validators.documents.library import Scope
from handrail_validators.guards import Context


def can_replay(entry: Json) -> bool:
    """A call that broke off, or audio, left nothing for a guard to read."""
    by_gate = any(finding["guard"] == "gate" for finding in entry["receipt"]["findings"])
    return bool((entry.get("text") or {}).get("whole")) and not by_gate


def replay(entry: Json, profile: Profile, scope: Scope, rounds: int, run: Runner) -> Receipt:
    """A person's decision on the calls stands, if one was made."""
    guards, conversation = guards_of(profile), conversation_in(entry["text"])
    own = {guard.check.tool(conversation).name: guard for guard in guards.tools}
    receipt, context = Receipt(profile.digest), Context(conversation, scope, entry["role"])
    gate = Gate(guards, context, receipt, Terms(streamed=False, rounds=rounds, own_tools=own))
    decision = Decision(entry["receipt"].get("approval", {}).get("status", "pending"))
    try:
        run_inline(screen(guards, context, receipt), run)
    except Refusal:
        return receipt
    for choices in entry["text"]["said"]:
        turns = list(map(read_turn, choices))
        calls = [call for turn in turns for call in turn.calls]
        ours = list(filter(conversation.is_handrails, calls))
        if calls and calls == ours and not all(call.name in own for call in ours):
            continue  # A round with a tool that this policy does not offer.
        gate.feed(event for choice, turn in enumerate(turns) for event in _events(turn, choice))
        if not run_inline(gate.close(), run, decision).told:
            break
    return receipt


def _events(turn: Turn, choice: int) -> list[Event]:
    calls = (Call(call, None, choice=choice) for call in turn.calls)
    return [Passing(None, None, choice, turn.failed), Text(turn.text, choice), *calls]
