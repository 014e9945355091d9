"""The call log: a row for every model call, failed ones too."""

import functools
import hashlib
import json
import zlib
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from keptword.jsonable import compact_json, storable
from keptword.models.provider import Message
from keptword.store.database import insert_if_absent
from keptword.store.tables import model_calls, preambles


@dataclass(frozen=True, slots=True)
class CallRecord:
    """A count or a cost that is not known is None, never 0."""

    call_id: str
    user_id: str
    served_id: str | None
    name: str
    model_used: str
    started_at: datetime
    latency_ms: int
    tokens_input: int | None
    tokens_output: int | None
    tokens_cached: int | None
    cost_cents: float | None
    error: str | None


@dataclass(frozen=True, slots=True)
class Transcript:
    """What was sent and what came back. The preamble is stored once for all the calls that share it."""

    preamble: Sequence[Message]
    messages: Sequence[Message]
    reply: str


_RECORD_COLUMNS = [model_calls.c[field.name] for field in fields(CallRecord)]
_INSERT = model_calls.insert()


def save_call(connection: Connection, record: CallRecord, transcript: Transcript | None) -> None:
    row: dict[str, Any] = asdict(record) | {"preamble_digest": None, "transcript": None}
    if transcript is not None:
        digest, preamble = _packed(compact_json(transcript.preamble))
        shared = {"user_id": record.user_id, "digest": digest, "messages": preamble}
        connection.execute(insert_if_absent(connection, preambles), shared)
        rest = compact_json({"messages": transcript.messages, "reply": storable(transcript.reply)})
        row |= {"preamble_digest": digest, "transcript": zlib.compress(rest.encode())}
    connection.execute(_INSERT, row)


@functools.lru_cache(maxsize=32)
def _packed(preamble: str) -> tuple[str, bytes]:
    return hashlib.sha256(preamble.encode()).hexdigest()[:32], zlib.compress(preamble.encode())


def list_calls(
    connection: Connection,
    user: str | None,
    *,
    since: datetime | None = None,
    served_id: str | None = None,
    call_id: str | None = None,
) -> list[CallRecord]:
    """Calls, oldest first, of one person or, given None, of everyone."""
    query = select(*_RECORD_COLUMNS).order_by(model_calls.c.seq)
    for column, wanted in (("user_id", user), ("served_id", served_id), ("call_id", call_id)):
        if wanted is not None:
            query = query.where(model_calls.c[column] == wanted)
    if since is not None:
        query = query.where(model_calls.c.started_at >= since)
    return [CallRecord(*row) for row in connection.execute(query)]


def load_transcript(connection: Connection, record: CallRecord) -> Transcript | None:
    """None if prompts were not being kept."""
    shared = (preambles.c.digest == model_calls.c.preamble_digest) & (preambles.c.user_id == record.user_id)
    query = select(preambles.c.messages, model_calls.c.transcript).join_from(model_calls, preambles, shared)
    row = connection.execute(query.where(model_calls.c.call_id == record.call_id)).first()
    if row is None:
        return None
    preamble, rest = (json.loads(zlib.decompress(packed)) for packed in row)
    return Transcript(preamble, **rest)
