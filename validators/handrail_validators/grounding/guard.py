"""The text guard that finds claims which rest on a version out of force."""

import re
from collections.abc import Iterator, Set

from handrail_validators.documents.words import words
from handrail_validators.findings import Finding, Job, Source
from handrail_validators.grounding.claims import Judgement, judge
from handrail_validators.grounding.facts import facts_of
from handrail_validators.grounding.quantities import Quantity, quantities
from handrail_validators.guards import Context
from handrail_validators.text.segment import Segment

_CITATION = re.compile(
    r"\[[^\[\]]{0,200}\]|^\s*\d{1,3}[.)]\s|\((?:Source|see)\b[^()]{0,200}\)"
    r"|(?i:according to|as (?:stated|set out) in) (?:[^,.;:]|\.\d){1,100}"
)
_CLAUSE_BREAK = re.compile(
    r";\s|,\s(?=(?:and|but|while|though|although|whereas|plus|after which)\s)"
)
_OPENLY_OTHER = re.compile(
    r"(?i)\b(?:previously|formerly|used to|no longer|superseded"
    r"|(?:up|down|changed|raised|lowered|reduced|\w\wcreased) from|until (?:19|20)\d\d"
    r"|(?:earlier|older?|previous|prior|former|future|upcoming|(?:19|20)\d\d)"
    r" (?:version|revision|edition|policy|terms|rule|limit)s?"
    r"|(?:in|under) (?:version|revision|rev\.?) \S+)\b"
)
_NO_CLAIM = re.compile(
    r"(?i)\?\s*$|^\W*(?:hello|hi|thank|sorry|sure|please|let me|feel free|i\b|i['’]|sources?\b|#)"
    r"|\b(?:do(?:es)?(?: not|n['’]t) (?:say|state|specify|mention|cover|address)|no information)\b"
)
_RESULT = re.compile(r"[=≈][^=≈]{1,30}")
_LONGEST_QUESTION = 1000
_WRAPPED = 300
_SUBSTANTIAL = 6
_SAME_FIT = 0.25


class GroundingGuard:
    """Judges the whole answer at its end, so it offers no edits."""

    held_from = None

    def __init__(self, context: Context, single_source: bool = False) -> None:
        self._context, self._single_source = context, single_source
        self._sentences: list[str] = []

    def feed(self, segment: Segment) -> tuple[()]:
        if not segment.code and not segment.text.isspace():
            self._sentences.append(_CITATION.sub("", segment.prose))
        return ()

    def flush(self) -> Iterator[Job]:
        scope = self._context.scope
        if self._sentences and (scope.in_force or scope.out_of_force):
            yield Job(self._judge_claims)

    def _judge_claims(self) -> Iterator[Finding | Source]:
        context = self._context
        question = _asked_in(context.conversation.question)
        given = quantities(context.evidence)
        judged: list[tuple[int, str, Judgement]] = []
        for number, sentence in enumerate(self._sentences, 1):
            given |= quantities(" ".join(_RESULT.findall(sentence)))  # The arithmetic guard's work.
            for claim in _CLAUSE_BREAK.split(sentence):
                figures = facts_of(claim).quantities
                if _OPENLY_OTHER.search(claim) or (not figures and _NO_CLAIM.search(claim)):
                    continue
                judgement = judge(claim, question, given, context.scope)
                if figures and judgement == Judgement():
                    judgement = self._beside_its_neighbours(claim, number, question, given)
                judged.append((number, claim.strip(), judgement))
        faults = [fault for entry in judged if (fault := _fault(*entry))]
        yield from faults or (_not_from_one_source(judged) if self._single_source else ())
        yield from (
            judgement.current[0].passage.source for *_, judgement in judged if judgement.current
        )

    def _beside_its_neighbours(
        self, claim: str, number: int, question: str, given: Set[Quantity]
    ) -> Judgement:
        """A bare "It is 13." has its topic from them. That shows an old figure, not a new one."""
        around = " ".join(self._sentences[max(0, number - 2) : number + 1])
        topic = " ".join(word for word in words(around) if word.isalpha())
        others = quantities(topic) - facts_of(claim).quantities
        found = judge(f"{claim} {topic}", question, given | others, self._context.scope)
        return found if found.other_version else Judgement()


def _asked_in(message: str) -> str:
    """An app's prompt wraps the question in passages, whose words say nothing of its topic."""
    paragraphs = re.split(r"\n\s*\n", message.strip()) if len(message) > _WRAPPED else [message]
    questions = [text for text in paragraphs if "?" in text or re.match("(?i)question", text)]
    return (questions or paragraphs)[-1][-_LONGEST_QUESTION:]


def _fault(number: int, claim: str, judgement: Judgement) -> Finding | None:
    other = judgement.other_version
    nearest = [support.passage for support in judgement.current]
    successors = [
        passage for passage in nearest if other and passage.document.id == other.document.id
    ]
    pointer = f" See {(successors or nearest)[0].reference}." if nearest else ""
    if other:
        message = f"Sentence {number} rests on {other.document}, which is not in force.{pointer}"
        return Finding("other_version", message, quote=claim, details={"passage": other.reference})
    if judgement.unsupported_figure:
        message = f"Sentence {number} gives a figure that the version in force does not.{pointer}"
        return Finding("unsupported_figure", message, quote=claim)
    return None


def _not_from_one_source(judged: list[tuple[int, str, Judgement]]) -> Iterator[Finding]:
    common: set[str] | None = None
    for number, claim, judgement in judged:
        near = judgement.current
        if not near:
            if len(facts_of(claim).terms) >= _SUBSTANTIAL and not _RESULT.search(claim):
                yield Finding(
                    "unsupported_claim",
                    f"No document in force supports sentence {number}.",
                    quote=claim,
                )
            continue
        fits = {
            str(s.passage.document) for s in near if s.relevance >= near[0].relevance - _SAME_FIT
        }
        if common is not None and not common & fits:
            message = (
                f"Sentence {number} rests on {min(fits)}, and those before it on {min(common)}."
            )
            yield Finding("several_sources", message, quote=claim)
            return
        common = fits if common is None else common & fits
