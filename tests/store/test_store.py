import asyncio
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine

from keptword.errors import ConversationBusy, StoreError
from keptword.store.database import Store
from keptword.store.leases import Lease, hold
from keptword.store.schema import VERSION_TABLE, upgrade
from keptword.store.tables import leases, metadata


def execute(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        return connection.execute(statement).fetchall()


def test_the_migrations_give_the_schema_that_a_new_store_gets(tmp_path):
    with create_engine("sqlite://").begin() as connection:
        upgrade(connection)
        assert (
            compare_metadata(
                MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}), metadata
            )
            == []
        )


def test_a_store_of_the_first_format_is_brought_up_to_date(tmp_path):
    with create_engine("sqlite:///old.db").begin() as connection:
        upgrade(connection, "0001")
    Store("old.db").close()
    assert set(metadata.tables) <= {name for (name,) in execute("old.db", "SELECT name FROM sqlite_master")}


def test_every_row_belongs_to_a_person():
    assert [
        name
        for name, table in metadata.tables.items()
        if "user_id" not in table.c or table.c.user_id.nullable
    ] == []


def test_a_store_from_a_newer_release_is_refused_and_left_as_it_is():
    Store("new.db").close()
    execute("new.db", f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    before = Path("new.db").read_bytes()
    with pytest.raises(StoreError, match="newer release"):
        Store("new.db")
    assert Path("new.db").read_bytes() == before


def test_what_is_not_a_store_is_refused_and_left_as_it_is():
    Path("notes.txt").write_text("my notes\n" * 200)
    execute("other.db", "CREATE TABLE turns (id)")
    for location, problem in [
        ("notes.txt", "not a database"),
        ("other.db", "not a Keptword store"),
        (".", "is a folder"),
    ]:
        with pytest.raises(StoreError, match=problem):
            Store(location)
    assert Path("notes.txt").read_text() == "my notes\n" * 200


def test_an_unknown_url_is_refused_without_its_password():
    with pytest.raises(StoreError, match="mysql://") as refused:
        Store("mysql://ana:hunter2@localhost/db")
    assert "hunter2" not in str(refused.value)


def test_a_new_store_is_durable_and_private():
    with Store("folder/new.db").read() as connection:
        assert [
            connection.exec_driver_sql(f"PRAGMA {name}").scalar() for name in ("journal_mode", "synchronous")
        ] == ["wal", 2]
        assert {file.stat().st_mode & 0o777 for file in Path("folder").iterdir()} == {0o600}


def test_a_holder_whose_lease_was_taken_over_can_no_longer_write(store):
    opened = Store(store)
    sleeper, successor = Lease(opened, "ana", "talk"), Lease(opened, "ana", "talk")
    assert (sleeper.try_acquire(print), successor.try_acquire(print)) == (True, False)
    with opened.write() as connection:
        connection.execute(leases.update().values(expires_at=0))
    assert successor.try_acquire(print)
    with pytest.raises(ConversationBusy), sleeper.write():
        pass


def test_a_lease_is_renewed_for_as_long_as_it_is_held(store, monkeypatch):
    monkeypatch.setattr("keptword.store.leases.LEASE_SECONDS", 0.03)
    opened = Store(store)

    def expiry():
        with opened.read() as connection:
            return connection.scalar(leases.select().with_only_columns(leases.c.expires_at))

    async def scenario():
        async with hold(opened, "ana", "talk", first=print):
            first = expiry()
            await asyncio.sleep(0.05)
            return expiry() > first

    assert (asyncio.run(scenario()), expiry()) == (True, None)
