"""What the words around a name say of it: that someone is in it, holds it, or that it lies here."""

from collections.abc import Iterator
from itertools import pairwise

from keptword.claims.facts import Relation
from keptword.claims.words import HEDGES, Word, deeds_of, is_han, role, stem


def stems_of(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


_INSIDE = stems_of("in inside within among amid at on 在 身处 位于 置身 站在 留在")
_INTO = stems_of("into to onto inside in at 到 进")
_ENTER = stems_of(
    "enter reach 走进 走入 走到 进入 踏入 踏进 踏上 步入 "
    "迈进 迈入 跨入 跨进 钻进 溜进 来到 到达 抵达 回到 返回 进"
)
_STAY = stems_of("am is are stand remain stay sit wait yourself lie rest back standing")
_TRAVEL = stems_of("end run rush dash follow push squeeze stumble welcome make bring carry transport 移动")
_HOLD = stems_of(
    "have has hold carry clutch grip wield brandish heft own possess contain 有 拿着 握着 带着 拥有 持有"
)
ON_PERSON = stems_of(
    "hand pocket inventory pack bag possession backpack grasp palm belt "
    "腰间 怀里 手里 手中 背包 口袋 身上 到手"
)
_NOT_THERE_YET = stems_of("door doorway entrance gate threshold exit passage path stair 门 入 外")
_AWAY = stems_of("toward towards near outside before front door doorway entrance lead look peer glance 向 朝")
_SURROUNDS = stems_of("around surround swallow envelop engulf greet")
WHEREABOUTS = stems_of("location position 位置")
_LIES = stems_of("lie lies lay lying sit sitting rest wait glint gleam")
_LET_GO = stems_of("fall drop go slip tumble clatter")
# A story has endless verbs for going and grabbing, so it is the others that are listed.
_STAYS_PUT = stems_of(
    "look see spot notice glance peer gaze stare watch eye examine inspect study search seek find hear "
    "listen smell sense think consider know recognize need want wish require lack miss point turn face "
    "wave nod gesture call shout speak talk say ask reach try attempt touch leave ignore admire "
    "like decide plan belong"
)


def lies_here(before: list[Word], after: list[Word]) -> bool:
    """As in "A key lies here", "There is a key here" and "这里有钥匙"."""
    words, after = before + after, after[:3]
    texts = [word.text for word in words]
    if any(role(word) == "not" or word.text in ("was", "were", "no") for word in words) or on_person(after):
        return False
    if "".join(texts[: len(before)]).startswith(("这里有", "这里还有", "地上有")):
        return True
    is_on_show = texts[:2] in (["there", "is"], ["you", "see"]) or any(word.stem in _LIES for word in after)
    return is_on_show and bool({"here", "floor", "ground"} & set(texts))


def story_verb(words: list[Word]) -> Word | None:
    """The verb of "You VERB …", if it may move the player or a thing."""
    if len(words) < 2 or words[0].text != "you" or role(words[1]) not in (None, "light"):
        return None
    return None if words[1].stem in _STAYS_PUT or words[1].text in ("do", "did") else words[1]


def _heads_there(before: list[Word]) -> bool:
    """As in "You leap straight to (the river)", "You head for" and "You are back to"."""
    texts = [word.text for word in before[: -1 if before and role(before[-1]) == "the" else None]]
    if texts[:1] == ["you"] and texts[-2:] in (["head", "for"], ["make", "for"], ["back", "to"]):
        return story_verb(before) is not None or texts[1] == "are"
    has_an_object = any(role(word) == "the" for word in before[: len(texts)])  # "You open the door to"
    return bool(story_verb(before)) and texts[-1] in ("to", "into", "onto") and not has_an_object


def _travels(before: list[Word]) -> bool:
    """ "You make your way to" does, and "with a way to" does not."""
    finds_a_way = any(a.text in ("your", "my") and b.text == "way" for a, b in pairwise(before))
    return finds_a_way or any(word.stem in _TRAVEL for word in before)


def relations_around(before: list[Word], after: list[Word]) -> Iterator[tuple[Relation, bool, str | None]]:
    """What the words around a name may say of it: the relation, whether it holds, and by what deed."""
    stems = [word.stem for word in before]
    governor = _governor(before)
    deeds = {deed for word in before for deed in deeds_of(word)}
    following = [word.stem for word in after[:2] if word.text != "的"][:1]
    nearby = bool(_AWAY & set(stems[-5:])) and governor not in ("into", *_ENTER)
    if not nearby and not _NOT_THERE_YET & set(following):
        arrived = stems[-2:] == ["到", "了"] and all(map(role, before))
        went = governor in _INTO and ("go" in deeds or _travels(before))
        if arrived or went or governor in _ENTER or _heads_there(before):
            yield "in", True, "go"
        elif (
            (governor in _INSIDE and (is_han(governor) or _STAY & set(stems)))
            or WHEREABOUTS & set(stems[-3:])
            or surrounds_you(before, after)
        ):
            yield "in", True, None
    verb = next((w for w in reversed(before) if deeds_of(w) or w.stem in _HOLD or role(w) == "light"), None)
    if verb and _is_infinitive(verb, before):
        return
    direct = governor not in _INSIDE | _INTO | {"at", "for", "from", "of"}
    is_down = "down" in {*stems, *(word.stem for word in after[:2])}
    if "let" in stems and (_LET_GO & {word.stem for word in after[:2]} or stems[-3:-1] == ["go", "of"]):
        yield "has", False, "drop"
    elif on_person(after) and not any(role(word) in HEDGES for word in after):
        yield "has", not any(role(word) == "not" for word in after), None
    elif verb and direct and "take" in deeds_of(verb):
        yield "has", True, "take"
    elif verb and direct and ("drop" in deeds_of(verb) or (verb.stem in ("put", "set") and is_down)):
        yield "has", False, "drop"
    elif verb and direct and verb.stem in _HOLD and not _is_there_is(verb, before):
        yield "has", True, None
    elif "把" in stems or "将" in stems:
        done = {deed for word in after for deed in deeds_of(word)} & {"take", "drop"}
        yield from (("has", deed == "take", deed) for deed in done)
    elif direct and len(before) <= 3 and story_verb(before):
        yield "has", True, None  # whatever "You snag the key" does, it takes a key in the hand
    if before and is_han(before[-1].text) and not role(before[-1]):
        yield "is", True, None
    if any(role(word) in ("be", "was", "have", "already") or word.text == "是" for word in before[-3:]):
        yield "is", True, None


def surrounds_you(before: list[Word], after: list[Word]) -> bool:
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
    return verb.text == "有" and not any(role(word) or word.stem in ON_PERSON for word in previous)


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


def on_person(after: list[Word]) -> bool:
    """As in "(the key) is now in your pocket"."""
    texts = {word.text for word in after}
    in_hand = [word.text for word in after[:2]] == ["in", "hand"]
    yours = in_hand or bool(texts & {"your", "你"}) or any(is_han(word.text) for word in after)
    placed = bool(texts & {"in", "into", "to", "在", "到手", "进", "装进"})
    return "yours" in texts or (yours and placed and any(word.stem in ON_PERSON for word in after))
