"""Reads a file of insights, whole or not at all."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from keptword.errors import InputError
from keptword.memory.days import Calendar
from keptword.memory.insight_formats import Format, RawRecord, guess_format, split_records
from keptword.memory.insights import Insight
from keptword.memory.vocabulary import checked, text_key

_FENCED = re.compile(r"\s*```\w*(\n.*\n)```\s*", re.DOTALL)
_SEPARATOR = re.compile("[,;|，；、]")


@dataclass(frozen=True, slots=True)
class ImportedInsight:
    insight: Insight
    is_dated: bool
    """Its record gave a date. One that did not is the same insight, whenever it is imported."""


def read_insights(
    text: str, name: str, format: Format | None, defaults: Mapping[str, Any], calendar: Calendar
) -> list[ImportedInsight]:
    """`defaults` holds the fields of a record that gives only its text. Raises InputError."""
    if fenced := _FENCED.fullmatch(text):  # as it is copied from a chat
        text = fenced[1]
    try:
        records = list(split_records(text, format or guess_format(PurePath(name).suffix, text)))
        # Patterns are in the output of `insight list`, but only the analyser may write one.
        observed = (record for record in records if record.fields.get("insight_type") != "avoidance_pattern")
        return [_read(record, defaults, calendar) for record in observed]
    except InputError as error:
        raise InputError(error.message, file=name, line=error.line, column=error.column) from None


def _read(record: RawRecord, defaults: Mapping[str, Any], calendar: Calendar) -> ImportedInsight:
    try:
        if "text" not in record.fields:
            raise InputError('it has no "text"')
        fields = {name: _value(name, value, calendar) for name, value in record.fields.items()}
        fields.pop("insight_type", None)
        # One that was spent where it comes from must not yield its to-dos a second time.
        is_spent = fields.pop("compile_status", None) in ("compiled", "archived")
        insight = checked(Insight, **{**defaults, **fields}, compile_status="archived" if is_spent else "new")
    except InputError as error:
        raise InputError(f"{record.label}: {error.message}", line=record.line) from None
    return ImportedInsight(insight, is_dated="created_at" in fields)


def _value(name: str, value: Any, calendar: Calendar) -> Any:
    if name in ("created_at", "valid_until"):
        try:
            return calendar.read(str(value), end_of_day=name == "valid_until")
        except InputError as error:
            raise InputError(f"{name}: {error.message}") from None
    if name in ("areas", "factor_ids", "rule_ids"):
        members = (
            value
            if isinstance(value, list)
            else _SEPARATOR.split(value)
            if isinstance(value, str)
            else [value]
        )
        return [_as_text(member) for member in members if member != ""]
    if name in ("source", "horizon") and isinstance(value, str):
        return text_key(value)
    return _as_text(value) if name == "origin_id" else value


def _as_text(value: object) -> object:
    """Other systems number their records."""
    return str(value) if type(value) is int else value
