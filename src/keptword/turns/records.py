"""Turns in the store: how far each has come, what it came to, and what later turns see of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, bindparam, select

from keptword.actions.ledger import results_of
from keptword.actions.results import ActionInput
from keptword.jsonable import fields_of
from keptword.store.prepared import Prepared
from keptword.store.tables import turns
from keptword.turns.briefs import Brief
from keptword.turns.turn import Turn, from_stored, to_stored

RECENT_TURNS = 24
_SEARCHED_TURNS = 10_000

_conversation = (turns.c.user_id == bindparam("user")) & (
    turns.c.conversation_id == bindparam("conversation")
)
_numbered = _conversation & (turns.c.number == bindparam("turn"))
_ROWS = select(*(turns.c[name] for name in ("number", "turn_id", "user_input", "progress", "recap")))
_since = _conversation & (turns.c.number >= bindparam("since"))
_RECENT = Prepared(_ROWS.where(_since).order_by(turns.c.number.desc()).limit(RECENT_TURNS))
_BY_REQUEST = Prepared(_ROWS.where(_conversation & (turns.c.request_id == bindparam("request"))))
_OUTCOME = select(turns.c.outcome).where(_numbered)
_INSERT, _UPDATE = Prepared(turns.insert()), Prepared(turns.update().where(_numbered))


@dataclass(frozen=True, slots=True)
class Call:
    """A proposed call. One with a `refusal`, a code and a message, is recorded and never run."""

    given: ActionInput
    refusal: tuple[str, str] | None = None


@dataclass(frozen=True, slots=True)
class Step:
    """One reply of Plan."""

    calls: Sequence[Call]
    more: bool = False


@dataclass(slots=True)
class Progress:
    """On disk before any call runs, so that another process can take the turn up."""

    language: str
    steps: list[Step] = field(default_factory=list)
    approved: bool | None = None
    """The person's answer, in a turn that settles an approval."""

    def to_json(self) -> dict[str, Any]:
        steps = [
            {"calls": [[call.given.to_json(), call.refusal] for call in step.calls], "more": step.more}
            for step in self.steps
        ]
        return {"language": self.language, "steps": steps, "approved": self.approved}

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Progress":
        steps = [
            Step([Call(ActionInput(**given), refusal) for given, refusal in step["calls"]], step["more"])
            for step in stored["steps"]
        ]
        return cls(stored["language"], steps, stored["approved"])


@dataclass(frozen=True, eq=False)  # it is a key to what has been made of it
class Recap:
    """An earlier turn. Its briefs were made from the ledger, never from what a model said."""

    message: str
    language: str
    briefs: Sequence[Brief]
    updates: Sequence[Brief]
    """What that turn learnt about still earlier actions."""
    reply: str
    notes_told: int
    """The last late note that this conversation has been told of."""
    is_untold: bool
    """It was interrupted, so a later reply has to tell what it did."""

    def to_json(self) -> dict[str, Any]:
        briefs = {key: [fields_of(brief) for brief in getattr(self, key)] for key in ("briefs", "updates")}
        return fields_of(self) | briefs

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> "Recap":
        briefs: dict[str, Any] = {
            key: [Brief(**brief) for brief in stored[key]] for key in ("briefs", "updates")
        }
        return cls(**stored | briefs)


@dataclass(slots=True)
class Entry:
    number: int
    turn_id: str
    message: str
    progress: Progress | None
    """None once it has finished."""
    recap: Recap | None = None


@dataclass(frozen=True, slots=True)
class Conversation:
    user: str
    id: str

    def recent(self, connection: Connection, *, since: int = 0) -> list[Entry]:
        """The latest turns, oldest first."""
        return [_entry(*row) for row in reversed(_RECENT.rows(connection, self._key() | {"since": since}))]

    def find(self, connection: Connection, request_id: str) -> Entry | None:
        rows = _BY_REQUEST.rows(connection, self._key() | {"request": request_id})
        return _entry(*rows[0]) if rows else None

    def load(self, connection: Connection, entry: Entry) -> Turn:
        stored = connection.execute(_OUTCOME, self._key() | {"turn": entry.number}).scalar_one()
        return from_stored(stored, results_of(connection, entry.turn_id))

    def begin(self, connection: Connection, entry: Entry, request_id: str | None, at: datetime) -> None:
        assert entry.progress is not None
        row = {"number": entry.number, "turn_id": entry.turn_id, "request_id": request_id, "started_at": at}
        contents = {"user_input": entry.message, "progress": entry.progress.to_json()}
        _INSERT.run(connection, {"user_id": self.user, "conversation_id": self.id} | row | contents)

    def save_progress(self, connection: Connection, number: int, progress: Progress) -> None:
        _UPDATE.run(connection, self._key() | {"turn": number, "progress": progress.to_json()})

    def finish(self, connection: Connection, number: int, turn: Turn, recap: Recap) -> None:
        ending = {"progress": {}, "outcome": to_stored(turn), "recap": recap.to_json()}
        _UPDATE.run(connection, self._key() | {"turn": number} | ending)

    def _key(self) -> dict[str, object]:
        return {"user": self.user, "conversation": self.id}


def latest_conversations(connection: Connection, user: str) -> list[str]:
    """The conversations of a person's latest turns, the latest first."""
    query = select(turns.c.conversation_id).where(turns.c.user_id == user).order_by(turns.c.started_at.desc())
    return list(dict.fromkeys(connection.scalars(query.limit(_SEARCHED_TURNS))))


def _entry(number: int, turn_id: str, message: str, progress: Any, recap: Any) -> Entry:
    if recap is None:
        return Entry(number, turn_id, message, Progress.from_json(progress))
    return Entry(number, turn_id, message, None, Recap.from_json(recap))


def latest_messages(connection: Connection, user: str, count: int) -> list[str]:
    """What a person has typed in any conversation, oldest first."""
    query = select(turns.c.user_input).where(turns.c.user_id == user).order_by(turns.c.started_at.desc())
    return [message for message in connection.scalars(query.limit(count)) if message][::-1]
