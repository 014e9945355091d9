"""Turns a key, or the words round a value, into terms that say what the value is."""

import re
from functools import cache, lru_cache

from keptword.lang.numbers import any_of, entries, words

_HAN = "\u3400-\u9fff"
_CAMEL_CASE = re.compile(r"(?<=[a-z])(?=[A-Z])")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|(?<!s)s|e)$")


def words_of(text: str) -> list[str]:
    """In lower case. Of Chinese, which has no spaces, only the words with a known meaning are found."""
    return _word().findall(_CAMEL_CASE.sub(" ", text).lower())


@lru_cache(maxsize=4096)
def terms(text: str) -> frozenset[str]:
    """The stems of the words that carry meaning, and the English terms that they stand for."""
    found = {stem(word) for word in words_of(text) if word not in words("fillers")}
    for _ in range(2):  # 余额 means "balance", which means "money".
        found |= {meaning for word in found for meaning in _meanings().get(word, ())}
    return frozenset(found)


def stem(word: str) -> str:
    """One form for "charge", "charges" and "charged"."""
    return _ENDING.sub("", word)


@cache
def cue(key: str, template: str = "{}") -> re.Pattern[str]:
    """A pattern for any whole word of a list in `numbers.toml`, in its place in the template."""
    return re.compile(template.replace("{}", whole(words(key))), re.IGNORECASE)


def whole(choices: frozenset[str]) -> str:
    """A pattern for any of the words, but not inside another."""
    spaced = {word for word in choices if word[0].isascii() and word[0].isalpha()}
    patterns = [rf"(?<![a-zà-ÿ]){any_of(spaced)}(?![a-zà-ÿ])"] if spaced else []
    return "(?:" + "|".join(patterns + ([any_of(choices - spaced)] if choices - spaced else [])) + ")"


@cache
def _meanings() -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for listed in entries("meanings"):
        for meaning, synonyms in listed.items():
            for word in synonyms.split():
                found.setdefault(stem(word), set()).add(stem(meaning))
    return found


@cache
def _word() -> re.Pattern[str]:
    return re.compile(rf"[^\W\d_{_HAN}]+|{any_of(w for w in _meanings() if not w[0].isascii())}")
