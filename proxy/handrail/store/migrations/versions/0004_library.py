"""Collections, retirement and embeddings."""

from alembic import op
from sqlalchemy import JSON, Column, Date, LargeBinary, Text

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("documents", Column("retired", Date))
    op.add_column("documents", Column("collections", JSON, nullable=False, server_default="[]"))
    op.create_table(
        "embeddings",
        Column("tenant", Text, primary_key=True),
        Column("digest", Text, primary_key=True),
        Column("vectors", LargeBinary, nullable=False),
    )
