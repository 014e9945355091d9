"""Script sessions, their rounds, and each person's global variables."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.create_table(
        "script_versions",
        *_texts("user_id", "digest"),
        sa.Column("sources", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "digest"),
    )
    op.create_table(
        "script_sessions",
        *_texts("user_id", "session_id", "run_id", "name", "file", "digest"),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("updated_at", sa.DateTime, nullable=False),
        sa.Column("finished_at", sa.DateTime),
        sa.Column("entries", sa.Integer, nullable=False),
        sa.Column("told", sa.Integer, nullable=False),
        sa.Column("held_answer", sa.Text),
        sa.PrimaryKeyConstraint("user_id", "session_id"),
        sa.Index(None, "user_id", "updated_at"),
    )
    op.create_table(
        "script_entries",
        *_texts("user_id", "session_id"),
        sa.Column("number", sa.Integer, autoincrement=False),
        sa.Column("entry", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "session_id", "number"),
    )
    op.create_table(
        "script_globals",
        *_texts("user_id", "name"),
        sa.Column("variable", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "name"),
    )


def _texts(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=False) for name in names]
