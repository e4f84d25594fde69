"""The ways in which a claim can conflict with the documents, and the finding for each."""

from handrail_validators.documents.document import Passage
from handrail_validators.findings import Finding
from handrail_validators.grounding.claims import Sentence

UNSUPPORTED_CLAIM = "unsupported_claim"
"""A released code. Missing words are no evidence of a fault, so no exact check raises it."""


def other_version(sentence: Sentence, source: Passage, successor: Passage | None) -> Finding:
    if source.note:
        message = f"A claim rests on a note in {source.document} about a rule that has gone."
    else:
        message = f"A claim rests on {source.document}, which is not in force."
    if successor:
        message += f" See {successor.reference}."
    return _finding("other_version", message, sentence, source)


def unsupported_figure(sentence: Sentence, passage: Passage) -> Finding:
    message = f"A figure is not the one that the version in force gives. See {passage.reference}."
    return _finding("unsupported_figure", message, sentence, passage)


def wrong_section(sentence: Sentence, passage: Passage) -> Finding:
    message = f"A citation points to one place for what another says. See {passage.reference}."
    return _finding("wrong_section", message, sentence, passage)


def several_sources(sentence: Sentence, passage: Passage, other: Passage) -> Finding:
    message = (
        f"The answer draws on both {other.document} and {passage.document}, "
        "and does not say which it takes from where."
    )
    return _finding("several_sources", message, sentence, passage)


def _finding(code: str, message: str, sentence: Sentence, passage: Passage) -> Finding:
    details = {"sentence": sentence.number, "passage": passage.reference}
    return Finding(code, message, quote=sentence.text, details=details)
