"""One choice of one reply, on its way past the guards."""

from dataclasses import dataclass
from functools import partial

from handrail.gate.backlog import Backlog
from handrail.gate.events import Break, Call, Event, Notice, Passing, Text
from handrail.gate.guards import Guard, Guards
from handrail.gate.judge import Judge, Pausing
from handrail.gate.receipt import Receipt, Ruling
from handrail_validators.conversation import ToolCall
from handrail_validators.findings import Edit, Job
from handrail_validators.guards import Context, TextGuard
from handrail_validators.text.segment import Segment
from handrail_validators.text.segmenter import Segmenter

_INLINE_CALL_SIZE = 16_384
_MOST_REASONS = 5
_UNFINISHED = Ruling(
    "gate", "unfinished_call", "block", "The model stopped before it had finished writing a call."
)
_AUDIO = Ruling("gate", "audio_output", "block", "Audio cannot be checked or edited.")


@dataclass(frozen=True, slots=True)
class Ending:
    events: list[Event]
    results: dict[str, str] | None = None
    """If the model is to be asked again: what to tell it of each call, by id."""


class Answer:
    def __init__(self, choice: int, guards: Guards, context: Context, receipt: Receipt) -> None:
        self.backlog = Backlog(choice)
        self._choice, self._guards, self._context, self._receipt = choice, guards, context, receipt
        self._judge = Judge(receipt)
        self._segmenter = Segmenter()
        self._calls: list[Call] = []
        self._enforcing = guards.enforces_text
        self._holds_all = guards.holds_whole_answer
        self._readers: list[tuple[Guard[object], TextGuard]] = []
        for guard in guards.text:
            try:
                self._readers.append((guard, guard.check(context)))
            except Exception as error:
                self._judge.fail(guard, error)

    def feed(self, event: Event) -> list[Event]:
        if isinstance(event, Text):
            self.backlog.add_text(event.text)
            if self._readers:
                self._read(self._segmenter.feed(event.text))
            if self._enforcing and self._segmenter.settled <= self.backlog.released:
                return []
        elif isinstance(event, Break | Call | Passing) and self._admit(event):
            self.backlog.add_mark(event)
        return self.backlog.release(self._horizon(), self._judge.edits)

    def close(self, *, may_ask_again: bool) -> Pausing[Ending]:
        judge = self._judge
        self._read(self._segmenter.flush())
        for guard, reader in self._readers if self.backlog.received else ():
            judge.run(guard, reader.flush)
        yield from judge.finish_jobs()
        if judge.objections:
            rest = Edit(self.backlog.released, self.backlog.received, "")
            return self._withholding("answer", [rest])
        if self._calls:
            judge.may_redirect = may_ask_again
            yield from self._judge_calls([event.call for event in self._calls])
        if judge.objections:
            return self._withholding("tool calls" if self._calls[1:] else "tool call", judge.edits)
        return Ending(self.backlog.release_all(judge.edits))

    def _admit(self, event: Break | Call | Passing) -> bool:
        if isinstance(event, Break):
            self._read(self._segmenter.flush())
        elif isinstance(event, Call):
            self._calls.append(event)
        elif event.unchecked == "audio" and self._enforcing:
            if _AUDIO not in self._judge.objections:
                self._judge.rule(_AUDIO)
            return False
        elif event.unchecked:
            self._receipt.unchecked[event.unchecked] = None
        return True

    def _read(self, segments: list[Segment]) -> None:
        for segment in segments:
            for guard, reader in self._readers:
                self._judge.run(guard, reader.feed, segment)

    def _horizon(self) -> int:
        """The lowest offset that a guard may still edit."""
        if not self._enforcing:
            return self.backlog.received
        if self._holds_all or self._judge.objections:
            return self.backlog.released
        horizon = self._segmenter.settled
        for guard, reader in self._readers:
            if guard.enforced and guard not in self._judge.failed:
                held = reader.held_from
                horizon = horizon if held is None else min(horizon, held)
        return horizon

    def _judge_calls(self, calls: list[ToolCall]) -> Pausing[None]:
        if not all(event.finished for event in self._calls):
            self._judge.rule(_UNFINISHED)
            return
        huge = sum(len(call.source) for call in calls) > _INLINE_CALL_SIZE
        for guard in self._guards.calls:
            check = partial(guard.check, calls, self._context)
            if huge:
                self._judge.defer(guard, Job(check))
            else:
                self._judge.run(guard, check)
        yield from self._judge.finish_jobs()

    def _withholding(self, what: str, edits: list[Edit]) -> Ending:
        """All calls go together: each may assume that the others ran."""
        events: list[Event] = [
            e for e in self.backlog.release_all(edits) if not isinstance(e, Call)
        ]
        objections = self._judge.objections
        actions = {ruling.action for ruling in objections}
        reasons = " ".join(list(dict.fromkeys(r.message for r in objections))[:_MOST_REASONS])
        if actions == {"redirect"}:
            told = f"Not run: Handrail refused the {what} of this turn. {reasons}"
            return Ending(events, {event.call.id: told for event in self._calls})
        if actions == {"uncertain"}:
            opening = "The answer is uncertain, so Handrail withheld it."
        else:
            opening = f"Handrail withheld the {what}."
        return Ending([*events, Notice(f"{opening} {reasons}", self._choice)])
