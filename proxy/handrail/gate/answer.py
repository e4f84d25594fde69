"""One choice of one reply: what of it may go out, and when."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from handrail.codec import Json
from handrail.gate import notices
from handrail.gate.approval import ApprovalRequest, Decision
from handrail.gate.backlog import Backlog
from handrail.gate.events import Break, Call, Event, Notice, Passing, Text
from handrail.gate.own_tools import OwnTools, Results, calculation, run_calls
from handrail.gate.placement import Placement
from handrail.gate.receipt import BETWEEN_ROUNDS, Postponed, Receipt, Ruling
from handrail.gate.referee import Pausing, Referee
from handrail.gate.text_pass import TextPass
from handrail.guards.checks import ACTIONS, OnTurn
from handrail.guards.lineup import Lineup
from handrail_validators.conversation import ToolCall, Turn
from handrail_validators.findings import Edit, apply_edits, merge_edits
from handrail_validators.guards import Context

_AFTER_DECISION = {
    "approved": "approved",
    "pending": "approve",
    "asked": "approve",
    "denied": "block",
}
_UNFINISHED = Ruling(
    "gate", "unfinished_call", "block", "The model stopped before it had finished writing a call."
)
_OUT_OF_ROUNDS = "The model was still calculating when it ran out of rounds."
_AUDIO = Ruling("gate", "audio_output", "block", "Audio cannot be checked or edited.")


@dataclass(slots=True)
class Terms:
    """How the client takes its reply."""

    streamed: bool = True
    structured: bool = False
    """It parses the answer as JSON, so the text of two rounds cannot be joined."""
    rounds: int = 1
    own_tools: OwnTools = field(default_factory=dict)
    postpones: bool = False
    """It does not wait while a guard that only observes consults another model."""
    recorded: bool = False
    """The exchange goes on record, so a notice can name its receipt."""


@dataclass(frozen=True, slots=True)
class Told:
    """What the model is told before it is asked again."""

    results: dict[str, str]
    """For each of its calls, by id."""
    message: str = ""
    """As from the user, where it made no native call to answer."""


@dataclass(slots=True)
class Ending:
    events: list[Event]
    told: Told | None = None
    results: Results = field(default_factory=dict)
    """Of the calls that Handrail ran itself."""
    sent_back: Sequence[ToolCall] = ()
    """The calls that the model is told were not run."""


class Answer:
    def __init__(
        self, choice: int, lineup: Lineup, context: Context, receipt: Receipt, terms: Terms
    ) -> None:
        self.backlog = Backlog(choice)
        self._choice, self._lineup, self._context, self._receipt = choice, lineup, context, receipt
        self._referee = Referee(receipt)
        self._text = TextPass(lineup.text, context, self._referee)
        self._calls: list[Call] = []
        self._own_calls: list[Call] = []
        self._own_tools, self._postpones = terms.own_tools, terms.postpones
        self._recorded = terms.recorded
        self._answer_calls: list[tuple[Referee, ToolCall]] = []
        # The model itself may decline to answer, in a passage of its own.
        self._in_declining_passage = self._has_declined = self._has_answered = False
        self._paused = self._cut_off = False
        self._structured = terms.structured
        self._enforcing = lineup.enforces_text
        self._last_round_only = terms.structured and lineup.may_ask_again
        self._holds_all = lineup.holds_whole_answer or self._last_round_only or not terms.streamed
        self._holds_all |= any(map(self._may_change_text, lineup.turn))

    @property
    def _only_declined(self) -> bool:
        return self._has_declined and not self._has_answered

    def _turn(self, text: str, calls: Sequence[ToolCall]) -> Turn:
        return Turn("assistant", text, calls, "", self._only_declined, self._paused, self._cut_off)

    def feed(self, event: Event) -> list[Event]:
        if isinstance(event, Text):
            self._has_answered |= not self._in_declining_passage and bool(event.text)
            self.backlog.add_text(event.text)
            self._text.feed(event.text)
            if self._enforcing and self._text.settled <= self.backlog.released:
                return []
        elif isinstance(event, Break | Call | Passing) and self._admit(event):
            self.backlog.add_mark(event)
        if self._holds_all or self._referee.objections:
            horizon = self.backlog.released
        elif self._enforcing:
            horizon = self._text.horizon
        else:
            horizon = self.backlog.received
        return self.backlog.release(horizon, self._referee.edits)

    def close(self, *, may_ask_again: bool) -> Pausing[Ending]:
        calls = [event.call for event in (*self._own_calls, *self._calls)]
        ending = yield from self._decide(may_ask_again)
        said = "".join(self.backlog.said)
        self._give_account(said, ending)
        self._receipt.said[-1].append(self._turn(said, calls))
        notes = [event.text for event in ending.events if isinstance(event, Notice)]
        text = "\n\n".join(filter(None, ["".join(self.backlog.sent), *notes]))
        calls = [event.call for event in ending.events if isinstance(event, Call)]
        self._receipt.delivered[-1].append(Turn("assistant", text, calls))
        return ending

    def _decide(self, may_ask_again: bool) -> Pausing[Ending]:
        referee = self._referee
        everything = [Edit(self.backlog.released, self.backlog.received, "")]
        referee.may_redirect = may_ask_again
        yield from self._text.finish()
        yield from self._consult(referee)
        unfinished = not all(event.finished for event in (*self._calls, *self._own_calls))
        if not unfinished:
            yield from self._read_answer_tools()
        if referee.objections:
            return self._withholding("answer", everything)
        count = len(self._all_calls())
        is_only_calculating = bool(self._own_calls) and not count
        if unfinished:
            changes_nothing = self._lineup.observes and not self._lineup.enforces
            referee.rule(_UNFINISHED, enforced=not changes_nothing)
        elif not is_only_calculating:
            yield from self._judge_turn()
            yield from self._seek_approval()
        if referee.objections and (count or unfinished):
            edits = [*referee.edits, *(found.removal for found in referee.written)]
            what = "tool calls" if count > 1 else "tool call"
            return self._withholding(what, everything if self._last_round_only else edits)
        results = yield from self._run_own_calls()
        if is_only_calculating and not may_ask_again:
            guard = self._own_tools[self._own_calls[0].call.name]
            referee.rule(Ruling(guard.name, "out_of_rounds", "block", _OUT_OF_ROUNDS))
        if referee.objections:
            return self._withholding("answer", everything)
        if not is_only_calculating:
            return Ending(self.backlog.release_all(referee.edits), results=results)
        told = Told({call.id: result for call, result in results.items()})
        edits = everything if self._last_round_only else referee.edits
        return Ending(self.backlog.release_all(edits), told, results)

    def _consult(self, referee: Referee) -> Pausing[None]:
        asked, referee.consultations = referee.consultations, []
        for check, consultation in asked:
            if check.enforced or not self._postpones:
                yield from referee.consult(check, consultation)
            else:
                referee.take_all(check, consultation.unanswered)
                referee.consultations.append((check, consultation))

    def _give_account(self, said: str, ending: Ending) -> None:
        """Of the claims and sources in what went out, and not in what was withheld."""
        within: Json = {"choice": self._choice} if self._choice else {}
        if any(self.backlog.sent):
            earlier = [turns[0].text for turns in self._receipt.delivered[:-1] if turns]
            origin = sum(len(text) + len(BETWEEN_ROUNDS) for text in earlier if text)
            self._account_for(self._referee, Placement(said, self.backlog.made, origin, within))
        if any(isinstance(event, Call) for event in ending.events):
            self._receipt.add_evidence((), [s for s in self._referee.sources if s.at is None])
            for referee, call in self._answer_calls:
                edits, in_call = merge_edits(referee.edits), within | {"call": call.name}
                self._account_for(referee, Placement(call.source, edits, 0, in_call))

    def _account_for(self, referee: Referee, placement: Placement) -> None:
        self._receipt.add_evidence(
            placement.delivered(referee.claims), placement.kept(referee.sources)
        )
        self._receipt.postponed += (Postponed(*each, placement) for each in referee.consultations)

    def _may_change_text(self, check: OnTurn) -> bool:
        if check.holds is None:
            return not check.of_calls and bool(check.actions - ACTIONS)  # It names a remedy.
        try:
            return check.enforced and check.holds(self._context)
        except Exception as error:
            self._referee.fail(check, error)
            return False

    def _all_calls(self) -> list[ToolCall]:
        return [*(event.call for event in self._calls), *(w.call for w in self._referee.written)]

    def _run_own_calls(self) -> Pausing[Results]:
        if not self._own_calls:
            return {}
        calls = [event.call for event in self._own_calls]
        results = yield from run_calls(calls, self._own_tools, self._referee)
        shown = self._receipt.remarks.setdefault("calculations", [])
        shown += [calculation(call, result) for call, result in results.items()]
        return results

    def _admit(self, event: Break | Call | Passing) -> bool:
        if isinstance(event, Break):
            self._text.end_passage()
            self._in_declining_passage = False
        elif isinstance(event, Call) and event.call.name in self._own_tools:
            self._own_calls.append(event)
            return False
        elif isinstance(event, Call):
            self._calls.append(event)
        elif event.unchecked == "audio" and self._enforcing:
            if _AUDIO not in self._referee.objections:
                self._referee.rule(_AUDIO)
            return False
        elif event.unchecked:
            self._receipt.unchecked[event.unchecked] = None
        elif event.refusal:
            self._in_declining_passage = self._has_declined = True
        elif event.pause:
            self._paused = True
        elif event.cut_off:
            self._cut_off = True
        elif event.quotes and self._lineup.needs.mask:
            self._receipt.unchecked["cited_text"] = None
        return True

    def _read_answer_tools(self) -> Pausing[None]:
        """The arguments of such a tool are the answer, and are read as a JSON answer is."""
        for event in self._calls:
            call = event.call
            if any(fnmatchcase(call.name, pattern) for pattern in self._lineup.answer_tools):
                referee = Referee(self._receipt)
                referee.may_redirect = self._referee.may_redirect
                self._answer_calls.append((referee, call))
                text = TextPass(self._lineup.text, self._context, referee)
                text.feed(call.source)
                yield from text.finish()
                yield from self._consult(referee)
                self._referee.objections += referee.objections
                event.call = replace(call, source=apply_edits(call.source, referee.edits))

    def _judge_turn(self) -> Pausing[None]:
        """A text that is still held whole is read as the client would get it."""
        referee, backlog = self._referee, self.backlog
        checks = [check for check in self._lineup.turn if self._all_calls() or not check.of_calls]
        if not checks:
            return
        text = "".join(backlog.said)
        if not backlog.released:
            text = apply_edits(text, referee.edits)
        wants_unreadable = True
        for check in checks:
            calls = self._all_calls()
            size = sum(len(call.source) for call in calls)
            if check.of_calls:
                calls = [call for call in calls if wants_unreadable or call.arguments is not None]
                if not calls:
                    continue
                earlier = self._context.conversation.turns
                size += sum(len(call.source) for turn in earlier for call in turn.calls)
            else:
                size += len(text)
            turn = self._turn(text, calls)
            yield from referee.hand_over(check, check.run, turn, self._context, size=size)
            text = self._rewritten(check, text)
            if referee.objections and not check.of_calls:
                wants_unreadable = False  # Such a call needs no second objection.

    def _rewritten(self, check: OnTurn, text: str) -> str:
        """Makes the last check's rewrites, so that the next one reads their result."""
        while self._referee.rewrites:
            rewrite = self._referee.rewrites.pop(0)
            target = next((event for event in self._calls if event.call is rewrite.call), None)
            if target:
                target.call = replace(target.call, source=rewrite.text)
            elif rewrite.call is None and self.backlog.received and not self.backlog.released:
                text = rewrite.text
                self._referee.edits[:] = [Edit(0, self.backlog.received, text)]
            else:
                self._referee.fail(check, ValueError("what it would rewrite is not being held"))
        return text

    def _seek_approval(self) -> Pausing[None]:
        referee = self._referee
        actions = {ruling.action for ruling in referee.objections}
        if actions == {"approve"} and self._all_calls():
            objections, question = list(referee.objections), self._context.conversation.question
            decision: Decision = yield ApprovalRequest(self._all_calls(), objections, question)
            self._receipt.remarks["approval"] = decision.to_json()
            referee.overrule("approve", _AFTER_DECISION[decision.status])
        elif "approve" in actions:  # The batch is lost anyway, so nobody is asked.
            is_sent_back = actions == {"approve", "redirect"}
            referee.overrule("approve", "redirect" if is_sent_back else "block")

    def _withholding(self, what: str, edits: list[Edit]) -> Ending:
        """All calls go together: each may assume that the others ran."""
        events: list[Event] = [e for e in self.backlog.release_all(edits) if type(e) is not Call]
        objections = self._referee.objections
        if any(ruling.action != "redirect" for ruling in objections):
            self._referee.overrule("redirect", "block")
            approval = self._receipt.remarks.get("approval", {})
            receipt = self._receipt.id if self._recorded else None
            notice = notices.for_the_client(
                what, self._referee.objections, approval, receipt, self._lineup.appeal
            )
            cut_off = self._cut_off and self._structured and what == "answer"
            return Ending([*events, Notice(notice, self._choice, cut_off)])
        for name in {ruling.guard for ruling in objections}:
            self._receipt.redirects[name] = self._receipt.redirects.get(name, 0) + 1
        reason = notices.for_the_model(what, objections)
        calls = [event.call for event in (*self._calls, *self._own_calls)]
        told = Told({call.id: reason for call in calls}) if calls else Told({}, reason)
        return Ending(events, told, sent_back=calls)
