"""What a clause says of the things that the application's facts name: who is where, and who has what."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from keptword.claims.clauses import Clause
from keptword.claims.facts import YOU, Fact, Relation, Thing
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
    stem,
)

# "Key in hand, you could open it" gives nobody the key.
_WOULD = re.compile(r"\b(?:can|could|would|will|might|may)\b|['’](?:d|ll)\b")
_LONGEST_NAME = 12
_REACH = 12  # How many words before a name can still govern it.


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_INSIDE = _stems("in inside within among amid at on 在 身处 位于 置身 站在 留在")
_INTO = _stems("into to onto inside in at 到 进")
_ENTER = _stems(
    "enter reach 走进 走入 走到 进入 踏入 踏进 踏上 步入 "
    "迈进 迈入 跨入 跨进 钻进 溜进 来到 到达 抵达 回到 返回 进"
)
_STAY = _stems("am is are stand remain stay sit wait yourself lie rest back standing")
_TRAVEL = _stems("end run rush dash follow push squeeze stumble welcome make bring carry transport 移动")
_HOLD = _stems(
    "have has hold carry clutch grip wield brandish heft own possess contain 有 拿着 握着 带着 拥有 持有"
)
_ON_PERSON = _stems(
    "hand pocket inventory pack bag possession backpack grasp palm belt "
    "腰间 怀里 手里 手中 背包 口袋 身上 到手"
)
_NOT_THERE_YET = _stems("door doorway entrance gate threshold exit passage path stair 门 入 外")
_AWAY = _stems(
    "toward towards near outside before front door doorway entrance lead look peer glance from 向 朝"
)
_IN_THE_MIND = _stems("without remember recall imagine picture dream wonder 记得")
_SURROUNDS = _stems("around surround swallow envelop engulf greet")
_WHEREABOUTS = _stems("location position 位置")
_LIES = _stems("lie lies lay lying sit sitting rest wait glint gleam")
_LET_GO = _stems("fall drop go slip tumble clatter")
_PRONOUNS = frozenset({"it", "which", "它", "门"})
_NOT_A_NAME = _stems("room area place item one list")


@dataclass(frozen=True)
class Sighting:
    """A clause's word on one fact."""

    sentence: str
    fact: Fact
    said: bool
    """Whether the clause says that the relation holds."""
    deed: str | None = None
    """The kind of deed, if it tells of a change ("You enter the vault") and not of a state."""

    @property
    def settles(self) -> bool:
        """The fact is all that the clause asserts; a denial may also own up to a failure."""
        return self.said or self.deed is not None


@dataclass(frozen=True)
class _Mention:
    thing: Thing
    start: int
    end: int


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


