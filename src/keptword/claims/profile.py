"""What an action does, as far as its name, description, examples and wording tell."""

import re
from dataclasses import dataclass
from functools import lru_cache

from keptword.claims.evidence import Tool
from keptword.claims.words import (
    Word,
    content,
    deeds_of,
    han_pairs,
    is_han,
    read_words,
    role,
    spaced,
    vocabulary,
)

_LONGEST_DESCRIPTION = 300
_FINISHING = frozenset({"complet", "finish", "do", "完成"})


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    read_only: bool
    verbs: frozenset[str]
    """The stems of its own verbs, known to the vocabulary or not."""
    deeds: frozenset[str]
    named: frozenset[str]
    """The content of its name."""
    terms: frozenset[str]
    """The content of all that is said of it."""
    subjects: frozenset[str]
    pairs_of_characters: frozenset[str]

    def covers(self, deeds: frozenset[str]) -> bool:
        return any(deeds & vocabulary().covers[deed] for deed in self.deeds)

    def brings(self, deeds: frozenset[str]) -> bool:
        return any(deeds & vocabulary().brings[deed] for deed in self.deeds)


@lru_cache(maxsize=1024)
def profile_of(tool: Tool) -> Profile:
    name = read_words(spaced(tool.name.rpartition("__")[2]))
    description = read_words(tool.description[:_LONGEST_DESCRIPTION])
    wording = read_words(re.sub(r"\{[^{}]*\}", " ", tool.done or ""))
    openings = [verb for verb in (_verb_of_name(name), _opening_verb(description)) if verb]
    # "get_ride", described as "Call a taxi", changes something.
    read_only = _looks(openings) if tool.read_only is None else tool.read_only
    verbs = [*openings, *filter(None, [_opening_verb(wording)])]
    deeds = {deed for verb in verbs for deed in ({"finish"} if verb.stem in _FINISHING else deeds_of(verb))}
    if not deeds - {"look"} or (name and role(name[0]) == "light"):  # In "make_payment" the noun tells.
        deeds |= {deed for word in name for deed in deeds_of(word)}
    if not deeds and openings and openings[0].stem == "set":
        deeds = {"update"}
    said = content(name + description + wording)
    return Profile(
        name=tool.name,
        read_only=read_only,
        verbs=frozenset(verb.stem for verb in verbs if role(verb) != "light" or verb.stem == "start"),
        deeds=frozenset({"look"} if read_only else deeds - {"look"}),
        named=frozenset(content(name)),
        terms=frozenset(said | content(read_words(" ".join(tool.examples)))),
        subjects=frozenset((content(name) & vocabulary().subjects) or (said & vocabulary().subjects)),
        pairs_of_characters=han_pairs(name) | han_pairs(description),
    )


def _verb_of_name(name: list[Word]) -> Word | None:
    """The first word, or the verb in a name such as `todo_add` or `order.cancel`."""
    verbs = [word for word in name if word.stem in vocabulary().verbs or word.stem in _FINISHING]
    if name and role(name[0]) == "light":
        return name[0]
    if len(verbs) > 1 and verbs[0].text in ("order", "email", "file", "message"):
        return verbs[-1]
    return next(iter(verbs or name), None)


def _opening_verb(words: list[Word]) -> Word | None:
    plain = [word for word in words[:8] if role(word) in (None, "light") and word.stem.isalpha()]
    if plain and is_han(plain[0].text):
        return next((word for word in plain if word.stem in vocabulary().verbs or role(word)), None)
    return plain[0] if plain and role(words[0]) != "the" else None


def _looks(verbs: list[Word]) -> bool:
    looking = ["look" in deeds_of(verb) or verb.text in ("return", "returns") for verb in verbs]
    return any(looking) and (looking[-1] or verbs[0].text not in ("get", "check"))
