"""The text guard that removes false references and leaves the claim readable."""

import re
from collections.abc import Iterator

from handrail_validators.citations.forms import Citation, find_citations
from handrail_validators.citations.references import Reference, Span
from handrail_validators.citations.resolve import Resolution, Resolver
from handrail_validators.findings import Edit, Finding, Source
from handrail_validators.guards import Context
from handrail_validators.text.segment import Segment

MARK = "[citation removed]"

_SOURCES_HEADING = re.compile(r"(?i)[\s#*_]*(?:sources?|references?|citations?)[\s*_:]*")
_LEAD_IN = re.compile(
    r"(?i)[,;]?\s*\b(?:according to|as (?:\w+ ){1,2}(?:in|by|under)|(?:as )?per|under|see"
    r"|pursuant to) $"
)
_LIST_MARKER = re.compile(r"[\s>]*(?:[-*+]\s+|\d{1,3}[.)]\s+)?")


class CitationGuard:
    """Offers `strip`, which puts `mark` in the reference's place, and `drop_sentence`."""

    held_from = None

    def __init__(self, context: Context, mark: str = MARK) -> None:
        self._resolver = Resolver(context)
        self._mark = mark
        self._listed = False

    def feed(self, segment: Segment) -> Iterator[Finding | Source]:
        if segment.code or segment.text.isspace():
            return
        sentence = segment.prose
        if _SOURCES_HEADING.fullmatch(sentence):
            self._listed = True
            return
        self._listed &= sentence.lstrip()[0] in "-*+•[0123456789"
        for citation in find_citations(sentence, self._resolver.catalogue, listed=self._listed):
            resolutions = [self._resolver.resolve(reference) for reference in citation.references]
            keeps_some = any(found.sources or not found.code for found in resolutions)
            for reference, found in zip(citation.references, resolutions, strict=True):
                yield from found.sources
                if not found.code:
                    continue
                if keeps_some:
                    strip = self._strip_part(segment, reference, found)
                else:
                    strip = [self._strip_whole(segment, citation)]
                remedies = {"strip": strip, "drop_sentence": [self._drop(segment)]}
                quote = segment.text[reference.start : reference.end]
                yield Finding(found.code, found.message, remedies, quote)

    def flush(self) -> tuple[()]:
        return ()

    def _strip_part(self, segment: Segment, reference: Reference, found: Resolution) -> list[Edit]:
        whole = Span("", reference.start, reference.end)
        spans = found.false_numbers if found.sources else [whole]
        return [segment.edit(span.start, span.end, self._mark.strip("[]")) for span in spans]

    def _strip_whole(self, segment: Segment, citation: Citation) -> Edit:
        """A phrase that only introduces the reference goes with it: ", according to X"."""
        text, start, end = segment.text, citation.start, citation.end
        lead = _LEAD_IN.search(text, max(0, start - 40), start) if citation.in_prose else None
        if lead and text[: lead.start()].strip() and not text[end : end + 2].strip().isalpha():
            return segment.edit(lead.start(), end, f" {self._mark}".rstrip())
        if lead and not text[: lead.start()].strip() and text.startswith(", ", end):
            initial = text[end + 2 : end + 3]
            opening = f"{self._mark} {initial.upper()}".lstrip()
            return segment.edit(lead.start(), end + 2 + len(initial), opening)
        if not self._mark and text[:start].endswith(" ") and not citation.in_prose:
            start -= 1
        return segment.edit(start, end, self._mark)

    def _drop(self, segment: Segment) -> Edit:
        marker = _LIST_MARKER.match(segment.text)
        return segment.edit(marker.end() if marker else 0, len(segment.text.rstrip()), self._mark)
