"""Finds the dates, times and numbers in a person's words, which a small model tends to rewrite or miss."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

from keptword.lang.numbers import numerals_in
from keptword.scripts.answers.wanted import Wanted
from keptword.scripts.values import as_number, folded

Form = Literal["date", "time", "number"]

_COUNT = "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
# Not 第三天 or 三个半, neither of which counts three; nor 一个 or "una" where it is only "a".
_NO_COUNT = re.compile(r"(?<=[-期周第几]).|一个(?![人月小])|una?\b(?! (?:mil|y ))", re.IGNORECASE)
_HAN_MEASURE = re.compile(r"(?=[天岁次个人位年周元块晚]|分钟|小时)(?!.半)")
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
    "number": r"\d+(?:[.,]\d+)*",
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
        if self.form == "number" and (numerals := numerals_in(self.text)):
            return int(value) if (value := float(numerals[0].value)).is_integer() else value
        return as_number(self.text)


def form_of(wanted: Wanted) -> Form | None:
    """What its definition asks for."""
    about = folded(wanted.define or wanted.name.replace("_", " "))
    return next((form for form, asks in _ASKS_FOR.items() if re.search(asks, about)), None)


def spans_in(text: str) -> list[Span]:
    found = [(*match.span(), str(match.lastgroup)) for match in _SPAN.finditer(text)]
    found += [(start, end, "number") for start, end in _counts_in_words(text)]
    spans, position = [], 0
    for start, end, form in sorted(found, key=lambda one: (one[0], -one[1])):
        if start >= position:  # The "two" of "half past two" is part of the time.
            following = text[end : end + 40].split()
            spans.append(Span(form, text[start:end], text[position:start], "".join(following[:1])))
            position = end
    return spans


def _counts_in_words(text: str) -> Iterator[tuple[int, int]]:
    """Words that give several numbers, as 三四天 does, count nothing."""
    for (start, end), values in Counter((one.start, one.end) for one in numerals_in(text)).items():
        is_han = text[start] >= "\u3000"
        is_whole = _HAN_MEASURE.match(text, end) if is_han else not text.startswith("-", end)
        if values == 1 and is_whole and not _NO_COUNT.match(text, start):
            yield start, end
