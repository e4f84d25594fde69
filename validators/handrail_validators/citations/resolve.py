"""Decides which documents of the library a reference means, and whether they have its parts."""

import re
from collections.abc import Sequence
from dataclasses import replace

from handrail_validators.citations import names
from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.locate import locate, locate_address
from handrail_validators.citations.model import Firmness, Heading, Reference, Resolution
from handrail_validators.documents.document import Document

MOST_SEARCHED = 200
"""Among more documents than this, a reference that names none of them could mean anything."""
_FRONT = 3000
"""Characters at either end of a document, where it may say which version it is."""


def resolve_named(reference: Reference, catalogue: Catalogue) -> Resolution | None:
    """None if its name is no document's. A version out of force resolves like any other."""
    if address := reference.address:
        versions = catalogue.versions(address.id)
        document = next(version for version in versions if version.version == address.version)
        return locate_address(address, document, catalogue)
    candidates = catalogue.documents(reference.name)[:MOST_SEARCHED] if reference.name else []
    if not candidates or (reference.tentative and not catalogue.named(reference.name)):
        return None
    return _best([_in_version(reference, document, catalogue) for document in candidates])


def resolve_bare(
    reference: Reference, about: Sequence[Document], catalogue: Catalogue
) -> Resolution:
    """Within the documents that the answer is `about`, or else within all that are in force."""
    if not about and len(catalogue.in_force) > MOST_SEARCHED:
        return Resolution(unchecked=True)
    documents = about or catalogue.in_force
    if reference.name:
        # What looked like a document's name may be a heading: (Lodging, p. 14).
        firmness = Firmness.CAPITALISED if names.is_capitalised(reference.name) else Firmness.LOOSE
        headings = [Heading(reference.name, firmness), *reference.headings]
        reference = replace(reference, name="", headings=headings)
    if not (documents and (reference.labels or reference.headings)):
        return Resolution()
    return _best([locate(reference, document, catalogue) for document in documents])


def _in_version(reference: Reference, document: Document, catalogue: Catalogue) -> Resolution:
    version = catalogue.dated(document, reference.date) if reference.date else document
    if reference.version:
        named = catalogue.version(document, reference.version)
        if named is None and not _calls_itself(document, reference.version):
            message = f"A citation names a version that {document.id} does not have."
            return Resolution(code="unknown_version", message=message)
        version = named or document
    return locate(reference, version, catalogue)


def _calls_itself(document: Document, version: str) -> bool:
    """The version on its cover need not be the one that it was filed under."""
    calls = rf"(?i)\b(?:v|ver\w*|rev\w*|issue)\W{{0,9}}(?:n\w+\W{{1,9}})?{re.escape(version)}\b"
    return bool(re.search(calls, document.text[:_FRONT] + document.text[-_FRONT:]))


def _best(resolutions: list[Resolution]) -> Resolution:
    """All that have it, or else those that may, or else the nearest miss."""
    if len(resolutions) == 1:
        return resolutions[0]
    sound = [found for found in resolutions if not found.code]
    sure = [found for found in sound if not found.unchecked] or sound
    if not sure:
        return max(resolutions, key=lambda found: len(found.sources))
    places = tuple(place for found in sure for place in found.places)
    return sure[0]._replace(places=places)
