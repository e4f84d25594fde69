"""Decides whether a reference is real."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property

from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.markers import numbered_sources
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

    def __init__(self, context: Context, allow: Sequence[str]) -> None:
        self.catalogue = context.scope.derived(Catalogue)
        self._context, self._allow = context, [pattern.casefold() for pattern in allow]

    def resolve(self, reference: Reference, written: str) -> Resolution:
        candidates = self.catalogue.documents(reference.name)
        if not candidates:
            if self._is_in_request(reference):
                return Resolution([Source(reference.name, None)])
            if self._is_outside_source(reference.name, written):
                return Resolution()
            return Resolution([], "unknown_document", "A citation names no document in force.")
        resolutions = [self._resolve_in(document, reference) for document in candidates]
        if len(resolutions) == 1:
            return resolutions[0]
        return min(resolutions, key=lambda found: (bool(found.code), -len(found.sources)))

    def _resolve_in(self, document: Document, reference: Reference) -> Resolution:
        if reference.version and reference.version.casefold() != document.version.casefold():
            if self.catalogue.has_version(document, reference.version):
                message = f"A citation names a version of {document.id} that is not in force."
                return Resolution([], "version_not_in_force", message)
            message = f"A citation names a version that {document.id} does not have."
            return Resolution([], "unknown_version", message)
        pages = (p.page or 0 for s in document.sections[-2:] for p in s.paragraphs)
        if reference.page and reference.page > max(pages, default=0) > 0:
            return Resolution(
                [], "unknown_page", f"A citation names a page that {document} does not have."
            )
        numbers = [
            self.catalogue.section(document, span.text)
            if not reference.annexed or self.catalogue.has_annex(document, span.text)
            else None
            for span in reference.numbers
        ]
        headings = [self.catalogue.heading(document, text) for text in reference.headings]
        labels = numbers or headings
        sources = [Source(document.id, document.version, label) for label in labels if label]
        if all(labels):
            return Resolution(sources or [Source(document.id, document.version)])
        false = [span for span, label in zip(reference.numbers, numbers, strict=True) if not label]
        message = f"A citation names a section that {document} does not have."
        return Resolution([] if reference.ranged else sources, "unknown_section", message, false)

    def text_of(self, source: Source) -> str:
        document = self.catalogue.by_id(source.id) if source.version else None
        if document is None:
            return self.evidence
        return self.catalogue.text_of(document, source.section)

    def _is_in_request(self, reference: Reference) -> bool:
        parts = [reference.name, *(span.text for span in reference.numbers)]
        return all(plain(part) in self.evidence for part in parts)

    def _is_outside_source(self, name: str, written: str) -> bool:
        allowed = (
            fnmatchcase(t.casefold(), pattern) for pattern in self._allow for t in (name, written)
        )
        # A document may cite NIST SP 800-53 as just SP 800-53.
        short = name.split(" ", 1)[-1] if name.count(" ") > 1 and name[-1].isdigit() else name
        return any(allowed) or self.catalogue.mentions(short)

    @cached_property
    def evidence(self) -> str:
        return plain(self._context.evidence)

    @cached_property
    def numbered(self) -> set[int]:
        return numbered_sources(self._context.evidence)
