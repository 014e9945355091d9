"""Memory, insights and to-dos."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _memory()
    _insights()
    _todos()


def _memory() -> None:
    op.create_table("profiles", *_texts("user_id"), *_json("document"), sa.PrimaryKeyConstraint("user_id"))
    _record("profile_updates", *_times("created_at"), *_json("event_ids", "patterns", "completion"))
    op.create_table(
        "event_uses",
        *_texts("user_id", "event_id"),
        *_texts("update_id", nullable=True),
        sa.PrimaryKeyConstraint("user_id", "event_id"),
        sa.Index(None, "user_id", "update_id", "event_id"),
    )
    _record(
        "events",
        *_texts("event_type", "summary"),
        *_texts("source_action_id", "outcome", "context", "effort", "source", nullable=True),
        *_times("occurred_at"),
        *_json("areas", "details"),
        sa.Index(None, "user_id", "source_action_id", "seq"),
        sa.Index(None, "user_id", "occurred_at"),
    )


def _insights() -> None:
    _record(
        "insights",
        *_texts("insight_type", "text", "source", "horizon", "compile_status", "digest"),
        *_texts("origin_id", "compile_session_id", nullable=True),
        *_json("areas", "factor_ids", "rule_ids"),
        *_times("created_at"),
        *_times("valid_until", "compiled_at", nullable=True),
        sa.Column("day", sa.Date, nullable=False),
        sa.UniqueConstraint("user_id", "digest", "day"),
        sa.Index(None, "id"),
        sa.Index(None, "user_id", "compile_status"),
        sa.Index(None, "user_id", "created_at"),
    )
    op.create_table(
        "avoidance_patterns",
        *_texts("user_id", "pattern"),
        *_json("document"),
        sa.PrimaryKeyConstraint("user_id", "pattern"),
    )


def _todos() -> None:
    _record(
        "todo_projects",
        *_times("created_at", "updated_at"),
        *_texts("title", "time_scope", "status"),
        *_texts("llm_call_id", "template_status", nullable=True),
        *_json("sources", "blueprints"),
        sa.Column("llm_generated", sa.Boolean, nullable=False),
        sa.Index(None, "user_id", "template_status"),
    )
    _record(
        "todo_items",
        *_texts("project_id", "title", "reason", "effort_estimate", "context", "suggested_time_scope"),
        *_texts("status"),
        *_texts("insight_id", "description", nullable=True),
        *_texts("feedback_status", "feedback_note", "blocking_reason", nullable=True),
        *_json("assumed", "source", "areas"),
        *_times("created_at", "updated_at", "touched_at", "scope_ends_at"),
        *_times("snoozed_until", "completed_at", "expired_at", "feedback_at", nullable=True),
        *(sa.Column(name, sa.Integer, nullable=False) for name in ("version", "priority")),
        *(sa.Column(name, sa.Boolean, nullable=False) for name in ("llm_generated", "shown")),
        sa.Column("actual_effort_minutes", sa.Integer),
        sa.Index(None, "user_id", "status", "feedback_at"),
        sa.Index(None, "user_id", "feedback_at"),
        sa.Index(None, "user_id", "updated_at"),
        sa.Index(None, "user_id", "project_id", "status"),
        sa.Index(None, "user_id", "insight_id", "status"),
    )
    _record(
        "todo_feedback",
        *_times("created_at", "updated_at"),
        *_texts("item_id", "status"),
        *_texts("note", "blocking_reason", nullable=True),
        sa.Column("actual_effort_minutes", sa.Integer),
        sa.Column("auto_expired", sa.Boolean, nullable=False),
        sa.Index(None, "user_id", "item_id", "seq"),
    )
    op.create_table(
        "todo_slates",
        *_texts("user_id"),
        sa.Column("day", sa.Date, nullable=False),
        *_json("numbered", "passed_over"),
        sa.PrimaryKeyConstraint("user_id"),
    )
    op.create_table(
        "automatic_compiles",
        *_texts("user_id", "llm_call_id"),
        sa.Column("day", sa.Date, nullable=False),
        sa.PrimaryKeyConstraint("user_id", "day"),
    )


def _record(name: str, *parts: Any) -> None:
    seq = sa.Column("seq", sa.BigInteger().with_variant(sa.Integer, "sqlite"), primary_key=True)
    op.create_table(name, seq, *_texts("id", "user_id"), sa.UniqueConstraint("user_id", "id"), *parts)


def _texts(*names: str, nullable: bool = False) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.Text, nullable=nullable) for name in names]


def _times(*names: str, nullable: bool = False) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.DateTime, nullable=nullable) for name in names]


def _json(*names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, sa.JSON, nullable=False) for name in names]
