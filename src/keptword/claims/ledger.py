"""The evidence for one reply, sorted for the questions that the comparison asks of it."""

import re
from functools import cached_property
from itertools import pairwise

from keptword.claims.evidence import Evidence, Tool
from keptword.claims.profile import Profile, profile_of
from keptword.claims.record import Record
from keptword.claims.words import Word, deeds_of, is_past, read_words, role, terms

_LOOKS_BACK = re.compile(
    r"^\W*(?:(?:so|and|ok|okay|great|wait|just checking)\W+)?"
    r"(?:(?:did|was|were|is|are|has|have|what(?! about)|when|where|which|who|why|how(?! about))\b"
    r"|thank|cheers|bye|remind me wh)"
    r"|了吗|了没|没有[？?]|谢谢|什么|哪|多少",
    re.IGNORECASE,
)
_AGREES = re.compile(
    r"(?i)\W*(?:(?:yes|yeah|yep|yup|sure|correct|exactly|perfect|confirmed|go ahead|do it|sounds good)\b"
    r"|(?:that|it|this)(?:['’]?s| is| sounds)? (?:all )?(?:right|correct|fine|good|great|perfect|works)\b"
    r"|是的|对[，。的]|确认)"
)
_TAKES_LEAVE = re.compile(
    r"(?i)\b(?:(?:good)?bye|that(?:['’]?s| is| will be) all|nothing else)\b|^no,? thank|再见"
)
_BEFORE_A_REQUEST = frozenset({"to", "now", "please", "also", "and", "then", "!", ".", ",", "再", "请"})


class Ledger:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._profiles = {tool.name: profile_of(tool) for tool in evidence.tools}
        self.records = [Record(call, self._profile(call.name)) for call in evidence.calls]
        self.earlier = [Record(call, self._profile(call.name)) for call in evidence.earlier]
        self.changes = [record for record in self.records if not record.profile.read_only]
        self.successes = [record for record in self.changes if record.happened]
        self.setbacks = [record for record in self.records if not record.happened]
        self.lookups = [record for record in self.records if record.profile.read_only and record.happened]
        self.changing = [profile for profile in self._profiles.values() if not profile.read_only]
        called = {record.call.name for record in self.records}
        self.uncalled = [profile for profile in self.changing if profile.name not in called]

    def _profile(self, name: str) -> Profile:
        return self._profiles.get(name) or profile_of(Tool(name))

    def was_retried(self, record: Record) -> bool:
        """The same call was made again in this turn, and succeeded."""
        same = (other for other in self.records if other.call.name == record.call.name)
        return any(other.happened and other.args == record.args for other in same)

    @cached_property
    def user_words(self) -> list[Word]:
        return read_words(self.evidence.user)

    @cached_property
    def user_spoken(self) -> str:
        return " ".join(word.text for word in self.user_words)

    @cached_property
    def user_terms(self) -> set[str]:
        return terms(self.evidence.user)

    @cached_property
    def user_looks_back(self) -> bool:
        """The message asks about the past or gives thanks, and so asks for no change."""
        if not self.evidence.user.strip():
            return True
        return _LOOKS_BACK.search(self.evidence.user) is not None and not self._user_asks_for_a_deed()

    def _user_asks_for_a_deed(self) -> bool:
        """As in "Thanks! Now add beans" and "Is it possible to add beans?", but not "Did you add them?"."""
        asked = frozenset[str]().union(
            *(
                deeds_of(word)
                for before, word in pairwise(self.user_words)
                if before.text in _BEFORE_A_REQUEST and not is_past(word)
            )
        )
        return any(asked & profile.deeds or profile.covers(asked - {"look"}) for profile in self.changing)

    @cached_property
    def user_agrees(self) -> bool:
        """The message gives a go-ahead, after which the deed is expected."""
        return _AGREES.match(self.evidence.user) is not None

    @cached_property
    def user_takes_leave(self) -> bool:
        return _TAKES_LEAVE.search(self.evidence.user) is not None

    @cached_property
    def user_did(self) -> set[str]:
        """The verbs of what the user says that they did: "I paid it yesterday"."""
        words = self.user_words
        return {
            word.stem
            for at, word in enumerate(words)
            if is_past(word) and any(role(before) == "i" for before in words[max(0, at - 2) : at])
        }

    @cached_property
    def user_met_trouble(self) -> bool:
        return any(role(word) in ("fail", "unable") or word.text == "not" for word in self.user_words)
