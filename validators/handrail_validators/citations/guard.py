"""The text guard that removes false references and leaves the claim readable."""

import re
from collections.abc import Iterable, Iterator, Sequence

from handrail_validators.citations.forms import Citation, find_citations
from handrail_validators.citations.markers import markers
from handrail_validators.citations.quotations import quotations, stands_in
from handrail_validators.citations.references import Reference, Span
from handrail_validators.citations.resolve import Resolution, Resolver
from handrail_validators.findings import Edit, Finding, Source
from handrail_validators.guards import Context
from handrail_validators.text.segment import Segment

MARK = "[citation removed]"

_MAY_CITE = re.compile(r'[A-Z0-9\[(§"“:]')
_SOURCES_HEADING = re.compile(r"(?i)[\s#*_]*(?:sources?|references?|citations?)[\s*_:]*")
_LEAD_IN = re.compile(
    r"(?i)[,;]?\s*\b(?:according to|as (?:\w+ ){1,2}(?:in|by|under)|(?:as )?per|under|see"
    r"|pursuant to) $"
)
_FALSE_QUOTATION = "A quotation is not in the text that it is attributed to."
_ATTRIBUTION = re.compile(r"(?i)[\s>*_]*(?:[(\[—–]|--? |source\b)")
_INLINE_CITATION = re.compile(r"\([^()]{0,200}\)\W*$|[—–] .{0,100}$")
_ASIDE = re.compile(r"(?i)[\s>*_\[!]*(?:note|tip|warning|important|example|summary|in short)\b")
_LIST_MARKER = re.compile(r"[\s>]*(?:[-*+]\s+|\d{1,3}[.)]\s+)?")


class CitationGuard:
    """Offers `strip`, which puts `mark` in the reference's place, and `drop_sentence`."""

    def __init__(self, context: Context, mark: str = MARK, allow: Sequence[str] = ()) -> None:
        self._resolver = Resolver(context, allow)
        self._mark = mark
        self._listed = False
        self._block: list[Segment] = []
        """A block quotation, which waits for the attribution that may follow it."""
        self._introduced: list[Source] = []

    @property
    def held_from(self) -> int | None:
        return self._block[0].start if self._block else None

    def feed(self, segment: Segment) -> Iterable[Finding | Source]:
        text, waiting = segment.text, self._block or self._introduced or self._listed
        plain = len(text) > 20 and text[0].isalpha() and not _MAY_CITE.search(text, 1)
        return () if text.isspace() or (plain and not waiting) else self._read(segment)

    def _read(self, segment: Segment) -> Iterator[Finding | Source]:
        sentence, sources = segment.prose, []
        if _SOURCES_HEADING.fullmatch(sentence):
            self._listed = True
        elif not segment.code:
            self._listed &= sentence.lstrip()[0] in "-*+•[0123456789"
            citations = find_citations(sentence, self._resolver.catalogue, listed=self._listed)
            for citation in citations:
                for report in self._check(segment, citation):
                    sources += [report] if isinstance(report, Source) else []
                    yield report
            yield from self._check_markers(segment) if "[" in sentence else ()
            if sources and ('"' in sentence or "“" in sentence):
                yield from self._check_quotations(segment, citations, sources)
        if sources or self._block or self._introduced or ">" in segment.text:
            yield from self._follow_block(segment, sources)

    def flush(self) -> Iterator[Finding]:
        return self._close_block(self._introduced)

    def _check(self, segment: Segment, citation: Citation) -> Iterator[Finding | Source]:
        written = [
            segment.text[reference.start : reference.end] for reference in citation.references
        ]
        resolutions = list(map(self._resolver.resolve, citation.references, written))
        keeps_some = any(found.sources or not found.code for found in resolutions)
        for reference, found, quote in zip(citation.references, resolutions, written, strict=True):
            yield from found.sources
            if found.code and keeps_some:
                strip = self._strip_part(segment, reference, found)
                yield self._finding(found.code, found.message, [segment], strip, quote)
            elif found.code:
                strip = [self._strip_whole(segment, citation)]
                yield self._finding(found.code, found.message, [segment], strip, quote)

    def _check_markers(self, segment: Segment) -> Iterator[Finding | Source]:
        for found, numbers in markers(segment.prose):
            known = self._resolver.numbered
            real = [number for number in numbers if number in known]
            yield from (Source(f"[{number}]", None) for number in real)
            if known and real != numbers:
                kept = f"[{', '.join(map(str, real))}]" if real else self._mark
                message = "A marker names a source that the request does not have."
                strip = [segment.edit(*found.span(), kept)]
                yield self._finding("unknown_source", message, [segment], strip, found[0])

    def _check_quotations(
        self, segment: Segment, citations: list[Citation], sources: list[Source]
    ) -> Iterator[Finding]:
        for found in quotations(segment.prose, [citation.start for citation in citations]):
            inside = any(c.start <= found.start() < c.end for c in citations)  # A long heading.
            if not inside and not self._is_quoted(found[0], sources):
                strip = [segment.edit(*found.span(), self._mark)]
                yield self._finding("false_quotation", _FALSE_QUOTATION, [segment], strip, found[0])

    def _follow_block(self, segment: Segment, sources: list[Source]) -> Iterator[Finding]:
        text = segment.text
        runs_on = self._block and not self._block[-1].text.endswith("\n")
        if not segment.code and (runs_on or text.lstrip().startswith(">")):
            if sources and _ATTRIBUTION.match(text):
                yield from self._close_block(sources)
            else:
                self._block.append(segment)
                self._introduced = sources or self._introduced
            return
        attributes = sources and _ATTRIBUTION.match(text)
        yield from self._close_block(sources if attributes else self._introduced)
        self._introduced = sources if text.rstrip("*_ \n").endswith(":") else []

    def _close_block(self, sources: list[Source]) -> Iterator[Finding]:
        block, self._block = self._block, []
        if not (sources and block):
            return
        quotation = _INLINE_CITATION.sub("…", " ".join(segment.text for segment in block))
        if not _ASIDE.match(quotation) and not self._is_quoted(quotation, sources):
            marks = [f"> {self._mark}", *[""] * (len(block) - 1)]
            strip = [
                s.edit(0, len(s.text.rstrip()), mark) for s, mark in zip(block, marks, strict=True)
            ]
            yield self._finding("false_quotation", _FALSE_QUOTATION, [], strip, quotation)

    def _is_quoted(self, quotation: str, sources: list[Source]) -> bool:
        """The user's own words, quoted back, are nobody's false quotation."""
        texts = (self._resolver.text_of(source) for source in sources)
        return any(stands_in(quotation, text) for text in (*texts, self._resolver.evidence))

    def _finding(
        self, code: str, message: str, sentences: list[Segment], strip: list[Edit], quote: str
    ) -> Finding:
        dropped = list(map(self._drop, sentences)) or strip
        return Finding(code, message, {"strip": strip, "drop_sentence": dropped}, quote)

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
        if not self._mark and text[:start].endswith(" ") and not citation.in_prose:
            start -= 1
        return segment.edit(start, end, self._mark)

    def _drop(self, segment: Segment) -> Edit:
        marker = _LIST_MARKER.match(segment.text)
        return segment.edit(marker.end() if marker else 0, len(segment.text.rstrip()), self._mark)
