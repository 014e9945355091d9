"""Mend a slip of one letter in the long words on which claims most often rest."""

from functools import lru_cache

_TELLING = (
    *("confirmed", "reserved", "scheduled", "completed", "purchased", "cancelled", "transferred"),
    *("initiated", "processed", "submitted", "reservation", "appointment", "transaction"),
)
_OTHER_WORDS = frozenset({"competed", "conformed", "professed", "imitated"})
_SHORTEST = 7


def _with_one_letter_less(word: str) -> set[str]:
    return {word, *(word[:at] + word[at + 1 :] for at in range(1, len(word)))}


_NEAR = {variant: word for word in _TELLING for variant in _with_one_letter_less(word)}


@lru_cache(maxsize=20_000)
def respelt(word: str) -> str:
    # Another ending is another form of the word, and no slip.
    if len(word) < _SHORTEST or word in _OTHER_WORDS or not word.endswith(("ed", "on", "nt")):
        return word
    return min((_NEAR[near] for near in _with_one_letter_less(word) if near in _NEAR), default=word)
