"""Finds the references that are part of a sentence: "section 4 of the Travel Policy says"."""

import re
from collections.abc import Iterator
from itertools import filterfalse

from handrail_validators.citations import attribution, names
from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.mentions import Mention, mentions_in
from handrail_validators.citations.model import (
    NAMED_PARTS,
    Firmness,
    Heading,
    Reference,
    is_place,
    without,
)
from handrail_validators.citations.pieces import places_in
from handrail_validators.text.labels import Family, Label, spellings
from handrail_validators.text.segment import MASK

_WORD = re.compile(r"(?<!['’])[^\W\d_]+|\d+|[§¶]")
_PLACES = spellings(*(family for family in Family if family is not Family.THING)).union(
    NAMED_PARTS, (f"{kind}s" for kind in NAMED_PARTS)
)
_SIGNS = _PLACES | {"heading", *names.EXTENSIONS}
_KINDS = names.DOCUMENT_NOUNS | {"code"}
_BETWEEN_LABELS = re.compile(r"[*_]*(?:,| of| in| on| at)? [*_]*")
_GLOSS = r"(?: \([^()]{2,60}\)|,? [\"“][^\"“”]{2,60}[\"”],?)?"
_OWNER_FOLLOWS = re.compile(
    rf"[*_]*{_GLOSS} (?P<word>of|in|to|from) (?P<article>(?:the|our|this|that|your) )?[*_\"“]*"
)
_OWNER_PRECEDES = re.compile(r"[*_\"”]*(?:['’]s|,)? [*_]*")
_QUOTED_HEADING = r"[*_]*[\"“](?P<heading>[^\"“”]{2,100}?)[,.]?[\"”][*_]*"
_TITLED = r"[*_]*(?P<heading>[A-Z][\w’'-]*(?:,? (?:(?:of|and|for|on|&) )?[A-Z][\w’'-]*){0,7})[*_]*"
_HEADINGS = [
    re.compile(pattern)
    for pattern in (
        rf"(?:\b[Tt]he )?{_QUOTED_HEADING} (?:section|chapter|clause|heading)\b",
        rf"(?:\b[Tt]he )?\b(?:[Ss]ection|heading)(?: titled| headed| called)? {_QUOTED_HEADING}",
        rf"\b[Tt]he {_TITLED} (?:section|chapter)\b",
        rf"(?:(?<=[Ss]ee )|(?<=[Uu]nder )){_QUOTED_HEADING}(?P<needs_owner>)",
    )
]
_OWN_STRUCTURE = re.compile(r"[*_]* (?:above|below)\b")
_FILLS_IN = re.compile(r"(?i)\b(?:complete|fill (?:in|out)|sign) [*_]*$")
_CITED_BARE = frozenset(
    """section subsection paragraph subparagraph clause subclause article margin exclusion
    appendix annex table page""".split()
)
"""Others, such as "Part B" and "Chapter 11", are too often the names of things."""


def in_prose(sentence: str, catalogue: Catalogue) -> Iterator[Reference]:
    words = _words_of(sentence)
    if not _may_refer(sentence, words, catalogue):
        return
    located = [] if words.isdisjoint(_PLACES) else list(_labelled(sentence))
    located += _headed(sentence)
    mentions = mentions_in(without(sentence, located), catalogue)
    unused = dict.fromkeys(mentions)
    for reference in located:
        owner = _owner_after(reference, sentence, mentions, catalogue)
        if not (owner or reference.name):
            owner = _owner_before(reference, sentence, mentions, catalogue)
        if owner:
            unused.pop(owner, None)
            attribution.add_version(reference, sentence, owner)
        is_own = not owner and _is_the_answers(reference, sentence)
        if is_own or attribution.is_denied(reference, sentence):
            reference.tentative = True
        yield reference
    for mention in unused:
        if reference_to_whole := attribution.whole_document(sentence, mention, catalogue):
            yield reference_to_whole


def _may_refer(sentence: str, words: set[str], catalogue: Catalogue) -> bool:
    """Most sentences have none of the words that a reference needs, and are not read further."""
    if not words.isdisjoint(_SIGNS) or catalogue.may_be_named_by(words):
        return True
    if words.isdisjoint(_KINDS):
        return False
    # An unknown title has capitals. Without them, "the travel policies" must be a known one.
    return not sentence[1:].islower() or catalogue.has_two_of(words)


def _words_of(sentence: str) -> set[str]:
    """In lower case. The pattern is slow, and so reads only the runs that are more than letters."""
    runs = sentence.replace(MASK, " ").lower().split()
    return {*runs, *_WORD.findall(" ".join(filterfalse(str.isalpha, runs)))}


def _labelled(sentence: str) -> Iterator[Reference]:
    """Labels that follow each other name one place: "paragraph 3 of Annex 2"."""
    chain: list[Label] = []
    for label in places_in(sentence, 0, len(sentence)):
        if chain and not _BETWEEN_LABELS.fullmatch(sentence, chain[-1].end, label.start):
            yield from _chained(chain)
            chain = []
        chain.append(label)
    yield from _chained(chain)


