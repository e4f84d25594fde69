"""The gate: events in, events out, and jobs for its driver."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import TypeVar

from handrail.errors import Refusal
from handrail.gate.answer import Answer, Ending, Terms
from handrail.gate.approval import Decision
from handrail.gate.events import Event
from handrail.gate.guards import Guards
from handrail.gate.judge import Judge, Pausing, reports_of
from handrail.gate.own_tools import with_results
from handrail.gate.receipt import Receipt
from handrail_validators.documents.library import Scope
from handrail_validators.findings import Change, Job, Report
from handrail_validators.guards import Context
from handrail_validators.steps import NOT_RUN

T = TypeVar("T")
Runner = Callable[[Job], list[Report]]


class Gate:
    """Serves one exchange, after `screen`: `feed` and `close` for each round with the model."""

    def __init__(self, guards: Guards, context: Context, receipt: Receipt, terms: Terms) -> None:
        self.guards, self.receipt = guards, receipt
        self._context, self._terms = context, terms
        self._rounds_left = terms.rounds
        self._closed = 0
        self._answers: dict[int, Answer] = {}

    @property
    def held(self) -> int:
        """Roughly how many bytes are waiting."""
        return sum(answer.backlog.size for answer in self._answers.values())

    @property
    def size(self) -> int:
        """How many characters of text have come in, in all rounds."""
        return self._closed + sum(answer.backlog.received for answer in self._answers.values())

    def feed(self, events: Iterable[Event]) -> list[Event]:
        released = []
        for event in events:
            answer = self._answers.get(event.choice)
            if answer is None:
                answer = Answer(event.choice, self.guards, self._context, self.receipt, self._terms)
                self._answers[event.choice] = answer
            released += answer.feed(event)
        return released

    def close(self) -> Pausing[Ending]:
        """The reply is complete. A reply that was cut short is never closed, only dropped."""
        answers, self._closed, self._answers = self._answers, self.size, {}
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
        if refused := dict.fromkeys(ending.refused, NOT_RUN):
            self._context = with_results(self._context, refused, failed=True)
        return ending if len(answers) == 1 else replace(ending, events=events)


def screen(guards: Guards, context: Context, receipt: Receipt) -> Pausing[list[Change]]:
    """Run the request guards, and return their changes to the request."""
    judge = Judge(receipt)
    scope = context.scope
    for reader in guards.text:
        for build in filterfalse(scope.has_derived, reader.needs):
            with suppress(Exception):  # The guard itself will meet it again, and report it.
                yield Job(partial(_derive, scope, build))
    for guard in guards.request:
        if guard.quick:
            judge.run(guard, guard.check, context)
        else:
            judge.defer(guard, Job(partial(reports_of, guard.check, context)))
    yield from judge.finish_jobs()
    for objection in judge.objections:
        raise Refusal(403, objection.code, objection.message)
    return judge.changes


def _derive(scope: Scope, build: Callable[[Scope], object]) -> tuple[()]:
    scope.derived(build)
    return ()


def run_inline(
    pausing: Pausing[T], run: Runner = lambda job: list(job.run()), decision: Decision | None = None
) -> T:
    """Drive the gate with no event loop, running each job on the spot. No person is asked."""
    try:
        job = next(pausing)
        while True:
            try:
                reports = run(job) if isinstance(job, Job) else decision or Decision()
            except Exception as error:
                job = pausing.throw(error)
            else:
                job = pausing.send(reports)
    except StopIteration as done:
        result: T = done.value
        return result
