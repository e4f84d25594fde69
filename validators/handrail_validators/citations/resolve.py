"""Decides whether a reference is real."""

from dataclasses import dataclass, field
from functools import cached_property

from handrail_validators.citations.catalogue import catalogue_of
from handrail_validators.citations.references import Reference, Span
from handrail_validators.documents.document import Document
from handrail_validators.documents.words import plain
from handrail_validators.findings import Source
from handrail_validators.guards import Context


@dataclass(frozen=True, slots=True)
class Resolution:
    """What resolved, and the code of the fault if not all of it did."""

    sources: list[Source] = field(default_factory=list)
    code: str = ""
    message: str = ""
    false_numbers: list[Span] = field(default_factory=list)


class Resolver:
    """Real are the documents in force, what they refer to, and what the request itself names."""

    def __init__(self, context: Context) -> None:
        self.catalogue = catalogue_of(context.scope)
        self._conversation = context.conversation

    def resolve(self, reference: Reference) -> Resolution:
        candidates = self.catalogue.documents(reference.name)
        if not candidates:
            if self._is_outside_source(reference):
                return Resolution()
            return Resolution([], "unknown_document", "A citation names no document in force.")
        resolutions = [self._resolve_in(document, reference) for document in candidates]
        return min(resolutions, key=lambda found: (bool(found.code), -len(found.sources)))

    def _resolve_in(self, document: Document, reference: Reference) -> Resolution:
        if reference.version and reference.version.casefold() != document.version.casefold():
            if self.catalogue.has_version(document, reference.version):
                message = f"A citation names a version of {document.id} that is not in force."
                return Resolution([], "version_not_in_force", message)
            message = f"A citation names a version that {document.id} does not have."
            return Resolution([], "unknown_version", message)
        numbers = [self.catalogue.section(document, span.text) for span in reference.numbers]
        headings = [self.catalogue.heading(document, text) for text in reference.headings]
        labels = numbers or headings
        sources = [Source(document.id, document.version, label) for label in labels if label]
        if all(labels):
            return Resolution(sources or [Source(document.id, document.version)])
        false = [span for span, label in zip(reference.numbers, numbers, strict=True) if not label]
        message = f"A citation names a section that {document.id}@{document.version} does not have."
        return Resolution([] if reference.ranged else sources, "unknown_section", message, false)

    def _is_outside_source(self, reference: Reference) -> bool:
        if plain(reference.name) in self._evidence:
            return all(plain(span.text) in self._evidence for span in reference.numbers)
        return self.catalogue.mentions(reference.name)

    @cached_property
    def _evidence(self) -> str:
        return plain(self._conversation.evidence)
