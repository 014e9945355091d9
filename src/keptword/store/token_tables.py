"""The table of the server's bearer tokens."""

from sqlalchemy import Boolean, Column, Index, Table, Text

from keptword.store.tables import UtcTime, metadata

tokens = Table(
    "tokens",
    metadata,
    Column("id", Text, primary_key=True),
    Column("user_id", Text, nullable=False),
    Column("digest", Text, nullable=False, unique=True),  # the token itself is never stored
    Column("may_inspect", Boolean, nullable=False),
    Column("created_at", UtcTime, nullable=False),
    Column("revoked_at", UtcTime),
    Index(None, "user_id"),
)
