"""Alembic's entry point. It runs inside the transaction that `schema.upgrade` was given."""

from alembic import context

from keptword.store.schema import VERSION_TABLE
from keptword.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    render_as_batch=True,
)
context.run_migrations()