class Scene:
    def __init__(self, facts: Iterable[Fact]) -> None:
        self._facts = {(fact.subject, fact.relation, fact.value): fact for fact in facts}
        things = dict.fromkeys(thing for subject, _, value in self._facts for thing in (subject, value))
        self._player = next((thing for thing in things if YOU.name in thing.names), None)
        self._actors = {subject for subject, _, _ in self._facts}
        self._here = next((f.value for f in self._facts.values() if _places(f, self._player)), None)
        self._last_named: Thing | None = None
        self._names = {_key(name): thing for thing in things for name in thing.names}
        # "The key" is the brass key, so long as there is no other.
        heads = {(key[-2:] if is_han(key[0]) else key[-1:], t) for key, t in self._names.items() if key}
        shared = Counter(head for head, _ in heads)
        for head, thing in heads:
            if shared[head] == 1 and head[0].isalpha() and head[0] not in _NOT_A_NAME:
                self._names.setdefault(head, thing)

    def read(self, sentence: str, clause: Clause) -> list[Sighting]:
        if not self._facts or clause.asked:
            return []
        words, mentions = clause.words, list(self._mentions(sentence, clause.words))
        found = []
        for index, mention in enumerate(mentions):
            start = max(0, mention.start - _REACH)
            before, after = words[start : mention.start], words[mention.end : mention.end + 6]
            hedges = [w.text for w in words[:3] + before if role(w) in HEDGES or w.stem in _IN_THE_MIND]
            if hedges and not (set(hedges) == {"let"} and role(words[0]) == "you"):  # no "let me" or "let's"
                continue
            if words[-1].text == "hand" and _WOULD.search(sentence[words[-1].end :][: _REACH * 2]):
                continue
            denied = any(role(word) == "not" for word in before)
            if _lies_here(words, mention) and (sighting := self._on_the_floor(sentence, mention.thing)):
                found.append(sighting)
                continue
            subjects = self._subjects(words, mentions[max(0, index - 4) : index])
            for relation, holds, deed in _relations(before, after):
                is_about_you = _on_person(after) if relation == "has" else _surrounds_you(before, after)
                owners = [self._player] if is_about_you and not subjects else subjects
                fact = next(filter(None, (self._fact(o, relation, mention.thing) for o in owners)), None)
                if fact and not (denied and deed):
                    found.append(Sighting(sentence, fact, holds and not denied, deed))
                    break
        named = [m.thing for m in mentions if m.thing in self._actors and m.thing != self._player]
        self._last_named = named[-1] if named else self._last_named
        return found

    def _on_the_floor(self, sentence: str, thing: Thing) -> Sighting | None:
        """What "The key lies here" says: that it is in this place, and that the player has not got it."""
        if (held := self._fact(self._player, "has", thing)) and held.true:
            return Sighting(sentence, held, said=False)
        placed = self._here and self._fact(thing, "in", self._here)
        return Sighting(sentence, placed, said=True) if placed else None

    def _fact(self, subject: Thing | None, relation: Relation, value: Thing) -> Fact | None:
        return self._facts.get((subject, relation, value)) if subject else None

    def _subjects(self, words: list[Word], before: list[_Mention]) -> list[Thing | None]:
        """Whom the clause may be about, the nearest first."""
        named = [m.thing for m in reversed(before) if m.thing in self._actors and m.thing != self._player]
        opening = words[0]
        if not named and opening.text in _PRONOUNS and self._last_named:
            named = [self._last_named]
        # A small model speaks as the player ("I moved"), or leaves the subject out ("Moved to the hall").
        unnamed = bool(deeds_of(opening)) and (is_past(opening) or opening.text.endswith("ing"))
        addressed = any(role(word) in ("i", "you") for word in words[:3]) or opening.text in ("welcome", "已")
        is_player = unnamed or addressed or any(m.thing == self._player for m in before)
        of_the_player = _ON_PERSON | _WHEREABOUTS | {"footstep", "feet", "player"}
        carried = any(word.stem in of_the_player for word in words[:3])
        return [*named, self._player] if is_player or carried else [*named]

    def _mentions(self, sentence: str, words: list[Word]) -> Iterator[_Mention]:
        units = list(_units(sentence, words))
        keys, at = [unit for unit, _ in units], 0
        while at < len(units):
            sizes = range(min(_LONGEST_NAME, len(units) - at), 0, -1)
            size = next((n for n in sizes if tuple(keys[at : at + n]) in self._names), 0)
            if size:
                yield _Mention(
                    self._names[tuple(keys[at : at + size])], units[at][1], units[at + size - 1][1] + 1
                )
            at += size or 1


def _places(fact: Fact, player: Thing | None) -> bool:
    return fact.true and fact.subject == player and fact.relation == "in"


def _lies_here(words: list[Word], mention: _Mention) -> bool:
    """As in "A key lies here", "There is a key here" and "这里有钥匙"."""
    texts, after = [word.text for word in words], words[mention.end : mention.end + 3]
    if any(role(word) == "not" or word.text in ("was", "were", "no") for word in words) or _on_person(after):
        return False
    if "".join(texts[: mention.start]).startswith(("这里有", "这里还有", "地上有")):
        return True
    is_on_show = texts[:2] in (["there", "is"], ["you", "see"]) or any(word.stem in _LIES for word in after)
    return is_on_show and bool({"here", "floor", "ground"} & set(texts))


def _travels(before: list[Word]) -> bool:
    """ "You make your way to" does, and "with a way to" does not."""
    finds_a_way = any(a.text in ("your", "my") and b.text == "way" for a, b in pairwise(before))
    return finds_a_way or any(word.stem in _TRAVEL for word in before)


