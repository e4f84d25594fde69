"""A tenant's documents. A version's text never changes; all else that does is on record."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from datetime import date

from sqlalchemy import Connection, delete, insert, select, update

from handrail.codec import Json
from handrail.errors import HandrailError, suggestion
from handrail.store.database import Database
from handrail.store.schema import documents, embeddings, libraries
from handrail_validators.documents.document import Document
from handrail_validators.documents.library import Library

_BATCH = 500


def is_new(document: Document, versions: Iterable[Document]) -> bool:
    """Raises if it cannot stand beside these versions of the same document."""
    versions = list(versions)
    for other in versions:
        if other.version == document.version and other.text != document.text:
            raise HandrailError(
                f"{document} is already there with another text. "
                "A version never changes: give this one a new `version`."
            )
    if any(other.version == document.version for other in versions):
        return False
    _check_day(document.effective, versions)
    return True


class DocumentStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, tenant: str, document: Document, by: str) -> bool:
        """Return False if this version is there already."""
        row = {name: getattr(document, name) for name in Document.__dataclass_fields__}
        digest = hashlib.sha256(document.text.encode()).hexdigest()
        with self._database.writing() as connection:
            versions = _load(connection, tenant, document.id)
            if not is_new(document, versions):
                return False
            if versions and not document.collections:  # A new version stays where its readers are.
                row["collections"] = versions[-1].collections
            connection.execute(insert(documents).values(**row, tenant=tenant))
            entry = {
                "document": str(document),
                "effective": str(document.effective),
                "digest": digest,
            }
            self._changed(connection, tenant, "document_added", entry | {"by": by})
        return True

    def correct(self, tenant: str, name: str, changes: Json, by: str) -> None:
        """Change the title, date or collections of `id@version`."""
        with self._database.writing() as connection:
            versions = _load(connection, tenant, name.partition("@")[0])
            document = find_version(name, versions)
            if "effective" in changes:
                _check_day(changes["effective"], [v for v in versions if v is not document])
            own = documents.c.id == document.id, documents.c.version == document.version
            connection.execute(
                update(documents).where(documents.c.tenant == tenant, *own).values(changes)
            )
            before = _as_json({key: getattr(document, key) for key in changes})
            entry = {"before": {name: before}, "after": _as_json(changes)}
            self._changed(
                connection, tenant, "document_corrected", {"document": name, "by": by} | entry
            )

    def retire(self, tenant: str, document_id: str, day: date, by: str) -> None:
        """From `day` on, none of the versions that it has now is in force."""
        own = documents.c.tenant == tenant, documents.c.id == document_id
        with self._database.writing() as connection:
            versions = _load(connection, tenant, document_id)
            if not connection.execute(update(documents).where(*own).values(retired=day)).rowcount:
                raise _no_document(connection, tenant, document_id)
            before = {str(version): _as_json({"retired": version.retired}) for version in versions}
            entry = {"document": document_id, "from": str(day), "by": by, "before": before}
            self._changed(connection, tenant, "document_retired", entry)

    def revisions(self) -> dict[str, int]:
        """By tenant: a number that grows with each change to its documents."""
        with self._database.reading() as connection:
            return {row.tenant: row.revision for row in connection.execute(select(libraries))}

    def load(self, tenant: str, document_id: str | None = None) -> list[Document]:
        with self._database.reading() as connection:
            return _load(connection, tenant, document_id)

    def named(self, tenant: str, name: str) -> list[Document]:
        """The version `id@version`, or every version of `id`."""
        document_id, at, _ = name.partition("@")
        with self._database.reading() as connection:
            versions = _load(connection, tenant, document_id)
            if not versions:
                raise _no_document(connection, tenant, document_id)
        return [find_version(name, versions)] if at else versions

    def version(self, tenant: str, name: str) -> Document:
        """`id@version`. A bare id means the version in force today, or else the latest."""
        versions = self.named(tenant, name)
        return Library(versions).scope().in_force.get(versions[-1].id, versions[-1])

    def vectors(self, tenant: str, digests: Sequence[str]) -> dict[str, bytes]:
        query = select(embeddings.c.digest, embeddings.c.vectors).where(
            embeddings.c.tenant == tenant
        )
        batches = (digests[at : at + _BATCH] for at in range(0, len(digests), _BATCH))
        with self._database.reading() as connection:
            results = (connection.execute(query.where(embeddings.c.digest.in_(b))) for b in batches)
            return {row.digest: row.vectors for rows in results for row in rows}

    def save_vectors(self, tenant: str, vectors: Mapping[str, bytes]) -> None:
        rows = [
            {"tenant": tenant, "digest": digest, "vectors": data}
            for digest, data in vectors.items()
        ]
        same = embeddings.c.tenant == tenant, embeddings.c.digest.in_(vectors)
        with self._database.writing() as connection:  # Another worker may have been quicker.
            connection.execute(delete(embeddings).where(*same))
            connection.execute(insert(embeddings), rows)

    def _changed(self, connection: Connection, tenant: str, what: str, entry: Json) -> None:
        own = libraries.c.tenant == tenant
        revision = (connection.scalar(select(libraries.c.revision).where(own)) or 0) + 1
        connection.execute(delete(libraries).where(own))
        connection.execute(insert(libraries).values(tenant=tenant, revision=revision))
        self._database.note(connection, tenant, what, entry | {"revision": revision})


def _as_json(fields: Json) -> Json:
    return {key: str(value) if isinstance(value, date) else value for key, value in fields.items()}


def find_version(name: str, versions: Sequence[Document]) -> Document:
    found = {str(document): document for document in versions}
    if name not in found:
        raise HandrailError(f"There is no version `{name}`. {suggestion(name, found)}")
    return found[name]


def _no_document(connection: Connection, tenant: str, document_id: str) -> HandrailError:
    known = connection.scalars(
        select(documents.c.id).where(documents.c.tenant == tenant).distinct()
    )
    return HandrailError(f"There is no document `{document_id}`. {suggestion(document_id, known)}")


def _check_day(day: date, others: Iterable[Document]) -> None:
    for other in others:
        if other.effective == day:
            raise HandrailError(
                f"{other} also takes effect on {day}. Only one version can be in force on a day."
            )


def _load(connection: Connection, tenant: str, document_id: str | None) -> list[Document]:
    query = select(documents).where(documents.c.tenant == tenant)
    query = query if document_id is None else query.where(documents.c.id == document_id)
    return [
        Document(r.id, r.title, r.version, r.effective, r.text, r.retired, tuple(r.collections))
        for r in connection.execute(query.order_by(documents.c.id, documents.c.effective))
    ]
