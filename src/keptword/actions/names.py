"""Finds the thing that a person's words name. It never settles for the nearest one."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

_FILLERS = frozenset({"the", "a", "an", "my", "that", "this"})


def name_key(name: str) -> tuple[str, ...]:
    """The words of a name, without case, width, punctuation or a leading article."""
    words = re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).casefold())
    return tuple(words[1:] if len(words) > 1 and words[0] in _FILLERS else words)


def match_names(wanted: str, names: Mapping[str, Iterable[str]]) -> list[str]:
    """The ids that `wanted` names, given each id's names and aliases.

    An id beats a whole name, which beats the end of one ("key" for "Brass key"). The caller
    refuses unless there is exactly one.
    """
    if wanted in names:
        return [wanted]
    key = name_key(wanted)
    if not key:
        return []
    known = {thing: [name_key(name) for name in (thing, *others)] for thing, others in names.items()}
    whole = [thing for thing, keys in known.items() if any("".join(key) == "".join(k) for k in keys)]
    return whole or [thing for thing, keys in known.items() if any(k[-len(key) :] == key for k in keys[1:])]
