"""Opens the store, and hands out its short transactions."""

import functools
import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, Insert, StaticPool, Table, create_engine, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from keptword.errors import StoreError
from keptword.files import home_path
from keptword.jsonable import compact_json
from keptword.store.schema import ensure_current

_BUSY_SECONDS = 10

Write = Callable[[Connection], object]


class Writer(Protocol):
    """Where records go: the store itself, or a lease, which fences them and saves commits."""

    def read(self) -> AbstractContextManager[Connection]: ...

    def write(self) -> AbstractContextManager[Connection]: ...

    def write_soon(self, write: Write) -> None:
        """Make a write that need not be on disk before the next one."""


class Store:
    """A SQLite file, a PostgreSQL database, or, given nothing, a database in memory.

    Transactions are short and synchronous. None spans an `await`, so cancelling a task cannot
    leave one half done.
    """

    def __init__(self, location: str | os.PathLike[str] | None = None) -> None:
        self._url = _parse_location(location)
        self._is_sqlite = self._url.get_backend_name() == "sqlite"
        self.name = (self._url.database or "in memory") if self._is_sqlite else self._url.set(query={}).render_as_string()
        self._engine = _sqlite_engine(self._url) if self._is_sqlite else _postgres_engine(self._url)
        # SQLite takes one writer at a time; threads queue here instead of polling its file lock.
        self._lock: AbstractContextManager[Any] = threading.RLock() if self._is_sqlite else nullcontext()
        self._pid, self._open = os.getpid(), threading.local()
        try:
            ensure_current(self.read, self.write, self.name)
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[Connection]:
        return self._transaction("BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        # A deferred transaction that turns into a write fails at once when another process got in first.
        return self._transaction("BEGIN IMMEDIATE")

    def write_soon(self, write: Write) -> None:
        with self.write() as connection:
            write(connection)

    def close(self) -> None:
        with self._lock:
            self._engine.dispose()

    @contextmanager
    def _transaction(self, sqlite_begin: str) -> Iterator[Connection]:
        if self._pid != os.getpid() and self._url.database:  # a connection must not cross a fork
            self._engine.dispose(close=False)
            self._pid = os.getpid()
        if (outer := getattr(self._open, "connection", None)) is not None:  # a staged write that reads state
            yield outer
            return
        try:
            with self._lock, self._engine.begin() as connection:
                if self._is_sqlite:
                    connection.exec_driver_sql(sqlite_begin)
                self._open.connection = connection
                yield connection
        except DBAPIError as error:
            # The driver's own words: SQLAlchemy's add the statement and its values.
            raise StoreError(f"the store {self.name} cannot be used: {error.orig}") from error
        finally:
            self._open.connection = None


def insert_if_absent(connection: Connection, table: Table) -> Insert:
    """An INSERT that skips a row whose key exists. Its `rowcount` tells which happened."""
    return _insert_if_absent(connection.dialect.name, table)


@functools.cache
def _insert_if_absent(dialect: str, table: Table) -> Insert:
    if dialect == "sqlite":
        return table.insert().prefix_with("OR IGNORE")
    from sqlalchemy.dialects.postgresql import insert

    return insert(table).on_conflict_do_nothing().execution_options(preserve_rowcount=True)


def _parse_location(location: str | os.PathLike[str] | None) -> URL:
    text = "" if location is None else os.fspath(location)
    if text in ("", ":memory:"):
        return URL.create("sqlite")
    if "://" not in text:
        return URL.create("sqlite", database=str(home_path(text).absolute()))
    if text.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        try:
            return make_url(text).set(drivername="postgresql+psycopg")
        except (ArgumentError, ValueError):
            pass
    scheme = text.partition("://")[0]  # the rest may hold a password
    raise StoreError(
        f"cannot use this {scheme}:// URL. A store is a file path or postgresql://HOST/DATABASE."
    )


def _sqlite_engine(url: URL) -> Engine:
    if url.database:
        _create_private(Path(url.database))

    def connect() -> sqlite3.Connection:
        connection = sqlite3.connect(
            url.database or ":memory:", timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
        )
        try:
            _switch_to_wal(connection)
            connection.execute("PRAGMA synchronous=FULL")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    return create_engine(url, creator=connect, poolclass=StaticPool, json_serializer=compact_json)


def _switch_to_wal(connection: sqlite3.Connection) -> None:
    """SQLite does not wait for a lock here as it does elsewhere, so two first openings can collide."""
    give_up = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > give_up:
                raise
            time.sleep(0.02)


def _create_private(path: Path) -> None:
    """SQLite gives its journal files the mode of the database, so this one setting covers them."""
    try:
        if path.is_dir():
            raise StoreError(f"the store {path} is a folder. Name a file, such as {path / 'keptword.db'}.")
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
    except OSError as error:
        raise StoreError(f"the store {path} cannot be created: {error.strerror}") from error


def _postgres_engine(url: URL) -> Engine:
    try:
        return create_engine(url, pool_pre_ping=True, json_serializer=compact_json)
    except ImportError:
        raise StoreError(
            'a PostgreSQL store needs the postgres extra. In the checkout, run: pip install ".[postgres]"'
        ) from None
