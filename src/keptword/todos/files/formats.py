"""The formats that can be imported, and how a file's is told."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

from keptword.errors import InputError
from keptword.memory.days import Calendar
from keptword.todos.files import taskwarrior, todotxt
from keptword.todos.files.entry import Entry, Written

ImportFormat = Literal["ics", "todotxt", "taskwarrior"]
ExportFormat = Literal["ics", "todotxt", "csv", "json"]

_BY_SUFFIX: dict[str, ImportFormat] = {
    **dict.fromkeys((".ics", ".ical"), "ics"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson"), "taskwarrior"),
}
# Any text at all is a valid todo.txt, so what is plainly something else must be turned away.
_OTHER_SUFFIXES = (".csv", ".tsv", ".md", ".org", ".html", ".xml", ".yaml", ".yml", ".toml", ".rtf")
_OTHER_OPENINGS = re.compile(r"""\s*(?:<[?!a-z]|\{\\rtf|"?id"?,"?title|[-*] \[[ xX]\]|\[description:")""")


@dataclass(frozen=True, slots=True)
class Format:
    name: ImportFormat
    noun: str
    """What a message calls one of its records."""
    split: Callable[[str], Iterator[tuple[int, str]]]
    """The line and the text of each record."""
    read: Callable[[str, Calendar], Entry]
    write: Callable[[Entry, Written | None, Calendar], str] | None


def format_named(name: str) -> Format:
    if name == "todotxt":
        return Format("todotxt", "", todotxt.split, todotxt.read, todotxt.write)
    if name == "taskwarrior":
        return Format("taskwarrior", "record", taskwarrior.split, taskwarrior.read, None)
    if name != "ics":
        raise InputError(f'"{name}" is no format to import. Choose from: ics, todotxt, taskwarrior')
    from keptword.todos.files import ics_reading, ics_writing  # icalendar is slow to import

    return Format(
        "ics",
        "to-do",
        ics_reading.split,
        ics_reading.read,
        lambda entry, old, _: ics_writing.write(entry, old),
    )


def guess_format(name: str, text: str) -> ImportFormat:
    """By what it holds, and then by its name. Raises InputError."""
    suffix = PurePath(name).suffix.lower()
    if re.search(r"(?im)^[ \t]*BEGIN:V(?:CALENDAR|TODO)\b", text):
        return "ics"
    if re.search(r'\A\s*\[\s*(?:\{|\]\s*\Z)|^[ \t]*\{\s*"', text, re.MULTILINE):
        return "taskwarrior"
    if _BY_SUFFIX.get(suffix) == "ics" and text.strip():
        raise InputError("is not iCalendar: it has no BEGIN:VCALENDAR", file=name)
    if suffix in _OTHER_SUFFIXES or _OTHER_OPENINGS.match(text):
        raise InputError(
            "does not look like iCalendar, todo.txt or Taskwarrior's JSON. "
            "To take each line for a to-do, give the format todotxt.",
            file=name,
        )
    return _BY_SUFFIX.get(suffix, "todotxt")
