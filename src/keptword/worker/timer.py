"""Does the background work in this process, one person after another. It needs no queue."""

import asyncio
import logging
import time
from collections import Counter
from datetime import timedelta

from keptword.errors import StoreError
from keptword.store.mornings import claim_due
from keptword.threads import in_thread
from keptword.wiring import Wiring
from keptword.worker import budgets
from keptword.worker.morning import Mornings, Outcome
from keptword.worker.recovery import recover_interrupted

_TICK_SECONDS = 60
_CLAIM = timedelta(minutes=10)  # a morning that is cut off with its process waits this long

logger = logging.getLogger("keptword")


async def run_on_timer(wiring: Wiring) -> None:
    """Until it is cancelled. The work is on another thread, so a server goes on answering."""
    next_report = time.monotonic()
    while True:
        try:
            await asyncio.wrap_future(in_thread(lambda: recover_interrupted(wiring)))
            await asyncio.wrap_future(in_thread(lambda: see_to_mornings(wiring)))
            if time.monotonic() >= next_report:
                await asyncio.wrap_future(in_thread(lambda: budgets.alert_on_budgets(wiring)))
                next_report = time.monotonic() + budgets.INTERVAL.total_seconds()
        except Exception:
            logger.warning("The background work was put off for a minute.", exc_info=True)
        await asyncio.sleep(_TICK_SECONDS)


def see_to_mornings(wiring: Wiring) -> Counter[Outcome]:
    mornings, outcomes = Mornings(wiring), Counter[Outcome]()
    while (user := _claim_one(wiring)) is not None:
        try:
            outcomes[mornings.see_to(user)] += 1
        except StoreError:
            raise
        except Exception:  # a fault in one person's data must not hold up the others
            logger.warning('The morning of "%s" broke off.', user, exc_info=True)
            outcomes["failed"] += 1
    return outcomes


def _claim_one(wiring: Wiring) -> str | None:
    now = wiring.clock()
    with wiring.store.write() as connection:
        return next(iter(claim_due(connection, now, now + _CLAIM, 1)), None)
