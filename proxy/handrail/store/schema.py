"""The tables as they are now. Every change to them needs a migration; a test compares the two."""

from sqlalchemy import (
    JSON,
    Column,
    Date,
    DateTime,
    Float,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
)

REVISION = "0005"

metadata = MetaData()

records = Table(
    "records",
    metadata,
    Column("seq", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("tenant", Text, nullable=False),
    Column("created", DateTime, nullable=False),
    Column("status", Text, nullable=False),
    Column("verdict", Text),
    Column("entry", JSON, nullable=False),
    Index("records_by_tenant", "tenant", "seq"),
)

documents = Table(
    "documents",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("version", Text, primary_key=True),
    Column("title", Text, nullable=False),
    Column("effective", Date, nullable=False),
    Column("digest", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("added", DateTime, nullable=False),
    Column("retired", Date),
    Column("collections", JSON, nullable=False, server_default="[]"),
)

embeddings = Table(
    "embeddings",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("digest", Text, primary_key=True),
    Column("vectors", LargeBinary, nullable=False),
)

libraries = Table(
    "libraries",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("revision", Integer, nullable=False),
)

responses = Table(
    "responses",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("thread", Text, nullable=False),
    Column("parent", Text),
    Column("items", JSON, nullable=False),
    Column("expires", DateTime, nullable=False, index=True),
    Index("responses_by_thread", "tenant", "thread"),
)

response_items = Table(
    "response_items",
    metadata,
    Column("tenant", Text, primary_key=True),
    Column("id", Text, primary_key=True),
    Column("item", JSON, nullable=False),
    Column("expires", DateTime, nullable=False, index=True),
)

approvals = Table(
    "approvals",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("key_digest", Text, nullable=False),
    Column("key_name", Text, nullable=False),
    Column("fingerprint", Text, nullable=False, index=True),
    Column("status", Text, nullable=False, index=True),
    Column("request", JSON, nullable=False),
    Column("created", DateTime, nullable=False),
    Column("lifetime", Float, nullable=False),
    Column("expires", DateTime, nullable=False),
    Column("decided_by", Text),
    Column("announce_at", DateTime, index=True),
    Column("announcements", Integer, nullable=False),
)

lessons = Table(
    "lessons",
    metadata,
    Column("id", Text, primary_key=True),
    Column("tenant", Text, nullable=False),
    Column("key_name", Text, nullable=False),
    Column("receipt", Text, nullable=False),
    Column("kind", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("status", Text, nullable=False),
    Column("topic", JSON, nullable=False),
    Column("documents", JSON, nullable=False),
    Column("created", DateTime, nullable=False),
    Index("lessons_by_key", "tenant", "key_name", "created"),
)
