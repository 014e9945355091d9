"""A person at one moment: everything that the rules need to know besides their items."""

from dataclasses import dataclass
from datetime import UTC, date, datetime

from sqlalchemy import Connection

from keptword.errors import ActionFailed
from keptword.lang import Phrasebook, phrasebook
from keptword.memory.days import Calendar
from keptword.memory.profile import Profile, load_profile
from keptword.memory.settings import TodoSettings
from keptword.wiring import Wiring

CONFLICT = "conflict"


def phrases(language: str) -> Phrasebook:
    return phrasebook(language, "todos")


@dataclass(frozen=True, slots=True)
class Person:
    profile: Profile
    now: datetime
    calendar: Calendar
    settings: TodoSettings
    language: str

    @classmethod
    def load(cls, wiring: Wiring, connection: Connection, user: str, language: str | None = None) -> "Person":
        profile, settings = load_profile(connection, user), wiring.settings
        calendar = profile.calendar(settings.zone, settings.todos.day_start)
        language = language or profile.language or wiring.language
        return cls(profile, wiring.clock().astimezone(UTC), calendar, settings.todos, language)

    @property
    def id(self) -> str:
        return self.profile.user_id

    @property
    def today(self) -> date:
        return self.calendar.day_of(self.now)

    @property
    def say(self) -> Phrasebook:
        return phrases(self.language)

    def refusal(self, code: str, /, **values: object) -> ActionFailed:
        """The phrase of that name, as an action's way of saying no."""
        return ActionFailed(self.say(code, **values), code=code)
