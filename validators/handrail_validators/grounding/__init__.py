"""Keeps an answer to the document versions in force."""

from handrail_validators.grounding.guard import GroundingGuard

__all__ = ["GroundingGuard"]
