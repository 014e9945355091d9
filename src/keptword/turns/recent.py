"""Remembers the latest turns of the conversations in use, so that a turn reads only what is new."""

import threading
from itertools import takewhile

from sqlalchemy import Connection

from keptword.turns.records import RECENT_TURNS, Conversation, Entry

_CONVERSATIONS = 256


class RecentTurns:
    """A finished turn never changes. But other processes add turns, and a person can be forgotten."""

    def __init__(self) -> None:
        self._finished: dict[Conversation, list[Entry]] = {}  # the longest unused first
        self._lock = threading.Lock()

    def of(self, conversation: Conversation, connection: Connection) -> list[Entry]:
        with self._lock:
            known = self._finished.pop(conversation, [])
        newer = conversation.recent(connection, since=known[-1].number) if known else []
        if newer and newer[0].turn_id == known[-1].turn_id:
            entries = (known + newer[1:])[-RECENT_TURNS:]
        else:
            entries = conversation.recent(connection)
        with self._lock:
            self._finished[conversation] = list(takewhile(lambda entry: entry.progress is None, entries))
            if len(self._finished) > _CONVERSATIONS:
                del self._finished[next(iter(self._finished))]
        return entries
