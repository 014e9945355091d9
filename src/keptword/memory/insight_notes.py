"""Splits notes, as they are typed or pasted, into one text for each insight."""

import re
from collections.abc import Iterator

from keptword.lang.words import AFTER_DAY, AFTER_MONTH, AFTER_YEAR

_COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")
_FRONT_MATTER = re.compile(r"---\n\w+:.*\n(?:(?:\w+:| |- ).*\n)*---\n")
_QUOTE_MARKS = re.compile(r"^(?:>(?: |$|(?=>)))+(?!\d)")
_CHECKBOX = r"(?:\[[ xX]\]|[☐☑✓✔])\s*"
_BULLET = re.compile(
    r"(?:[-*+]\s+|[•·‣▪◦–]\s*|\d{1,3}[.)](?:\s+|(?=[^\W\d]))|\d{1,3}、(?!\d)|[(（]\d{1,3}[)）]\s*)"
    rf"(?:{_CHECKBOX})?|{_CHECKBOX}"
)
_HEADING_OR_RULE = re.compile(
    rf"#{{1,6}}\s.*|[\W_]*|\d{{4}}{AFTER_YEAR}\d\d?{AFTER_MONTH}\d\d?{AFTER_DAY}[:：]?"
)
_UNDERLINE = re.compile(r"={3,}")


def split_notes(text: str) -> Iterator[tuple[int, str]]:
    """Each line or bullet, with its line number. A line that is indented under a bullet goes on with it."""
    notes: list[tuple[int, list[str]]] = []
    bullet_indent = None
    lines = [_QUOTE_MARKS.sub("", line) for line in _without_markup(text).split("\n")]
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        words, indent = line.strip(), len(line) - len(line.lstrip())
        if _HEADING_OR_RULE.fullmatch(words) or _UNDERLINE.fullmatch(below.strip()):
            bullet_indent = None if words else bullet_indent
        elif bullet := _BULLET.match(words):
            notes.append((number, [words[bullet.end() :]]))
            bullet_indent = indent
        elif bullet_indent is not None and indent > bullet_indent:
            notes[-1][1].append(words)
        else:
            notes.append((number, [words]))
            bullet_indent = None
    return ((number, " ".join(parts)) for number, parts in notes if any(parts))


def _without_markup(text: str) -> str:
    """What a web page, a terminal or a notes app adds. Every line keeps its number."""
    plain = _COLOUR_CODE.sub("", text).replace("\xa0", " ")
    front = _FRONT_MATTER.match(plain)
    return "\n" * front[0].count("\n") + plain[front.end() :] if front else plain
