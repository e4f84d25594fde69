"""Audit records and documents."""

from alembic import op
from sqlalchemy import JSON, Column, Date, DateTime, Integer, Text

revision = "0001"
down_revision = None


def upgrade() -> None:
    op.create_table(
        "records",
        Column("seq", Integer, primary_key=True),
        Column("id", Text, nullable=False, unique=True),
        Column("tenant", Text, nullable=False),
        Column("created", DateTime, nullable=False),
        Column("status", Text, nullable=False),
        Column("verdict", Text),
        Column("entry", JSON, nullable=False),
    )
    op.create_index("records_by_tenant", "records", ["tenant", "seq"])
    op.create_table(
        "documents",
        Column("tenant", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("version", Text, primary_key=True),
        Column("title", Text, nullable=False),
        Column("effective", Date, nullable=False),
        Column("digest", Text, nullable=False),
        Column("text", Text, nullable=False),
        Column("added", DateTime, nullable=False),
    )
    op.create_table(
        "libraries",
        Column("tenant", Text, primary_key=True),
        Column("revision", Integer, nullable=False),
    )
