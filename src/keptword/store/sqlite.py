"""What is particular to a store in a SQLite file. Its files are readable by their owner alone."""

import glob
import sqlite3
import time
from contextlib import closing
from pathlib import Path

from sqlalchemy import URL, Engine, StaticPool, create_engine

from keptword.errors import InputError, StoreError
from keptword.jsonable import compact_json

_BUSY_SECONDS = 10


def open_engine(url: URL) -> Engine:
    if url.database:
        _create_private(Path(url.database))
    return create_engine(
        url,
        creator=lambda: _connect(url.database or ":memory:"),
        poolclass=StaticPool,
        json_serializer=compact_json,
    )


def back_up(file: Path, revision: str) -> None:
    """The caller holds the write lock, so the copy is of exactly what the migration will start from."""
    backup = file.with_name(f"{file.name}.{revision}.backup")
    draft = backup.with_suffix(".part")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(file)) as source, closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
        draft.replace(backup)
    except (OSError, sqlite3.Error) as error:
        draft.unlink(missing_ok=True)
        raise StoreError(
            f"the store {file} needs an upgrade, and its backup {backup.name} cannot be written: "
            f"{getattr(error, 'strerror', error)}. It was left as it is."
        ) from error


def backups_of(file: Path) -> list[Path]:
    return sorted(file.parent.glob(f"{glob.escape(file.name)}.*.backup"))


def scrub(file: Path) -> None:
    """Rewrite the file and empty its log, since both keep the bytes of deleted rows."""
    try:
        with closing(_connect(str(file))) as connection:
            connection.execute("VACUUM")
            is_busy, *_ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    except sqlite3.Error as error:
        raise StoreError(f"the file {file} cannot be rewritten: {error}") from error
    if is_busy:
        raise StoreError(f"the file {file} cannot be rewritten while another program is reading it")


def _connect(database: str) -> sqlite3.Connection:
    connection = sqlite3.connect(
        database, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
    )
    try:
        _switch_to_wal(connection)
        connection.execute("PRAGMA synchronous=FULL")
    except sqlite3.Error:
        connection.close()
        raise
    return connection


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
            raise InputError(f"the store {path} is a folder. Name a file, such as {path / 'keptword.db'}.")
        if not path.exists():
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600)
        elif path.is_file() and not path.stat().st_size:  # made ready by someone else, as with `touch`
            path.chmod(0o600)
    except OSError as error:
        raise StoreError(f"the store {path} cannot be created: {error.strerror}") from error
