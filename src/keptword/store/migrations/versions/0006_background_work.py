"""What the background work needs: the actions under way, and each person's next morning."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_index("ix_action_inputs_user_id", "action_inputs", ["user_id"])
    op.create_table(
        "actions_under_way",
        sa.Column("action_id", sa.Text, primary_key=True),
        sa.Column("user_id", sa.Text, nullable=False),
        sa.Column("holder", sa.Text, nullable=False),
        sa.Column("began_at", sa.Double, nullable=False),
    )
    op.execute("""
        INSERT INTO actions_under_way (action_id, user_id, holder, began_at)
        SELECT action_id, user_id, '["unknown", 0, 0]', 0 FROM action_inputs AS given
        WHERE NOT EXISTS (SELECT 1 FROM action_results WHERE action_id = given.action_id)
          AND NOT EXISTS (SELECT 1 FROM approvals WHERE action_id = given.action_id AND answer IS NULL)
    """)
    op.create_table(
        "mornings",
        sa.Column("user_id", sa.Text, primary_key=True),
        sa.Column("due_at", sa.DateTime, nullable=False),
        sa.Column("last_day", sa.Date),
        sa.Column("failures", sa.Integer, nullable=False),
        sa.Index(None, "due_at"),
    )
    op.execute("""
        INSERT INTO mornings (user_id, due_at, failures)
        SELECT user_id, '1970-01-01 00:00:00.000000', 0
        FROM (SELECT user_id FROM insights UNION SELECT user_id FROM todo_items) AS people
    """)
