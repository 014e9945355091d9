"""Does the background work in this process, one person after another. It needs no queue."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable
from datetime import timedelta

from keptword.errors import StoreError
from keptword.store.mornings import claim_due
from keptword.threads import in_thread
from keptword.wiring import Wiring
from keptword.worker.budgets import INTERVAL, alert_on_budgets
from keptword.worker.morning import Mornings, Outcome
from keptword.worker.recovery import recover_interrupted

_TICK_SECONDS = 60
_CLAIM = timedelta(minutes=10)  # a morning that is cut off with its process waits this long

logger = logging.getLogger("keptword")


async def run_on_timer(wiring: Wiring) -> None:
    """Until it is cancelled. Each kind of work has its own pace, so a slow model delays no recovery."""
    await asyncio.gather(
        _repeat("Recovery", lambda: recover_interrupted(wiring), _TICK_SECONDS),
        _repeat("The work of the mornings", lambda: see_to_mornings(wiring), _TICK_SECONDS),
        _repeat("The look at budgets", lambda: alert_on_budgets(wiring), INTERVAL.total_seconds()),
    )


async def _repeat(what: str, work: Callable[[], object], seconds: float) -> None:
    """On another thread, so that a server goes on answering."""
    while True:
        try:
            await asyncio.wrap_future(in_thread(work))
        except Exception:
            logger.warning("%s broke off, and will be tried again.", what, exc_info=True)
        await asyncio.sleep(seconds)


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
