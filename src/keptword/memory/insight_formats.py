"""Splits JSON, JSON Lines, CSV and notes into records. `insight_files` makes insights of them."""

import csv
import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from keptword.errors import InputError

Format = Literal["json", "csv", "notes"]

_FIELDS = {
    "text": "text insight content note summary 内容 文本 洞察",
    "source": "source source_kind source_type 来源",
    "horizon": "horizon time_horizon 时效",
    "areas": "areas area life_areas life_area tags 领域",
    "valid_until": "valid_until expires expires_at 有效期至",
    "created_at": "created_at date created timestamp 日期",
    "factor_ids": "factor_ids",
    "rule_ids": "rule_ids",
    "origin_id": "origin_id id insight_id",
    "insight_type": "insight_type",
    "compile_status": "compile_status",
}
_BY_SUFFIX: Mapping[str, Format] = {
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "json"),
    **dict.fromkeys((".csv", ".tsv"), "csv"),
    **dict.fromkeys((".md", ".markdown"), "notes"),
}
_DELIMITERS = ",;\t|"
_LINES_ABOVE_HEADER = 20
_LONGEST_CELL = 2**31 - 1
_SPACE = re.compile(r"\s*")
_BULLET = re.compile(r"(?:[-*+]\s+|[•·‣▪◦–]\s*|\d{1,3}[.)]\s+|\d{1,3}、)(?:\[[ xX]\]\s*)?")
_NOT_A_NOTE = re.compile(r"#{1,6}\s.*|[\W_]*")


@dataclass(frozen=True, slots=True)
class RawRecord:
    fields: dict[str, Any]
    label: str
    """How a message names it, such as "row 3"."""
    line: int | None


def guess_format(suffix: str, text: str) -> Format:
    if suffix.lower() in _BY_SUFFIX:
        return _BY_SUFFIX[suffix.lower()]
    if re.match(r'\s*(?:\{\s*"|\[\s*[{"\]])', text):
        return "json"
    header = _find_header(text.lstrip().split("\n", 1)[:1])
    return "csv" if header and len(_known(dict.fromkeys(header[2], "x"))) > 1 else "notes"


def split_records(text: str, format: Format) -> Iterator[RawRecord]:
    readers: dict[Format, Callable[[str], Iterator[RawRecord]]] = {
        "json": _json,
        "csv": _csv,
        "notes": _notes,
    }
    return readers[format](text)


def _known(record: Mapping[str, Any]) -> dict[str, Any]:
    """Our fields, each from the first of its names that has a value. Others are not ours to judge."""
    given = {re.sub(r"[\W_]", "", key.casefold()): value for key, value in record.items()}
    fields = {}
    for field, names in _FIELDS.items():
        values = (given.get(name.replace("_", "")) for name in names.split())
        stripped = (value.strip() if isinstance(value, str) else value for value in values)
        fields[field] = next((value for value in stripped if value not in (None, "", [])), None)
    return {field: value for field, value in fields.items() if value is not None}


def _json(text: str) -> Iterator[RawRecord]:
    """One array, one object, or either of them on each line."""
    number = 0
    for value, line in _json_values(text):
        if isinstance(value, dict) and isinstance(value.get("insights"), list):
            value = value["insights"]
        for record in value if isinstance(value, list) else [value]:
            number += 1
            place = None if isinstance(value, list) else line
            if not isinstance(record, dict | str):
                raise InputError(f"record {number} is neither an object nor text", line=place)
            fields = _known(record if isinstance(record, dict) else {"text": record})
            yield RawRecord(fields, f"record {number}", place)


def _json_values(text: str) -> Iterator[tuple[Any, int]]:
    decoder, line, start, end = json.JSONDecoder(), 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line, start = line + text.count("\n", start, space.end()), space.end()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            raise InputError(
                f"this is not valid JSON: {error.msg}", line=error.lineno, column=error.colno
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                "this JSON is nested too deeply, or holds a number too long", line=line
            ) from None
        yield value, line


def _csv(text: str) -> Iterator[RawRecord]:
    lines = text.split("\n", _LINES_ABOVE_HEADER)
    found = _find_header(lines[:_LINES_ABOVE_HEADER])
    if found is None:
        raise InputError('no header names a column "text". Add one, or use the format "notes".', line=1)
    above, delimiter, header = found
    csv.field_size_limit(_LONGEST_CELL)  # too long a text gets our own message
    body = io.StringIO("\n".join(lines[above + 1 :]))
    reader = csv.reader(body, delimiter=delimiter, skipinitialspace=True, strict=True)
    row, line = above + 1, above + 2
    try:
        for row, cells in enumerate(reader, above + 2):
            if any(cell.strip() for cell in cells[len(header) :]):
                fix = f'Put a text that holds "{delimiter}" in double quotes.'
                raise InputError(f"row {row} has more cells than the header. {fix}", line=line)
            if any(cell.strip() for cell in cells) and cells != header:
                yield RawRecord(_known(dict(zip(header, cells, strict=False))), f"row {row}", line)
            line = above + reader.line_num + 2
    except csv.Error as error:
        raise InputError(f"row {row + 1} has a quote in the wrong place: {error}", line=line) from None


def _find_header(lines: list[str]) -> tuple[int, str, list[str]] | None:
    """How many lines are above it, its delimiter, and its cells. A title may hold a field's name too."""
    candidates = []
    for above, line in enumerate(lines):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True), [])
            fields = _known(dict.fromkeys(cells, "x"))
            if "text" in fields:
                candidates.append((len(fields), (above, delimiter, cells)))
    return max(candidates, key=lambda candidate: candidate[0])[1] if candidates else None


def _notes(text: str) -> Iterator[RawRecord]:
    """Each line or bullet is a note. A line that is indented under a bullet goes on with it."""
    notes: list[tuple[int, list[str]]] = []
    bullet_indent = None
    for number, line in enumerate(text.split("\n"), 1):
        words, indent = line.strip(), len(line) - len(line.lstrip())
        if _NOT_A_NOTE.fullmatch(words):
            bullet_indent = bullet_indent if not words else None
        elif bullet := _BULLET.match(words):
            notes.append((number, [words[bullet.end() :]]))
            bullet_indent = indent
        elif bullet_indent is not None and indent > bullet_indent:
            notes[-1][1].append(words)
        else:
            notes.append((number, [words]))
            bullet_indent = None
    for index, (number, parts) in enumerate((note for note in notes if any(note[1])), 1):
        yield RawRecord({"text": " ".join(parts)}, f"note {index}", number)
