"""One choice of one reply: what of it may go out, and when."""

from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial

from handrail.gate.approval import ApprovalRequest, Decision
from handrail.gate.backlog import Backlog
from handrail.gate.events import Break, Call, Event, Notice, Passing, Text
from handrail.gate.guards import Guards
from handrail.gate.judge import Judge, Pausing, reports_of
from handrail.gate.own_calls import Results, run_calls
from handrail.gate.reading import Reading
from handrail.gate.receipt import Receipt, Ruling
from handrail_validators.conversation import ToolCall
from handrail_validators.findings import Edit, Job, apply_edits
from handrail_validators.guards import Context

_INLINE_CALL_SIZE = 16_384
_MOST_REASONS = 5
_AFTER_DECISION = {"approved": "approved", "pending": "approve", "denied": "block"}
_UNFINISHED = Ruling(
    "gate", "unfinished_call", "block", "The model stopped before it had finished writing a call."
)
_OUT_OF_ROUNDS = Ruling(
    "arithmetic",
    "out_of_rounds",
    "block",
    "The model was still calculating after `limits.rounds` calls.",
)
_AUDIO = Ruling("gate", "audio_output", "block", "Audio cannot be checked or edited.")


@dataclass(frozen=True, slots=True)
class Terms:
    """How the client takes its reply."""

    streamed: bool = True
    structured: bool = False
    """It parses the answer as JSON, so the text of two rounds cannot be joined."""
    rounds: int = 1
    own_tool: str | None = None
    """The name under which the calculator is on offer."""


@dataclass(frozen=True, slots=True)
class Told:
    """What the model is told before it is asked again."""

    results: dict[str, str]
    """For each of its calls, by id."""
    message: str = ""
    """As from the user, where it made no native call to answer."""


@dataclass(frozen=True, slots=True)
class Ending:
    events: list[Event]
    told: Told | None = None
    results: Results = field(default_factory=dict)
    """Of the calls that Handrail ran itself."""


