"""Finds quotations that are attributed to a source, and looks for them in its text."""

import re
from collections.abc import Iterable, Iterator

from handrail_validators.citations.model import Place
from handrail_validators.citations.names import DOCUMENT_NOUNS
from handrail_validators.documents.numbering import LABEL
from handrail_validators.documents.words import words

_FEWEST_WORDS = 5
_QUOTED = re.compile(
    r'(?<!\w)"(?=\S)[^"]{15,}"|“[^“”]{15,}”|«[^«»]{15,}»'
    r"|(?<![\w.,])['‘](?=\w)(?:[^'‘’]|(?<=\w)['’](?=\w)){15,}+['’](?!\w)"
)
_OWN_WORDS = re.compile(
    r"(?i)(?:\b(?:you|I|we)(?:['’]\w+)? (?:\w+ ){0,3}?"
    r"(?:say|write|ask|tell|put|use|add|reply|send)\w*"
    r"|\b(?:such as|like|e\.g\.|for example|for instance|search(?:ing)? for|subject line|try"
    r"|an? (?:\w+ )?(?:draft|template)|in other words|means?|think of|basically|essentially)"
    r"|(?:\bnot|n['’]t|\bnever|\bnowhere|\bnothing|\bno) (?:\w+ ){0,3}?"
    r"(?:say|state|mention|use|contain|find|phrase|word)\w*)\b[^\"“:]{0,50}:?[\s*_]*$"
)
_A_DOCUMENT = rf"(?:{'|'.join(sorted(DOCUMENT_NOUNS))}|section|clause|paragraph|text|source|it)s?"
_A_DOCUMENT_SPEAKS = re.compile(
    rf"(?i)\b{_A_DOCUMENT} (?:\w+ ){{0,2}}?(?:says?|states?|reads?|puts? it|notes?|provides?|adds?"
    r"|specifies|warns?|defines?|describes?|requires?|promises?|is (?:clear|explicit))\b"
    rf"|\baccording to the {_A_DOCUMENT}\b"
    r"|\b(?:verbatim|to quote|(?:exact|own|its|the) word(?:s|ing))\b"
)
_OMISSION = re.compile(r"\.\.\.|…|\. \. \.|\[[^\]]{0,40}\]\w*")
_ITEM_NUMBER = re.compile(rf"(?<!\S)(?:{LABEL})(?= )")


def quotations(sentence: str) -> Iterator[re.Match[str]]:
    """Of five words or more, but not wording that the answer suggests, or says is absent."""
    for found in _QUOTED.finditer(sentence):
        is_own = _OWN_WORDS.search(sentence, max(0, found.start() - 120), found.start())
        if len(found[0].split()) >= _FEWEST_WORDS and not is_own:
            yield found


def suggests_wording(sentence: str) -> bool:
    """Whether what follows it is the answer's own, as after "You could write:"."""
    return bool(_OWN_WORDS.search(sentence[-120:]))


def a_document_speaks(sentence: str) -> bool:
    """As in "The policy says", where it is not named."""
    return bool(_A_DOCUMENT_SPEAKS.search(_QUOTED.sub("", sentence)))


def texts_of(place: Place) -> Iterator[str]:
    """The text that a quotation from there may be taken from, with and without items' numbers."""
    document = place.document
    clauses = {paragraph.clauses[:1] for paragraph in place.paragraphs} - {()}
    cited = set(place.paragraphs)
    lines = [document.title]
    runs_on = False
    for section in document.sections:
        # An item is quoted with the words that lead up to it, and a rule without its notes.
        wanted = [p for p in section.paragraphs if p in cited or p.clauses[:1] in clauses]
        # What looks like an unnumbered heading may be a line of the clause before it.
        if not cited or (runs_on and not section.number):
            wanted = section.paragraphs
        else:
            runs_on = bool(clauses and wanted) and wanted[-1] is section.paragraphs[-1]
        if wanted or runs_on or not cited:
            lines += [section.heading, *(p.text for p in sorted(wanted, key=lambda p: p.note))]
    text = " ".join(lines)
    yield text
    yield _ITEM_NUMBER.sub("", text)


def stands_in(quotation: str, texts: Iterable[str]) -> bool:
    """Case, punctuation, emphasis, spacing and marked omissions do not count."""
    parts = [_letters(part) for part in _OMISSION.split(quotation)]
    return any(_has_in_order(_letters(text), parts) for text in texts)


def _letters(text: str) -> str:
    """Without spaces, since a PDF breaks and joins words at the ends of its lines."""
    return "".join(words(re.sub("[⁰¹²³⁴-⁹]", "", text)))


def _has_in_order(text: str, parts: list[str]) -> bool:
    at = 0
    for part in parts:
        at = text.find(part, at)
        if at < 0:
            return False
        at += len(part)
    return True
