"""An item's due time, and the records that items were imported from."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("todo_items", sa.Column("due_at", sa.DateTime))
    op.add_column("todo_items", sa.Column("due_on", sa.Date))
    op.add_column("todo_items", sa.Column("imported", sa.Boolean, nullable=False, server_default=sa.false()))
    op.create_table(
        "todo_origins",
        *(sa.Column(name, sa.Text, primary_key=True) for name in ("user_id", "item_id", "format")),
        sa.Column("uid", sa.Text),
        sa.Column("file", sa.Text, nullable=False),
        sa.Column("text", sa.Text, nullable=False),
        sa.Column("imported_at", sa.DateTime, nullable=False),
    )
