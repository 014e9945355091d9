"""Finds the dates, times and numbers in a person's words, which a small model tends to rewrite or miss."""

import re
from typing import Literal, NamedTuple

from keptword.claims.numerals import value_of
from keptword.scripts.answers.wanted import Wanted
from keptword.scripts.values import as_number, folded

Form = Literal["date", "time", "number"]

_COUNTS = (
    "zero",
    "one",
    "two",
    "three",
    "four",
    "five",
    "six",
    "seven",
    "eight",
    "nine",
    "ten",
    "eleven",
    "twelve",
)
_COUNT = "|".join(_COUNTS)
# Not 第三天, 三四天 or 三个半, none of which counts three; nor 一个 where it is only "a".
_HAN_COUNT = (
    r"(?<![期周第几零一二两三四五六七八九十百千万])(?!一个(?![人月小]))"
    r"(?:[一二两三四五六七八九]?[十百千万][零一二三四五六七八九十百千]*"
    r"|[一二两三四五六七八九])(?=[天岁次个人位年周元块晚]|分钟|小时)(?!.半)"
)
_MONTH = r"(?:jan|febr)uary|march|april|may|june|july|august|(?:septem|octo|novem|decem)ber"
_WEEKDAY = r"(?:mon|tues|wednes|thurs|fri|satur|sun)day"
_NTH = r"\d\d?(?:st|nd|rd|th)"
_HOUR = rf"(?:\d\d?(?::\d\d)?|{_COUNT})"
_PART = r"(?:morning|afternoon|evening|night)"
_OF_DAY = rf"(?: ?[ap]\.?m\b| in the {_PART}| at night)"
_PATTERNS: dict[Form, str] = {
    "date": (
        rf"(?:{_MONTH}) (?:the )?\d\d?(?:st|nd|rd|th)?|{_NTH} (?:of )?(?:{_MONTH}|(?:this|next) month)"
        rf"|the {_NTH}(?! (?:of )?(?:{_MONTH}|this|next))|{_WEEKDAY},? (?:this|next) week"
        rf"|(?:(?:this|next|last) )?{_WEEKDAY}|day after tomorrow|(?:later )?today|tomorrow|yesterday"
    ),
    "time": (
        rf"(?:half past|quarter (?:past|to)) {_HOUR}{_OF_DAY}?|{_HOUR} o['\"’]? ?clock{_OF_DAY}?"
        rf"|{_HOUR}{_OF_DAY}|{_PART} {_HOUR}|\d\d?:\d\d|noon|midnight"
    ),
    "number": rf"\d+(?:[.,]\d+)*|(?<!-)(?:{_COUNT})(?!-| hundred| thousand)|{_HAN_COUNT}",
}
_SPAN = re.compile(
    "|".join(rf"(?<![a-z\d])(?P<{form}>{pattern})(?![a-z\d])" for form, pattern in _PATTERNS.items()),
    re.IGNORECASE,
)
_ASKS_FOR: dict[Form, str] = {
    "number": (
        r"^(?:the )?(?:number|amount|hours|minutes|years|age|length)\b|how (?:many|much)"
        r"|年龄|[天次人]数|分钟"
    ),
    "date": r"^(?:\w+ ){0,2}date\b|日期",
    "time": r"^(?:\w+ ){0,2}time\b",
}


class Span(NamedTuple):
    form: str
    text: str
    before: str
    """The words between the previous span and this one."""
    after: str
    """The next word."""

    @property
    def number(self) -> int | float | None:
        word = folded(self.text)
        if word in _COUNTS:
            return _COUNTS.index(word)
        return value_of(word) if word.isalpha() and self.form == "number" else as_number(word)


def form_of(wanted: Wanted) -> Form | None:
    """What its definition asks for."""
    about = folded(wanted.define or wanted.name.replace("_", " "))
    return next((form for form, asks in _ASKS_FOR.items() if re.search(asks, about)), None)


def spans_in(text: str) -> list[Span]:
    spans, position = [], 0
    for match in _SPAN.finditer(text):
        following = text[match.end() : match.end() + 40].split()
        spans.append(
            Span(str(match.lastgroup), match[0], text[position : match.start()], "".join(following[:1]))
        )
        position = match.end()
    return spans
