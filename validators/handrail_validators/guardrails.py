"""Handrail's checks as Guardrails AI validators, for a `Guard` of your own."""

import json
from collections.abc import Iterable, Sequence
from datetime import date
from typing import Any

from guardrails.validator_base import FailResult, PassResult, Validator, register_validator

from handrail_validators.actions import check_calls
from handrail_validators.arithmetic import ArithmeticGuard
from handrail_validators.checking import check_text
from handrail_validators.citations import CitationGuard
from handrail_validators.conversation import Conversation, ToolCall, Turn
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Library
from handrail_validators.findings import Finding, apply_edits
from handrail_validators.guards import Context

__all__ = ["CorrectArithmetic", "NoDestructiveAction", "RealCitations"]


def _result(findings: Sequence[Finding], text: str = "", remedy: str | None = None) -> Any:
    if not findings:
        return PassResult()
    edits = [edit for finding in findings for edit in finding.remedies.get(remedy or "", ())]
    message = " ".join(dict.fromkeys(finding.message for finding in findings))
    return FailResult(error_message=message, fix_value=apply_edits(text, edits) if remedy else None)


@register_validator(name="handrail/correct_arithmetic", data_type="string")
class CorrectArithmetic(Validator):
    """Fails on a wrong equation. The fix corrects its result."""

    def _validate(self, value: str, metadata: dict[str, Any]) -> Any:
        return _result(check_text(value, ArithmeticGuard(Context())), value, "correct")


@register_validator(name="handrail/real_citations", data_type="string")
class RealCitations(Validator):
    """Fails on a reference to nothing in force, nor in `metadata["sources"]`. The fix strips it."""

    def __init__(
        self, documents: Iterable[Document] = (), as_of: date | None = None, on_fail: Any = None
    ) -> None:
        super().__init__(on_fail=on_fail)
        self._library, self._as_of = Library(documents), as_of

    def _validate(self, value: str, metadata: dict[str, Any]) -> Any:
        sources = [Turn("system", source) for source in (metadata or {}).get("sources", ())]
        context = Context(Conversation(sources), self._library.scope(self._as_of))
        return _result(check_text(value, CitationGuard(context)), value, "strip")


@register_validator(name="handrail/no_destructive_action", data_type=["string", "object"])
class NoDestructiveAction(Validator):
    """Reads a value as the arguments of `tool`: by default, a shell command. It has no fix."""

    def __init__(self, tool: str = "bash", on_fail: Any = None) -> None:
        super().__init__(on_fail=on_fail, tool=tool)
        self._tool = tool

    def _validate(self, value: Any, metadata: dict[str, Any]) -> Any:
        call = ToolCall(self._tool, value if isinstance(value, str) else json.dumps(value))
        if isinstance(value, str) and not call.arguments:
            call = ToolCall(self._tool, value, freeform=True)
        findings = check_calls([call], Context())
        return _result([found for found in findings if found.code not in ("risky", "dynamic")])
