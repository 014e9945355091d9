"""The parts that turns, scripts and to-dos share, built once from the settings."""

import functools
import os
from collections.abc import Mapping
from dataclasses import dataclass
from uuid import UUID

from keptword.actions.runtime import Runtime
from keptword.clock import Clock
from keptword.errors import InputError
from keptword.jsonable import storable
from keptword.models.gateway import Models
from keptword.models.meter import Meter
from keptword.models.roster import ModelChoice, Roster
from keptword.settings import Settings, system_language
from keptword.store.database import Store

_LONGEST_ID = 200


@dataclass(frozen=True)
class Wiring:
    settings: Settings
    clock: Clock
    store: Store
    models: Models
    runtime: Runtime

    @property
    def language(self) -> str:
        """For text that answers no message."""
        return self.settings.lang or system_language()

    def person(self, user: str | None = None) -> str:
        return self._default_person if user is None else checked_id("user", user)

    @functools.cached_property
    def _default_person(self) -> str:
        return checked_id("user", self.settings.person)


def checked_id(name: str, value: object) -> str:
    """Databases number their users, and UUIDs name requests, so those will do as well as text."""
    text = str(value) if type(value) in (int, UUID) else value
    if not isinstance(text, str) or not 0 < len(text) <= _LONGEST_ID or storable(text) != text:
        raise InputError(f"{name} must be text of 1 to {_LONGEST_ID} characters")
    return text


def wire(
    settings: Settings,
    store: Store | str | os.PathLike[str] | None,
    model: ModelChoice | None = None,
    by_call: Mapping[str, ModelChoice | None] | None = None,
    clock: Clock | None = None,
) -> Wiring:
    model, clock = settings.model if model is None else model, clock or settings.clock
    # A stand-in takes every call, so that no setting can send a test to a real model.
    stages = settings.models_by_call if isinstance(model, str) else {}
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
