"""Finds the item that a person's words name. Every telling word must be in its title: none is a near miss."""

import re
import unicodedata
from collections.abc import Sequence

from keptword.lang import stem
from keptword.memory.vocabulary import text_key
from keptword.todos.records import ActionItem

_NUMBER = re.compile(r"(?:(?:number|item|task|no\.?) *|#|第)?([0-9]{1,4}|[一二三四五六七八九])[号项个件条]?")
_ORDINAL = re.compile(r"(?:the )?(first|second|third|fourth|fifth)(?: (?:one|item|task))?")
_ORDINALS, _HAN_DIGITS = ("first", "second", "third", "fourth", "fifth"), "一二三四五六七八九"

_WORD = re.compile(r"[\u3400-\u9fff]+|[^\W_\u3400-\u9fff]+")
_EMPTY_WORDS = (
    "a an the my your our that this those these some s to for of on in at with and about "
    "do did does doing done go went going have had one thing task item todo reminder"
)
_EMPTY = frozenset(_EMPTY_WORDS.split())
_EMPTY_HAN = re.compile("[那这][个件项条]|任务|待办|事情|[的了完过我你把去做]")


def number_in(wanted: str) -> int | None:
    """For "2", "#2", "the second one" or "第二个"."""
    words = text_key(wanted)
    if ordinal := _ORDINAL.fullmatch(words):
        return _ORDINALS.index(ordinal[1]) + 1
    if written := _NUMBER.fullmatch(words):
        return int(written[1]) if written[1].isdigit() else _HAN_DIGITS.index(written[1]) + 1
    return None


def items_named(wanted: str, items: Sequence[ActionItem]) -> list[ActionItem]:
    """A whole title beats a part of one. The caller refuses unless there is exactly one."""
    if whole := [item for item in items if text_key(item.title) == text_key(wanted)]:
        return whole
    parts = telling_parts(wanted)
    titles = [(item, telling_parts(item.title)) for item in items]
    holding = [(item, title) for item, title in titles if parts and all(_has(title, part) for part in parts)]
    return [item for item, title in holding if title == parts] or [item for item, _ in holding]


def telling_parts(text: str) -> list[str]:
    words = _WORD.findall(_EMPTY_HAN.sub(" ", unicodedata.normalize("NFKC", text).casefold()))
    return [word if _is_han(word) else stem(word) for word in words if word not in _EMPTY]


def _has(title: list[str], part: str) -> bool:
    """Chinese has no spaces, so there a part's characters need only come in order: 拉伸 in 做腰部拉伸."""
    if not _is_han(part):
        return part in title
    characters = iter("".join(title))
    return all(character in characters for character in part)


def _is_han(word: str) -> bool:
    return "\u3400" <= word[0] <= "\u9fff"
