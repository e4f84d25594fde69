"""The one entry to the guards, and the gate behind it: events in, events out, and no I/O."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from handrail.errors import Refusal
from handrail.gate.answer import Answer, Ending, Terms
from handrail.gate.events import Event
from handrail.gate.own_tools import with_results
from handrail.gate.receipt import Receipt
from handrail.gate.referee import Pausing, Referee
from handrail.guards.lineup import Lineup
from handrail_validators.documents.library import Scope
from handrail_validators.findings import Change, Job, OnlyTools
from handrail_validators.guards import Context
from handrail_validators.steps import NOT_RUN

_QUICKLY_PARSED = 32 * 1024
"""Characters of documents."""


def enter(lineup: Lineup, context: Context, receipt: Receipt) -> Pausing["Entry"]:
    """Every way in starts here. It runs the request's checks, and raises Refusal if one blocks."""
    # What a check makes of the documents, such as an index, is made now and off the event loop.
    for reading in lineup.text:
        for build in reading.derives:
            if not context.scope.has_derived(build):
                with suppress(Exception):  # The guard itself will meet it again, and report it.
                    yield Job(partial(_derive, context.scope, build))
    referee = Referee(receipt)
    for check in lineup.request:
        yield from referee.hand_over(check, check.run, context, size=0 if check.quick else None)
    if referee.objections:
        raise Refusal(403, referee.objections[0].code, referee.objections[0].message)
    receipt.add_evidence((), referee.sources)
    if lineup.needs.barred and (barred := list(lineup.needs.barred(context))):
        referee.changes.append(OnlyTools(["*"], but=barred))
        receipt.remarks["tools_not_offered"] = barred
    return Entry(lineup, context, receipt, referee.changes)


def _derive(scope: Scope, build: Callable[[Scope], object]) -> tuple[()]:
    scope.derived(build)
    return ()


class Entry(NamedTuple):
    """A request that the guards have let in. Only with this can a reply be put through them."""

    lineup: Lineup
    context: Context
    receipt: Receipt
    changes: list[Change]
    """What is to be added to the request, or taken out of it."""


class Gate:
    """For each round with one model: `feed` the reply's events, then `close`."""

    def __init__(self, entry: Entry, terms: Terms) -> None:
        self.lineup, self.receipt = entry.lineup, entry.receipt
        self._context, self._terms = entry.context, terms
        self._rounds_left = terms.rounds
        self._earlier_size = 0
        self._answers: dict[int, Answer] = {}

    @property
    def is_slow(self) -> bool:
        """Whether even one sentence may take too long for the event loop."""
        checks = self.lineup.text
        if any(check.slow or self.lineup.needs.waits for check in checks):
            return True
        parses = any(check.parses for check in checks)
        return parses and self._context.scope.has_unparsed(_QUICKLY_PARSED)

    @property
    def held(self) -> int:
        """Roughly how many bytes are waiting."""
        return sum(answer.backlog.size for answer in self._answers.values())

    @property
    def size(self) -> int:
        """How many characters of text have come in, in all rounds."""
        return self._earlier_size + sum(
            answer.backlog.received for answer in self._answers.values()
        )

    def feed(self, events: Iterable[Event]) -> list[Event]:
        """Returns those that may go out now."""
        released = []
        for event in events:
            answer = self._answers.get(event.choice)
            if answer is None:
                answer = Answer(event.choice, self.lineup, self._context, self.receipt, self._terms)
                self._answers[event.choice] = answer
            released += answer.feed(event)
        return released

    def close(self) -> Pausing[Ending]:
        """The reply is complete. A reply that was cut short is never closed, only dropped."""
        answers, self._earlier_size, self._answers = self._answers, self.size, {}
        self._rounds_left -= 1
        again = self._rounds_left > 0 and len(answers) == 1
        events, ending = [], Ending([])
        self.receipt.said.append([])
        self.receipt.delivered.append([])
        for choice in sorted(answers):
            ending = yield from answers[choice].close(may_ask_again=again)
            events += ending.events
        if ending.results:
            self._context = with_results(self._context, ending.results)
        if ending.sent_back:
            not_run = dict.fromkeys(ending.sent_back, NOT_RUN)
            self._context = with_results(self._context, not_run, failed=True)
        return ending if len(answers) == 1 else Ending(events)
