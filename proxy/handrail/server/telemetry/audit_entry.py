"""What is known of one exchange, and the audit record, metrics and log line made from it."""

import logging
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from time import perf_counter

from handrail.codec import Json
from handrail.gate.receipt import Receipt
from handrail.policy.tenant import Caller
from handrail.server.telemetry.metrics import Metrics
from handrail.store.record import Record
from handrail.store.transcript import transcript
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

    def record(self, status: str) -> Record:
        receipt, key, scrub = self.receipt, self.caller.key, self.receipt.scrub
        shown, outcomes = receipt.to_json(), receipt.outcomes(self.guards)
        if status != "completed":  # No guard saw the end, so none has passed it.
            shown["verdict"] = None
            outcomes = {n: "skipped" if o == "passed" else o for n, o in outcomes.items()}
        conversation = self.conversation if self.keeps_text else None
        entry = {
            "key": key.label,
            "role": key.role,
            "profile": key.profile,
            "user": scrub(self.user),
            "api": self.api,
            "model": self.model,
            "upstream": self.upstream,
            "error": self.error,
            "library": self.library,
            "receipt": shown,
            "details": [scrub(r.details) if self.keeps_text else {} for r in receipt.rulings],
            "guards": outcomes,
            "usage": {"input_tokens": self.tokens[0], "output_tokens": self.tokens[1]},
            "seconds": {
                "total": round(perf_counter() - self.started, 6),
                "upstream": round(self.upstream_seconds - self.working_seconds, 6),
                "guards": round(sum(receipt.guard_seconds.values()), 6),
            },
            "subject": self.subject,
            "text": conversation and transcript(conversation, receipt),
        }
        return Record(receipt.id, self.caller.tenant, status, shown["verdict"], entry).prepared()

    def report(self, status: str, metrics: Metrics) -> None:
        tenant, receipt = self.caller.tenant, self.receipt
        verdict = receipt.verdict if status == "completed" else status
        seconds = perf_counter() - self.started
        waited = self.upstream_seconds - self.working_seconds
        metrics.series(metrics.requests, tenant, self.api, verdict).inc()
        metrics.series(metrics.overhead, self.api).observe(seconds - waited - self.approval_seconds)
        if self.upstream:
            metrics.series(metrics.upstream_seconds, self.upstream).observe(waited)
        found = Counter((ruling.guard, ruling.code, ruling.action) for ruling in receipt.rulings)
        for labels, count in found.items():
            metrics.series(metrics.findings, tenant, *labels).inc(count)
        for guard, spent in receipt.guard_seconds.items():
            metrics.series(metrics.guard_seconds, guard).observe(spent)
        for direction, tokens in zip(("input", "output"), self.tokens, strict=True):
            metrics.series(metrics.tokens, tenant, direction).inc(tokens)
        fields = {
            "id": receipt.id,
            "tenant": tenant,
            "api": self.api,
            "verdict": verdict,
            "error": self.error,
            "findings": list(map(":".join, found)),
            "ms": round(seconds * 1000, 1),
        }
        log.info("exchange", extra={"fields": fields, "rulings": receipt.rulings})
