"""Strips citations that map to no real document, version or section."""

from handrail_validators.citations.cited import Cited, cited_in
from handrail_validators.citations.guard import CitationGuard
from handrail_validators.citations.model import Place

__all__ = ["CitationGuard", "Cited", "Place", "cited_in"]
