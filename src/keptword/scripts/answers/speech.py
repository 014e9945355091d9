"""What kind of thing a person said, in English or Chinese, as far as its words show."""

import re

from keptword.scripts.values import folded

_END = r"[\s.,!?。、~]*"
_YES = re.compile(
    r"(?:y|yes|yeah|yep|yup|sure|ok|okay|true|correct|of course|go ahead|approve"
    rf"|是的?|对的?|好的?|嗯+|可以|行|有|同意|没问题)"
    rf"(?:[ ,]*(?:please|thanks|thank you|i (?:do|have|am|did)))?{_END}"
)
_NO = re.compile(
    r"(?:n|no|nope|false|never|not really|not yet|refuse"
    rf"|不是?|否|不[对要行用了]|没有?|不同意)(?:[ ,]*(?:thanks|thank you|i (?:don't|haven't|didn't)))?{_END}"
)
_AGREES = re.compile(
    r"\b(?:yes|yeah|yea|yep|yup|sure|ok|okay|alright|fine|good|great|perfect|right|correct|exactly|indeed"
    r"|works?|suits?|please do|absolutely|definitely|certainly"
    r"|that's (?:it|the one)|it is|i (?:do|am|would))\b"
    r"|(?<!不)(?:是的|对|好|可以|没错|嗯|行)"
)
_SKIPS = re.compile(rf"(?:/?skip(?: (?:this|it|that)(?: one)?)?|pass|跳过|略过)?{_END}")
_DECLINES = re.compile(
    r"\b(?:rather not|prefer not to|no comment|none of your business|not telling)\b"
    r"|\b(?:don't|do not|won't|not going to) (?:want to |wish to )?"
    r"(?:say|tell|answer|share|talk about|discuss)"
    r"(?: (?:you|it|that|this))*\W*$"
    r"|不(?:太|怎么)?(?:想|愿意?|方便|便)(?:说|讲|回答|告诉|透露|聊|谈)(?!话)|拒绝回答|^保密"
)
_UNSURE = re.compile(
    rf"(?:(?:i )?(?:don't|do not) know|no idea|not sure|dunno|我?也?不(?:知道|清楚|确定)){_END}"
)
_GREETS = re.compile(
    r"(?:(?:hi|hello|hey|good (?:morning|afternoon|evening|day)|thanks|thank you|hm+|um+|uh+"
    rf"|[你您]好[呀啊]?|早上好|晚上好|下午好|谢谢|在吗)(?: there)?{_END})+"
)
_ASKS = re.compile(
    r"(?:(?:and|also|but|so|ok|okay|well|then|first),? )*"
    r"(?:(?:what|how)(?! about)|why|where|when(?= (?:\w+ )?(?:is|are|do|does|will)\b)|who|which"
    r"|(?:is|are|does|do|did|will) (?:it|there|they|this|that|the|i)"
    r"|(?:can|could|would|will|please)? ?(?:you )?"
    r"(?:tell me|let me know|(?:\w+ )(?:whether|if)))\b"
)
_CLAUSES = re.compile(r"[^.?!。]+(?:[.](?=\w)[^.?!。]*)*[.?!。]*")


def yes_or_no(text: str) -> bool | None:
    """Only for an answer that is nothing but that."""
    said = folded(text)
    return True if _YES.fullmatch(said) else False if _NO.fullmatch(said) else None


def agrees(text: str) -> bool:
    return bool(_AGREES.search(statements(text)))


def skips(text: str) -> bool:
    return bool(_SKIPS.fullmatch(folded(text)))


def declines(text: str) -> bool:
    return skips(text) or bool(_DECLINES.search(folded(text)))


def tells_nothing(text: str) -> bool:
    """It is a refusal, a greeting, or only a question in return."""
    said = folded(text)
    return declines(said) or not statements(said) or any(kind.fullmatch(said) for kind in (_UNSURE, _GREETS))


def is_question(text: str) -> bool:
    return folded(text).rstrip("\"'”」) ").endswith("?")


def statements(text: str) -> str:
    """The text without its questions. "Could you book Leeds?" is a request, and stays."""
    clauses = (clause.strip() for clause in _CLAUSES.findall(folded(text)))
    return " ".join(clause for clause in clauses if not _asks(clause))


def _asks(clause: str) -> bool:
    if re.search(r"(?:为什么|什么|怎么|多少|哪)[^,]*\?$", clause) and "," not in clause:
        return True
    return (
        bool(_ASKS.match(clause))
        and not clause.endswith((".", "!"))
        and (clause.endswith("?") or not clause.startswith(("what", "how", "when", "where", "who", "why")))
    )
