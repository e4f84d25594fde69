"""What is known of one exchange, and the audit record, metrics and log line made from it."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from time import perf_counter

from handrail.codec import Json
from handrail.gate.receipt import Receipt, without_quotations
from handrail.policy.tenant import Caller
from handrail.server.telemetry.metrics import Metrics
from handrail.store.record import JUDGED, Record
from handrail.store.transcript import evidence, transcript
from handrail_validators.conversation import Conversation

log = logging.getLogger("handrail")


@dataclass(slots=True)
class Summary:
    caller: Caller
    api: str
    receipt: Receipt
    guards: Sequence[str]
    size: int = 0
    """Of the request's body, in bytes."""
    user: str | None = None
    model: str | None = None
    upstream: str | None = None
    error: str | None = None
    library: Json | None = None
    """Which documents the guards saw: the library's revision, the date and the pins."""
    subject: Json | None = None
    """With `lessons`: what feedback on this exchange would be about."""
    conversation: Conversation | None = None
    tokens: tuple[int, int] = (0, 0)
    started: float = field(default_factory=perf_counter)
    upstream_seconds: float = 0
    approval_seconds: float = 0
    working_seconds: float = 0
    """Our own work while the provider was still sending."""

    @property
    def keeps_text(self) -> bool:
        kept = self.caller.profile.audit.text
        return kept == "all" or (kept == "findings" and bool(self.receipt.rulings))

    @property
    def text_size(self) -> int:
        """Of the request, and of all that the model said."""
        turns = [turn for choices in self.receipt.said for turn in choices]
        calls = sum(len(call.source) for turn in turns for call in turn.calls)
        return self.size + calls + sum(len(turn.text) for turn in turns)

    @property
    def end_user(self) -> str | None:
        """As the record names them."""
        return self.user and self.receipt.scrub(self.user)

    def record(self, status: str) -> Record:
        receipt, key = self.receipt, self.caller.key
        found, outcomes = _findings(receipt, self.keeps_text), receipt.outcomes(self.guards)
        shown = found["receipt"]
        if status != "completed":  # No guard saw the end, so none has passed it.
            shown["verdict"] = None
            outcomes = {n: "skipped" if o == "passed" else o for n, o in outcomes.items()}
        conversation = self.conversation if self.keeps_text else None
        entry = {
            "key": key.label,
            "role": key.role,
            "profile": key.profile,
            "user": self.end_user,
            "api": self.api,
            "model": self.model,
            "upstream": self.upstream,
            "error": self.error,
            "library": self.library,
            **found,
            "guards": outcomes,
            "usage": {"input_tokens": self.tokens[0], "output_tokens": self.tokens[1]},
            "seconds": {
                "total": round(perf_counter() - self.started, 6),
                "upstream": round(self.upstream_seconds - self.working_seconds, 6),
                "guards": round(sum(receipt.clock.seconds.values()), 6),
            },
            "subject": self.subject,
            "text": conversation and transcript(conversation, receipt),
        }
        return Record(receipt.id, self.caller.tenant, status, shown["verdict"], entry).prepared()

    def sequel(self, later: Receipt) -> Record:
        """If it is the first to have a finding, it brings the text that the record did not keep."""
        kept = self.caller.profile.audit.text
        keeps_text = self.keeps_text or (kept == "findings" and bool(later.rulings))
        text = evidence(later) if keeps_text else None
        if text is not None and self.conversation and not self.keeps_text:
            text = transcript(self.conversation, self.receipt) | text
        entry: Json = {"record": self.receipt.id, "key": self.caller.key.label}
        entry |= {"user": later.scrub(self.user), **_findings(later, keeps_text), "text": text}
        return Record(later.id, self.caller.tenant, JUDGED, None, entry).prepared()

    def report(self, status: str, metrics: Metrics) -> None:
        tenant, receipt = self.caller.tenant, self.receipt
        verdict = receipt.verdict if status == "completed" else status
        seconds = perf_counter() - self.started
        waited = self.upstream_seconds - self.working_seconds
        metrics.series(metrics.requests, tenant, self.api, verdict).inc()
        others = waited + self.approval_seconds + receipt.consulting.seconds
        metrics.series(metrics.overhead, self.api).observe(seconds - others)
        if self.upstream:
            metrics.series(metrics.upstream_seconds, self.upstream).observe(waited)
        metrics.count_guards(tenant, receipt)
        for direction, tokens in zip(("input", "output"), self.tokens, strict=True):
            metrics.series(metrics.tokens, tenant, direction).inc(tokens)
        fields = {
            "id": receipt.id,
            "tenant": tenant,
            "api": self.api,
            "verdict": verdict,
            "error": self.error,
            "findings": list({f"{r.guard}:{r.code}:{r.action}": None for r in receipt.rulings}),
            "ms": round(seconds * 1000, 1),
        }
        log.info("exchange", extra={"fields": fields, "rulings": receipt.rulings})


def _findings(receipt: Receipt, keeps_text: bool) -> Json:
    shown = receipt.to_json() if keeps_text else without_quotations(receipt.to_json())
    details = [receipt.scrub(ruling.details) if keeps_text else {} for ruling in receipt.rulings]
    judge = {"judge": asdict(receipt.consulting)} if receipt.consulting.calls else {}
    return {"receipt": shown, "details": details, **judge}
