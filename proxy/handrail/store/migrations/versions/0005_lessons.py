"""Lessons."""

from alembic import op
from sqlalchemy import JSON, Column, DateTime, Text

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    texts = ("tenant", "key_name", "receipt", "kind", "text", "status")
    op.create_table(
        "lessons",
        Column("id", Text, primary_key=True),
        *(Column(name, Text, nullable=False) for name in texts),
        Column("topic", JSON, nullable=False),
        Column("documents", JSON, nullable=False),
        Column("created", DateTime, nullable=False),
    )
    op.create_index("lessons_by_key", "lessons", ["tenant", "key_name", "created"])
