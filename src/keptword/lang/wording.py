"""The sentences that code says, one file for each language."""

import functools
import re
import tomllib
from collections.abc import Iterable
from pathlib import Path

from keptword.errors import InputError

DEFAULT_LANGUAGE = "en"

_FOLDER = Path(__file__).parent


class Phrasebook:
    """The phrases in `LANGUAGE/PART.toml`. Those that it lacks are said in English."""

    def __init__(self, language: str, part: str) -> None:
        self.language = language
        self._phrases: dict[str, str] = {}
        for file in (_FOLDER / code / f"{part}.toml" for code in (DEFAULT_LANGUAGE, language)):
            if file.is_file():
                self._phrases |= tomllib.loads(file.read_text(encoding="utf-8"))

    def __contains__(self, key: str) -> bool:
        return key in self._phrases

    def __call__(self, key: str, /, **values: object) -> str:
        return self._phrases[key].format_map(values) if values else self._phrases[key]

    def join(self, sentences: Iterable[str]) -> str:
        return self._phrases["space"].join(filter(None, sentences))


@functools.cache
def phrasebook(language: str, part: str = "turns") -> Phrasebook:
    return Phrasebook(language, part)


@functools.cache
def languages() -> tuple[str, ...]:
    return tuple(sorted(file.parent.name for file in _FOLDER.glob("*/turns.toml")))


def language_code(name: str) -> str:
    """`zh` for `zh`, `zh-CN` or `zh_CN.UTF-8`."""
    code = re.split(r"[-_.]", name.strip().lower())[0]
    if code not in languages():
        raise InputError(
            f'there are no receipts in the language "{name}". Choose from: {", ".join(languages())}'
        )
    return code


@functools.cache
def _words() -> dict[str, re.Pattern[str]]:
    return {code: re.compile(phrasebook(code)("word")) for code in languages()}


def detect_language(text: str, *, at_least: int = 1) -> str | None:
    """The language whose script most of the words are in. None if it has too few words."""
    counts = {code: len(word.findall(text)) for code, word in _words().items()}
    best = max(counts, key=lambda code: (counts[code], code != DEFAULT_LANGUAGE))
    return best if counts[best] >= at_least else None
