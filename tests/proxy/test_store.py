import asyncio
import sqlite3

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import Engine, event

from handrail.store.audit import AuditTrail, Record
from handrail.store.database import Database, StoreError
from handrail.store.schema import metadata


@pytest.fixture
def url(tmp_path):
    return f"sqlite:///{tmp_path}/handrail.db"


def test_the_migrations_build_the_schema_that_the_code_uses(url):
    with Database(url).reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_store_from_a_later_version_is_refused(url, tmp_path):
    Database(url).close()
    with sqlite3.connect(tmp_path / "handrail.db") as connection:
        connection.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(StoreError, match="later version"):
        Database(url)


def test_records_that_arrive_together_share_a_commit(url):
    trail, commits = AuditTrail(Database(url)), []

    async def write():
        records = [Record(f"r{n}", "acme", "completed", "pass", {"n": "\ud83d"}) for n in range(50)]
        await asyncio.gather(*map(trail.commit, records))

    event.listen(Engine, "commit", commit := lambda _: commits.append(1))
    try:
        asyncio.run(write())
    finally:
        event.remove(Engine, "commit", commit)
    assert len(commits) == 1
    assert len(trail.latest("acme", 100)) == 50
