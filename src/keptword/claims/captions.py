"""The short texts in which the encoder reads calls, actions and facts. Training uses the same ones."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice

from keptword.claims.evidence import Call, Tool

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_.-]+")
_HAS_DIGIT = re.compile(r"(?<![A-Za-z0-9])[A-Za-z]*+\d[A-Za-z0-9]*+(?:[-.,:/]\d[A-Za-z0-9]*+)*+")
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
TELLS_OUTCOME = re.compile(r"stat(?:us|e)|result|message|outcome|success", re.IGNORECASE)
_PUNCTUATION = str.maketrans('_="[]{}', "       ")
_DESCRIPTION, _ARGUMENTS, _OUTPUT, _VALUE = 90, 90, 70, 60  # Characters. The encoder's time grows with them.
_FIELDS = 200


def mask_digits(text: str) -> str:
    """Write every number and id as "7", and keep the text's length.

    Code compares the values. Without them a sentence is shorter to encode, and more often in the cache.
    """
    return _HAS_DIGIT.sub(lambda match: "7".ljust(len(match[0])), text)


def name_words(name: str) -> list[str]:
    """The words of a name such as `mcp__shop__cancelOrder`."""
    return _WORD_BREAK.sub(" ", name.removeprefix("mcp__")).lower().split()


def caption(name: str, description: str = "", args: str = "", output: str = "") -> str:
    parts = (
        ("", " ".join(name_words(name[:_DESCRIPTION]))),
        (": ", _shorten(description, _DESCRIPTION)),
        (" | ", _shorten(args, _ARGUMENTS)),
        (" > ", _shorten(output, _OUTPUT)),
    )
    return "".join(mark + text for mark, text in parts if text)


def caption_of(tool: Tool, call: Call | None = None) -> str:
    """A tool, or one call of it. The fields of an output that tell its outcome come first."""
    described = tool.description.strip().partition("\n")[0].partition(". ")[0]
    description = f"{described} {_PLACEHOLDER.sub('', tool.done or '')}"
    if call is None:
        return caption(tool.name, description)
    fields = sorted(fields_of(call.output), key=lambda field: not TELLS_OUTCOME.search(field[0]))
    return caption(tool.name, description, _joined(fields_of(call.args)), _joined(fields))


def fact_caption(statement: str) -> str:
    return f"fact: {_shorten(statement, _DESCRIPTION)}"


def _shorten(text: str, length: int) -> str:
    return " ".join(mask_digits(text[: 4 * length]).translate(_PUNCTUATION).split())[:length]


def fields_of(value: object) -> list[tuple[str, str]]:
    """The first keys and values of a nested record, as text."""
    return list(dict.fromkeys(islice(_fields(value, "", 0), _FIELDS)))


def _fields(value: object, key: str, depth: int) -> Iterator[tuple[str, str]]:
    if isinstance(value, Mapping | list | tuple):
        items = value.items() if isinstance(value, Mapping) else ((key, item) for item in value)
        for name, item in items if depth < 6 else ():
            yield from _fields(item, str(name), depth + 1)
    elif value is not None:
        yield key, str(value)[:_VALUE]


def _joined(fields: list[tuple[str, str]]) -> str:
    return " ".join(f"{key}={value}" for key, value in fields[:12])
