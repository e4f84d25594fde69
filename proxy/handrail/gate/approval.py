"""The gate's request for a person's decision on a batch of calls, and the answer to it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from handrail.codec import Json
from handrail.gate.receipt import Ruling
from handrail_validators.conversation import ToolCall


@dataclass(frozen=True, slots=True)
class ApprovalRequest:
    calls: Sequence[ToolCall]
    rulings: Sequence[Ruling]

    @property
    def fingerprint(self) -> str:
        """A model that repeats a call gives it a new id, and often describes it anew."""
        bound = [(call.namespace, call.name, call.essence) for call in self.calls]
        return hashlib.sha256(json.dumps(bound, sort_keys=True).encode()).hexdigest()

    def to_json(self) -> Json:
        effects = [e for ruling in self.rulings for e in ruling.details.get("effects", ())]
        return {
            "calls": [{"name": call.name, "arguments": call.arguments} for call in self.calls],
            "effects": effects,
            "reasons": [ruling.message for ruling in self.rulings],
        }


@dataclass(frozen=True, slots=True)
class Decision:
    status: Literal["pending", "approved", "denied"] = "pending"
    id: str | None = None