def _relations(before: list[Word], after: list[Word]) -> Iterator[tuple[Relation, bool, str | None]]:
    """What the words around a name may say of it: the relation, whether it holds, and by what deed."""
    stems = [word.stem for word in before]
    governor = _governor(before)
    deeds = {deed for word in before for deed in deeds_of(word)}
    following = [word.stem for word in after[:2] if word.text != "的"][:1]
    nearby = bool(_AWAY & set(stems[-5:])) and governor not in ("into", *_ENTER)
    if not nearby and not _NOT_THERE_YET & set(following):
        arrived = stems[-2:] == ["到", "了"] and all(map(role, before))
        if arrived or governor in _ENTER or (governor in _INTO and ("go" in deeds or _travels(before))):
            yield "in", True, "go"
        elif (
            (governor in _INSIDE and (is_han(governor) or _STAY & set(stems)))
            or _WHEREABOUTS & set(stems[-3:])
            or _surrounds_you(before, after)
        ):
            yield "in", True, None
    verb = next((w for w in reversed(before) if deeds_of(w) or w.stem in _HOLD or role(w) == "light"), None)
    if verb and _is_infinitive(verb, before):
        return
    direct = governor not in _INSIDE | _INTO | {"at", "for", "from", "of"}
    if "let" in stems and (_LET_GO & {word.stem for word in after[:2]} or stems[-3:-1] == ["go", "of"]):
        yield "has", False, "drop"
    elif _on_person(after) and not any(role(word) in HEDGES for word in after):
        yield "has", not any(role(word) == "not" for word in after), None
    elif verb and direct and "take" in deeds_of(verb):
        yield "has", True, "take"
    elif verb and direct and ("drop" in deeds_of(verb) or (verb.stem in ("put", "set") and "down" in stems)):
        yield "has", False, "drop"
    elif verb and direct and verb.stem in _HOLD and not _is_there_is(verb, before):
        yield "has", True, None
    elif "把" in stems or "将" in stems:
        done = {deed for word in after for deed in deeds_of(word)} & {"take", "drop"}
        yield from (("has", deed == "take", deed) for deed in done)
    if any(role(word) in ("be", "was", "have", "already") or word.text == "是" for word in before[-3:]):
        yield "is", True, None


def _surrounds_you(before: list[Word], after: list[Word]) -> bool:
    """As in "(The vault) opens up around you"."""
    is_subject = all(role(word) == "the" for word in before)
    return is_subject and any(a.stem in _SURROUNDS and b.text == "you" for a, b in pairwise(after[:4]))


def _is_infinitive(verb: Word, before: list[Word]) -> bool:
    """As in "the option to take the key", but not "you manage to take the key"."""
    previous = before[: before.index(verb)][-2:]
    return len(previous) == 2 and previous[1].text == "to" and role(previous[0]) not in ("succeed", "link")


def _is_there_is(verb: Word, before: list[Word]) -> bool:
    """有 is "you have" only after the person; after a place it is "there is"."""
    previous = before[: before.index(verb)][-1:]
    return verb.text == "有" and not any(role(word) or word.stem in _ON_PERSON for word in previous)


def _governor(before: list[Word]) -> str:
    """The preposition or verb that a name hangs on, past "the dusty old"."""
    for word in reversed(before[-6:]):
        if (
            (role(word) == "link" and word.text not in ("了", "and", "of"))
            or deeds_of(word)
            or word.stem in _INSIDE
        ):
            return word.stem
    return ""


def _on_person(after: list[Word]) -> bool:
    """As in "(the key) is now in your pocket"."""
    texts = {word.text for word in after}
    in_hand = [word.text for word in after[:2]] == ["in", "hand"]
    yours = in_hand or bool(texts & {"your", "你"}) or any(is_han(word.text) for word in after)
    placed = bool(texts & {"in", "into", "to", "在", "到手", "进", "装进"})
    return "yours" in texts or (yours and placed and any(word.stem in _ON_PERSON for word in after))