def _chained(chain: list[Label]) -> Iterator[Reference]:
    if any(map(is_place, chain)):
        is_usual = any(label.kind in _CITED_BARE for label in chain)
        yield Reference(chain[0].start, chain[-1].end, labels=chain, tentative=not is_usual)


def _headed(sentence: str) -> Iterator[Reference]:
    if not any(map(sentence.__contains__, ('"', "“", " section", " chapter"))):
        return
    taken: set[int] = set()
    for pattern in _HEADINGS:
        for found in pattern.finditer(sentence):
            if found.start("heading") in taken or places_in(found["heading"], 0, 100):
                continue
            taken.add(found.start("heading"))
            is_quoted = '"' in found[0] or "“" in found[0]
            firmness = Firmness.STATED if is_quoted else Firmness.CAPITALISED
            heading = Heading(found["heading"], firmness)
            is_weak = "needs_owner" in found.groupdict() or not is_quoted
            yield Reference(*found.span(), headings=[heading], tentative=is_weak)


def _owner_after(
    reference: Reference, sentence: str, mentions: list[Mention], catalogue: Catalogue
) -> Mention | None:
    """Give it the name that stands after it, and widen it to take that in."""
    link = _OWNER_FOLLOWS.match(sentence, reference.end)
    if link and (link["word"] != "to" or reference.labels_of(Family.ANNEX)):
        owner = next((m for m in mentions if m.start == link.end()), None)
        if owner and link["word"] == "of" and _must_be_a_document(reference, owner):
            reference.name = owner.name
        if owner and (reference.name or _take_name(reference, owner, catalogue)):
            reference.tentative = link["article"] == "your " and not catalogue.named(owner.name)
            reference.end = owner.end
            _take_emphasis(reference, sentence)
            return owner
        if link["word"] == "of":  # Of the form, of my answer, of the GDPR.
            reference.name, reference.tentative = owner.name if owner else MASK, True
    return None


def _must_be_a_document(reference: Reference, owner: Mention) -> bool:
    """Whatever has a proper name and numbered clauses is one, though it says not of what kind."""
    has_clauses = any(label.kind != "part" for label in reference.labels_of(Family.PART))
    is_proper = " " in owner.name and names.is_capitalised(owner.name)
    return has_clauses and is_proper and not (names.is_generic(owner.name) or "Form" in owner.name)


def _owner_before(
    reference: Reference, sentence: str, mentions: list[Mention], catalogue: Catalogue
) -> Mention | None:
    owner = next((m for m in reversed(mentions) if m.end < reference.start), None)
    link = _OWNER_PRECEDES.fullmatch(sentence, owner.end, reference.start) if owner else None
    if owner is None or link is None or names.is_generic(owner.name):
        return None
    if "," in link[0] and not (catalogue.named(owner.name) or names.is_title(owner.name)):
        return None  # "In London, section 4 applies."
    if _take_name(reference, owner, catalogue):
        reference.start, reference.tentative = (
            attribution.with_article(sentence, owner.start),
            False,
        )
        return owner
    if owner.start > 0 or owner.name.isupper():  # IRS Section 179
        reference.name, reference.tentative = owner.name, True
    return None


def _is_the_answers(reference: Reference, sentence: str) -> bool:
    """An answer may have a "Table 1: Costs" or a "section 2 below". A form has its own too."""
    opens_line = not sentence[: reference.start].strip(" #*_>")
    is_caption = opens_line and sentence[reference.end :].strip("*_ \n")[:1] in ("", ":", ".")
    is_heading = sentence.startswith("#") and opens_line
    is_filled_in = _FILLS_IN.search(sentence, max(0, reference.start - 20), reference.start)
    is_pointed_at = _OWN_STRUCTURE.match(sentence, reference.end)
    return bool(is_caption or is_heading or is_filled_in or is_pointed_at)


def _take_name(reference: Reference, mention: Mention, catalogue: Catalogue) -> bool:
    name = mention.name
    if names.is_generic(name):
        reference.of_a_document = True
        return True
    is_known = catalogue.named(name) or (name.isupper() and catalogue.documents(name))
    is_like_one = names.is_title(name) or names.is_described(name) or names.is_file(name)
    if is_known or is_like_one or catalogue.by_id(name) or catalogue.resembles(name):
        reference.name = name
        return True
    return False


def _take_emphasis(reference: Reference, sentence: str) -> None:
    """So that what is left has no half of a pair of asterisks or quotation marks."""
    inside = sentence[reference.start : reference.end]
    if not re.search(r"[*_\"“]", inside):
        return
    if re.match(r"[^*_\"“]*[^\s*_\"“][*_]", inside):
        reference.start = len(sentence[: reference.start].rstrip("*_"))
    if re.search(r"\s[*_\"“]+[^*_\"”]*$", inside):
        reference.end = len(sentence) - len(sentence[reference.end :].lstrip('*_"”'))
