"""Finds the thing that a person's words name. It never settles for the nearest one."""

import re
import unicodedata
from collections.abc import Iterable, Mapping

# "0.5", "non-smoking" and "C++" are each one word.
_WORD = re.compile(r"(?:(?<!\w)-(?=\d))?[^\W_]+(?:[-./:'’][^\W_]+)*[+#%]*")
_JOINT = re.compile(r"(?<=[^\W\d])[-./:'’ ]|[-./:'’ ](?!\d)")
_ARTICLE = re.compile(r"^\W*(?:(?i:the|my|that|this)|an?)\s+(?=\S)")  # not "A", which names a wing or a plan


def name_key(name: str) -> tuple[str, ...]:
    """The words of a name, without case, width, the punctuation around them or a leading article."""
    return _words(_ARTICLE.sub("", name))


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
    spellings = {_spelling(key), _spelling(_words(wanted))}
    known = {thing: [name_key(name) for name in (thing, *others)] for thing, others in names.items()}
    whole = [thing for thing, keys in known.items() if spellings & set(map(_spelling, keys))]
    return whole or [thing for thing, keys in known.items() if any(k[-len(key) :] == key for k in keys[1:])]


def _words(name: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(unicodedata.normalize("NFKC", name).casefold()))


def _spelling(words: tuple[str, ...]) -> str:
    """Alike for "side room", "side-room" and "sideroom", but not for "1.5" and "15"."""
    return _JOINT.sub("", " ".join(words))
