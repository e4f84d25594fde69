"""One choice of one reply: what of it may go out, and when."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase

from handrail.gate import notices
from handrail.gate.approval import ApprovalRequest, Decision
from handrail.gate.backlog import Backlog
from handrail.gate.events import Break, Call, Event, Notice, Passing, Text
from handrail.gate.judge import Judge, Pausing
from handrail.gate.own_tools import OwnTools, Results, calculation, run_calls
from handrail.gate.receipt import Receipt, Ruling
from handrail.gate.text_pass import TextPass
from handrail.guards.checks import OnTurn
from handrail.guards.lineup import Lineup
from handrail_validators.conversation import ToolCall, Turn
from handrail_validators.findings import Edit, apply_edits
from handrail_validators.guards import Context

_AFTER_DECISION = {"approved": "approved", "pending": "approve", "denied": "block"}
_UNFINISHED = Ruling(
    "gate", "unfinished_call", "block", "The model stopped before it had finished writing a call."
)
_OUT_OF_ROUNDS = "The model was still calculating when it ran out of rounds."
_AUDIO = Ruling("gate", "audio_output", "block", "Audio cannot be checked or edited.")


@dataclass(frozen=True, slots=True)
class Terms:
    """How the client takes its reply."""

    streamed: bool = True
    structured: bool = False
    """It parses the answer as JSON, so the text of two rounds cannot be joined."""
    rounds: int = 1
    own_tools: OwnTools = field(default_factory=dict)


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
    refused: Sequence[ToolCall] = ()
    """The calls that were sent back to the model."""


class Answer:
    def __init__(
        self, choice: int, lineup: Lineup, context: Context, receipt: Receipt, terms: Terms
    ) -> None:
        self.backlog = Backlog(choice)
        self._choice, self._lineup, self._context, self._receipt = choice, lineup, context, receipt
        self._judge = Judge(receipt)
        self._text = TextPass(lineup.text, context, self._judge)
        self._calls: list[Call] = []
        self._own_calls: list[Call] = []
        self._own_tools = terms.own_tools
        self._refusing = self._refused = self._answered = False
        self._enforcing = lineup.enforces_text
        self._last_round_only = terms.structured and lineup.may_ask_again
        self._holds_all = lineup.holds_whole_answer or self._last_round_only or not terms.streamed
        self._holds_all |= any(map(self._may_reject_text, lineup.turn))

    @property
    def _declined(self) -> bool:
        return self._refused and not self._answered

    def feed(self, event: Event) -> list[Event]:
        if isinstance(event, Text):
            self._answered |= not self._refusing and bool(event.text)
            self.backlog.add_text(event.text)
            self._text.feed(event.text)
            if self._enforcing and self._text.settled <= self.backlog.released:
                return []
        elif isinstance(event, Break | Call | Passing) and self._admit(event):
            self.backlog.add_mark(event)
        if self._holds_all or self._judge.objections:
            horizon = self.backlog.released
        elif self._enforcing:
            horizon = self._text.horizon
        else:
            horizon = self.backlog.received
        return self.backlog.release(horizon, self._judge.edits)

    def close(self, *, may_ask_again: bool) -> Pausing[Ending]:
        calls = [event.call for event in (*self._own_calls, *self._calls)]
        ending = yield from self._decide(may_ask_again)
        said = "".join(self.backlog.said)
        self._receipt.said[-1].append(Turn("assistant", said, calls, failed=self._declined))
        told = [event.text for event in ending.events if isinstance(event, Notice)]
        text = "\n\n".join(filter(None, ["".join(self.backlog.sent), *told]))
        calls = [event.call for event in ending.events if isinstance(event, Call)]
        self._receipt.delivered[-1].append(Turn("assistant", text, calls))
        return ending

    def _decide(self, may_ask_again: bool) -> Pausing[Ending]:
        judge = self._judge
        everything = [Edit(self.backlog.released, self.backlog.received, "")]
        yield from self._text.finish()
        unfinished = not all(event.finished for event in (*self._calls, *self._own_calls))
        if not unfinished:
            yield from self._read_answer_tools()
        if judge.objections:
            return self._withholding("answer", everything)
        judge.may_redirect, count = may_ask_again, len(self._all_calls())
        if unfinished:
            judge.rule(_UNFINISHED, enforced=self._lineup.enforces or not self._lineup.observes)
        elif count or not self._own_calls:
            yield from self._judge_turn()
            yield from self._seek_approval()
        if judge.objections and (count or unfinished):
            edits = [*judge.edits, *(found.removal for found in judge.written)]
            what = "tool calls" if count > 1 else "tool call"
            return self._withholding(what, everything if self._last_round_only else edits)
        results = yield from self._run_own_calls()
        asks_again = bool(results) and not count
        if asks_again and not may_ask_again:
            guard = self._own_tools[self._own_calls[0].call.name]
            judge.rule(Ruling(guard.name, "out_of_rounds", "block", _OUT_OF_ROUNDS))
        if judge.objections:
            return self._withholding("answer", everything)
        if not asks_again:
            return Ending(self.backlog.release_all(judge.edits), results=results)
        told = Told({call.id: result for call, result in results.items()})
        edits = everything if self._last_round_only else judge.edits
        return Ending(self.backlog.release_all(edits), told, results)

    def _may_reject_text(self, check: OnTurn) -> bool:
        try:
            return bool(check.enforced and check.holds and check.holds(self._context))
        except Exception as error:
            self._judge.fail(check, error)
            return False

    def _all_calls(self) -> list[ToolCall]:
        return [*(event.call for event in self._calls), *(w.call for w in self._judge.written)]

    def _run_own_calls(self) -> Pausing[Results]:
        if not self._own_calls:
            return {}
        calls = [event.call for event in self._own_calls]
        results = yield from run_calls(calls, self._own_tools, self._judge)
        shown = self._receipt.remarks.setdefault("calculations", [])
        shown += [calculation(call, result) for call, result in results.items()]
        return results

    def _admit(self, event: Break | Call | Passing) -> bool:
        if isinstance(event, Break):
            self._text.end_passage()
            self._refusing = False
        elif isinstance(event, Call) and event.call.name in self._own_tools:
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
        elif event.refusal:
            self._refusing = self._refused = True
        elif event.quotes and self._lineup.needs.mask:
            self._receipt.unchecked["cited_text"] = None
        return True

    def _read_answer_tools(self) -> Pausing[None]:
        """The arguments of such a tool are the answer, and are read as a JSON answer is."""
        for event in self._calls:
            call = event.call
            if any(fnmatchcase(call.name, pattern) for pattern in self._lineup.answer_tools):
                judge = Judge(self._receipt)
                text = TextPass(self._lineup.text, self._context, judge)
                text.feed(call.source)
                yield from text.finish()
                self._judge.objections += judge.objections
                event.call = replace(call, source=apply_edits(call.source, judge.edits))

    def _judge_turn(self) -> Pausing[None]:
        """A text that is still held whole is read as the client would get it."""
        judge, backlog = self._judge, self.backlog
        checks = [check for check in self._lineup.turn if self._all_calls() or not check.of_calls]
        if not checks:
            return
        text = "".join(backlog.said)
        if not backlog.released:
            text = apply_edits(text, judge.edits)
        for check in checks:
            calls = self._all_calls()
            size = sum(len(call.source) for call in calls)
            if check.of_calls:
                if judge.objections:  # A call that cannot be read has had its answer already.
                    calls = [call for call in calls if call.arguments is not None]
                earlier = self._context.conversation.turns
                size += sum(len(call.source) for turn in earlier for call in turn.calls)
            else:
                size += len(text)
            turn = Turn("assistant", text, calls, failed=self._declined)
            yield from judge.hand_over(check, check.run, turn, self._context, size=size)
            text = self._rewritten(text)

    def _rewritten(self, text: str) -> str:
        """Makes the last check's rewrites, so that the next one reads their result."""
        while self._judge.rewrites:
            rewrite = self._judge.rewrites.pop(0)
            if rewrite.call is None:
                text = rewrite.text
                self._judge.edits[:] = [Edit(0, self.backlog.received, text)]
            for event in self._calls:
                if event.call is rewrite.call:
                    event.call = replace(event.call, source=rewrite.text)
        return text

    def _seek_approval(self) -> Pausing[None]:
        judge = self._judge
        actions = {ruling.action for ruling in judge.objections}
        if actions == {"approve"}:
            decision: Decision = yield ApprovalRequest(self._all_calls(), list(judge.objections))
            self._receipt.remarks["approval"] = {"id": decision.id, "status": decision.status}
            judge.overrule("approve", _AFTER_DECISION[decision.status])
        elif "approve" in actions:  # The batch is lost anyway, so nobody is asked.
            judge.overrule("approve", "block" if "block" in actions else "redirect")

    def _withholding(self, what: str, edits: list[Edit]) -> Ending:
        """All calls go together: each may assume that the others ran."""
        events: list[Event] = [e for e in self.backlog.release_all(edits) if type(e) is not Call]
        objections = self._judge.objections
        if any(ruling.action != "redirect" for ruling in objections):
            self._judge.overrule("redirect", "block")
            approval = self._receipt.remarks.get("approval", {})
            notice = notices.for_the_client(what, self._judge.objections, approval)
            return Ending([*events, Notice(notice, self._choice)])
        for name in {ruling.guard for ruling in objections}:
            self._receipt.redirects[name] = self._receipt.redirects.get(name, 0) + 1
        told = notices.for_the_model(what, objections)
        calls = [event.call for event in (*self._calls, *self._own_calls)]
        return Ending(
            events, Told({c.id: told for c in calls}, "" if calls else told), refused=calls
        )
