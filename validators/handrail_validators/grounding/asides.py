"""Tells what an answer says in its own voice from what it says of a document."""

import re

from handrail_validators.grounding.claims import Sentence

_OWN_VOICE = re.compile(
    r"\b(?:I(?:['’](?:d|m|ll|ve)| (?:would|can|could|couldn|do|don|am|hope|suggest|recommend))"
    r"|[Mm]y (?:advice|suggestion|recommendation)|[Ll]et me)\b"
)
_COURTESY = re.compile(
    r"(?i)\W*(?:hello|hi|thanks?(?: you)?|sorry|sure|of course|(?:good|great) question|feel free"
    r"|hope|happy to|tip)\b[^:]*"
)
_SILENCE = re.compile(
    r"(?i)(?:\bnot|n['’]t) (?:\w+ly )?(?:say|state|specif|mention|address|define|spell|find)"
    r"|\b(?:no (?:information|mention)|nothing (?:about|on|in)|is silent)\b"
)


def is_an_aside(sentence: Sentence) -> bool:
    """A heading, a question, advice, an offer of help, or word that the documents do not say."""
    text = sentence.bare
    if sentence.is_heading or text.endswith("?"):
        return True
    return bool(_OWN_VOICE.search(text) or _COURTESY.fullmatch(text) or _SILENCE.search(text))