class Answer:
    def __init__(
        self, choice: int, guards: Guards, context: Context, receipt: Receipt, terms: Terms
    ) -> None:
        self.backlog = Backlog(choice)
        self._choice, self._guards, self._context, self._receipt = choice, guards, context, receipt
        self._judge = Judge(receipt)
        self._reading = Reading(guards, context, self._judge)
        self._calls: list[Call] = []
        self._own_calls: list[Call] = []
        self._own_tool = terms.own_tool
        self._enforcing = guards.enforces_text
        self._last_round_only = terms.structured and guards.may_ask_again
        self._holds_all = guards.holds_whole_answer or self._last_round_only or not terms.streamed

    def feed(self, event: Event) -> list[Event]:
        if isinstance(event, Text):
            self.backlog.add_text(event.text)
            self._reading.feed(event.text)
            if self._enforcing and self._reading.settled <= self.backlog.released:
                return []
        elif isinstance(event, Break | Call | Passing) and self._admit(event):
            self.backlog.add_mark(event)
        if self._holds_all or self._judge.objections:
            horizon = self.backlog.released
        else:
            horizon = self._reading.horizon if self._enforcing else self.backlog.received
        return self.backlog.release(horizon, self._judge.edits)

    def close(self, *, may_ask_again: bool) -> Pausing[Ending]:
        judge = self._judge
        everything = [Edit(self.backlog.released, self.backlog.received, "")]
        yield from self._reading.finish()
        unfinished = not all(event.finished for event in (*self._calls, *self._own_calls))
        if not unfinished:
            yield from self._read_answer_tools()
        if judge.objections:
            return self._withholding("answer", everything)
        calls = [*(event.call for event in self._calls), *(found.call for found in judge.written)]
        if unfinished:
            judge.rule(_UNFINISHED)
        elif calls:
            judge.may_redirect = may_ask_again
            yield from self._judge_calls(calls)
        if judge.objections:
            edits = [*judge.edits, *(found.removal for found in judge.written)]
            what = "tool calls" if calls[1:] else "tool call"
            return self._withholding(what, everything if self._last_round_only else edits)
        results = yield from self._calculate()
        asks_again = bool(results) and not calls
        if asks_again and not may_ask_again:
            judge.rule(_OUT_OF_ROUNDS)
        if judge.objections:
            return self._withholding("answer", everything)
        told = Told({call.id: result for call, result in results.items()}) if asks_again else None
        edits = everything if told and self._last_round_only else judge.edits
        return Ending(self.backlog.release_all(edits), told, results)

    def _calculate(self) -> Pausing[Results]:
        if not (self._own_calls and self._guards.calculator):
            return {}
        calls = [event.call for event in self._own_calls]
        results = yield from run_calls(calls, self._guards.calculator, self._judge)
        self._receipt.remarks.setdefault("calculations", []).extend(
            {
                "expression": str((call.arguments or {}).get("expression", call.source)),
                "result": result,
            }
            for call, result in results.items()
        )
        return results

    def _admit(self, event: Break | Call | Passing) -> bool:
        if isinstance(event, Break):
            self._reading.end_passage()
        elif isinstance(event, Call) and event.call.name == self._own_tool:
            self._own_calls.append(event)
            return False
        elif isinstance(event, Call):
            self._calls.append(event)
        elif event.unchecked == "audio" and self._enforcing:
            if _AUDIO not in self._judge.objections:
                self._judge.rule(_AUDIO)
            return False
        elif event.unchecked:
            self._receipt.unchecked[event.unchecked] = None
        return True

    def _read_answer_tools(self) -> Pausing[None]:
        """The arguments of such a tool are the answer, and are read as a JSON answer is."""
        for event in self._calls:
            call = event.call
            if any(fnmatchcase(call.name, pattern) for pattern in self._guards.answer_tools):
                judge = Judge(self._receipt)
                reading = Reading(self._guards, self._context, judge)
                reading.feed(call.source)
                yield from reading.finish()
                self._judge.objections += judge.objections
                event.call = replace(call, source=apply_edits(call.source, judge.edits))

    def _judge_calls(self, calls: list[ToolCall]) -> Pausing[None]:
        judge, turns = self._judge, self._context.conversation.turns
        size = sum(len(c.source) for group in (calls, *(t.calls for t in turns)) for c in group)
        for guard in self._guards.calls:
            check = partial(reports_of, guard.check, calls, self._context)
            if size > _INLINE_CALL_SIZE:
                judge.defer(guard, Job(check))
            else:
                judge.run(guard, check)
        yield from judge.finish_jobs()
        actions = {ruling.action for ruling in judge.objections}
        if actions == {"approve"}:
            decision: Decision = yield ApprovalRequest(calls, list(judge.objections))
            self._receipt.remarks["approval"] = {"id": decision.id, "status": decision.status}
            judge.overrule("approve", _AFTER_DECISION[decision.status])
        elif "approve" in actions:  # The batch is lost anyway, so nobody is asked.
            judge.overrule("approve", "block" if "block" in actions else "redirect")

    def _withholding(self, what: str, edits: list[Edit]) -> Ending:
        """All calls go together: each may assume that the others ran."""
        events: list[Event] = [e for e in self.backlog.release_all(edits) if type(e) is not Call]
        objections = self._judge.objections
        actions = {ruling.action for ruling in objections}
        reasons = " ".join(list(dict.fromkeys(r.message for r in objections))[:_MOST_REASONS])
        if actions == {"redirect"}:
            told = f"Not run: Handrail refused the {what} of this turn. {reasons}"
            results = {event.call.id: told for event in (*self._calls, *self._own_calls)}
            return Ending(events, Told(results, "" if results else told))
        approval = self._receipt.remarks.get("approval", {})
        if actions == {"uncertain"}:
            opening = "The answer is uncertain, so Handrail withheld it."
        elif actions == {"approve"}:
            opening = f"Handrail holds the {what} until a person approves."
            if approval["id"]:
                reasons += (
                    f" The approval is {approval['id']}. Once it is given, repeat the same {what}."
                )
        else:
            denied = ", which a person denied" if approval.get("status") == "denied" else ""
            opening = f"Handrail withheld the {what}{denied}."
        return Ending([*events, Notice(f"{opening} {reasons}", self._choice)])
