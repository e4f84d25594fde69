"""Strips citations that map to no real document, version or section."""

from handrail_validators.citations.guard import CitationGuard

__all__ = ["CitationGuard"]
