"""Find the amounts, references, times and names in a text, each in a form that can be compared."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from enum import Enum, auto
from itertools import takewhile

from keptword.claims.numerals import with_digits
from keptword.claims.words import EMAIL, FILE_ENDING, QUOTE, Word, content, read_words, role


class Kind(Enum):
    ADDRESS = auto()
    QUOTE = auto()
    FILE = auto()
    DATE = auto()
    WEEKDAY = auto()
    TIME = auto()
    AMOUNT = auto()
    REFERENCE = auto()
    COUNT = auto()
    NAME = auto()


@dataclass(frozen=True)
class Value:
    kind: Kind
    text: str
    forms: frozenset[str]
    """What it may mean: "7:30" is 07:30 or 19:30."""
    label: frozenset[str] = frozenset()
    """The words that say what it is: "order" in "order 17", "people" in "2 people", "to" in "to Ana"."""


_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = (
    r"(?:Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    r"|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?)\b"
)
_WEEKDAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_HAN_WEEKDAYS = dict(zip("一二三四五六日天", (*_WEEKDAYS, "sunday"), strict=True))
_SMALL = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_SPELLED = {"两": 2} | {word: n for row in (_SMALL, "一二三四五六七八九十") for n, word in enumerate(row, 1)}
_NUMBER = r"\d{1,15}+(?:,\d{3}){0,4}+(?:\.\d{1,6})?+"
_START, _END = r"(?<![A-Za-z0-9])", r"(?![A-Za-z0-9])"
_VALUE = re.compile(
    rf"(?P<address>{EMAIL})|(?P<quote>{QUOTE})"
    rf"|(?P<file>(?<![A-Za-z0-9_-])[A-Za-z0-9_-]{{1,64}}+{FILE_ENDING})"
    rf"|(?P<date>{_START}(?:\d{{4}}-\d\d-\d\d|(?i:{_MONTH})\.? \d\d?(?:st|nd|rd|th)?{_END}"
    rf"|\d\d?(?:st|nd|rd|th)? (?:of )?{_MONTH}|\d\d?月\d\d?[日号]))"
    rf"|(?P<weekday>(?i:\b(?:{'|'.join(_WEEKDAYS)})\b)|(?:星期|周)[一二三四五六日天])"
    rf"|(?P<time>(?<![\d:.])(?:\d\d?(?::\d\d)? ?(?i:[ap]\.?m){_END}|\d\d?:\d\d(?::\d\d)?"
    r"|\d\d?点(?:半|\d\d?分?|(?![一三四五十二]|生命|伤害))))"
    rf"|(?P<amount>[$€£¥￥] ?{_NUMBER}|{_START}{_NUMBER} ?(?i:dollars?|bucks|euros?|pounds|usd|eur|美?元|块))"
    rf"|(?P<count>{_START}(?:\d{{1,2}}|(?i:{'|'.join(_SMALL)})) (?=[A-Za-z])"
    r"|(?<![\d十])(?:\d{1,2}|[两一二三四五六七八九十])(?=个?[人位晚夜天张间]|点(?:生命|伤害)))"
    rf"|(?P<reference>{_START}(?=[A-Za-z_-]{{0,20}}\d)[A-Za-z0-9][A-Za-z0-9_-]{{0,40}}+(?:\.\d++){{0,3}}"
    rf"|{_START}[A-Z]{{6}}{_END})"
    r"|(?P<name>(?:(?<=\bto )|(?<=\bat )|(?<=\bin )|(?<=\bwith )|(?<=\bfor ))(?:the )?"
    rf"(?!{_MONTH}|(?i:{'|'.join(_WEEKDAYS)}))[A-Z][a-z]++(?: [A-Z][a-z]++){{0,5}})"
)
# After these words a value tells of something other than what was asked for.
_OTHER_MOMENT = re.compile(r"(?i)\b(?:arriv\w+|ends?|until|by|before|from|expir\w+|out)\b[^,.]*$|到达|抵达")
_ASIDES = {
    Kind.AMOUNT: re.compile(r"(?i)\b(?:fee|balance|remaining|tax|leaving)\b[^,.$]*$|手续费|余额"),
    Kind.REFERENCE: re.compile(r"(?i)\b(?:old|original|previous|instead of|replac\w+)\b[^,.]*$|原"),
    Kind.COUNT: re.compile(r"(?i)\b(?:in|within|about|around|\d to) $"),
    **dict.fromkeys((Kind.TIME, Kind.DATE, Kind.WEEKDAY), _OTHER_MOMENT),
}
_INCREMENT = re.compile(r"(?i)(?:more|extra|additional|free|other)\b")
_LABEL_REACH = 28


def read_values(text: str) -> Iterator[Value]:
    text = with_digits(text)
    for match in _VALUE.finditer(text):
        kind, written = Kind[(match.lastgroup or "").upper()], match[0].strip()
        before = text[max(0, match.start() - _LABEL_REACH) : match.start()]
        if (aside := _ASIDES.get(kind)) and aside.search(before):
            continue
        if kind is Kind.COUNT and _INCREMENT.match(text, match.end()):
            continue
        if kind is Kind.COUNT:
            label = content(
                takewhile(_is_plain, read_words(text[match.end() : match.end() + _LABEL_REACH])[:2])
            )
            label = label or ({"people"} if before.endswith("for ") else set())
            label |= content(read_words(before)[-1:]) if written.isdigit() else set()
        elif kind is Kind.NAME:
            label = set(before.split()[-1:])
        else:
            label = content([word for word in read_words(before) if word.text != ":"][-3:])
        yield Value(kind, written, frozenset(_forms(kind, written)), frozenset(label))


def _is_plain(word: Word) -> bool:
    return role(word) is None


def number_form(number: float) -> str:
    """One spelling for 1200, "1,200.00" and -1200: a refund is often stored as a negative."""
    return f"{abs(number):.2f}".rstrip("0").rstrip(".")


def _forms(kind: Kind, text: str) -> set[str]:
    lowered = text.lower()
    numbers = [float(number.replace(",", "")) for number in re.findall(_NUMBER, text)]
    match kind:
        case Kind.AMOUNT:
            return {number_form(numbers[0]), number_form(numbers[0] * 100)}  # Many APIs count in cents.
        case Kind.COUNT:
            return {number_form(numbers[0] if numbers else _SPELLED.get(lowered, 0))}
        case Kind.TIME:
            hour, minute = int(numbers[0]), int(numbers[1]) if numbers[1:] else 30 * ("半" in text)
            halves = [0] if "a" in lowered else [12] if "p" in lowered or hour > 12 else [0, 12]
            return {f"{hour % 12 + half}:{minute:02}" for half in halves}
        case Kind.DATE:
            named = next((n for n, month in enumerate(_MONTHS, 1) if month in lowered), None)
            return {f"{named or int(numbers[-2])}/{int(numbers[-1])}"}
        case Kind.WEEKDAY:
            return {_HAN_WEEKDAYS.get(text[-1], lowered)}
        case Kind.REFERENCE if re.fullmatch(r"\d+\.\d+", text):
            return {lowered, number_form(float(text))}
        case _:
            return {lowered}


def weekday_of(text: str) -> str | None:
    """The day of the week of an ISO date."""
    try:
        return _WEEKDAYS[date.fromisoformat(text[:10]).weekday()] if text[4:5] == "-" else None
    except ValueError:
        return None
