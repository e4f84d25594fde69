"""Puts an answer through the exact checks, whole or a part at a time."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from handrail_validators.findings import Finding, Quotation
from handrail_validators.grounding.asides import is_an_aside
from handrail_validators.grounding.claims import AnswerReader, Sentence
from handrail_validators.grounding.comparison import Comparison, compare
from handrail_validators.grounding.figures import check_figures
from handrail_validators.grounding.focus import Focus
from handrail_validators.grounding.given import Given
from handrail_validators.grounding.names import check_names
from handrail_validators.grounding.places import check_places
from handrail_validators.grounding.ranking import rank
from handrail_validators.grounding.sources import check_single_source, sole_sources
from handrail_validators.grounding.versions import check_wording
from handrail_validators.guards import Context
from handrail_validators.text.segment import Segment

MOST_SEGMENTS = 2000
_LOOK_BACK = 12
"""Earlier sentences that are read again with a later part, since they may explain its figures."""
_RANKED_BY = 4000
"""Characters of the earlier parts that still say what the answer is about."""


@dataclass(eq=False)
class Outcome:
    """What is known of one sentence."""

    sentence: Sentence
    comparisons: list[Comparison] = field(default_factory=list)
    finding: Finding | None = None
    support: Sequence[Quotation] = ()

    @property
    def claims_something(self) -> bool:
        is_a_bare_yes_or_no = self.sentence.bare.casefold().strip(".!") in ("yes", "no")
        return is_a_bare_yes_or_no or not all(map(is_an_aside, self.sentence.claims))


class Examination:
    def __init__(self, context: Context, *, single_source: bool = False) -> None:
        self.context, self.given = context, Given(context)
        self.outcomes: list[Outcome] = []
        self._single_source = single_source
        self._reader = AnswerReader(self.given.question, context.scope)
        self._said = ""
        self._focus: Focus | None = None
        self._checked = 0

    @property
    def waiting(self) -> list[Outcome]:
        """Those that have been read, and not yet checked."""
        return self.outcomes[self._checked :]

    def read(self, segments: Sequence[Segment]) -> None:
        scope, question = self.context.scope, self.given.question.text
        if not (scope.in_force or scope.out_of_force):
            self.outcomes += map(Outcome, self._reader.read(segments, []))
            return
        self._said = self._said[-_RANKED_BY:] + "".join(segment.text for segment in segments)
        ranking = rank(scope, question, self._said)
        sentences = self._reader.read(segments, ranking.likely)
        focus = self._focus = Focus(scope, ranking, self._reader.sentences, question)
        compared = compare([claim for sentence in sentences for claim in sentence.claims], focus)
        for sentence in sentences:
            comparisons = [next(compared) for _ in sentence.claims]
            verbatim = [found for c in comparisons if (found := c.verbatim)]
            self.outcomes.append(Outcome(sentence, comparisons, support=verbatim[:1]))

    def check(self) -> list[Outcome]:
        """Returns those that were waiting, each with the first finding against it."""
        waiting = self.waiting
        recent = self.outcomes[max(0, self._checked - _LOOK_BACK) :]
        self._checked = len(self.outcomes)
        if self._focus is None or not waiting:
            return waiting
        sentences = [outcome.sentence for outcome in recent]
        comparisons = [c for outcome in recent for c in outcome.comparisons]
        own = [c for outcome in waiting for c in outcome.comparisons]
        findings = [
            *check_figures(comparisons, self.given),
            *check_names([outcome.sentence for outcome in waiting], self._focus, self.given),
            *check_wording(own, self.given),
            *check_places(sentences, comparisons, self.context.scope),
        ]
        if self._single_source and not findings:
            kept = [c for o in self.outcomes if not o.finding for c in o.comparisons]
            blended = check_single_source(sole_sources(kept), self._reader.sentences, self.given)
            findings += (finding for _, finding in blended)
        for outcome in waiting:
            number = outcome.sentence.number
            outcome.finding = next((f for f in findings if f.details["sentence"] == number), None)
        return waiting
