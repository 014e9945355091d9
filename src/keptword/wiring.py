"""The parts that turns, scripts and to-dos share, built once from the settings."""

import os
from collections.abc import Mapping
from dataclasses import dataclass

from keptword.actions.runtime import Runtime
from keptword.clock import Clock
from keptword.models.gateway import Models
from keptword.models.meter import Meter
from keptword.models.roster import ModelChoice, Roster
from keptword.settings import Settings
from keptword.store.database import Store


@dataclass(frozen=True, slots=True)
class Wiring:
    settings: Settings
    clock: Clock
    store: Store
    models: Models
    runtime: Runtime


def wire(
    settings: Settings,
    store: Store | str | os.PathLike[str] | None,
    model: ModelChoice | None = None,
    by_call: Mapping[str, ModelChoice | None] | None = None,
    clock: Clock | None = None,
) -> Wiring:
    model, clock = model or settings.model, clock or settings.clock
    # A stand-in takes every call, so that no setting can send a test to a real model.
    stages = (
        {"plan": settings.plan_model, "narrate": settings.narrate_model} if isinstance(model, str) else {}
    )
    roster = Roster(
        model,
        by_call={
            name: choice for group in (stages, by_call or {}) for name, choice in group.items() if choice
        },
        calls=settings.calls,
        profiles=settings.profiles,
        environ=os.environ,
        cache=settings.cache_folder,
    )
    models = Models(roster, Meter(clock, settings.budget, settings.zone, keep_prompts=settings.keep_prompts))
    opened = (
        store if isinstance(store, Store) else Store(store)
    )  # last, so that a bad setting creates no file
    return Wiring(settings, clock, opened, models, Runtime(opened, models, clock))
