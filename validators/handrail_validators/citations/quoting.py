"""Follows an answer's quotations, whose source may be given before, beside or after them."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from handrail_validators.citations import quotations
from handrail_validators.citations.judgement import Judgement
from handrail_validators.citations.model import Citation, Form, Place
from handrail_validators.citations.remedies import Remedies
from handrail_validators.citations.resolve import MOST_SEARCHED
from handrail_validators.findings import Finding
from handrail_validators.text.segment import Segment

_CODE = "false_quotation"
_MESSAGE = "A quotation is not in the text that it is attributed to."
_ATTRIBUTION = re.compile(r"(?i)[\s>*_]*(?:[(\[—–]|--? |source\b)")
_INLINE_CITATION = re.compile(r"\([^()]{0,200}\)\W*$|(?<=[.\"”] )[—–] ?.{0,100}$")
_CALLOUT = re.compile(
    r"[\s>]*(?:\[!|[\u2139-\u2bff\U0001f300-\U0001faff]|\*\*[^*\"“]{2,30}(?::\*\*|\*\*:)"
    r"|[*_]*(?i:note|tip|warning|important|example|summary|in short)\b)"
)
"""Chat models set their own remarks as block quotations, behind an emoji or a label."""
_QUOTE_MARK = re.compile(r"[\"“«‘'](?<!\w')")


class Speaker(NamedTuple):
    """Whom a sentence attributes words to. With no places, that is a source in the request."""

    places: Sequence[Place] = ()


class Quoting:
    def __init__(self, judgement: Judgement, remedies: Remedies) -> None:
        self._judgement, self._remedies = judgement, remedies
        self.block: list[Segment] = []
        """A block quotation, which waits for the attribution that may follow it."""
        self._introduced: Speaker | None = None

    @property
    def is_waiting(self) -> bool:
        return bool(self.block or self._introduced)

    def read(
        self, segment: Segment, sentence: str, citations: list[Citation], speaker: Speaker | None
    ) -> Iterator[Finding]:
        text = segment.text
        is_attribution = speaker is not None and bool(_ATTRIBUTION.match(text))
        runs_on = self.block and not self.block[-1].text.endswith("\n")
        if not segment.code and (runs_on or text.lstrip().startswith(">")):
            if is_attribution:
                yield from self._close_block(speaker)
            else:
                self.block.append(segment)
                # A draft letter may mention a section, but a quotation is labelled with one.
                is_labelled = any(c.form is not Form.PROSE for c in citations)
                if not citations or is_labelled or ":" in text or _QUOTE_MARK.search(sentence):
                    self._introduced = speaker or self._introduced
            return
        follows_lead = self._introduced if not self.block else None
        if self.block:
            yield from self._close_block(speaker if is_attribution else self._introduced)
        has_quote, leads = _QUOTE_MARK.search(sentence), text.rstrip("*_ \n").endswith(":")
        if (has_quote or leads) and speaker is None and quotations.a_document_speaks(sentence):
            speaker = self._unnamed_speaker()
        if speaker is None and _QUOTE_MARK.match(sentence.lstrip("-*_ ")):
            speaker = follows_lead
        if has_quote and speaker:
            yield from self._check_inline(segment, sentence, citations, speaker)
        introduces = speaker and leads and not quotations.suggests_wording(text)
        self._introduced = speaker if introduces else None

    def flush(self) -> Iterator[Finding]:
        return self._close_block(self._introduced)

    def _unnamed_speaker(self) -> Speaker | None:
        judgement = self._judgement
        documents = judgement.catalogue.in_force
        if len(documents) > MOST_SEARCHED:
            documents = judgement.about
        if documents or judgement.supplied.gives_sources:
            return Speaker([Place(document) for document in documents])
        return None

    def _check_inline(
        self, segment: Segment, sentence: str, citations: list[Citation], speaker: Speaker
    ) -> Iterator[Finding]:
        for found in quotations.quotations(sentence):
            is_heading = any(c.start <= found.start() + 1 < c.end for c in citations)
            if not is_heading and not self._is_quoted(segment.text[slice(*found.span())], speaker):
                strip = [segment.edit(*found.span(), self._remedies.mark)]
                yield self._remedies.finding(_CODE, _MESSAGE, found[0], strip, [segment])

    def _close_block(self, speaker: Speaker | None) -> Iterator[Finding]:
        block, self.block = self.block, []
        if not (speaker and block):
            return
        text = " ".join(segment.text.lstrip("> ").rstrip() for segment in block)
        quotation = _INLINE_CITATION.sub("…", text)
        inner = [found[0] for found in quotations.quotations(quotation)]
        if _CALLOUT.match(quotation) or self._is_quoted(quotation, speaker):
            return
        if not (inner and all(self._is_quoted(words, speaker) for words in inner)):
            strip = self._remedies.strip_block(block)
            yield self._remedies.finding(_CODE, _MESSAGE, quotation, strip, [])

    def _is_quoted(self, quotation: str, speaker: Speaker) -> bool:
        """The user's own words, quoted back, are nobody's false quotation."""
        places = list(speaker.places)
        if any(self._judgement.catalogue.contents(place.document).is_garbled for place in places):
            return True
        if self._judgement.versions.are_compared:
            versions = self._judgement.catalogue.versions
            places += [Place(v) for place in speaker.places for v in versions(place.document.id)]
        texts = (text for place in places for text in quotations.texts_of(place))
        in_request = quotations.stands_in(quotation, [self._judgement.supplied.words])
        return in_request or quotations.stands_in(quotation, texts)
