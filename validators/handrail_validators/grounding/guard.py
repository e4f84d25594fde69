"""The text guard that finds claims which rest on a version out of force."""

import re
from collections.abc import Iterator

from handrail_validators.findings import Finding, Job, Source
from handrail_validators.grounding.claims import Judgement, judge
from handrail_validators.grounding.quantities import quantities
from handrail_validators.guards import Context
from handrail_validators.text.segment import Segment

_CITATION = re.compile(r"\[[^\[\]]{0,200}\]|^\s*\d{1,3}[.)]\s")
_CLAUSE_BREAK = re.compile(r";\s|,\s(?=(?:and|but|while|though|although|whereas)\s)")
_LONGEST_QUESTION = 1000


class GroundingGuard:
    """Judges the whole answer at its end, so it offers no edits."""

    held_from = None

    def __init__(self, context: Context) -> None:
        self._context = context
        self._sentences: list[str] = []

    def feed(self, segment: Segment) -> tuple[()]:
        if not segment.code and not segment.text.isspace():
            self._sentences.append(segment.prose)
        return ()

    def flush(self) -> Iterator[Job]:
        if self._sentences and self._context.scope.library.documents:
            yield Job(self._judge_claims)

    def _judge_claims(self) -> Iterator[Finding | Source]:
        conversation, scope = self._context.conversation, self._context.scope
        question = conversation.question[-_LONGEST_QUESTION:]
        given = quantities(conversation.evidence)
        for number, sentence in enumerate(self._sentences, 1):
            for claim in _CLAUSE_BREAK.split(_CITATION.sub("", sentence)):
                judgement = judge(claim, question, given, scope)
                if judgement.in_force:
                    yield judgement.in_force.source
                if finding := _finding(judgement, number, claim.strip()):
                    yield finding


def _finding(judgement: Judgement, number: int, claim: str) -> Finding | None:
    pointer = f" See {judgement.in_force.reference}." if judgement.in_force else ""
    if other := judgement.other_version:
        version = f"{other.document.id}@{other.document.version}"
        message = f"Sentence {number} rests on {version}, which is not in force.{pointer}"
        return Finding("other_version", message, quote=claim)
    if judgement.unsupported_figure:
        message = f"Sentence {number} gives a figure that the version in force does not.{pointer}"
        return Finding("unsupported_figure", message, quote=claim)
    return None
