"""What the guards found in one exchange, what was done about it, and the verdict."""

import re
import secrets
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from handrail.codec import Json, map_strings
from handrail.verdicts import VERDICTS, Verdict
from handrail_validators.conversation import Turn
from handrail_validators.findings import Source

T = TypeVar("T")

WITHHOLDING = frozenset(["block", "uncertain"])
_VERDICT_OF: dict[str, Verdict] = {
    **dict.fromkeys(["flag", "pass", "approved"], "flagged"),
    "uncertain": "uncertain",
    "approve": "held",
    "block": "blocked",
}
_random: list[str] = []


@dataclass(frozen=True, slots=True)
class Ruling:
    """A finding, with what the policy made of it."""

    guard: str
    code: str
    action: str
    message: str
    details: Json = field(default_factory=dict)
    """For the audit record alone: the offending text as `quote`, and what else the guard gave."""
    would: str | None = None
    """In observe mode: the action that enforcing would have taken."""

    def to_json(self) -> Json:
        """For the client, and so without the details."""
        shown = {"guard": self.guard, "code": self.code, "action": self.action}
        return shown | {"message": self.message} | ({"would": self.would} if self.would else {})


def new_receipt_id() -> str:
    """Ids sort by time, which keeps the audit table's index compact."""
    try:
        random = _random.pop()
    except IndexError:  # Many are drawn at once, since each draw lets go of the GIL.
        random, *more = re.findall(".{20}", secrets.token_hex(10 * 256))
        _random.extend(more)
    return f"rcpt_{time.time_ns() // 1_000_000:011x}{random}"


@dataclass(slots=True)
class Receipt:
    policy: str
    id: str = field(default_factory=new_receipt_id)
    rulings: list[Ruling] = field(default_factory=list)
    sources: dict[Source, None] = field(default_factory=dict)
    unchecked: dict[str, None] = field(default_factory=dict)
    remarks: Json = field(default_factory=dict)
    guard_seconds: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    """The guards that ran, and for how long."""
    said: list[list[Turn]] = field(default_factory=list)
    """What the model said, by round and then by choice."""
    delivered: list[list[Turn]] = field(default_factory=list)
    """What the client got of each."""
    redirects: dict[str, int] = field(default_factory=dict)
    """By guard: how often it has had the model asked again."""
    mask: Callable[..., str] | None = None
    hidden: set[str] = field(default_factory=set)

    def scrub(self, value: T) -> T:
        """A JSON value without secrets, even those that a message has cut short."""
        if not self.mask:
            return value
        clean: T = map_strings(value, partial(self.mask, known=self.hidden))
        return clean

    @property
    def verdict(self) -> Verdict:
        if not self.rulings:
            return "pass"
        verdicts = (_VERDICT_OF.get(ruling.action, "edited") for ruling in self.rulings)
        return max(verdicts, key=VERDICTS.index)

    def outcome(self, guard: str) -> str:
        codes = {ruling.code for ruling in self.rulings if ruling.guard == guard}
        if codes:
            return "failed" if "guard_error" in codes else "acted"
        return "passed" if guard in self.guard_seconds else "skipped"

    def to_json(self) -> Json:
        return {
            "id": self.id,
            "verdict": self.verdict,
            "policy": self.policy,
            "findings": [self.scrub(ruling.to_json()) for ruling in self.rulings],
            "sources": [
                {"id": source.id, "version": source.version, "section": source.section}
                for source in self.sources
            ],
            "unchecked": list(self.unchecked),
            **self.scrub(self.remarks),
        }
