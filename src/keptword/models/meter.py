"""Logs each call with its cost, and holds spending to the budget."""

import logging
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

from keptword.clock import Clock
from keptword.errors import BudgetExceeded
from keptword.models.costs import Budget, Spending, is_free, spending
from keptword.models.log import CallRecord, save_call
from keptword.models.profiles import Profile
from keptword.models.prompts import Prompt
from keptword.store.database import Writer

logger = logging.getLogger("keptword")


@dataclass(frozen=True, slots=True)
class Tab:
    """Whom calls are made for, what they serve, and where their records go."""

    user: str
    served_id: str | None
    writer: Writer
    records: list[CallRecord] = field(default_factory=list)


class Meter:
    def __init__(self, clock: Clock, budget: Budget, zone: tzinfo | None, *, keep_prompts: bool) -> None:
        self.clock = clock
        self._budget, self._zone, self._keep_prompts = budget, zone, keep_prompts
        self._alerted: dict[tuple[str, str | None], tuple[datetime, bool]] = {}

    def admit(self, tab: Tab, profile: Profile) -> None:
        if self._budget.refuse and not is_free(profile):
            for standing in self._standings(tab):
                if standing.exhausted:
                    raise BudgetExceeded(f"{standing}. Raise it under [budget] in keptword.toml, or wait.")

    def record(self, tab: Tab, record: CallRecord, prompt: Prompt, reply: str) -> None:
        tab.records.append(record)
        kept = prompt if self._keep_prompts else None
        if not (record.cost_cents and self._budget.limits()):
            tab.writer.write_soon(lambda connection: save_call(connection, record, kept, reply))
            return
        with tab.writer.write() as connection:  # at once, so that the next call counts it
            save_call(connection, record, kept, reply)
        for standing in self._standings(tab):
            whose, stage = (standing.period, standing.user_id), (standing.since, standing.exhausted)
            if standing.alert and self._alerted.get(whose) != stage:
                self._alerted[whose] = stage
                logger.warning("Budget alert: %s.", standing)

    def _standings(self, tab: Tab) -> list[Spending]:
        with tab.writer.read() as connection:
            return list(spending(connection, self._budget, tab.user, self.clock(), self._zone))
