"""Gives a result to each action that was cut off, without waiting for its person to come back."""

import logging
from typing import Any

from sqlalchemy import Row, select

from keptword.actions.context import Scope
from keptword.actions.results import ActionInput
from keptword.actions.runtime import Job
from keptword.store import under_way
from keptword.store.faults import is_outage
from keptword.store.leases import Lease
from keptword.store.tables import action_inputs, actions_under_way, approvals
from keptword.wiring import Wiring

# The lease that an action runs under, by the prefix of its `turn_id`. Changes to to-dos have none.
_LEASES = {"turn": "conversation", "ses": "session"}

_BEGUN = (
    select(action_inputs, approvals.c.answer, approvals.c.answer_turn_id)
    .join_from(actions_under_way, action_inputs, actions_under_way.c.action_id == action_inputs.c.action_id)
    .outerjoin(approvals, approvals.c.action_id == action_inputs.c.action_id)
    .order_by(actions_under_way.c.began_at)
)

logger = logging.getLogger("keptword")


def recover_interrupted(wiring: Wiring) -> int:
    """Nothing is run again. The turn or session goes on from the result when it is next used."""
    with wiring.store.read() as connection:
        begun, running = connection.execute(_BEGUN).all(), under_way.may_be_running(connection)
    count = 0
    for row in begun:
        try:
            count += _recover(wiring, row, running)
        except Exception as error:  # one damaged row must not hold up the others for ever
            if is_outage(error):
                raise
            logger.warning("The interrupted action %s cannot be recovered.", row.action_id, exc_info=True)
    return count


def _recover(wiring: Wiring, row: Row[Any], running: set[str]) -> bool:
    with wiring.store.write() as connection:
        if not (_is_abandoned(wiring, row, running) and under_way.unmark(connection, row.action_id)):
            return False
        _record(wiring, row)
        return True


def _is_abandoned(wiring: Wiring, row: Row[Any], running: set[str]) -> bool:
    """Taking the lease fences off a holder that is only paused, and keeps others out until the commit."""
    kind = _LEASES.get(row.turn_id.partition("_")[0])
    if kind is None:
        return row.action_id not in running
    lease = Lease(wiring.store, row.user_id, f"{kind}:{row.conversation_id}")
    if not lease.try_acquire(lambda _: None):
        return False
    with lease.write(release=True):
        return True


def _record(wiring: Wiring, row: Row[Any]) -> None:
    scope = Scope(
        row.user_id, row.conversation_id, row.answer_turn_id or row.turn_id, wiring.language, wiring.store
    )
    job = Job(ActionInput(row.action_id, row.name, row.args), scope, None, on_disk=True)
    if row.answer == "refused":
        wiring.runtime.cancel(job, "refused", "the person refused it")
    else:
        wiring.runtime.cancel(job, "interrupted", "it was interrupted", started=True)
