"""The text of an exchange, as the audit record keeps it and as a replay reads it back."""

from dataclasses import asdict

from handrail.codec import Json
from handrail.gate.backlog import MOST_KEPT
from handrail.gate.receipt import Receipt, place_of
from handrail_validators.conversation import Conversation, Tool, ToolCall, Turn


def transcript(conversation: Conversation, receipt: Receipt) -> Json:
    """It is `whole` unless a secret was taken out, or it was cut to about a million characters."""
    turns: list[Json] = []
    room = MOST_KEPT
    for turn in reversed(conversation.turns):
        size = len(turn.text) + sum(len(call.source) for call in turn.calls)
        if size > room:
            if not turns:  # Even the last turn is too long, so its end is kept.
                turns.append({"role": turn.role, "text": turn.text[-room:]})
            room = -1
            break
        turns.append(_written(turn))
        room -= size
    text = {
        "turns": turns[::-1],
        "tools": {name: asdict(tool) for name, tool in conversation.tools.items()},
        "answer_schema": conversation.answer_schema,
        "said": [list(map(_written, choices)) for choices in receipt.said],
        "delivered": [list(map(_written, choices)) for choices in receipt.delivered],
    }
    clean = receipt.scrub(text)
    cut = room < 0 or any(len(turn.text) >= MOST_KEPT for each in receipt.said for turn in each)
    return clean | evidence(receipt) | {"whole": not cut and (clean is text or clean == text)}


def evidence(receipt: Receipt) -> Json:
    """The passages that the model was shown, and what the guards noted for a replay."""
    shown = [place_of(passage) | {"text": passage.text} for passage in receipt.shown]
    kept = {"shown": shown, "noted": receipt.noted}
    return receipt.scrub({name: value for name, value in kept.items() if value})


def conversation_in(text: Json) -> Conversation:
    tools = {name: Tool(**tool) for name, tool in text["tools"].items()}
    return Conversation(list(map(read_turn, text["turns"])), tools, text["answer_schema"])


def read_turn(turn: Json) -> Turn:
    fields: Json = turn | {"calls": [ToolCall(**call) for call in turn.get("calls", ())]}
    return Turn(**fields)


def _written(turn: Turn) -> Json:
    written: Json = {"role": turn.role, "text": turn.text[:MOST_KEPT]}
    if turn.call_id or turn.failed or turn.partial or turn.cut_off:  # Most have none of these.
        written |= _given(turn, "call_id failed partial cut_off")
    if turn.calls:
        written["calls"] = [
            {"name": c.name, "source": c.source} | _given(c, "id freeform namespace")
            for c in turn.calls
        ]
    return written


def _given(holder: object, names: str) -> Json:
    return {name: value for name in names.split() if (value := getattr(holder, name))}
