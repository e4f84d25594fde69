"""The text guard that finds claims which conflict with the document versions in force."""

from collections.abc import Iterator, Sequence

from handrail_validators.findings import Finding, Job, Report, Unchecked
from handrail_validators.grounding.asides import is_an_aside
from handrail_validators.grounding.claims import Sentence, read_answer
from handrail_validators.grounding.comparison import Comparison
from handrail_validators.grounding.figures import check_figures
from handrail_validators.grounding.focus import Focus
from handrail_validators.grounding.given import Given
from handrail_validators.grounding.names import check_names
from handrail_validators.grounding.places import check_places
from handrail_validators.grounding.ranking import rank
from handrail_validators.grounding.sources import check_single_source, sources
from handrail_validators.grounding.versions import check_wording
from handrail_validators.guards import Context
from handrail_validators.text.segment import Segment

_MOST_SEGMENTS = 2000


class GroundingGuard:
    """Judges the whole answer at its end, so it offers no edits."""

    held_from = None

    def __init__(self, context: Context, single_source: bool = False) -> None:
        self._context, self._single_source = context, single_source
        self._segments: list[Segment] = []

    def feed(self, segment: Segment) -> tuple[()]:
        self._segments.append(segment)
        return ()

    def flush(self) -> Iterator[Job | Unchecked]:
        scope = self._context.scope
        if not self._segments:
            return
        if scope.in_force or scope.out_of_force:
            yield Job(self._judge)
        else:
            yield Unchecked("claims")

    def _judge(self) -> Iterator[Report]:
        scope, given = self._context.scope, Given(self._context)
        segments = self._segments[:_MOST_SEGMENTS]
        ranking = rank(scope, given.question.text, "".join(segment.text for segment in segments))
        sentences = read_answer(segments, given.question, scope, ranking.likely)
        focus = Focus(scope, ranking, sentences, given.question.text)
        comparisons = [Comparison(claim, focus) for s in sentences for claim in s.claims]

        findings = [
            *check_figures(comparisons, given),
            *check_names(sentences, focus, given),
            *check_wording(comparisons, given),
            *check_places(sentences, comparisons, scope),
        ]
        if self._single_source and not findings:
            findings += check_single_source(sentences, comparisons, given)
        refuted = _first_by_sentence(findings)

        yield from refuted.values()
        yield from sources(comparisons)
        confirmed = {c.claim.sentence for c in comparisons if c.is_verbatim}
        for sentence in _unconfirmed(sentences, confirmed):
            if sentence.number not in refuted:
                yield Unchecked(f"claim in sentence {sentence.number}")
        if any(sentence.is_code for sentence in sentences):
            yield Unchecked("claims in code")
        if len(self._segments) > _MOST_SEGMENTS:
            yield Unchecked(f"claims after sentence {len(sentences)}")


def _first_by_sentence(findings: Sequence[Finding]) -> dict[object, Finding]:
    first: dict[object, Finding] = {}
    for finding in findings:
        first.setdefault(finding.details["sentence"], finding)
    return first


def _unconfirmed(sentences: Sequence[Sentence], confirmed: set[Sentence]) -> Iterator[Sentence]:
    """Only the document's own sentence confirms a claim: a right figure can hide a wrong actor."""
    for sentence in sentences:
        is_a_bare_yes_or_no = sentence.bare.casefold().strip(".!") in ("yes", "no")
        claims_something = is_a_bare_yes_or_no or not all(map(is_an_aside, sentence.claims))
        if claims_something and sentence not in confirmed:
            yield sentence
