"""The first schema."""

from typing import Any

from alembic import op
from sqlalchemy import BigInteger, Column, Date, DateTime, Float, Integer, LargeBinary, Text

revision = "1"
down_revision = None


def _table(name: str, key: str, indexes: dict[str, str], /, **columns: Any) -> None:
    """A type in a list may be null."""
    op.create_table(
        name,
        *(
            Column(column, kind[0])
            if isinstance(kind, list)
            else Column(column, kind, nullable=False, primary_key=column in key.split())
            for column, kind in columns.items()
        ),
    )
    for index, covered in indexes.items():
        op.create_index(f"{name}_{index}", name, covered.split(), unique=index.startswith("one"))


# fmt: off
def upgrade() -> None:
    _table(
        "records", "seq",
        {"one_id": "id", "one_number": "tenant number", "by_tenant": "tenant seq"},
        seq=BigInteger().with_variant(Integer, "sqlite"), id=Text, tenant=Text, number=BigInteger,
        created=DateTime, status=Text, verdict=[Text], key_name=[Text], end_user=[Text],
        findings=Text, entry=Text, hash=Text,
    )
    _table(
        "tallies", "tenant kind hour name", {"by_hour": "hour"},
        tenant=Text, kind=Text, hour=DateTime, name=Text, amount=BigInteger,
    )
    _table("policies", "tenant digest", {}, tenant=Text, digest=Text, settings=Text)
    _table("tenants", "tenant", {}, tenant=Text, state=Text)
    _table("sessions", "digest", {}, digest=Text, admin=Text, expires=DateTime)
    _table(
        "documents", "tenant id version", {},
        tenant=Text, id=Text, version=Text, title=Text, effective=Date, text=Text,
        retired=[Date], collections=Text,
    )
    _table("embeddings", "tenant digest", {}, tenant=Text, digest=Text, vectors=LargeBinary)
    _table("libraries", "tenant", {}, tenant=Text, revision=Integer)
    _table(
        "responses", "tenant id", {"by_thread": "tenant thread", "by_expiry": "expires"},
        tenant=Text, id=Text, thread=Text, parent=[Text], items=Text, expires=DateTime,
    )
    _table(
        "response_items", "tenant id", {"by_expiry": "expires"},
        tenant=Text, id=Text, item=Text, expires=DateTime,
    )
    _table(
        "approvals", "id",
        {"by_batch": "fingerprint", "by_status": "status", "by_announcement": "announce_at"},
        id=Text, tenant=Text, key_digest=Text, key_name=Text, fingerprint=Text, status=Text,
        request=Text, created=DateTime, lifetime=Float, expires=DateTime, decided_by=[Text],
        announce_at=[DateTime], announcements=Integer,
    )
    _table(
        "lessons", "id", {"by_key": "tenant key_name created"},
        id=Text, tenant=Text, key_name=Text, receipt=Text, kind=Text, text=Text, status=Text,
        topic=Text, documents=Text, created=DateTime,
    )
