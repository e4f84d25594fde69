"""Adds files to a tenant's library, one transaction each, so that a second run resumes."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePath

from handrail.errors import HandrailError
from handrail.ingest.metadata import Metadata
from handrail.ingest.reading import convert, make_document
from handrail.store.database import StoreError
from handrail.store.documents import DocumentStore, is_new
from handrail_validators.documents.document import Document


@dataclass(frozen=True, slots=True)
class Outcome:
    file: str
    status: str
    """added, unchanged, refused, or in a dry run: new."""
    message: str


@dataclass
class Import:
    """Flags come before the manifest, and that before a file's own front matter."""

    store: DocumentStore
    tenant: str
    by: str
    size_limit: int
    flags: Metadata = field(default_factory=dict)
    manifest: Mapping[str, Metadata] = field(default_factory=dict)
    dry_run: bool = False
    draft: dict[str, Metadata] = field(default_factory=dict)
    """What is known of each file, for a manifest."""
    _rehearsed: list[Document] = field(default_factory=list)

    def add(self, name: str, content: Path | bytes) -> Outcome:
        """`name` is what a manifest would call the file."""
        listed = self.manifest.get(name.casefold()) or self.manifest.get(
            PurePath(name).name.casefold()
        )
        given = (listed or {}) | self.flags
        guess = {"id": re.sub(r"\W+", "-", PurePath(name).stem).strip("-").lower()}
        self.draft[name] = guess | given
        try:
            own, converted = convert(name, self._read(content))
            self.draft[name] = guess | own | given
            document = make_document(own | given, converted)
            status = self._rehearse(document) if self.dry_run else self._store(document)
        except StoreError:
            raise
        except HandrailError as error:
            return Outcome(name, "refused", str(error))
        return Outcome(
            name,
            status,
            f"{document}, effective {document.effective}"
            if status != "unchanged"
            else str(document),
        )

    def _read(self, content: Path | bytes) -> bytes:
        try:
            size = len(content) if isinstance(content, bytes) else content.stat().st_size
            if size > self.size_limit:
                raise HandrailError(
                    f"it is over `limits.document_size`, {self.size_limit:,} bytes."
                )
            return content if isinstance(content, bytes) else content.read_bytes()
        except OSError as error:
            raise HandrailError(f"{error.strerror}.") from None

    def _store(self, document: Document) -> str:
        return "added" if self.store.add(self.tenant, document, self.by) else "unchanged"

    def _rehearse(self, document: Document) -> str:
        siblings = [other for other in self._rehearsed if other.id == document.id]
        new = is_new(document, [*self.store.load(self.tenant, document.id), *siblings])
        self._rehearsed.append(document)
        return "new" if new else "unchanged"
