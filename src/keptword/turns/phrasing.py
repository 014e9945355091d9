"""How a message is phrased, clause by clause: does it ask for something, ask about it, or forbid it?"""

import re
from dataclasses import dataclass
from enum import Enum, auto


class Mood(Enum):
    PLAIN = auto()
    REQUEST = auto()
    """Plainly asks for something, though it may look like a question: "could you…?"."""
    QUESTION = auto()
    REFUSAL = auto()


@dataclass(frozen=True, slots=True)
class Clause:
    text: str
    mood: Mood


_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|(?<=[。！？\n])")
_CLAUSE_END = re.compile(
    r"[,;:]\s|[，；：]|\s[-–—]+\s|\b(?:but|then|instead|so|and(?= (?:just|then|don'?t|do not|never)\b))\b"
    r"|但是?|然后|而是"
)
_SEPARATOR = re.compile(r"(?:(?:[,;.!?&]\s|[\n，、；。！？和]|\b(?:and|then)\b|然后)\s*)+(?=.)", re.IGNORECASE)
_MOST_REQUESTS = 16
_LEAD_IN = r"(?:(?:ok(?:ay)?|so|and|but|well|hey|hi|hmm+|um+|wait|also|now|btw|actually|anyway)\W+)*"
_REQUEST = re.compile(
    rf"^\W*{_LEAD_IN}(?:please\b|(?:can|could|will|would) (?:you|u|ya)\b(?! (?:tell|say|explain|recommend|think))"
    r"|(?:can|could|may|shall) (?:we|i)\b|(?:how|what) about\b|why (?:don'?t (?:you|we)|not)\b"
    r"|(?:do|would) you mind\b|let'?s\b(?! not)|i(?:'d| would) like (?:to|you)\b|i want (?:to|you)\b)"
    r"|\b(?:please|pls|plz)\W*$|请(?!问)|麻烦|帮我|帮忙|给我|能不能|可不可以|带我|好吗|行吗"
)
_QUESTION = re.compile(
    rf"^\W*{_LEAD_IN}(?:(?:what|where|when|which|who|why|how)(?:'?s)?\b|(?:is|are|was|were|am|does|did|has|should)(?:n'?t)?\b"
    r"|(?:do|have) (?:i|you|we|they)\b|(?:would|will) (?!(?:you|like|love)\b)|(?:can|could|would) you (?:tell|say|explain)"
    r"|i wonder|i'?m wondering|tell me (?:what|where|how|if|whether|about))"
    r"|吗|什么|啥|哪|怎[么样]|多[少远久]|是不是|有没有|会不会|要不要|该不该|如果|请问"
)
_SUPPOSING = re.compile(r"^\W*(?:if (?:i|we)\b|suppose\b|imagine\b)")
_REFUSAL = re.compile(
    r"\b(?:don'?t|do not|dont)\b(?! (?:forget|worry|mind))|\bnever\b|\bno need\b|\b(?:rather|better|let'?s|to) not\b"
    r"|\bnot (?:to|going|gonna|yet|ready)\b|\b(?:won'?t|shouldn'?t|mustn'?t|needn'?t)\b|\b(?:will|should|must) not\b"
    r"|^\W*(?:not|no way|avoid|stay (?:out|away))\b|\bhold off\b|\bforget about\b|\brefuse to\b|\bwithout \w+ing\b"
    r"|\b(?:leave|keep)\b.*\b(?:alone|be|as (?:it )?is|where (?:it is|they are))\b"
    r"|(?<![特分区告级类性识])别(?![的人忘])|不要(?!忘)|不用|不必|不想|不需要|无需|先不|暂时不|不准|不许|不[\u4e00-\u9fff]{1,8}了"
)
_REFERS_BACK = re.compile(
    r"\b(?:it|that|those|them|there|this|these|same|back|again|one|him|her|yes|yeah|yep|sure|ok|okay|too"
    r"|leave|out|return|ahead)\b|它|那|这|回|再|好|是的|对|可以|出去|离开"
)


def clauses_of(message: str) -> list[Clause]:
    text = message.casefold().replace("’", "'")
    return [clause for sentence in _SENTENCE_END.split(text) for clause in _clauses(sentence)]


def refers_back(message: str) -> bool:
    """It may stand for something that was named earlier."""
    return _REFERS_BACK.search(message.casefold()) is not None


def most_requests(message: str) -> int:
    """How many things it can be asking for, counted generously."""
    return min(max(2, len(_SEPARATOR.findall(message.strip())) + 1), _MOST_REQUESTS)


def _clauses(sentence: str) -> list[Clause]:
    parts = [part.strip() for part in _CLAUSE_END.split(sentence) if re.search(r"\w", part)]
    clauses, carried = [], Mood.PLAIN
    for part in parts:
        mood = _mood(part)
        if mood is Mood.PLAIN and _SUPPOSING.match(part) and sentence.rstrip().endswith("?"):
            mood = Mood.QUESTION
        if mood is Mood.PLAIN:
            mood = carried
        # "Could you…, then…?" asks for both parts, and "Is it safe, or…?" for neither.
        is_open_question = mood is Mood.QUESTION and sentence.rstrip().endswith(("?", "？"))
        carried = mood if mood is Mood.REQUEST or is_open_question else Mood.PLAIN
        clauses.append(Clause(part, mood))
    return clauses


def _mood(clause: str) -> Mood:
    is_request = _REQUEST.search(clause)
    if _REFUSAL.search(clause) and not re.search(r"why don'?t|要不要", clause):
        return Mood.REFUSAL
    return Mood.REQUEST if is_request else Mood.QUESTION if _QUESTION.search(clause) else Mood.PLAIN
