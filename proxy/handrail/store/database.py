"""Opens the database and brings its schema up to date."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path

from sqlalchemy import Connection, create_engine, event, inspect, text
from sqlalchemy.exc import DBAPIError, SQLAlchemyError

from handrail.codec import dumps, loads
from handrail.errors import HandrailError
from handrail.store.schema import REVISION

Write = Callable[[Connection], None]
"""A change that is made inside someone else's transaction."""


class StoreError(HandrailError):
    """The database could not be read or written."""


def now() -> datetime:
    """Times are stored in UTC, without a zone."""
    return datetime.now(UTC).replace(tzinfo=None)


class Database:
    def __init__(self, url: str) -> None:
        self._engine = create_engine(
            url,
            json_serializer=lambda value: dumps(value).decode(),
            json_deserializer=loads,
            hide_parameters=True,
        )
        event.listen(self._engine, "connect", _configure_sqlite)
        with self.reading() as connection:
            current = _revision(connection) == REVISION
        if not current:
            self._migrate()

    @contextmanager
    def reading(self) -> Iterator[Connection]:
        try:
            with self._engine.connect() as connection:
                yield connection
        except SQLAlchemyError as error:
            cause = error.orig if isinstance(error, DBAPIError) else type(error).__name__
            raise StoreError(f"The store {self._engine.url.database} failed: {cause}.") from None

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction. It takes the write lock first, so what it reads stays true."""
        with self.reading() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
            yield connection
            connection.commit()

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        from alembic import command
        from alembic.config import Config
        from alembic.util import CommandError

        config = Config()
        folder = str(Path(__file__).parent / "migrations")
        config.set_main_option("script_location", folder.replace("%", "%%"))
        with self.writing() as connection:
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, REVISION)
            except CommandError:
                raise StoreError(
                    f"The store {self._engine.url.database} has schema {_revision(connection)}, "
                    "from a later version of Handrail. Upgrade Handrail."
                ) from None


def _revision(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    return revision


def _configure_sqlite(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None  # We open transactions ourselves.
    connection.execute("PRAGMA busy_timeout = 5000")
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA synchronous = FULL")


def together(writes: Sequence[Write]) -> Write | None:
    def write(connection: Connection) -> None:
        for each in writes:
            each(connection)

    return write if writes else None
