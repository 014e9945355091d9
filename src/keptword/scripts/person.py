"""What a session takes from the person's profile, which beats the settings."""

from keptword.memory.days import Calendar
from keptword.memory.profile import Profile, load_profile
from keptword.wiring import Wiring


def calendar_of(wiring: Wiring, user: str) -> Calendar:
    return _profile(wiring, user).calendar(wiring.settings.zone, wiring.settings.todos.day_start)


def language_of(wiring: Wiring, user: str) -> str:
    return _profile(wiring, user).language or wiring.language


def _profile(wiring: Wiring, user: str) -> Profile:
    with wiring.store.read() as connection:
        return load_profile(connection, user)
