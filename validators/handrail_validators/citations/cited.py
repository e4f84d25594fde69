"""Tells other guards what a sentence cites."""

from collections.abc import Iterable
from dataclasses import dataclass

from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.model import Place, Reference
from handrail_validators.citations.reader import find_citations, without_code
from handrail_validators.citations.resolve import resolve_bare, resolve_named
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Scope


@dataclass(frozen=True, slots=True)
class Cited:
    start: int
    end: int
    places: tuple[Place, ...]
    """One for each document that it may mean, and none if it resolves nowhere."""


def cited_in(sentence: str, scope: Scope, about: Iterable[Document] = ()) -> list[Cited]:
    """In order, with the documents that the sentence only names.

    A bare reference is sought in the documents that the sentence names and those that the answer
    is `about` so far, or in all that are in force if there are none.
    """
    catalogue = scope.derived(Catalogue)
    citations = find_citations(without_code(sentence, catalogue), catalogue)
    named = [[resolve_named(r, catalogue) for r in citation.references] for citation in citations]
    resolved = [found for row in named for found in row if found]
    here = [place.document for found in resolved for place in found.places]
    searches = [documents for documents in (here, list(about)) if documents] or [[]]
    cited = []
    for citation, resolutions in zip(citations, named, strict=True):
        for reference, found in zip(citation.references, resolutions, strict=True):
            places = found.places if found else _bare(reference, searches, catalogue)
            if places or not reference.tentative:
                span = citation if len(resolutions) == 1 else reference
                cited.append(Cited(span.start, span.end, places))
    return cited


def _bare(
    reference: Reference, searches: list[list[Document]], catalogue: Catalogue
) -> tuple[Place, ...]:
    for documents in searches:
        found = resolve_bare(reference, list(dict.fromkeys(documents)), catalogue)
        is_a_guess = found.unchecked and (reference.tentative or bool(reference.name))
        places = [p for p in found.places if p.paragraphs or p.pages or not is_a_guess]
        if places:
            return tuple(places)
    return ()
