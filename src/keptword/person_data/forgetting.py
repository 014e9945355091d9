"""Erases a person. It is the one thing that takes rows out of the ledger."""

from keptword.errors import ConversationBusy, StoreError
from keptword.store import leases, sqlite, under_way
from keptword.store.database import Store
from keptword.store.schema import TABLES

# Taking these first waits for the person's writes that are in flight, and fences off their next ones.
_FIRST = ("leases", "profiles")


def forget_person(store: Store, user: str) -> int:
    """Gives the number of rows. Raises ConversationBusy while work that would write more is running."""
    with store.write() as connection:
        if leases.any_held(connection, user) or under_way.may_be_running(connection, user):
            raise ConversationBusy(
                f'a turn or an action is running for "{user}", so nothing was erased. Try again when it ends.'
            )
        tables = sorted(TABLES.values(), key=lambda table: table.name not in _FIRST)
        count = sum(connection.execute(one.delete().where(one.c.user_id == user)).rowcount for one in tables)
    if store.file is not None:
        try:
            sqlite.scrub(store.file)
        except StoreError as error:
            raise StoreError(
                f'the rows of "{user}" are deleted, but their bytes may remain: {error}. Forget them again.'
            ) from error
    return count
