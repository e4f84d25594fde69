"""Calls that wait for a person."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Float, Integer, Text

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "approvals",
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
