"""Receipts: one true sentence for each result, written by code."""

import re
import string
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from keptword.lang import Phrasebook

_LONGEST_ARGUMENT = 200
_LONGEST_OUTPUT = 1200


@dataclass(frozen=True, slots=True)
class Deed:
    """What a receipt is made from. `status` is a result's, or `pending`."""

    name: str
    args: Any
    status: str
    read_only: bool = False
    outcome_unknown: bool = False
    output: Any = None
    reason: str = ""
    """Why it did not succeed, in words that may be shown."""
    code: object = None


def receipt(deed: Deed, say: Phrasebook, wording: str | None = None) -> str:
    """`wording` is the action's own, for a success or a failure. If it does not fit, ours is used."""
    reason = deed.reason or say("reason_unexpected")
    has_ended = deed.status not in ("pending", "cancelled") and not deed.outcome_unknown
    if has_ended and wording is not None and isinstance(deed.args, dict):
        with suppress(LookupError, TypeError, ValueError, ArithmeticError):
            outcome = {"result": deed.output} if deed.status == "success" else {"error": reason}
            values = {"result": deed.output, **deed.args, **outcome}
            return _Formatter(say).vformat(wording, (), values)
    call = describe_call(deed.name, deed.args, say, whole=deed.status == "pending")
    if deed.status == "pending":
        return say("pending", call=call)
    if deed.outcome_unknown:
        return say("no_answer" if deed.read_only else "unknown", call=call)
    if deed.status == "cancelled":
        key = f"reason_{deed.code}"
        return as_sentence(say("not_run", call=call, reason=say(key) if key in say else reason), say)
    if deed.status == "unreachable":
        return say("unreachable", call=call)
    if deed.status != "success":
        return as_sentence(say("failed_because", call=call, reason=reason), say)
    if not deed.read_only:
        return say("done", call=call)
    if deed.output in (None, "", [], {}):
        return say("found_nothing", call=call)
    return as_sentence(
        say("found", call=call, output=_cut(readable(deed.output, say), _LONGEST_OUTPUT, say)), say
    )


def describe_call(name: str, args: Any, say: Phrasebook, *, whole: bool = False) -> str:
    """`whole` is for a person who is asked to approve it, and so must see every argument in full."""
    action = _cut(name.replace("_", " "), _LONGEST_ARGUMENT, say) or "?"
    if not (isinstance(args, dict) and (given := {k: v for k, v in args.items() if v is not None})):
        return say("call", action=action)
    if not whole:
        given = {key: _cut(_nested(value, say), _LONGEST_ARGUMENT, say) for key, value in given.items()}
    return say("call_with_args", action=action, args=readable(given, say))


def readable(value: Any, say: Phrasebook) -> str:
    """A JSON value as a person would write it."""
    if isinstance(value, dict):
        pairs = ((key.replace("_", " "), _nested(item, say)) for key, item in value.items())
        return say("comma").join(say("argument", name=name, value=item) for name, item in pairs)
    if isinstance(value, list):
        return say("comma").join(_nested(item, say) for item in value)
    if isinstance(value, bool):
        return str(value).lower()
    return "-" if value is None else str(value)


def as_sentence(text: str, say: Phrasebook) -> str:
    text = text.strip()
    return text if text.endswith(tuple(".!?。！？")) else text + say("full_stop")


def _nested(value: Any, say: Phrasebook) -> str:
    return f"({readable(value, say)})" if isinstance(value, dict | list) else readable(value, say)


def _cut(text: str, limit: int, say: Phrasebook) -> str:
    return text if len(text) <= limit else text[:limit] + say("more", count=len(text) - limit)


class _Formatter(string.Formatter):
    """Formats values that have been through JSON as if they had not."""

    def __init__(self, say: Phrasebook) -> None:
        self._say = say

    def get_field(self, field_name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        root, *path = re.findall(r"[^.\[\]]+", field_name)
        value = kwargs[root]
        for step in path:  # a dataclass has become a dict, so `.x` is `[x]`
            value = value[int(step)] if isinstance(value, list) else value[step]
        return value, root

    def format_field(self, value: Any, format_spec: str) -> str:
        if not format_spec:
            return readable(value, self._say) if isinstance(value, dict | list) else str(value)
        try:
            return format(value, format_spec)
        except ValueError:
            is_time = re.search(r"%[A-Za-z-]", format_spec)
            return format(datetime.fromisoformat(value) if is_time else Decimal(value), format_spec)
