"""A clause that asserts something, and what its grammar tells of who did what."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from keptword.claims.verdict import Outcome
from keptword.claims.words import (
    NAME,
    NUMBER,
    Word,
    content,
    deeds_of,
    han_pairs,
    is_han,
    is_past,
    role,
    terms,
    vocabulary,
)

_PREPOSITIONS = frozenset({"to", "for", "on", "in", "into", "at", "of", "from", "with", "by", "as"})
_BEFORE_INFINITIVE = frozenset({"succeed", "unable", "fail", "want"})
_BEFORE_ANY_VERB = (["can", "not"], ["could", "not"], ["do", "not"])
_BEFORE_PLAIN_VERB = frozenset({"i", "you", "not", "can", "will", "already", "succeed"})
_AUXILIARIES = frozenset({"be", "was", "have"})
_EMPTY_VERBS = frozenset({"get", "getting", "got", "gotten", "gone", "went", "得到"})
_EARLIER = frozenset(
    {"already", "earlier", "previously", "yesterday", "ago", "still", "之前", "刚才", "上次", "昨天"}
)
_EVERY = frozenset({"both", "all", "everything", "they", "them", "都", "全部", "一切"})
_JOINS = frozenset({"and", "和", "、", "与"})
_EXCEPTION = re.compile(r"\bexcept\b|\b(?:all|everything) but\b")
_NONE_OF_THEM = re.compile(
    r"\b(?:any|none|either) of (?:them|those|these)\b|^neither\b|^both (?:\w+ )?failed"
)
_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class Statement:
    sentence: str
    text: str
    words: list[Word]
    outcome: Outcome
    action: str | None = None
    """Known only if the action's own wording was used, or a model named it."""
    values: tuple[str, ...] = ()
    """As a model listed them. Otherwise they are read from the text."""
    plain: bool = True
    """Its grammar alone shows what it asserts, so it is held more strictly against the ledger."""
    implied: Literal["wish", "assurance", "level"] | None = None
    """It takes the deed for granted, as in "Enjoy the film", "Your refund will arrive soon", "It's at 30"."""

    @cached_property
    def spoken(self) -> str:
        """Its words as `phrases` matches them."""
        return " ".join(word.text for word in self.words)

    @cached_property
    def pairs_of_characters(self) -> frozenset[str]:
        return han_pairs(self.words)

    @cached_property
    def texts(self) -> frozenset[str]:
        return frozenset(word.text for word in self.words)

    @cached_property
    def roles(self) -> frozenset[str | None]:
        return frozenset(map(role, self.words))

    @cached_property
    def verb_at(self) -> int | None:
        verbs = [at for at in range(len(self.words)) if _is_verb(self.words, at)]
        # In "I went ahead and" or "has started playing", the next verb is the one that tells.
        telling = [at for at in verbs[:2] if not _only_leads_in(self.words, at)]
        # In "The requested seat has been booked", it is the one after "been".
        carried = [
            at for at in verbs[:3] if any(role(w) in _AUXILIARIES for w in self.words[max(0, at - 2) : at])
        ]
        is_first = telling and (
            telling[0] in carried or telling[0] == 0 or self._follows_a_person(telling[0])
        )
        return next(
            iter(telling if is_first else [at for at in carried if at in telling] or telling or verbs), None
        )

    def _follows_a_person(self, at: int) -> bool:
        return is_han(self.words[at].text) or any(role(word) in ("i", "you") for word in self.words[:at])

    @property
    def verb(self) -> Word | None:
        return None if self.verb_at is None else self.words[self.verb_at]

    @cached_property
    def deeds(self) -> frozenset[str]:
        """The kinds of deed that its verb says. None for a verb such as "made", or an unknown one."""
        if self.verb_at is None or (verb := self.words[self.verb_at]).text in _EMPTY_VERBS:
            return frozenset()
        after = {word.text for word in self.words[self.verb_at + 1 : self.verb_at + 5]}
        if "off" in after and verb.stem in ("check", "tak"):
            return frozenset({"finish", "remove"})
        if after & {"care", "through"} or (verb.stem in ("check", "lock") and "in" in after):
            return frozenset()
        if verb.stem == "tak" and after & {"damage", "hp"}:
            return frozenset({"harm"})
        return deeds_of(verb)

    @cached_property
    def nouns(self) -> list[Word]:
        """The subject and the object, without the verb or any phrase such as "in the living room"."""
        found, aside = [], False
        for at, word in enumerate(self.words):
            if at == self.verb_at or role(word) in ("be", "was", "have"):
                aside = False
            elif word.text in _PREPOSITIONS:
                aside = word.text != "of"
            elif not aside:
                found.append(word)
        return found

    @cached_property
    def topic(self) -> set[str]:
        return content(word for at, word in enumerate(self.words) if at != self.verb_at)

    @cached_property
    def terms(self) -> set[str]:
        return terms(self.text) | self.topic

    @cached_property
    def own(self) -> bool:
        """The assistant says that it did this itself: "I sent it", "Sent it", "已为您发送"."""
        before = self.words[: self.verb_at or 0]
        return self.verb_at == 0 or any(role(w) == "i" or w.text in ("帮", "为") for w in before)

    @property
    def is_the_users_doing(self) -> bool:
        """As "You have cleared the garage" is, but not "You are booked"."""
        before = {role(word) for word in self.words[: self.verb_at or 0]}
        return "you" in before and not before & {"i", "be", "was"} and not self.own

    @property
    def narrates(self) -> bool:
        """It is told as a story is: "You raise your lantern"."""
        verb = self.verb
        return verb is not None and self.is_the_users_doing and not is_past(verb) and not is_han(verb.text)

    @property
    def looks_back(self) -> bool:
        return bool(self.texts & _EARLIER)

    @property
    def of_everything(self) -> bool:
        excepts = self.texts & {"else", "other", "apart", "其他"} or _EXCEPTION.search(self.text)
        return bool(self.texts & _EVERY) and not excepts

    @property
    def of_nothing(self) -> bool:
        """It denies every deed of the turn."""
        return ("nothing" in self.texts and not self.topic) or _NONE_OF_THEM.search(self.spoken) is not None

    @cached_property
    def object(self) -> list[Word]:
        """The phrase after the verb: "the key" in "You pick up the key"."""
        rest = [] if self.verb_at is None else self.words[self.verb_at + 1 :]
        particles = ("up", "into", "to", "back") if "go" in self.deeds else ("up",)
        while rest and rest[0].text in (*particles, "了"):
            rest = rest[1:]
        return _phrase(rest)

    def pairs(self) -> list[tuple[list[Word], list[Word]]]:
        """The phrases on each side of an "and": "rice" and "beans"."""
        words = [word for at, word in enumerate(self.words) if at != self.verb_at]
        return [
            (_phrase(words[max(0, at - _LONGEST_PHRASE) : at][::-1])[::-1], _phrase(words[at + 1 : at + 7]))
            for at, word in enumerate(words)
            if word.text in _JOINS
        ]

    def terms_of(self, phrase: list[Word]) -> set[str]:
        return terms(" ".join(self.sentence[word.start : word.end] for word in phrase))


