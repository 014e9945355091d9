"""Opens the store, and hands out its short transactions."""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import Any, Protocol

from sqlalchemy import URL, Connection, Engine, Insert, Table, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout

from keptword.errors import InputError, StoreError
from keptword.files import home_path
from keptword.store import postgres, sqlite
from keptword.store.faults import explain
from keptword.store.prepared import Prepared, send_to_sqlite
from keptword.store.schema import ensure_current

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
        url = _parse_location(location)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self.file = Path(url.database) if self.is_sqlite and url.database else None
        self._lock: AbstractContextManager[Any]
        if self.is_sqlite:
            self.url, self.name = url, url.database or "in memory"
            self._engine = self._snapshots = sqlite.open_engine(url)
            self._lock = threading.RLock()  # threads queue here instead of polling the file's lock
        else:
            self.url, self.name = postgres.with_defaults(url), url.set(query={}).render_as_string()
            self._engine = postgres.open_engine(self.url)
            self._snapshots = self._engine.execution_options(isolation_level="REPEATABLE READ")
            self._lock = nullcontext()
        self._pid, self._open, self._is_closed = os.getpid(), threading.local(), False
        try:
            ensure_current(self.read, self.write, self.name, self.file)
        except BaseException:
            self.close()
            raise

    def read(self) -> AbstractContextManager[Connection]:
        """All that is read in one of these is of one moment."""
        return self._transaction(self._snapshots, "BEGIN")

    def write(self) -> AbstractContextManager[Connection]:
        # A deferred transaction that turns into a write fails at once when another process got in first.
        return self._transaction(self._engine, "BEGIN IMMEDIATE")

    def write_soon(self, write: Write) -> None:
        with self.write() as connection:
            write(connection)

    def close(self) -> None:
        with self._lock:
            self._is_closed = True
            self._engine.dispose()

    @contextmanager
    def _transaction(self, engine: Engine, sqlite_begin: str) -> Iterator[Connection]:
        if self._pid != os.getpid() and (self.file or not self.is_sqlite):  # no connection may cross a fork
            self._engine.dispose(close=False)
            self._pid = os.getpid()
        if (outer := getattr(self._open, "connection", None)) is not None:  # a staged write that reads state
            yield outer
            return
        try:
            with self._lock, self._unless_closed(engine).begin() as connection:
                if self.is_sqlite:
                    send_to_sqlite(connection, sqlite_begin)
                self._open.connection = connection
                yield connection
        except DBAPIError as error:
            raise explain(error, self.name) from error
        except PoolTimeout:
            raise StoreError(f"the store {self.name} is so busy that no connection came free") from None
        finally:
            self._open.connection = None

    def _unless_closed(self, engine: Engine) -> Engine:
        if self._is_closed:
            raise StoreError(f"the store {self.name} has been closed")
        return engine


def insert_if_absent(connection: Connection, table: Table) -> Insert:
    """An INSERT that skips a row whose key exists. Its `rowcount` tells which happened."""
    return _insert_if_absent(connection.dialect.name, table)


class IfAbsent:
    """`insert_if_absent`, prepared. `fixed` holds the values that are SQL."""

    def __init__(self, table: Table, **fixed: object) -> None:
        self._in = functools.cache(lambda dialect: Prepared(_insert_if_absent(dialect, table).values(fixed)))

    def run(self, connection: Connection, values: Mapping[str, Any]) -> bool:
        """False if the row was there already."""
        return bool(self._in(connection.dialect.name).run(connection, values))


@functools.cache
def _insert_if_absent(dialect: str, table: Table) -> Insert:
    if dialect == "sqlite":
        return table.insert().prefix_with("OR IGNORE")
    from sqlalchemy.dialects.postgresql import insert

    return insert(table).on_conflict_do_nothing().execution_options(preserve_rowcount=True)


def _parse_location(location: str | os.PathLike[str] | None) -> URL:
    if not isinstance(location, str | os.PathLike | None):
        raise InputError(f"a store is a file path or a postgresql:// URL, not {type(location).__name__}")
    text = "" if location is None else os.fspath(location)
    if text in ("", ":memory:"):
        return URL.create("sqlite")
    if "://" not in text:
        return URL.create("sqlite", database=str(home_path(text).absolute()))
    if text.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        try:
            return make_url(text).set(drivername="postgresql")
        except (ArgumentError, ValueError):
            pass
    scheme = text.partition("://")[0]  # the rest may hold a password
    raise InputError(
        f"cannot use this {scheme}:// URL. A store is a file path or postgresql://HOST/DATABASE."
    )
