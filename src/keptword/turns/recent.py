"""Remembers the latest turns of the conversations in use, so that a turn reads only what is new."""

import threading
from dataclasses import replace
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
        if newer and _is_as_it_was(known[-1], newer[0]):
            entries = (known + newer[1:])[-RECENT_TURNS:]
        else:
            entries = conversation.recent(connection)
        finished = takewhile(lambda entry: entry.progress is None, entries)
        # A message may be long, and its recap has all of it that is shown again.
        kept = [replace(entry, message="") if entry.message else entry for entry in finished]
        with self._lock:
            self._finished[conversation] = kept
            if len(self._finished) > _CONVERSATIONS:
                del self._finished[next(iter(self._finished))]
        return entries


def _is_as_it_was(known: Entry, stored: Entry) -> bool:
    """An import keeps a turn's id, but numbers its notes anew."""
    if known.turn_id != stored.turn_id or known.recap is None or stored.recap is None:
        return False
    return known.recap.notes_told == stored.recap.notes_told
