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


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_MOST_REQUESTS = 16
_OPENING = r"^\W*(?:(?:ok(?:ay)?|so|and|but|well|hey|hi|hmm+|um+|wait|also|now|btw|actually|anyway)\W+)*"

_SENTENCE_END = _any_of(r"(?<=[.!?])\s+", r"(?<=[。！？\n])")
_CLAUSE_END = _any_of(
    r"[,;:]\s|[，；：]|\s[-–—]+\s",
    r"\b(?:but|then|instead(?! of)|so|and(?= (?:just|then|don'?t|do not|never|not)\b))\b",
    r" (?=(?:instead of|rather than|except|apart from) )",
    r"但是?|然后|而是",
)
_SEPARATOR = re.compile(r"(?:(?:[,;.!?&]\s|[\n，、；。！？和]|\b(?:and|then)\b|然后)\s*)+(?=.)")
_REQUEST = _any_of(
    _OPENING + r"(?:can|could|will|would) (?:you|u|ya)\b(?! (?:tell|say|explain|recommend|think))",
    _OPENING + r"(?:please|(?:can|could|may|shall) (?:we|i)|(?:how|what) about|(?:do|would) you mind)\b",
    _OPENING
    + r"(?:why (?:don'?t (?:you|we)|not)|let'?s(?! not)|i(?:'d like| would like| want) (?:to|you))\b",
    r"\b(?:please|pls|plz)\W*$",
    r"请(?!问)|麻烦|帮我|帮忙|给我|能不能|可不可以|带我|好吗|行吗",
)
_QUESTION = _any_of(
    _OPENING + r"(?:what|where|when|which|who|why|how)(?:'?s)?\b",
    _OPENING + r"(?:is|are|was|were|am|does|did|has|should)(?:n'?t)?\b",
    _OPENING + r"(?:(?:do|have) (?:i|you|we|they)\b|(?:would|will) (?!(?:you|like|love)\b))",
    _OPENING + r"(?:can|could|would) you (?:tell|say|explain)",
    r"\b(?:wonder(?:ing)?|know|tell me) (?:what|where|how|why|whether)\b|\bi wonder\b|\btell me about\b",
    r"吗|什么|啥|哪|怎[么样]|多[少远久]|是不是|有没有|会不会|要不要|该不该|如果|请问",
)
_SUPPOSING = re.compile(r"\W*(?:if (?:i|we)|suppose|imagine)\b")
_REFUSAL = _any_of(
    r"(?<!why )\b(?:don'?t|do not)\b(?! (?:forget|worry|mind))|\bnever\b|\bno need\b",
    r"\b(?:rather|better|let'?s|to|will|should|must) not\b|\bnot (?:to|going|gonna|yet|ready)\b",
    r"\b(?:won'?t|shouldn'?t|mustn'?t|needn'?t)\b|^\W*(?:not|no way|avoid|stay (?:out|away))\b",
    r"\b(?:hold off|forget about|refuse to|without \w+ing|steer clear|keep (?:out|away|off))\b",
    r"^(?:instead of|rather than|except|apart from) |^\W*no (?:more )?\w+ing\b",
    r"(?:\b(?:am|are|im)|'m|'re) not \w+ing\b|\b(?:wouldn'?t|would not|daren'?t)\b(?! mind)",
    r"\b(?:didn'?t|did not) (?:ask|say|tell|want|mean)\b|\bcan wait\b",
    r"\bno (?:intention|desire|wish|circumstances)\b",
    r"\b(?:leave|keep)\b.{1,60}\b(?:alone|be|as (?:it )?is|where (?:it is|they are))\b",
    r"(?<![特分区告级类性识])别(?![的人忘])|(?<!要)不要(?!忘)|不[用必想准许]|不需要|无需|先不|暂时不",
    r"没让|没叫你|没必要|不打算|不可以(?!吗)(?<!可不可以)|(?<!能)不能|[勿甭]|禁止|除了",
    r"不[去进拿退开关发][\u4e00-\u9fff]{0,7}了",
)
_TAKING_BACK = re.compile(
    r"\W*(?:(?:no|actually|wait|oh|on second thoughts?)\W+)*"
    r"(?:never ?mind|scratch that|forget (?:it|that)|(?:don'?t|do not)(?: bother| do (?:it|that))?"
    r"|还?是?算了吧?)\W*"
)
_PRONOUNS = frozenset({"it", "that", "this", "them", "those", "these", "there", "它", "那个", "这个", "那里"})
_VAGUE = re.compile(
    r"(?:(?:an?|the|some|one|another|few|couple|of|more|other|new|that|this|those) )*"
    r"(?:some(?:thing|where|one|body|place)(?: else)?|any(?:thing|where|one)|things?|stuff|items?)"
    r"|[一几这那]?[个些点样件]?(?:东西|什么|地方)"
)
_REFERS_BACK = _any_of(
    r"\b(?:it|that|those|them|there|this|these|same|back|again|one|him|her|too|leave|out|return)\b",
    r"\b(?:yes|yeah|yep|sure|ahead)\b|^\W*ok(?:ay)?\W*$",
    r"它|那|这|回|再|是的|出去|离开|^\W*(?:好的?|对|可以)\W*$",
)


def clauses_of(message: str) -> list[Clause]:
    text = message.casefold().replace("’", "'")
    clauses = [clause for sentence in _SENTENCE_END.split(text) for clause in _clauses(sentence)]
    # "Go north. No, never mind" takes back all that came before it.
    taken_back = max(
        (at for at, clause in enumerate(clauses) if _TAKING_BACK.fullmatch(clause.text)), default=0
    )
    return [Clause(clause.text, Mood.REFUSAL) for clause in clauses[:taken_back]] + clauses[taken_back:]


def refers_back(message: str) -> bool:
    """It may stand for something that was named earlier."""
    return _REFERS_BACK.search(message.casefold()) is not None


def is_pronoun(word: str) -> bool:
    return word.strip().casefold() in _PRONOUNS


def is_vague(value: str) -> bool:
    """It stands for a thing without naming one: "it", "something else"."""
    return is_pronoun(value) or _VAGUE.fullmatch(value.strip().casefold().replace("_", " ")) is not None


def most_requests(message: str) -> int:
    """How many things it can be asking for, counted generously."""
    return min(max(2, len(_SEPARATOR.findall(message.strip().casefold())) + 1), _MOST_REQUESTS)


def _clauses(sentence: str) -> list[Clause]:
    is_asked = sentence.rstrip().endswith(("?", "？"))
    clauses, carried = [], Mood.PLAIN
    for part in (part.strip() for part in _CLAUSE_END.split(sentence) if re.search(r"\w", part)):
        mood = Mood.QUESTION if is_asked and _SUPPOSING.match(part) else _mood(part) or carried
        # "Could you…, then…?" asks for both parts, and "Is it safe, or…?" for neither.
        carried = mood if mood is Mood.REQUEST or (mood is Mood.QUESTION and is_asked) else Mood.PLAIN
        clauses.append(Clause(part, mood))
    return clauses


def _mood(clause: str) -> Mood | None:
    marks = ((_REFUSAL, Mood.REFUSAL), (_REQUEST, Mood.REQUEST), (_QUESTION, Mood.QUESTION))
    return next((mood for pattern, mood in marks if pattern.search(clause)), None)
