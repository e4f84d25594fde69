"""Each version's original file, and the texts that rereading has replaced."""

from alembic import op
from sqlalchemy import Column, Integer, LargeBinary, Text

revision = "2"
down_revision = "1"


def _version() -> list[Column[str]]:
    return [Column(name, Text, primary_key=True) for name in ("tenant", "id", "version")]


def upgrade() -> None:
    op.create_table(
        "originals",
        *_version(),
        Column("name", Text, nullable=False),
        Column("sha256", Text, nullable=False),
        Column("size", Integer, nullable=False),
        Column("content", LargeBinary, nullable=False),
    )
    op.create_table(
        "former_texts",
        *_version(),
        Column("replaced", Integer, primary_key=True),
        Column("text", Text, nullable=False),
    )
