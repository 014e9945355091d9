"""Each fault gives a clear error, and what was acknowledged before it is there after it."""

import resource
import sqlite3
from contextlib import closing
from pathlib import Path

import psycopg
import pytest

from keptword import Assistant
from keptword.errors import InputError, StoreError
from keptword.store.database import Store
from tests.crashes.office import SECOND, Office
from tests.crashes.trials import exit_code, in_child
from tests.postgres import execute


@pytest.fixture(autouse=True)
def _little_patience(monkeypatch):
    monkeypatch.setattr("keptword.store.sqlite._BUSY_SECONDS", 0.05)
    monkeypatch.setattr("keptword.store.postgres._LOCK_SECONDS", 0.05)


@pytest.fixture
def on_sqlite(tmp_path):
    return Office("office.db", tmp_path)


@pytest.fixture
def on_postgres(postgres, tmp_path):
    office = Office(url := postgres.new_database(), tmp_path)
    yield office, url
    office.bot.close()


def pay(office, count=1):
    """Each in a conversation of its own, since a fault may leave a lease to run out."""
    for _ in range(count):
        name = f"turn {len(office.journal.of('asked'))}"
        office.journal.add("asked", name)
        turn = office.bot.ask(SECOND, conversation=name, request_id="r1")
        office.journal.add("acknowledged", [name, turn.turn_id])


def assert_nothing_is_lost(office):
    acknowledged, effects = office.journal.of("acknowledged"), len(office.journal.of("effect"))
    again = [
        [name, office.bot.ask(SECOND, conversation=name, request_id="r1").turn_id] for name, _ in acknowledged
    ]
    assert again == acknowledged != []
    pay(office)
    assert len(office.journal.of("effect")) == effects + 1


def test_a_full_file_says_so_and_loses_nothing(on_sqlite):
    pay(on_sqlite)
    with on_sqlite.wiring.store.read() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")  # which is to say: no more than it has
    with pytest.raises(StoreError, match=r"office.db cannot be used: database or disk is full. Free some"):
        pay(on_sqlite, 200)
    on_sqlite.wiring.store.close()
    assert_nothing_is_lost(on_sqlite)


def test_a_write_that_the_system_cuts_short_loses_nothing(on_sqlite):
    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (700_000, 700_000))
        with pytest.raises(StoreError, match="disk is full or failing"):
            pay(on_sqlite, 200)

    assert exit_code(in_child(on_sqlite, fill_up)) == 0
    assert_nothing_is_lost(on_sqlite)


def test_a_locked_file_says_so_and_runs_nothing(on_sqlite):
    pay(on_sqlite)
    with closing(sqlite3.connect("office.db")) as other:
        other.execute("BEGIN IMMEDIATE")
        with pytest.raises(StoreError, match=r"database is locked\. Another program"):
            pay(on_sqlite)
    assert len(on_sqlite.journal.of("effect")) == 1
    assert_nothing_is_lost(on_sqlite)


@pytest.mark.parametrize("kept", [50, 5000, 20_000])
@pytest.mark.parametrize("command", [["todo", "add", "Walk"], ["ledger"], ["export"], ["worker", "--once"]])
def test_a_damaged_file_says_so_and_is_left_as_it_is(cli, kept, command):
    Store("cli.db").close()
    whole = Path("cli.db").read_bytes()
    Path("cli.db").write_bytes(damaged := whole[:kept].ljust(len(whole), b"\xff"))
    ran = cli(*command)
    assert (ran.status, "it is damaged: keep a copy, and restore a backup" in ran.err) == (1, True)
    assert Path("cli.db").read_bytes() == damaged


def test_a_database_that_has_gone_away_says_so_and_is_used_again_when_it_is_back(postgres, on_postgres, cli):
    office, url = on_postgres
    pay(office, 2)
    postgres.crash()
    try:
        with pytest.raises(StoreError, match="Check that PostgreSQL is running") as gone:
            pay(office)
        ran = cli("ledger", "--store", url)
    finally:
        postgres.start()
    assert (ran.status, ran.err.count("\n"), postgres.password in f"{ran.err}{gone.value}") == (1, 1, False)
    assert_nothing_is_lost(office)


def test_an_id_that_postgres_cannot_hold_is_bad_input_on_both(database, store):
    with pytest.raises(InputError):
        Assistant("none", store=store).todos.item("item_\0")


def test_a_locked_table_says_so_and_runs_nothing(on_postgres):
    office, url = on_postgres
    pay(office)
    with psycopg.connect(url) as other:
        other.execute("LOCK TABLE action_inputs")
        with pytest.raises(StoreError, match=r"lock timeout\. Another program"):
            pay(office)
    assert len(office.journal.of("effect")) == 1
    assert_nothing_is_lost(office)


def test_a_server_that_reports_a_full_disk_leaves_the_outcome_unknown(on_postgres):
    office, url = on_postgres
    pay(office)
    execute(
        url,
        """CREATE FUNCTION fail() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE disk_full; END $$;
        CREATE TRIGGER full_disk BEFORE INSERT ON states EXECUTE FUNCTION fail()""",
    )
    with pytest.raises(StoreError, match="Free some space"):
        pay(office)
    execute(url, "DROP TRIGGER full_disk ON states")
    assert office.bot.ask(SECOND, conversation="turn 1", request_id="r1").results[0].outcome_unknown
    assert_nothing_is_lost(office)
