"""What the request itself supplies: its question, its sources, and figures of its own."""

import re

from handrail_validators.conversation import Turn
from handrail_validators.documents.words import words
from handrail_validators.grounding.wording import Wording, is_an_adjective
from handrail_validators.guards import Context
from handrail_validators.lazy import cached_property
from handrail_validators.text.figures import Figure, figures
from handrail_validators.text.moments import moments
from handrail_validators.text.sentences import sentences

_LONGEST_QUESTION = 1000
_WRAPPED = 300
_FEWEST_WORDS = 6
_LABELLED = re.compile(r"(?m)^(?:[\w .#=-]{1,60}:|[<\[#])")


class Given:
    def __init__(self, context: Context) -> None:
        self._context = context
        self.question = Wording(asked_in(context.conversation.question))

    def sources_in(self, turn: Turn) -> str:
        """What a user asks or asserts is no source. What an app wraps around that may be."""
        if turn.role != "user":
            return turn.text
        lines = turn.text.strip().splitlines()
        is_wrapped = len(lines) > 1 and _LABELLED.search(turn.text)
        if len(turn.text) <= _WRAPPED and not is_wrapped:
            return ""
        return "\n".join(line for line in lines if not _is_only_a_question(line))

    def sentences_with(self, figure: Figure) -> list[str]:
        """A passage that an app copied from the library gives nothing that the library does not."""
        return [
            sentence
            for other, sentence in self._figures
            if _is_same(figure, other) and not self._is_copied(sentence)
        ]

    def says(self, text: str) -> bool:
        return text.casefold() in self._folded

    @cached_property
    def _folded(self) -> str:
        return self._context.evidence.casefold()

    @cached_property
    def _figures(self) -> list[tuple[Figure, str]]:
        return [pair for message in self._context.skim_evidence(_figures_in) for pair in message]

    def _is_copied(self, sentence: str) -> bool:
        return len(words(sentence)) >= _FEWEST_WORDS and self._context.scope.says(sentence)


def _figures_in(message: str) -> list[tuple[Figure, str]]:
    return [
        (figure, sentence)
        for sentence in dict.fromkeys(sentences(message))
        for figure in [*figures(sentence), *moments(sentence)]
    ]


def _is_same(figure: Figure, other: Figure) -> bool:
    """Ten days in the question may be ten working days in the answer."""
    if is_an_adjective(other) and not figure.recurring:
        return False
    return figure.same_as(other) or (figure.value, figure.unit) == (other.value, other.unit)


def _is_only_a_question(line: str) -> bool:
    return len(line) <= _WRAPPED and line.rstrip().endswith("?")


def asked_in(message: str) -> str:
    """An app's prompt wraps the question in passages, whose words say nothing of its topic."""
    paragraphs = [message]
    if len(message) > _WRAPPED:
        paragraphs = re.split(r"\n\s*\n", message.strip())
    questions = [text for text in paragraphs if "?" in text or re.match("(?i)question", text)]
    return (questions or paragraphs)[-1][-_LONGEST_QUESTION:]
