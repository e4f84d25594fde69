"""Responses as they were delivered."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Text

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "responses",
        Column("tenant", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("thread", Text, nullable=False),
        Column("parent", Text),
        Column("items", JSON, nullable=False),
        Column("expires", DateTime, nullable=False, index=True),
    )
    op.create_index("responses_by_thread", "responses", ["tenant", "thread"])
    op.create_table(
        "response_items",
        Column("tenant", Text, primary_key=True),
        Column("id", Text, primary_key=True),
        Column("item", JSON, nullable=False),
        Column("expires", DateTime, nullable=False, index=True),
    )
