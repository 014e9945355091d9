"""Turns, the ledger, approvals, state and the call log."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def upgrade() -> None:
    _turns()
    _ledger()
    _call_log()


def _turns() -> None:
    op.create_table(
        "leases",
        *_texts("user_id", "name", "token", "holder"),
        sa.Column("expires_at", sa.Double, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "name"),
    )
    op.create_table(
        "turns",
        *_texts("user_id", "conversation_id", "turn_id", "user_input"),
        sa.Column("number", sa.Integer, autoincrement=False),
        sa.Column("request_id", sa.Text),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("progress", sa.JSON, nullable=False),
        sa.Column("outcome", sa.JSON),
        sa.Column("recap", sa.JSON),
        sa.PrimaryKeyConstraint("user_id", "conversation_id", "number"),
        sa.UniqueConstraint("user_id", "conversation_id", "request_id"),
        sa.Index(None, "user_id", "started_at"),
    )
    op.create_table(
        "states",
        *_texts("user_id", "scope"),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("document", sa.JSON, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "scope"),
    )


def _ledger() -> None:
    op.create_table(
        "action_inputs",
        *_texts("action_id", "user_id", "conversation_id", "turn_id", "name"),
        sa.Column("args", sa.JSON, nullable=False),
        sa.Column("created_at", sa.DateTime, nullable=False),
        sa.PrimaryKeyConstraint("action_id"),
        sa.Index(None, "turn_id"),
    )
    op.create_table(
        "action_results",
        _seq(),
        *_texts("action_id", "user_id", "conversation_id", "turn_id", "name", "status"),
        sa.Column("result", sa.JSON, nullable=False),
        sa.UniqueConstraint("action_id"),
        sa.Index(None, "user_id", "seq"),
        sa.Index(None, "turn_id"),
    )
    op.create_table(
        "action_notes",
        _seq(),
        *_texts("action_id", "user_id", "conversation_id"),
        sa.Column("result", sa.JSON, nullable=False),
        sa.Index(None, "user_id", "conversation_id", "seq"),
    )
    op.create_table(
        "approvals",
        _seq(),
        *_texts("action_id", "user_id"),
        *_texts("answer", "answer_turn_id", nullable=True),
        sa.UniqueConstraint("action_id"),
        sa.Index(None, "user_id", "answer"),
    )


def _call_log() -> None:
    op.create_table(
        "model_calls",
        _seq(),
        *_texts("call_id", "user_id", "name", "model_used"),
        *_texts("served_id", "error", "preamble_digest", nullable=True),
        sa.Column("started_at", sa.DateTime, nullable=False),
        sa.Column("latency_ms", sa.Integer, nullable=False),
        *(sa.Column(name, sa.Integer) for name in ("tokens_input", "tokens_output", "tokens_cached")),
        sa.Column("cost_cents", sa.Double),
        sa.Column("transcript", sa.LargeBinary),
        sa.UniqueConstraint("call_id"),
        sa.Index(None, "user_id", "started_at"),
        sa.Index(None, "started_at"),
        sa.Index(None, "served_id"),
    )
    op.create_table(
        "preambles",
        *_texts("user_id", "digest"),
        sa.Column("messages", sa.LargeBinary, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "digest"),
    )


def _texts(*names: str, nullable: bool = False) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text, nullable=nullable) for name in names]


def _seq() -> sa.Column[int]:
    return sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)
