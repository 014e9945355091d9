"""What a clause says of the things that the application's facts name: who is where, and who has what."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from keptword.claims.clauses import Clause
from keptword.claims.facts import YOU, Fact, Relation, Thing
from keptword.claims.relations import (
    ON_PERSON,
    WHEREABOUTS,
    lies_here,
    on_person,
    relations_around,
    stems_of,
    story_verb,
    surrounds_you,
)
from keptword.claims.words import (
    HEDGES,
    NAME,
    Word,
    deeds_of,
    is_han,
    is_past,
    read_words,
    role,
    spaced,
)

# "Key in hand, you could open it" gives nobody the key.
_WOULD = re.compile(r"\b(?:can|could|would|will|might|may)\b|['’](?:d|ll)\b")
_LONGEST_NAME = 12
_REACH, _REACH_AFTER = 12, 6  # How many words around a name can still govern it.
_SUBJECTS_IN_REACH = 4
_IN_THE_MIND = stems_of("without remember recall imagine picture dream wonder 记得")
_NOT_A_NAME = stems_of("room area place item one list")
_LEAVES = re.compile(r"you (?:leave|left|exit|exited) (?:this|the) (?:room|place|area)\b")
_SETS_OUT_IN_VAIN = re.compile(r"(?i)you (?:head|make|made)\w* for [^,.]{1,40},? (?:but|yet|only to)\b")
_PRONOUNS = frozenset({"it", "which", "它", "门"})


@dataclass(frozen=True)
class Sighting:
    """A clause's word on one fact."""

    sentence: str
    fact: Fact
    said: bool
    """Whether the clause says that the relation holds."""
    deed: str | None = None
    """The kind of deed, if it tells of a change ("You enter the vault") and not of a state."""
    is_news: bool = False
    """It is told in the present tense, so it cannot be about an earlier turn."""

    @property
    def settles(self) -> bool:
        """The fact is all that the clause asserts; a denial may also own up to a failure."""
        return self.said or self.deed is not None


@dataclass(frozen=True)
class _Mention:
    thing: Thing
    before: list[Word]
    after: list[Word]


@lru_cache(maxsize=4096)
def _key(name: str) -> tuple[str, ...]:
    words = read_words(spaced(name))
    words = words[1:] if len(words) > 1 and role(words[0]) == "the" else words
    return tuple(unit for unit, _ in _units(spaced(name), words))


def _units(text: str, words: list[Word]) -> Iterator[tuple[str, int]]:
    """Stems, codes and single Chinese characters, each with the place of its word."""
    for at, word in enumerate(words):
        written = text[word.start : word.end]
        if word.text == NAME and "@" not in written:
            yield from ((unit, at) for unit in _key(written[1:-1]))
        elif is_han(word.text):
            yield from ((char, at) for char in word.text)
        else:
            yield (word.stem if word.stem.isalpha() else written.lower()), at


class _Names:
    """Finds things in a clause by any of their names, the longest first."""

    def __init__(self, things: Iterable[Thing]) -> None:
        self._things = {_key(name): thing for thing in things for name in thing.names}
        # "The key" is the brass key, so long as there is no other.
        heads = {(key[-2:] if is_han(key[0]) else key[-1:], t) for key, t in self._things.items() if key}
        shared = Counter(head for head, _ in heads)
        for head, thing in heads:
            if shared[head] == 1 and head[0].isalpha() and head[0] not in _NOT_A_NAME:
                self._things.setdefault(head, thing)

    def mentions(self, sentence: str, words: list[Word]) -> Iterator[_Mention]:
        units = list(_units(sentence, words))
        keys, at = [unit for unit, _ in units], 0
        while at < len(units):
            sizes = range(min(_LONGEST_NAME, len(units) - at), 0, -1)
            size = next((n for n in sizes if tuple(keys[at : at + n]) in self._things), 0)
            if size:
                start, end = units[at][1], units[at + size - 1][1] + 1
                before, after = words[max(0, start - _REACH) : start], words[end : end + _REACH_AFTER]
                yield _Mention(self._things[tuple(keys[at : at + size])], before, after)
            at += size or 1


