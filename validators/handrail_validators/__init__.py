"""Handrail's checks, as a library. Only the names in `__all__` are public."""

from importlib import import_module
from typing import TYPE_CHECKING

from handrail_validators.checking import check_text
from handrail_validators.conversation import Conversation, ToolCall, Turn
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Library
from handrail_validators.findings import Edit, Finding, Redaction, Rewrite, apply_edits
from handrail_validators.guards import Context, TextGuard
from handrail_validators.text.segment import Segment

if TYPE_CHECKING:
    from handrail_validators.actions import check_calls
    from handrail_validators.arithmetic import ArithmeticGuard
    from handrail_validators.citations import CitationGuard
    from handrail_validators.grounding import GroundingGuard

__all__ = [
    "ArithmeticGuard",
    "CitationGuard",
    "Context",
    "Conversation",
    "Document",
    "Edit",
    "Finding",
    "GroundingGuard",
    "Library",
    "Redaction",
    "Rewrite",
    "Segment",
    "TextGuard",
    "ToolCall",
    "Turn",
    "apply_edits",
    "check_calls",
    "check_text",
]

_LAZY = {
    "ArithmeticGuard": "arithmetic",
    "CitationGuard": "citations",
    "GroundingGuard": "grounding",
    "check_calls": "actions",
}


def __getattr__(name: str) -> object:
    """The guards load on first use: sympy and sqlglot are slow to import."""
    if name not in _LAZY:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_LAZY[name]}"), name)
