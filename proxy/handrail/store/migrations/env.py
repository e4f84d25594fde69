"""Alembic's entry point. `Database` opens the connection and holds the transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], render_as_batch=True)
context.run_migrations()
