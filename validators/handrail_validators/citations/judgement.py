"""Judges the references of one answer, remembering which documents it has been about."""

import re
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from handrail_validators.citations import names
from handrail_validators.citations.catalogue import Catalogue
from handrail_validators.citations.mentions import mentions_in
from handrail_validators.citations.model import Form, Reference, Resolution
from handrail_validators.citations.resolve import MOST_SEARCHED, resolve_bare, resolve_named
from handrail_validators.citations.supplied import Supplied
from handrail_validators.citations.versions import Versions
from handrail_validators.documents.document import Document
from handrail_validators.findings import Source
from handrail_validators.guards import Context
from handrail_validators.lazy import cached_property
from handrail_validators.text.labels import Family, steps
from handrail_validators.text.stance import ends_in_the_past, finds_nothing

NOT_IN_FORCE = "version_not_in_force"
_UNKNOWN_DOCUMENT = Resolution(
    code="unknown_document", message="A citation names no document in force."
)
_UNCHECKED = Resolution(unchecked=True)
_LONGEST_QUESTION = 500


class Judgement:
    """Real are the documents in force, what they refer to, and what the request itself names."""

    def __init__(self, context: Context, allow: Sequence[str]) -> None:
        self.catalogue = context.scope.derived(Catalogue)
        self.supplied = Supplied(context)
        self.heard: list[str] = []
        """The answer's sentences so far. They are read only when a reference needs it."""
        self.versions = Versions(context, self.heard)
        self._context, self._allow = context, [pattern.casefold() for pattern in allow]
        self._named: dict[Document, None] = {}
        self._cites_by_number = False
        """A bare number of the answer has resolved, so it is citing from the library."""
        self._outside = False
        """It has named a text that Handrail does not have, which a bare label may belong to."""
        self._found_nothing, self._read = False, 0

    @property
    def about(self) -> list[Document]:
        """The documents that the answer has named, or the only one that there is."""
        if self._named or len(self.catalogue.in_force) != 1:
            return list(self._named)
        return self.catalogue.in_force

    @property
    def knows_what_is_cited(self) -> bool:
        return bool(self.about) or self._cites_by_number or self._is_asked_of_the_library

    def is_allowed(self, *spellings: str) -> bool:
        return any(fnmatchcase(s.casefold(), pattern) for pattern in self._allow for s in spellings)

    def named(self, reference: Reference, form: Form, sentence: str) -> Resolution | None:
        """None unless it names a document of the library."""
        found = resolve_named(reference, self.catalogue)
        if found is None:
            return None
        self._named.update(dict.fromkeys(self.catalogue.documents(reference.name)))
        documents = [place.document for place in found.places]
        current = [document for document in documents if document in self._context.scope]
        if current:
            self.versions.cite_current(reference, current[0])
        elif documents:
            openly = form is Form.PROSE or ends_in_the_past(sentence[: reference.start])
            self.versions.cite_old(reference, documents[0], openly=openly)
            if not self.versions.are_compared:
                message = f"A citation names a version of {documents[0].id} that is not in force."
                return Resolution(code=NOT_IN_FORCE, message=message)
            self._named.update(dict.fromkeys(documents))
        if found.code and (reference.tentative or self._is_in_another_version(reference)):
            return _UNCHECKED
        return found

    def unnamed(self, reference: Reference, form: Form, written: str) -> Resolution:
        """For a name that no document of the library has, and for no name at all."""
        if not reference.name:
            return self._bare(reference, form)
        if not reference.tentative and self.supplied.has(reference):
            self._outside = True
            return Resolution(sources=(Source(reference.name, None),))
        if form is not Form.PROSE or names.is_title(reference.name):
            as_heading = resolve_bare(replace(reference, labels=[]), self.about, self.catalogue)
            if any(place.paragraphs for place in as_heading.places) and self._is_heading(reference):
                is_paged = [label.family for label in reference.labels] == [Family.PAGE]
                tentative = reference.tentative and not is_paged
                return self._bare(replace(reference, tentative=tentative), form)
        if reference.tentative:
            return self._perhaps_heading(reference, form)
        if self.is_allowed(reference.name, written) or self._is_mentioned(reference.name):
            self._outside = self._outside or names.is_law(reference.name) or reference.located
            return Resolution()
        if (reference.only_points and self._lacks_an_answer()) or self._names_a_section(reference):
            return _UNCHECKED
        if self.supplied.may_have_read(reference) or self._describes_a_document(reference):
            return _UNCHECKED
        return _UNKNOWN_DOCUMENT

    @property
    def has_heard_enough(self) -> bool:
        return self.knows_what_is_cited and not self.versions.awaits_comparison

    def must_wait(self, reference: Reference, found: Resolution) -> bool:
        """For the answer to compare versions, or to say which document a bare part is of."""
        if found.code == NOT_IN_FORCE:
            return True
        if reference.name or reference.tentative or self.knows_what_is_cited:
            return False
        return bool(resolve_bare(reference, [], self.catalogue).code)

    def _lacks_an_answer(self) -> bool:
        """Whether it has said that the documents lack something, and so may point elsewhere."""
        said, self._read = self.heard[self._read :], len(self.heard)
        self._found_nothing = self._found_nothing or any(map(finds_nothing, said))
        return self._found_nothing

    def _is_heading(self, reference: Reference) -> bool:
        """A title's words may all be in some heading by chance, so it must match one exactly."""
        documents = self.about or self.catalogue.in_force
        return reference.tentative or self.catalogue.has_heading(documents, reference.name)

    def _names_a_section(self, reference: Reference) -> bool:
        """So "the Hosted Email SLA" may be the section "Hosted Email" of an SLA."""
        if self.catalogue.has_heading(self.catalogue.in_force[:MOST_SEARCHED], reference.name):
            return True
        heading, _, kind = reference.name.rpartition(" ")
        documents = self.catalogue.documents(kind)[:MOST_SEARCHED] if " " in heading else []
        return self.catalogue.has_heading(documents, heading)

    def _describes_a_document(self, reference: Reference) -> bool:
        """As "section 4 of the council's guidance" does, by its publisher and not its title."""
        if names.is_title(reference.name) or not reference.labels:
            return False
        documents = self.catalogue.opening_with(reference.name)[:MOST_SEARCHED]
        bare = replace(reference, name="")
        places = resolve_bare(bare, documents, self.catalogue).places if documents else ()
        return any(place.paragraphs or place.pages for place in places)

    def _perhaps_heading(self, reference: Reference, form: Form) -> Resolution:
        """(Pet Travel, p. 14) is a false heading, but (GDPR, Article 5) is beyond the library."""
        families = {label.family for label in reference.labels}
        if form is not Form.PROSE and families == {Family.PAGE} and self.about:
            return self._bare(replace(reference, tentative=False), form)
        self._outside = self._outside or Family.PART in families
        return Resolution()

    def _bare(self, reference: Reference, form: Form) -> Resolution:
        found = resolve_bare(reference, self.about, self.catalogue)
        if not found.code:
            is_found = any(place.paragraphs for place in found.places)
            self._cites_by_number = self._cites_by_number or (is_found and _is_compound(reference))
            if len(found.places) == 1 and self.about and (is_found or not reference.tentative):
                return found
            return found._replace(sources=(), unchecked=not reference.tentative and not is_found)
        # With no word before it, (7.50) may be a clause or a price.
        labels = reference.labels
        is_number = labels and all(label.start == label.numbers[0].start for label in labels)
        if reference.tentative or (is_number and not self._cites_by_number):
            return Resolution()
        is_clear = self.knows_what_is_cited or reference.of_a_document
        if not is_clear or self._may_be_outside(reference, form):
            return _UNCHECKED
        if self._is_in_another_version(reference):
            return _UNCHECKED
        if self.about:
            return found
        return found._replace(message="A citation names a part that no document in force has.")

    def _may_be_outside(self, reference: Reference, form: Form) -> bool:
        if self.supplied.has_bare(reference):
            return True
        if reference.of_a_document or _is_compound(reference):
            return False
        if self._outside and not reference.headings:
            return True
        kinds = {label.kind for label in reference.labels}
        if form is Form.PROSE and "article" in kinds:
            return not any(" article " in document.plain_text for document in self.about)
        # "Section 230" is a statute's, in a text about a policy that has nine.
        highest = max((self.catalogue.contents(d).highest_number for d in self.about), default=0)
        parts = reference.labels_of(Family.PART)
        counts = (re.match(r"\d*", label.numbers[0].text) for label in parts)
        return form is Form.PROSE and any(c and int(c[0] or 0) > 2 * highest + 20 for c in counts)

    def _is_in_another_version(self, reference: Reference) -> bool:
        """In an open comparison, "the old section 7" is no invention."""
        if reference.version or reference.address or not self.versions.are_compared:
            return False
        documents = self.catalogue.documents(reference.name) if reference.name else self.about
        versions = [v for document in documents for v in self.catalogue.versions(document.id)]
        bare = replace(reference, name="")
        return bool(versions) and not resolve_bare(bare, versions, self.catalogue).code

    def _is_mentioned(self, name: str) -> bool:
        """A document may cite an Act without its year, and a publisher after its title."""
        spellings = [name, re.sub(r",? (?:19|20)\d\d$", "", name), re.sub(r"^.*['’]s ", "", name)]
        if name.count(" ") > 1 and name[-1].isdigit():
            spellings.append(name.split(" ", 1)[1])  # NIST SP 800-53 as just SP 800-53.
        return any(self.catalogue.mentions(s) for s in spellings if s == name or " " in s)

    @cached_property
    def _is_asked_of_the_library(self) -> bool:
        question = self._context.conversation.question[-_LONGEST_QUESTION:]
        return any(self.catalogue.named(m.name) for m in mentions_in(question, self.catalogue))


def _is_compound(reference: Reference) -> bool:
    """Like 5.5.7, which few statutes have and few documents share."""
    parts = reference.labels_of(Family.PART)
    return any(len(steps(label.numbers[0].text.partition("(")[0])) > 1 for label in parts)