def _phrase(words: list[Word]) -> list[Word]:
    """A determiner, if there is one, and the words up to the next word of grammar."""
    found = words[:1] if words and role(words[0]) == "the" else []
    for word in words[len(found) : _LONGEST_PHRASE]:
        if role(word) or word.text in _JOINS or (is_han(word.text) and deeds_of(word) and found):
            break
        found.append(word)
        if word.text == NAME:
            break
    return found


def _is_verb(words: list[Word], at: int) -> bool:
    word, before = words[at], words[at - 1] if at else None
    known = word.stem in vocabulary().verbs or role(word) == "light"
    if word.text in ("planned", "prepared"):
        return before is not None and before.text in ("been", "is")
    if role(word) not in (None, "light") or word.text in ("do", "does", "did"):
        return False
    describes_a_noun = not is_han(word.text) and any(not role(after) for after in words[at + 1 : at + 2])
    if before and (role(before) == "the" or (before.text == NUMBER and describes_a_noun)):
        return False
    if is_han(word.text):
        return known and [following.text for following in words[at + 1 : at + 2]] != ["的"]
    if word.text == "left":  # As a rule it means "remaining".
        return before is not None and role(before) in ("i", "you", "have")
    if is_past(word):
        return True
    if word.text.endswith("ing"):
        return known and bool(
            (before and (role(before) or before.stem in vocabulary().inflected))
            or (not before and word.text not in vocabulary().deed_nouns)
        )
    if before and before.text == "to":
        return at > 1 and (
            role(words[at - 2]) in _BEFORE_INFINITIVE or words[at - 2].text in ("possible", "late")
        )
    if [earlier.stem for earlier in words[max(0, at - 2) : at]] in _BEFORE_ANY_VERB:
        return True
    return known and before is not None and role(before) in _BEFORE_PLAIN_VERB and before.text != "no"


def _only_leads_in(words: list[Word], at: int) -> bool:
    following = words[at + 1].text if at + 1 < len(words) else ""
    starts = words[at].stem in ("start", "begin") and following.endswith("ing")
    return starts or following == "ahead" or words[at].text in ("confirm", "got", "确认")
