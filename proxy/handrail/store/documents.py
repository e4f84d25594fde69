"""A tenant's documents. A version, once added, never changes."""

import hashlib

from sqlalchemy import insert, select, update

from handrail.errors import HandrailError
from handrail.store.database import Database, now
from handrail.store.schema import documents, libraries
from handrail_validators.documents.document import Document


class DocumentStore:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, tenant: str, document: Document) -> bool:
        """Return False if this very version is there already."""
        row = {
            "tenant": tenant,
            "id": document.id,
            "version": document.version,
            "title": document.title,
            "effective": document.effective,
            "digest": hashlib.sha256(document.text.encode()).hexdigest(),
        }
        query = select(*(documents.c[name] for name in row))
        query = query.where(documents.c.tenant == tenant, documents.c.id == document.id)
        with self._database.writing() as connection:
            for other in connection.execute(query).mappings().all():
                if other == row:
                    return False
                if other["version"] == document.version:
                    raise HandrailError(
                        f"{document.id}@{document.version} is already there with another text, "
                        "title or date. A version never changes: give this one a new `version`."
                    )
                if other["effective"] == document.effective:
                    raise HandrailError(
                        f"{document.id}@{other['version']} also takes effect on "
                        f"{document.effective}. Only one version can be in force on a day."
                    )
            connection.execute(insert(documents).values(**row, text=document.text, added=now()))
            bump = update(libraries).where(libraries.c.tenant == tenant)
            if not connection.execute(bump.values(revision=libraries.c.revision + 1)).rowcount:
                connection.execute(insert(libraries).values(tenant=tenant, revision=1))
        return True

    def revisions(self) -> dict[str, int]:
        """By tenant: a number that grows with each change to its documents."""
        with self._database.reading() as connection:
            return {row.tenant: row.revision for row in connection.execute(select(libraries))}

    def load(self, tenant: str) -> list[Document]:
        query = select(documents).where(documents.c.tenant == tenant)
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(documents.c.id, documents.c.effective))
            return [Document(r.id, r.title, r.version, r.effective, r.text) for r in rows]
