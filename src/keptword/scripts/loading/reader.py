"""Takes values out of a script's YAML, and notes what is odd about them, with the place."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from keptword.errors import InputError, did_you_mean
from keptword.scripts.conditions import Condition, parse_condition
from keptword.scripts.templates import PLACEHOLDER, name_in
from keptword.yaml_file import Finding, Located, Place, YamlList, YamlMap

_CAPITAL = re.compile(r"(?<=[a-z0-9])[A-Z]")
_MOST_HINTS = 100


def snake_case(key: str) -> str:
    return _CAPITAL.sub(lambda capital: f"_{capital[0].lower()}", key)


def bare_placeholder(value: object) -> str | None:
    """The name in `{name}` without quotes, which YAML reads as a mapping."""
    if isinstance(value, YamlMap) and len(value) == 1:
        ((name, nothing),) = value.items()
        if nothing is None and value.key_places[name] != value.place:
            return name
    return None


@dataclass
class Reader:
    file: str
    findings: list[Finding] = field(default_factory=list)
    advice: list[Finding] = field(default_factory=list)
    """About what runs as the author meant, and so is for `lint` alone."""
    uses: list[tuple[str, Place]] = field(default_factory=list)
    """Each mention of a variable."""
    wording: list[str] = field(default_factory=list)
    _hints: int = 0

    def error(self, place: Place, message: str) -> None:
        self.findings.append(Finding(self.file, *place, "error", message))

    def warn(self, place: Place, message: str) -> None:
        self.findings.append(Finding(self.file, *place, "warning", message))

    def advise(self, place: Place, message: str) -> None:
        self.advice.append(Finding(self.file, *place, "warning", message))

    def hint(self, word: str, known: Collection[str]) -> str:
        """Each hint compares with every known word, so a file full of mistakes gets only so many."""
        self._hints += 1
        return did_you_mean(word, known) if self._hints <= _MOST_HINTS else ""

    def unknown_key(self, place: Place, key: str, owner: str, known: Collection[str]) -> None:
        hint = self.hint(key, known)
        self.warn(place, f'unknown key "{key}" in {owner}; it is ignored.{hint or " Remove it."}')

    def keys(self, given: YamlMap, owner: str, known: Collection[str]) -> YamlMap:
        """The known entries, under their snake_case names. Empty ones are left out."""
        kept = YamlMap(given.place)
        for key in given:
            if (name := snake_case(key)) not in known:
                self.unknown_key(given.key_places[key], key, owner, known)
                continue
            if name != key:
                self.advise(given.key_places[key], f'"{key}" is an old key. Write "{name}".')
            if given[key] is not None:
                copy_entry(given, key, kept, name)
        return kept

    def text(self, holder: YamlMap, *keys: str) -> str:
        """The text under the first of the keys that is there. A list is read as its lines."""
        key = next((key for key in keys if holder.get(key) is not None), None)
        if key is None:
            return ""
        value, text = holder[key], holder.text(key)
        if isinstance(value, YamlList) and all(lines := [value.text(index) for index in range(len(value))]):
            text = "\n".join(map(str, lines))
        if text is None and (name := bare_placeholder(value)):
            fix = f'Put it in quotes: {key}: "{{{{{name}}}}}"'
            self.error(holder.place_of(key), f"without quotes, YAML reads {{{name}}} as a mapping. {fix}")
        elif text is None:
            self.error(holder.place_of(key), f'"{key}" must be text. If it holds ": ", put it in quotes.')
        return text or ""

    def prose(self, holder: YamlMap, *keys: str) -> str:
        """Text that will be filled in. It only guides a model, so any shape will do."""
        key = next((key for key in keys if key in holder), None)
        if key is None:
            return ""
        self.scan(holder, key)
        value = holder[key]
        if isinstance(value, Located) and not bare_placeholder(value):
            return "\n".join(text for text, _ in _texts(holder, key))
        return self.text(holder, key)

    def maps(self, holder: YamlMap, key: str) -> Iterator[YamlMap]:
        """The mappings that are listed under a key. One that stands alone counts as a list of one."""
        value = holder.get(key)
        if isinstance(value, YamlMap):
            yield value
        elif isinstance(value, YamlList):
            for index, item in enumerate(value):
                if isinstance(item, YamlMap):
                    yield item
                elif item is not None:
                    self.error(
                        value.place_of(index), f'each of the "{key}" must have keys, as in "- key: value"'
                    )
        elif value is not None:
            self.error(holder.place_of(key), f'"{key}" must be a list, with "- " before each entry')

    def condition(self, holder: YamlMap, key: str) -> Condition | None:
        if not (text := self.text(holder, key).strip()):
            return None
        try:
            condition = parse_condition(text)
        except InputError as problem:
            fix = "Write it like \"{{age}} < 18 && {{plan}} == 'basic'\"."
            self.error(holder.place_of(key), f"this condition cannot be read: {problem.message}. {fix}")
            return None
        self.uses += [(name, holder.place_of(key)) for name in condition.names]
        self._check_braces(text, holder.place_of(key))
        return condition

    def scan(self, holder: Located, key: Any) -> None:
        """Note the placeholders in an entry, at any depth."""
        for text, place in _texts(holder, key):
            self.wording.append(PLACEHOLDER.sub("", text))
            self.uses += [(name_in(match), place) for match in PLACEHOLDER.finditer(text)]
            self._check_braces(text, place)

    def _check_braces(self, text: str, place: Place) -> None:
        if wide := re.search(r"｛+([^｛｝{}]{0,100})[｝}]|\{([^｛｝{}]{0,100})｝", text):
            name = (wide[1] or wide[2] or "name").strip()
            self.advise(place, f'the braces around "{name}" are full-width. Write {{{{{name}}}}}.')


def copy_entry(source: YamlMap, key: str, target: YamlMap, name: str) -> None:
    target[name] = source[key]
    target.key_places[name], target.places[name] = source.key_places[key], source.place_of(key)
    target.written.pop(name, None)
    if key in source.written:
        target.written[name] = source.written[key]


def place_at(keys: YamlMap, path: tuple[int | str, ...], *, of_key: bool = False) -> Place:
    """The place of what a Pydantic error's path leads to, or of the nearest thing above it."""
    holder: Any = keys
    place = keys.place
    for step in path:
        if not isinstance(holder, YamlMap | YamlList) or step not in holder.places:
            continue
        place = holder.key_places.get(step, holder.place_of(step)) if of_key else holder.place_of(step)
        holder = holder[step]  # type: ignore[index]
    return place


def describe_problem(problem: Mapping[str, Any], owner: str) -> str:
    key = next((step for step in reversed(problem["loc"]) if isinstance(step, str)), None)
    if problem["type"] == "missing":
        return f'{owner} needs "{key}"'
    message = str(problem["msg"])
    if message.startswith("Input should"):
        return f'"{key}" {message.removeprefix("Input ").partition(", unable")[0]}'
    return (
        message.removeprefix("Value error, ") if problem["type"] == "value_error" else f'"{key}": {message}'
    )


def _texts(holder: Any, key: Any) -> Iterator[tuple[str, Place]]:
    value = holder[key]
    if isinstance(value, str):
        yield value, holder.place_of(key)
    elif isinstance(value, YamlMap | YamlList):
        for inner in value if isinstance(value, YamlMap) else range(len(value)):
            yield from _texts(value, inner)
