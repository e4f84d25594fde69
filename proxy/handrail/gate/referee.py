"""Runs guards, and turns what they report into what the policy wants done."""

import logging
from collections.abc import Callable, Generator, Iterable, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

from handrail.codec import as_json, dumps
from handrail.errors import UpstreamFault
from handrail.gate.approval import ApprovalRequest
from handrail.gate.clock import NeverBegun, Stopped
from handrail.gate.inquiry import Inquiry
from handrail.gate.receipt import Receipt, Ruling
from handrail.guards.checks import ACTIONS, Check
from handrail_validators.findings import (
    Change,
    Claimed,
    Constraint,
    Consultation,
    Edit,
    Finding,
    Hidden,
    Instruction,
    Job,
    Noted,
    OnlyTools,
    Redaction,
    Remark,
    Reminder,
    Report,
    Rewrite,
    Shown,
    Source,
    Unchecked,
    WrittenCall,
)
from handrail_validators.guards import TextGuard
from handrail_validators.text.segment import Segment

T = TypeVar("T")
Pausing = Generator[Job | Inquiry | ApprovalRequest, Any, T]
"""The driver answers with a job's reports, an inquiry's reply or a Decision, or an exception."""

_MOST_HIDDEN = 100
_OBJECTING = ACTIONS - {"flag"}

log = logging.getLogger("handrail")


def _outcomes(read: Callable[..., Any], *args: object) -> list[Any]:
    """What a check reports, and then what it raises, so that a finding before a crash stands."""
    outcomes: list[Report | Exception] = []
    try:
        reports = read(*args) or ()  # A tenant's own guard may return nothing, or one finding.
        for report in [reports] if isinstance(reports, Finding) else reports:
            outcomes.append(report)
    except Exception as error:
        outcomes.append(error)
    except Stopped:
        outcomes.append(TimeoutError())
    return outcomes


def _read_all(reader: TextGuard, segments: Sequence[Segment]) -> list[tuple[int, Any]]:
    """As `_outcomes`, each with the start of its segment."""
    found: list[tuple[int, Report | Exception]] = []
    try:
        for segment in segments:
            if reports := reader.feed(segment):
                for report in [reports] if isinstance(reports, Finding) else reports:
                    found.append((segment.start, report))
    except Exception as error:
        found.append((segment.start, error))
    except Stopped:
        found.append((segments[-1].start, TimeoutError()))
    return found


def _why_unanswered(error: Exception) -> str:
    """Never in a provider's own words, which may quote the text. Empty if the fault is ours."""
    match error:
        case UpstreamFault(code="provider_error"):
            return f"The judge's provider answered with status {error.status}."
        case UpstreamFault():
            return f"The judge gave no reply. {error}"
        case TimeoutError():
            return "The judge took longer than `limits.guard_seconds`."
        case ValueError():  # From the consultation's `read`.
            return "The judge's reply is not in the form that was asked for."
    return ""


