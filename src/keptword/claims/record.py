"""A call's arguments, output and error, taken apart so that a reply can be held against them."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from typing import Any

from keptword.claims.evidence import Call, Effect
from keptword.claims.profile import Profile
from keptword.claims.values import Kind, number_form, read_values, weekday_of
from keptword.claims.words import deeds_of, read_words, spaced, terms
from keptword.jsonable import to_jsonable

_MOST_FIELDS = 2_000
_MOST_CHARACTERS = 20_000  # Of one call, read word by word. A value is still looked for in all of it.
_NUMERAL = re.compile(r"[-$€£¥]{0,2}(\d{1,15}(?:,\d{3})*(?:\.\d+)?)")


@dataclass(frozen=True)
class Field:
    """One plain value, with the key that it stands under."""

    key: str
    text: str

    @cached_property
    def label(self) -> frozenset[str]:
        return _label_of(self.key)

    @cached_property
    def terms(self) -> set[str]:
        return terms(self.text[:_MOST_CHARACTERS])

    @cached_property
    def number(self) -> float | None:
        numeral = _NUMERAL.fullmatch(self.text)
        return float(numeral[1].replace(",", "")) if numeral else None

    @cached_property
    def forms(self) -> dict[Kind, set[str]]:
        """Its meanings, under each kind of value that it holds."""
        if self.number is not None:
            return {Kind.COUNT: {number_form(self.number), self.text}}
        found: dict[Kind, set[str]] = {}
        for value in read_values(re.sub(r"(?<=\d)T(?=\d\d:)", " ", self.text[:_MOST_CHARACTERS])):
            found.setdefault(value.kind, set()).update(value.forms)
        if weekday := weekday_of(self.text):
            found[Kind.WEEKDAY] = {weekday}
        return found


class Record:
    def __init__(self, call: Call, profile: Profile) -> None:
        self.call = call
        self.profile = profile

    @property
    def happened(self) -> bool:
        return self.call.effect is Effect.HAPPENED

    @cached_property
    def args(self) -> list[Field]:
        return list(islice(_fields(_plain(self.call.args)), _MOST_FIELDS))

    @cached_property
    def output(self) -> list[Field]:
        return list(_fields(_plain(self.call.output)))

    @cached_property
    def argument_terms(self) -> set[str]:
        return set().union(*(field.terms for field in self.args))

    @cached_property
    def reported(self) -> str:
        """What the action said: its error, and the values of its output."""
        return "\n".join([self.call.error, *(field.text for field in self.output)])

    @cached_property
    def reported_terms(self) -> set[str]:
        return terms(self.reported[:_MOST_CHARACTERS])

    @cached_property
    def reported_stems(self) -> set[str]:
        """With the keys that are true, since `"refunded": true` tells of a deed."""
        keys = {spaced(field.key) for field in self.output[:_MOST_FIELDS] if field.text == "True"}
        return {word.stem for word in read_words(" ".join([*keys, self.reported[:_MOST_CHARACTERS]]))}

    @cached_property
    def reported_deeds(self) -> set[str]:
        """What a status such as "shipped" says was done, in any word for it."""
        statuses = " ".join(field.text for field in self.output if field.key in ("status", "state"))
        deeds = {deed for word in read_words(statuses[:_MOST_CHARACTERS]) for deed in deeds_of(word)}
        return deeds | ({"send"} if "ship" in deeds else set())

    @cached_property
    def known_terms(self) -> set[str]:
        """Every word that belongs to this call."""
        labels = set().union(*(field.label for field in self.args))
        return self.argument_terms | self.reported_terms | self.profile.terms | labels

    @cached_property
    def text(self) -> str:
        return "\n".join([*(field.text for field in self.args), self.reported]).lower()

    @cached_property
    def forms(self) -> set[str]:
        fields = self.args + self.output[:_MOST_FIELDS]
        return {form for field in fields for forms in field.forms.values() for form in forms}

    def names_an_argument(self, said: set[str]) -> bool:
        """The words give one of its arguments, or most of a long one."""
        return any(2 * len(field.terms & said) > len(field.terms) for field in self.args)


@lru_cache(maxsize=1_000)
def _label_of(key: str) -> frozenset[str]:
    return frozenset(terms(spaced(key))).union(spaced(key).lower().split())


def _plain(value: object) -> Any:
    """Logs keep arguments and output as JSON inside a string."""
    if isinstance(value, str) and value.lstrip().startswith(("{", "[")):
        try:
            value = json.loads(value)
        except (ValueError, RecursionError):
            return value
    return to_jsonable(value)


def _fields(value: Any, key: str = "") -> Iterator[Field]:
    if isinstance(value, dict):
        for inner_key, item in value.items():
            yield from _fields(item, inner_key)
    elif isinstance(value, list):
        for item in value:
            yield from _fields(item, key)
    elif value is not None:
        yield Field(key, str(value))
