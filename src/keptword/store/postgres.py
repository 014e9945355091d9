"""What is particular to a store in PostgreSQL. No wait is endless, whatever another machine does."""

from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, func, select

from keptword.errors import StoreError
from keptword.jsonable import compact_json

MISSING_EXTRA = 'a PostgreSQL store needs the postgres extra. In the checkout, run: pip install ".[postgres]"'

_LOCK_SECONDS = 10.0
_IDLE_SECONDS = 60.0  # a process that is paused in a transaction keeps its locks for this long
_SCHEMA_LOCK = 0x6B657074

# A URL's own query beats these.
_CONNECTION_DEFAULTS = {
    "application_name": "keptword",
    "client_encoding": "utf8",
    "connect_timeout": "10",
    "keepalives_idle": "30",
    "keepalives_interval": "10",
    "tcp_user_timeout": "30000",
}


def with_defaults(url: URL) -> URL:
    return url.set(query={**_CONNECTION_DEFAULTS, **url.query})


def open_engine(url: URL) -> Engine:
    try:
        engine = create_engine(
            url.set(drivername="postgresql+psycopg"),
            isolation_level="READ COMMITTED",  # writers lock what they rely on, so none has to be retried
            pool_pre_ping=True,
            json_serializer=compact_json,
        )
    except ImportError:
        raise StoreError(MISSING_EXTRA) from None
    event.listen(engine, "connect", _limit_waits)
    return engine


def lift_time_limits(connection: Connection) -> None:
    """For one transaction that is meant to be long, such as a migration or an export into a slow pipe."""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql(
            "SET LOCAL lock_timeout = 0; SET LOCAL idle_in_transaction_session_timeout = 0"
        )


def lock_schema(connection: Connection) -> None:
    """Of the processes that start together, one creates the tables while the others wait."""
    if connection.dialect.name == "postgresql":
        lift_time_limits(connection)
        connection.execute(select(func.pg_advisory_xact_lock(_SCHEMA_LOCK)))


def _limit_waits(connection: Any, _: object) -> None:
    connection.execute(
        f"SET lock_timeout = '{_LOCK_SECONDS}s'; SET idle_in_transaction_session_timeout = '{_IDLE_SECONDS}s'"
    )
    connection.commit()
