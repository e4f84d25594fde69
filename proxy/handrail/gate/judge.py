"""Runs guards, and turns what they report into what the policy wants done."""

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from operator import itemgetter
from time import perf_counter
from typing import Any, TypeVar

from handrail.codec import as_json
from handrail.gate.approval import ApprovalRequest
from handrail.gate.guards import Guard
from handrail.gate.receipt import WITHHOLDING, Receipt, Ruling
from handrail_validators.findings import (
    Change,
    Constraint,
    Edit,
    Finding,
    Hidden,
    Instruction,
    Job,
    OnlyTools,
    Redaction,
    Remark,
    Reminder,
    Report,
    Rewrite,
    Source,
    Unchecked,
    WrittenCall,
)
from handrail_validators.guards import TextGuard
from handrail_validators.text.segment import Segment

T = TypeVar("T")
Pausing = Generator[Job | ApprovalRequest, Any, T]
"""The driver answers a job with its reports or its exception, and a request with a Decision."""

_MOST_HIDDEN = 100
_OBJECTING = frozenset([*WITHHOLDING, "redirect", "approve"])

log = logging.getLogger("handrail")


def reports_of(read: Callable[..., Iterable[Report]], *args: object) -> Iterable[Report]:
    """A tenant's own guard may well return nothing, or one finding."""
    reports = read(*args) or ()
    return [reports] if isinstance(reports, Finding) else reports


class Judge:
    """Collects the decisions about one request, or about one choice of a reply."""

    def __init__(self, receipt: Receipt) -> None:
        self.edits: list[Edit] = []
        self.changes: list[Change] = []
        self.rewrites: list[Rewrite] = []
        self.written: list[WrittenCall] = []
        self.objections: list[Ruling] = []
        """The rulings that withhold what was being read."""
        self.failed: set[Guard[object]] = set()
        self.may_redirect = False
        self._receipt = receipt
        self._jobs: list[tuple[Guard[object], Job]] = []

    def run(
        self, guard: Guard[object], read: Callable[..., Iterable[Report]], *args: object
    ) -> None:
        if guard in self.failed:
            return
        started = perf_counter()
        try:
            for report in reports_of(read, *args):
                self._take(guard, report)
        except Exception as error:
            self.fail(guard, error)
        self._receipt.guard_seconds[guard.name] += perf_counter() - started

    def read(
        self, readers: Sequence[tuple[Guard[object], TextGuard]], segments: Sequence[Segment]
    ) -> None:
        """It is faster for each guard to read all in one go. Reports keep the text's order."""
        reports: list[tuple[int, Guard[object], Report | Exception]] = []
        for guard, reader in readers:
            started, start = perf_counter(), 0
            try:
                for segment in segments if guard not in self.failed else ():
                    start, found = segment.start, reader.feed(segment) or ()
                    for report in [found] if isinstance(found, Finding) else found:
                        reports.append((start, guard, report))
            except Exception as error:
                reports.append((start, guard, error))
            self._receipt.guard_seconds[guard.name] += perf_counter() - started
        for _, guard, outcome in sorted(reports, key=itemgetter(0)):
            try:
                if isinstance(outcome, Exception):
                    raise outcome
                self._take(guard, outcome)
            except Exception as error:
                self.fail(guard, error)

    def defer(self, guard: Guard[object], job: Job) -> None:
        self._jobs.append((guard, job))

    def finish_jobs(self) -> Pausing[None]:
        while self._jobs:
            guard, job = self._jobs.pop(0)
            started = perf_counter()
            try:
                for report in (yield job):
                    self._take(guard, report)
            except Exception as error:
                self.fail(guard, error)
            self._receipt.guard_seconds[guard.name] += perf_counter() - started

    def fail(self, guard: Guard[object], error: Exception) -> None:
        """An exception's own message may quote the text, so only its type is told."""
        if guard in self.failed:
            return
        self.failed.add(guard)
        log.error("guard failed", exc_info=error, extra={"fields": {"guard": guard.name}})
        cause = "ran out of time" if isinstance(error, TimeoutError) else "failed"
        message = f"The {guard.name} guard {cause} ({type(error).__name__}), so this is unchecked."
        action = "pass" if guard.fails_open else "block"
        self.rule(Ruling(guard.name, "guard_error", action, message), enforced=guard.enforced)
        if guard.fails_open or not guard.enforced:
            self._receipt.unchecked[guard.name] = None

    def rule(self, ruling: Ruling, *, enforced: bool = True) -> None:
        if not enforced and ruling.action not in ("flag", "pass"):
            ruling = replace(ruling, action="flag", would=ruling.action)
        elif ruling.action == "redirect" and not self.may_redirect:
            ruling = replace(ruling, action="block")
        self._receipt.rulings.append(ruling)
        if ruling.action in _OBJECTING:
            self.objections.append(ruling)

    def overrule(self, old: str, new: str) -> None:
        """Change the action of this judge's objections, once it is known how they ended."""
        for number, ruling in enumerate(self.objections):
            if ruling.action == old:
                at = next(n for n, other in enumerate(self._receipt.rulings) if other is ruling)
                self.objections[number] = self._receipt.rulings[at] = replace(ruling, action=new)
        self.objections = [ruling for ruling in self.objections if ruling.action in _OBJECTING]

    def _take(self, guard: Guard[object], report: Report) -> None:
        match report:
            case Finding(code, message, remedies, quote, details):
                action = guard.by_code.get(code, guard.action)
                if action not in ("flag", *_OBJECTING, *remedies):
                    action = "block"  # It was to be mended, and the guard offers no way to.
                if (
                    action == "redirect"
                    and self._receipt.redirects.get(guard.name, 0) == guard.tries
                ):
                    action = "block"
                remedy = remedies.get(action, ()) if guard.enforced else ()
                self.edits += [edit for edit in remedy if isinstance(edit, Edit)]
                self.changes += [change for change in remedy if isinstance(change, Redaction)]
                self.rewrites += [rewrite for rewrite in remedy if isinstance(rewrite, Rewrite)]
                message, kept = self._receipt.scrub(str(message)), {"quote": quote, **details}
                ruling = Ruling(guard.name, str(code), action, message, as_json(kept))
                self.rule(ruling, enforced=guard.enforced)
            case Source(str(), str() | None, str() | None):
                self._receipt.sources[report] = None
            case WrittenCall():
                self.written.append(report)
            case Hidden(text):
                # Those beyond the limit are still found by their form.
                if len(self._receipt.hidden) < _MOST_HIDDEN:
                    self._receipt.hidden.add(text)
            case Unchecked(what):
                self._receipt.unchecked[str(what)] = None
            case Instruction() | Reminder() | OnlyTools() | Constraint():
                self.changes += [report] if guard.enforced else []
            case Remark(name, value):
                self._receipt.remarks[name] = as_json(value)
            case Job():
                self.defer(guard, report)
            case _:
                raise TypeError("a guard reports findings, sources, instructions and jobs")
