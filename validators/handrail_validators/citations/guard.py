"""The text guard that removes false references and leaves the claim readable."""

import re
from collections.abc import Generator, Iterable, Iterator, Sequence

from handrail_validators.citations.judgement import Judgement
from handrail_validators.citations.links import false_links
from handrail_validators.citations.markers import MAY_HAVE_MARKER, Marker
from handrail_validators.citations.model import Citation, Resolution
from handrail_validators.citations.quoting import Quoting, Speaker
from handrail_validators.citations.reader import find_citations, without_code
from handrail_validators.citations.remedies import Remedies
from handrail_validators.citations.source_list import SourceList
from handrail_validators.findings import Finding, Source, Unchecked
from handrail_validators.guards import Context
from handrail_validators.text.segment import Segment, masked

MARK = "[citation removed]"

_MAY_CITE = re.compile(r"[A-Z0-9\[(§\"“:‘«`'.](?<!\w')(?<!\.(?![a-z]))")
"""A capital, a figure or a sign, but not an apostrophe. A dot counts only as a file's does."""
_OPEN_LABEL = re.compile(r"\[[^\[\]\n]{0,400} \Z")
_UNKNOWN_SOURCE = "unknown_source"
_Report = Finding | Source | Unchecked


class CitationGuard:
    """Offers `strip`, which puts `mark` in the reference's place, and `drop_sentence`."""

    def __init__(self, context: Context, mark: str = MARK, allow: Sequence[str] = ()) -> None:
        self._judgement = Judgement(context, allow)
        self._remedies = Remedies(mark)
        self._quoting = Quoting(self._judgement, self._remedies)
        self._sources = SourceList()
        self._opens_line = True
        self._unfinished: Segment | None = None
        self._undecided: list[tuple[Segment, Citation]] = []
        """Citations that the rest of the answer may explain."""

    @property
    def held_from(self) -> int | None:
        held = self._quoting.block[:1] + [segment for segment, _ in self._undecided[:1]]
        if self._unfinished:
            held.append(self._unfinished)
        return min((segment.start for segment in held), default=None)

    def feed(self, segment: Segment) -> Iterable[_Report]:
        if self._unfinished or not segment.whole:
            segment = self._with_whole_labels(segment)
        text, opens_line = segment.text, self._opens_line
        self._opens_line = text.endswith("\n")
        self._judgement.heard.append(text)
        is_plain = len(text) > 20 and text[0].isalpha() and not _MAY_CITE.search(text, 1)
        if text.isspace() or (is_plain and not (self._quoting.is_waiting or self._sources.is_open)):
            return ()
        return list(self._read(segment, opens_line=opens_line))

    def flush(self) -> Iterator[_Report]:
        if self._unfinished:
            segment, self._unfinished = self._unfinished, None
            yield from self._read(segment, opens_line=False)
        yield from self._decide()
        yield from self._quoting.flush()

    def _with_whole_labels(self, segment: Segment) -> Segment:
        """A very long sentence comes in pieces. A label that is cut in two waits for its end."""
        if self._unfinished and self._unfinished.end == segment.start:
            segment = Segment.joined([self._unfinished, segment])
        self._unfinished = None
        cut = _OPEN_LABEL.search(segment.text)
        if cut is None or not cut.start():
            return segment
        head, self._unfinished = segment.split(cut.start())
        return head

    def _read(self, segment: Segment, *, opens_line: bool) -> Iterator[_Report]:
        if segment.code:
            yield from self._quoting.read(segment, "", [], None)
            return
        if self._sources.opens_with(segment.text):
            return
        listed = opens_line and self._sources.has_entry(segment.text)
        catalogue = self._judgement.catalogue
        sentence = without_code(segment.text, catalogue, listed=listed)
        markers = []
        if MAY_HAVE_MARKER.search(sentence):  # Spares most answers the reading of the request.
            markers = list(self._judgement.supplied.scheme.markers(sentence))
        for start, end, *_ in markers:
            sentence = masked(sentence, start, end)
        citations = find_citations(sentence, catalogue, listed=listed)
        speaker = None
        if citations or markers:
            speaker = yield from self._check_references(segment, citations, markers)
        if self._undecided and self._judgement.has_heard_enough:
            yield from self._decide()
        if "://" in sentence:
            yield from self._check_links(segment, sentence)
        yield from self._quoting.read(segment, sentence, citations, speaker)

    def _check_references(
        self, segment: Segment, citations: list[Citation], markers: list[Marker]
    ) -> Generator[_Report, None, Speaker | None]:
        """Returns whom the sentence would be quoting."""
        resolutions = self._resolve(segment, citations)
        for marker in markers:
            yield from self._check_marker(segment, marker)
        for citation, found in zip(citations, resolutions, strict=True):
            if any(map(self._judgement.must_wait, citation.references, found)):
                self._undecided.append((segment, citation))
            else:
                yield from self._report(segment, citation, found)
        return _speaker([found for row in resolutions for found in row], markers)

    def _resolve(self, segment: Segment, citations: list[Citation]) -> list[list[Resolution]]:
        """Names first, since they say what the sentence's bare references belong to."""
        judgement = self._judgement
        named = [
            [judgement.named(r, c.form, segment.text) for r in c.references] for c in citations
        ]
        return [
            [
                found or judgement.unnamed(r, citation.form, segment.text[r.start : r.end])
                for r, found in zip(citation.references, row, strict=True)
            ]
            for citation, row in zip(citations, named, strict=True)
        ]

    def _decide(self) -> Iterator[_Report]:
        undecided, self._undecided = self._undecided, []
        for segment, citation in undecided:
            yield from self._report(segment, citation, self._resolve(segment, [citation])[0])

    def _report(
        self, segment: Segment, citation: Citation, resolutions: list[Resolution]
    ) -> Iterator[_Report]:
        keeps_some = any(found.places or not found.code for found in resolutions)
        for reference, found in zip(citation.references, resolutions, strict=True):
            yield from _placed(found.sources, segment, reference.start)
            if found.unchecked:
                yield Unchecked("citations")
            if not found.code:
                continue
            if keeps_some:
                strip = self._remedies.strip_part(segment, reference, found)
            else:
                strip = [self._remedies.strip_whole(segment, citation)]
            quote = segment.text[reference.start : reference.end]
            yield self._remedies.finding(found.code, found.message, quote, strip, [segment])

    def _check_marker(self, segment: Segment, marker: Marker) -> Iterator[Finding | Source]:
        real = [Source(f"[{item.number}]", None) for item in marker.items if item.is_real]
        yield from _placed(real, segment, marker.start)
        if not all(item.is_real for item in marker.items):
            message = "A marker names a source that the request does not have."
            strip = [self._remedies.strip_marker(segment, marker)]
            quote = segment.text[marker.start : marker.end]
            yield self._remedies.finding(_UNKNOWN_SOURCE, message, quote, strip, [segment])

    def _check_links(self, segment: Segment, sentence: str) -> Iterator[Finding]:
        for link in false_links(sentence, self._judgement, listed=self._sources.is_open):
            message = "A link leads to no source that the request or a document gives."
            kept = f"{link.text} {self._remedies.mark}".strip()
            strip = [segment.edit(link.start, link.end, kept)]
            yield self._remedies.finding(_UNKNOWN_SOURCE, message, link.url, strip, [segment])


def _placed(sources: Iterable[Source], segment: Segment, start: int) -> list[Source]:
    at = segment.offset_of(start)
    return [Source(source.id, source.version, source.section, at) for source in sources]


def _speaker(resolutions: list[Resolution], markers: list[Marker]) -> Speaker | None:
    places = [place for found in resolutions for place in found.places]
    in_request = any(found.sources for found in resolutions)
    if places or in_request or any(item.is_real for marker in markers for item in marker.items):
        return Speaker(places)
    return None