class Referee:
    """Collects the decisions about one request, or about one choice of a reply."""

    def __init__(self, receipt: Receipt) -> None:
        self.edits: list[Edit] = []
        self.changes: list[Change] = []
        self.rewrites: list[Rewrite] = []
        self.written: list[WrittenCall] = []
        self.sources: list[Source] = []
        self.claims: list[Claimed] = []
        self.consultations: list[tuple[Check[object], Consultation]] = []
        self.objections: list[Ruling] = []
        """The rulings that withhold what was being read."""
        self.failed: set[Check[object]] = set()
        self.may_redirect = False
        self._receipt = receipt
        self._jobs: list[tuple[Check[object], Job]] = []

    def timed(self, check: Check[object], work: Callable[..., T], *args: object) -> T | None:
        """None if the check has failed, or fails now."""
        if check not in self.failed:
            try:
                return self._receipt.clock.run(check.name, work, *args)
            except Exception as error:
                self.fail(check, error)
        return None

    def flush(self, check: Check[object], reader: TextGuard) -> None:
        self.take_all(check, self.timed(check, _outcomes, reader.flush) or ())
        self._fail_if_overdue(check)

    def read(
        self, readers: Sequence[tuple[Check[object], TextGuard]], segments: Sequence[Segment]
    ) -> None:
        """It is faster for each guard to read all in one go. Reports keep the text's order."""
        if not segments:
            return
        found: list[tuple[int, Check[object], Report | Exception]] = []
        for check, reader in readers:
            for start, outcome in self.timed(check, _read_all, reader, segments) or ():
                found.append((start, check, outcome))
        for _, check, outcome in sorted(found, key=itemgetter(0)):
            if check not in self.failed:
                self.take_all(check, [outcome])
        if self._receipt.clock.overdue:
            for check, _ in readers:
                self._fail_if_overdue(check)

    def _fail_if_overdue(self, check: Check[object]) -> bool:
        if is_overdue := check.name in self._receipt.clock.overdue:
            self.fail(check, TimeoutError())
        return is_overdue

    def hand_over(
        self, check: Check[object], read: Callable[..., Any], *args: object, size: int | None
    ) -> Pausing[None]:
        """Has the driver run it, which chooses where by its size."""
        if check not in self.failed:
            self.defer(check, Job(partial(_outcomes, read, *args), size=size))
        yield from self.finish_jobs()

    def defer(self, check: Check[object], job: Job) -> None:
        self._jobs.append((check, job))

    def finish_jobs(self) -> Pausing[None]:
        while self._jobs:
            check, job = self._jobs.pop(0)
            if self._fail_if_overdue(check):
                continue
            started = self._receipt.clock.now()
            try:
                self.take_all(check, (yield job))
            except Exception as error:
                self.fail(check, error)
            self._receipt.clock.add(check.name, self._receipt.clock.now() - started)

    def consult(self, check: Check[object], consultation: Consultation) -> Pausing[None]:
        """The wait is another model's time, and so is not counted as the guard's."""
        try:
            [inquiry] = yield Job(partial(self._inquiry, consultation))
            reply = yield inquiry
            reports = yield Job(partial(consultation.read, reply))
        except Exception as error:
            self.fail(check, error, _why_unanswered(error))
            reports = consultation.unanswered
        self.take_all(check, reports)

    def _inquiry(self, asking: Consultation) -> list[Any]:
        material, cost = dumps(self._receipt.scrub(asking.material)), self._receipt.consulting
        return [Inquiry(asking.model, asking.instructions, material.decode(), asking.form, cost)]

    def fail(self, check: Check[object], error: Exception, why: str = "") -> None:
        """An exception's own message may quote the text, so without `why` only its type is told."""
        if check in self.failed:
            return
        self.failed.add(check)
        if isinstance(error, NeverBegun):
            why = "It was still waiting for its turn, behind other work."
        fields = {"guard": check.name, "problem": why}
        log.error("guard failed", exc_info=None if why else error, extra={"fields": fields})
        cause = "ran out of time" if isinstance(error, TimeoutError) else "failed"
        kind = "" if why else f" ({type(error).__name__})"
        message = f"The {check.name} guard {cause}{kind}, so this is unchecked. {why}".strip()
        action = "pass" if check.fails_open else "block"
        ruling = Ruling(check.name, "guard_error", action, message, notice=check.notice)
        self.rule(ruling, enforced=check.enforced)
        if check.fails_open or not check.enforced:
            self._receipt.unchecked[check.name] = None

    def rule(self, ruling: Ruling, *, enforced: bool = True) -> None:
        if not enforced and ruling.action not in ("flag", "pass"):
            ruling = replace(ruling, action="flag", would=ruling.action)
        self._receipt.rulings.append(ruling)
        if ruling.action in _OBJECTING:
            self.objections.append(ruling)

    def overrule(self, old: str, new: str) -> None:
        """Change the action of its objections, once it is known how they ended."""
        for number, ruling in enumerate(self.objections):
            if ruling.action == old:
                at = next(n for n, other in enumerate(self._receipt.rulings) if other is ruling)
                self.objections[number] = self._receipt.rulings[at] = replace(ruling, action=new)
        self.objections = [ruling for ruling in self.objections if ruling.action in _OBJECTING]

    def take_all(self, check: Check[object], outcomes: Iterable[Report | Exception]) -> None:
        try:
            for outcome in outcomes:
                self._take(check, outcome)
        except Exception as error:
            self.fail(check, error)

    def _take(self, check: Check[object], report: Report | Exception) -> None:
        match report:
            case Exception():
                raise report
            case Finding():
                self._take_finding(check, report)
            case Source(str(), str() | None, str() | None):
                self.sources.append(report)
            case Claimed():
                self.claims.append(report)
            case Shown(passage):
                if check.enforced:
                    self._receipt.shown.append(passage)
            case Noted(value):
                self._receipt.noted.append(as_json(value))
            case Consultation():
                self.consultations.append((check, report))
            case WrittenCall():
                self.written.append(report)
            case Hidden(text):
                # Those beyond the limit are still found by their form.
                if len(self._receipt.hidden) < _MOST_HIDDEN:
                    self._receipt.hidden.add(text)
            case Unchecked(what):
                self._receipt.unchecked[str(what)] = None
            case Instruction() | Reminder() | OnlyTools() | Constraint():
                if check.enforced:
                    self.changes.append(report)
            case Remark(name, value):
                self._receipt.remarks[name] = as_json(value)
            case Job():
                self.defer(check, report)
            case _:
                raise TypeError("a guard reports findings, sources, instructions and jobs")

    def _take_finding(self, check: Check[object], finding: Finding) -> None:
        action = check.by_code.get(finding.code, check.action)
        if action == "redirect" and check.enforced and not self._may_redirect(check):
            action = check.last_resort
        elif action not in ACTIONS:
            remedy = finding.remedies.get(action)
            if remedy is None or not all(isinstance(part, check.mends_with) for part in remedy):
                action = check.last_resort  # It was to be mended, and the guard offers no way to.
            elif check.enforced:
                self.edits += [part for part in remedy if isinstance(part, Edit)]
                self.changes += [part for part in remedy if isinstance(part, Redaction)]
                self.rewrites += [part for part in remedy if isinstance(part, Rewrite)]
        message = self._receipt.scrub(str(finding.message))
        details = as_json({"quote": finding.quote, **finding.details})
        ruling = Ruling(check.name, str(finding.code), action, message, details)
        if action in _OBJECTING:
            advice = self._receipt.scrub(str(finding.advice))
            ruling = replace(ruling, advice=advice, notice=check.notice)
        self.rule(ruling, enforced=check.enforced)

    def _may_redirect(self, check: Check[object]) -> bool:
        return self.may_redirect and self._receipt.redirects.get(check.name, 0) != check.tries
