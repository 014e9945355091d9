"""Holds a small model's values to the person's words, since it copies from its examples and guesses."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

from keptword.scripts.answers.speech import agrees, statements, tells_nothing, yes_or_no
from keptword.scripts.answers.wanted import Wanted
from keptword.scripts.values import as_number, as_text, folded
from keptword.turns.mentions import mentions

_WORD = re.compile(r"[\u3400-\u9fff]|\d+|[^\W\d_\u3400-\u9fff]+")
_STEM = 5
_SHARE_OF_WORDS = 0.7
_FILLERS = frozenset(
    _WORD.findall(
        "a an the of to in on at for from by with and or is are be it its this that their they them i my me "
        "you your what which whether if name type flag boolean true false one indicating st nd rd th 的 了"
    )
)
_NUMERAL = (
    r"\d|[零一二两三四五六七八九十百千万半几]|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven"
    r"|twelve|\w+teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|half|dozen|couple|few|several"
    r"|none|an? (?:hour|day|week|month|year))\b"
)
_CALENDAR = (
    r"day|tomorrow|night|week|month|year|morning|noon|evening|\bnow\b|[今明昨后周月年晚早午]|星期"
    r"|\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|spring|summer|autumn|fall|winter|first|second|third)"
)
# What a definition asks for, and what such a value must hold.
_FORMS = [
    (
        re.compile(
            r"^(?:the )?(?:number|amount|hours|minutes|years|age)\b|how (?:many|much)|年龄|[天次人]数|分钟"
        ),
        _NUMERAL,
    ),
    (re.compile(r"^(?:\w+ ){0,2}(?:date|time)\b|日期"), f"{_NUMERAL}|{_CALENDAR}"),
]


def grounded(
    values: Mapping[str, Any], wanted: Sequence[Wanted], question: str, answer: str, known: Mapping[str, Any]
) -> dict[str, Any]:
    """The values that the answer supports. One that was given to two variables stays with the likelier."""
    if tells_nothing(answer):
        return {}
    kept = [
        one for one in wanted if one.name in values and is_supported(values[one.name], one, question, answer)
    ]
    kept.sort(key=lambda one: (one.name in known, -_relevance(one, question), -_relevance(one, answer)))
    found = {name: value for name, value in known.items() if name not in {one.name for one in wanted}}
    rest = folded(answer)
    for value in found.values():
        rest = rest.replace(folded(as_text(value)), "", 1)
    for one in kept:
        value = values[one.name]
        text = folded(as_text(value))
        is_taken = any(text == folded(as_text(other)) for other in found.values()) and text not in rest
        if isinstance(value, bool) or not is_taken:
            found[one.name], rest = value, rest.replace(text, "", 1)
    return {one.name: found[one.name] for one in wanted if one.name in found}


def is_supported(value: Any, wanted: Wanted, question: str, answer: str) -> bool:
    """It is in the answer, or it is in a question that the answer agrees to."""
    told, text = statements(answer), folded(as_text(value))
    if isinstance(value, bool):
        is_replied_to = agrees(answer) or yes_or_no(answer) is not None or re.match(r"no\b|不", told)
        is_asked = wanted.type == "boolean" or _relevance(wanted, question) > 0
        return _relevance(wanted, told, by_name=True) > 0 or bool(is_asked and is_replied_to)
    if wanted.type == "date":
        return bool(re.search(_FORMS[1][1], told)) or agrees(answer)
    if wanted.choices:
        return _is_in(wanted.choices[value], told) or folded(value) == told.strip(".!。 ")
    if wanted.options and not _is_listed(text, wanted.options):
        return False
    about = folded(wanted.define or wanted.name)
    if any(asks.search(about) and not re.search(form, text) for asks, form in _FORMS):
        return False
    if not set(_stems(text)) - set(_stems(f"{wanted.name} {'' if wanted.options else wanted.define}")):
        return as_number(value) is not None and _is_in(text, told)
    return _is_in(text, told) or (agrees(answer) and _is_in(text, folded(question)))


def is_about(wanted: Wanted, text: str) -> bool:
    return _relevance(wanted, text) > 0


def _is_listed(text: str, options: Sequence[str]) -> bool:
    return any(_is_in(option, text) for option in options)


def _is_in(value: str, text: str) -> bool:
    if (number := as_number(value)) is not None:
        return mentions(text, number, ())
    stems, known = _stems(value), set(_stems(text))
    numbers_are_there = all(mentions(text, int(stem), ()) for stem in stems if stem.isdecimal())
    shared = sum(stem in known or stem.isdecimal() for stem in stems)
    return numbers_are_there and bool(stems) and shared >= _SHARE_OF_WORDS * len(stems)


def _relevance(wanted: Wanted, text: str, *, by_name: bool = False) -> int:
    """How many of the words that describe a variable are in a text."""
    own = _stems(wanted.name)
    about = own[:1] if by_name else [*own, *_stems(wanted.define.partition("(")[0])]
    return len(set(about) & set(_stems(text)))


def _stems(text: str) -> list[str]:
    words = (word for word in _WORD.findall(folded(text)) if word not in _FILLERS)
    return [word[:20] if word.isdecimal() else word.removesuffix("s")[:_STEM] or word for word in words]