class Scene:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self._facts = {(fact.subject, fact.relation, fact.value): fact for fact in facts}
        things = dict.fromkeys(thing for subject, _, value in self._facts for thing in (subject, value))
        self._names = _Names(things)
        self._player = next((thing for thing in things if YOU.name in thing.names), None)
        self._actors = {subject for subject, _, _ in self._facts}
        self._here = next((f.value for f in self._facts.values() if _places(f, self._player)), None)
        self._last_named: Thing | None = None

    def read(self, sentence: str, clause: Clause) -> list[Sighting]:
        if not self._facts or clause.asked:
            return []
        words, mentions = clause.words, list(self._names.mentions(sentence, clause.words))
        found = [self._leaving(sentence, words)]
        if mentions and not _is_unreal(sentence, words):
            found += self._of_each(sentence, words, mentions)
        self._last_named = next(iter(self._others(mentions)), self._last_named)
        return list(filter(None, found))

    def _leaving(self, sentence: str, words: list[Word]) -> Sighting | None:
        """What "You leave the room" says, though it names no place."""
        staying = self._here and self._fact(self._player, "in", self._here)
        if staying and _LEAVES.match(" ".join(word.text for word in words)):
            return Sighting(sentence, staying, said=False, deed="go")
        return None

    def _of_each(
        self, sentence: str, words: list[Word], mentions: list[_Mention]
    ) -> Iterator[Sighting | None]:
        is_news = (verb := story_verb(words)) is not None and not is_past(verb)
        for index, mention in enumerate(mentions):
            if _is_hedged(words, mention):
                continue
            if lies_here(mention.before, mention.after) and (lying := self._on_the_floor(sentence, mention)):
                yield lying
            else:
                subjects = self._subjects(words, mentions[max(0, index - _SUBJECTS_IN_REACH) : index])
                yield self._related(sentence, mention, subjects, is_news=is_news)

    def _related(
        self, sentence: str, mention: _Mention, subjects: list[Thing | None], *, is_news: bool
    ) -> Sighting | None:
        """The first relation that the words around a name state, and that a fact is about."""
        before, after = mention.before, mention.after
        denied = any(role(word) == "not" for word in before)
        for relation, holds, deed in relations_around(before, after):
            is_about_you = on_person(after) if relation == "has" else surrounds_you(before, after)
            owners = [self._player] if is_about_you and not subjects else subjects
            fact = next(filter(None, (self._fact(owner, relation, mention.thing) for owner in owners)), None)
            if fact and not (denied and deed):
                return Sighting(sentence, fact, holds and not denied, deed, is_news)
        return None

    def _others(self, mentions: list[_Mention]) -> list[Thing]:
        """Those that facts are about, apart from the player, the latest first."""
        return [m.thing for m in reversed(mentions) if m.thing in self._actors and m.thing != self._player]

    def _on_the_floor(self, sentence: str, mention: _Mention) -> Sighting | None:
        """What "The key lies here" says: that it is in this place, and that the player has not got it."""
        if (held := self._fact(self._player, "has", mention.thing)) and held.true:
            return Sighting(sentence, held, said=False)
        placed = self._here and self._fact(mention.thing, "in", self._here)
        return Sighting(sentence, placed, said=True) if placed else None

    def _fact(self, subject: Thing | None, relation: Relation, value: Thing) -> Fact | None:
        return self._facts.get((subject, relation, value)) if subject else None

    def _subjects(self, words: list[Word], before: list[_Mention]) -> list[Thing | None]:
        """Whom the clause may be about, the nearest first."""
        named = self._others(before)
        opening = words[0]
        if not named and opening.text in _PRONOUNS and self._last_named:
            named = [self._last_named]
        # A small model speaks as the player ("I moved"), or leaves the subject out ("Moved to the hall").
        unnamed = bool(deeds_of(opening)) and (is_past(opening) or opening.text.endswith("ing"))
        addressed = any(role(word) in ("i", "you") for word in words[:3]) or opening.text in ("welcome", "已")
        is_player = unnamed or addressed or any(m.thing == self._player for m in before)
        of_the_player = ON_PERSON | WHEREABOUTS | {"footstep", "feet", "player"}
        carried = any(word.stem in of_the_player for word in words[:3])
        return [*named, self._player] if is_player or carried else [*named]


def _is_hedged(words: list[Word], mention: _Mention) -> bool:
    hedges = {w.text for w in words[:3] + mention.before if role(w) in HEDGES or w.stem in _IN_THE_MIND}
    lets_go = hedges == {"let"} and role(words[0]) == "you"  # unlike "let me" or "let's"
    return bool(hedges) and not lets_go


def _is_unreal(sentence: str, words: list[Word]) -> bool:
    """The rest of the sentence takes back whatever the clause names."""
    would_hold = words[-1].text == "hand" and _WOULD.search(sentence[words[-1].end :][: _REACH * 2])
    return bool(would_hold or _SETS_OUT_IN_VAIN.match(sentence, words[0].start))


def _places(fact: Fact, player: Thing | None) -> bool:
    return fact.true and fact.subject == player and fact.relation == "in"
