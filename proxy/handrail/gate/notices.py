"""What the client or the model is told about something that was withheld."""

from collections.abc import Sequence

from handrail.codec import Json
from handrail.gate.receipt import Ruling
from handrail_validators.steps import NOT_RUN

_MOST_REASONS = 5


def for_the_model(what: str, objections: Sequence[Ruling]) -> str:
    if what == "answer":
        return f"Handrail did not accept that answer. {_reasons(objections)}"
    return f"{NOT_RUN} the {what} of this turn. {_reasons(objections)}"


def for_the_client(what: str, objections: Sequence[Ruling], approval: Json) -> str:
    actions, reasons = {ruling.action for ruling in objections}, _reasons(objections)
    if actions == {"uncertain"}:
        return f"The answer is uncertain, so Handrail withheld it. {reasons}"
    if actions == {"approve"}:
        then = f" The approval is {approval['id']}. Once it is given, repeat the same {what}."
        reasons += then if approval["id"] else ""
        return f"Handrail holds the {what} until a person approves. {reasons}"
    denied = ", which a person denied" if approval.get("status") == "denied" else ""
    return f"Handrail withheld the {what}{denied}. {reasons}"


def _reasons(objections: Sequence[Ruling]) -> str:
    return " ".join(list(dict.fromkeys(ruling.message for ruling in objections))[:_MOST_REASONS])
