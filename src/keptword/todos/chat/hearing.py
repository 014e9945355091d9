"""Holds a small model's arguments to what the person said. It copies from examples, and from the list."""

import re
from dataclasses import dataclass
from typing import get_args

from keptword.actions.context import Context
from keptword.todos.naming import number_in, telling_parts
from keptword.todos.records import BlockingReason
from keptword.turns.mentions import mentions
from keptword.turns.phrasing import refers_back
from keptword.turns.plan import PLAN
from keptword.turns.records import Conversation
from keptword.wiring import Wiring

# The last two take a skip out of the statistics, so they are tried last.
_REASONS: dict[BlockingReason, str] = {
    "too_big": r"too (?:big|long|hard|much|difficult)|overwhelm|太[大难长多]|困难",
    "no_energy": r"energy|\btired|exhaust|\bsick|\bill\b|drained|累|没精|没力|困|病",
    "no_time": r"\btime\b|busy|\blate\b|时间|忙|没空|来不及",
    "not_relevant": r"relevant|no longer|(?:no|not|n.?t) need|cancell?ed|不需要|不用了|没必要",
    "blocked": r"block|wait(?:ing| for)|closed|broken|\brain|can.?t (?:reach|get)|在等|卡住|关门|坏了|下雨",
}
_PARTLY = re.compile(
    r"\b(?:part(?:ly|ial\w*)?|half(?:way)?(?! an? hour)|some|bit|most(?:ly)?)\b|一半|部分|一些|一点|没做完",
    re.IGNORECASE,
)
_PLAINLY_PARTLY = re.compile(
    r"\b(?:did|done|finished) (?:only |about )?(?:half|part|some) (?:of|the|my)\b"
    r"|\bpartly (?:did|done)\b|[了到]一半(?!的)",
    re.IGNORECASE,
)
_SAYS_MORE = re.compile(r"\b(?:and|but|then|rest)\b|[全完]|但|剩", re.IGNORECASE)
_DID = re.compile(r"\bi(?:'?ve| have)? (?:just |already )?(?:did|done|finished|completed)\b|完成?.{0,6}了")
_DID_NOT = re.compile(
    r"n't\b|\b(?:(?:did|do|wo|ca|have|could)nt|cannot|not|no|never|off|instead|leave out)\b"
    r"|\b(?:skip|remove|delete|drop|cancel)|[不没别删]|跳过|取消|去掉|移除"
)
_OF_ANY_TASK = re.compile(r"\d+|\bmin(?:ute)?s?\b|\bhours?\b|分钟|小时|今天|\btoday\b", re.IGNORECASE)


def blocking_reason(words: str) -> BlockingReason:
    text = words.casefold()
    for reason in get_args(BlockingReason):
        if text == reason:
            return reason  # type: ignore[no-any-return]
    return next((reason for reason, cue in _REASONS.items() if re.search(cue, text)), "other")


@dataclass(frozen=True, slots=True)
class Hearing:
    message: str | None
    """None where the planner is trusted."""

    @classmethod
    def of(cls, wiring: Wiring, run: Context) -> "Hearing":
        if not wiring.models.profile_of(PLAN).grounding:
            return cls(None)
        with wiring.store.read() as connection:
            turns = Conversation(run.user, run.conversation).recent(connection)
        return cls(turns[-1].message if turns else None)

    def allows_item(self, words: str) -> bool:
        if self.message is None or refers_back(self.message) or words.casefold() in self.message.casefold():
            return True
        is_a_split_verb = not words.isascii() and mentions(self.message, words, ())
        return is_a_split_verb or number_in(words) is not None or self._shares_a_word(words)

    def allows_skip(self) -> bool:
        """Not of something that they say they did."""
        said = (self.message or "").casefold().replace("’", "'")
        return not _DID.search(said) or bool(_DID_NOT.search(said))

    def allows_reason(self, words: str) -> bool:
        if self.message is None or words.casefold() in self.message.casefold():
            return True
        return blocking_reason(words) == blocking_reason(self.message) != "other"

    def is_partial(self, proposed: bool) -> bool:
        if self.message is None:
            return proposed
        if proposed:
            return _PARTLY.search(self.message) is not None
        return bool(_PLAINLY_PARTLY.search(self.message)) and not _SAYS_MORE.search(self.message)

    def _shares_a_word(self, words: str) -> bool:
        said, given = (_units(text) for text in (self.message or "", words))
        return not said.isdisjoint(given)


def _units(text: str) -> set[str]:
    """Words, or for Chinese each pair of characters."""
    parts = telling_parts(_OF_ANY_TASK.sub(" ", text))
    pairs = (
        part[index : index + 2] for part in parts if not part.isascii() for index in range(len(part) - 1)
    )
    return {*parts, *pairs}
