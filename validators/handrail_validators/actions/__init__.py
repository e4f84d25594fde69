"""Reads a tool call into its effects, and finds the destructive ones. Nothing is ever run."""

from handrail_validators.actions.guard import check_calls

__all__ = ["check_calls"]
