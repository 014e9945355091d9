"""Reads one action, in any of the ways that authors write them."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, ValidationError

from keptword.errors import InputError
from keptword.scripts.actions.base import BaseAction, action_types, config_type, find_action
from keptword.scripts.actions.built_in import BuiltIn
from keptword.scripts.actions.keys import KEY_NAMES
from keptword.scripts.conditions import Condition
from keptword.scripts.loading.reader import Reader, copy_entry, describe_problem, place_at, snake_case
from keptword.scripts.structure import Jump
from keptword.yaml_file import Located, Place, YamlMap

OTHER_NAMES = {"think": "ai_think", "call": "use_skill"}
NOT_RUN = ("show_form", "show_pic", "ai_form")
"""HeartRule's actions for a screen of its own."""
STEP_KEYS = ("action_id", "id", "condition", "goto", "description")


@dataclass(frozen=True, slots=True)
class ReadStep:
    id: str
    place: Place
    action: type[BaseAction[Any]]
    config: Any
    keys: YamlMap
    """What the config was made from, with the places."""
    condition: Condition | None
    jumps: list[tuple[Jump, Place]]


def read_step(given: YamlMap, read: Reader) -> ReadStep | None:
    """None if it will not be run."""
    if not given:
        read.error(given.place, 'this action is empty. Write one like "- say: Hello."')
        return None
    type_key = next((k for name in ("action_type", "type") for k in given if snake_case(k) == name), None)
    first = "goto" if "goto" in given and given.keys() <= set(STEP_KEYS) else next(iter(given))
    head = type_key or next((key for key in given if _is_action(key)), first)
    name = read.text(given, head).strip() if type_key else head
    if (action := _find(name, given.place_of(head) if type_key else given.key_places[head], read)) is None:
        return None

    fields = config_type(action).model_fields
    keys = _gather(given, head, read, expects_config=head == "action_type")
    if type_key is None:
        _add_main_key(given, head, keys, action, read)
    own = YamlMap(given.place)
    for key in [key for key in STEP_KEYS if key in keys and key not in fields]:
        copy_entry(keys, key, own, key)
        del keys[key]
    if action.action_type == "goto" and (to := next((k for k in ("to", "target") if k in keys), None)):
        copy_entry(keys, to, own, "goto")
        del keys[to]
    jumps, condition = _jumps(own, read), read.condition(own, "condition")
    if action.action_type == "goto" and not jumps:
        read.error(given.place, 'goto needs the id of an action, a topic or a phase: "- goto: closing"')
    if (config := _config(action, keys, read)) is None:
        return None
    if type_key is None and action.action_type == "ai_say":  # its text is an instruction, not to be shown
        config = config.model_copy(update={"instruction": True})
    return ReadStep(read.text(own, "action_id", "id"), given.place, action, config, keys, condition, jumps)


def _is_action(key: str) -> bool:
    return key != "goto" and (key in OTHER_NAMES or key in action_types())


def _find(name: str, place: Place, read: Reader) -> type[BaseAction[Any]] | None:
    try:
        action = find_action(OTHER_NAMES.get(name, name))
    except InputError as problem:
        read.error(place, problem.message)
        return None
    if action is None and name in NOT_RUN:
        read.warn(place, f'"{name}" is not supported, so this step is skipped. Use "say" or "ai_ask".')
    elif action is None and snake_case(name) in ("", "config", "content", *STEP_KEYS):
        read.error(place, 'this action has no type. Add one, such as "action_type: ai_say".')
    elif action is None:
        hint = read.hint(name, action_types()) or f" The types are: {', '.join(sorted(action_types()))}."
        read.error(place, f'unknown action type "{name}".{hint}')
    return action


def _gather(given: YamlMap, head: str, read: Reader, *, expects_config: bool) -> YamlMap:
    """The keys on the action and those under its `config`, which win, under their snake_case names."""
    keys, config = YamlMap(given.place), given.get("config")
    if config is not None and not isinstance(config, YamlMap):
        read.error(given.place_of("config"), '"config" must hold keys, such as "content: Hello."')
    for holder in (given, config) if isinstance(config, YamlMap) else (given,):
        for key in holder:
            if holder[key] is None or (holder is given and key in (head, "config")):
                continue
            name, place = snake_case(key), holder.key_places[key]
            if name in keys:
                read.warn(keys.key_places[name], f'"{name}" is ignored, since line {place.line} gives it too')
            elif name != key:
                read.advise(place, f'"{key}" is an old key. Write "{name}".')
            elif holder is given and expects_config and "config" in given and name not in STEP_KEYS:
                read.advise(place, f'"{key}" stands outside "config". Move it there.')
            copy_entry(holder, key, keys, name)
    return keys


def _add_main_key(
    given: YamlMap, head: str, keys: YamlMap, action: type[BaseAction[Any]], read: Reader
) -> None:
    """In `- ai_ask: TEXT`, the text is the value of the config's first key."""
    fields, value = config_type(action).model_fields, given[head]
    main = "to" if action.action_type == "goto" else next(iter(fields), None)
    if isinstance(value, YamlMap) and all(snake_case(key) in fields for key in value):
        for key in value:
            copy_entry(value, key, keys, snake_case(key))
    elif value is not None and main is None:
        read.warn(given.place_of(head), f"{head} takes no value, so this one is ignored")
    elif value is not None and main is not None:
        copy_entry(given, head, keys, main)


def _config(action: type[BaseAction[Any]], keys: YamlMap, read: Reader) -> BaseModel | None:
    kind, owner, errors = config_type(action), action.action_type, len(read.findings)
    _rename(keys, action.older_keys if issubclass(action, BuiltIn) else {}, read)
    values: dict[str, Any] = dict(keys)
    for key in (key for key in keys if key in kind.model_fields):
        if kind.model_fields[key].annotation in (str, str | None):
            values[key] = read.text(keys, key)
        if key != "pattern":
            read.scan(keys, key)
    if any(finding.severity == "error" for finding in read.findings[errors:]):
        return None
    try:
        return kind.model_validate(
            values, extra=None if kind.model_config.get("extra") == "allow" else "forbid"
        )
    except ValidationError as error:
        problems = error.errors()
    for problem in problems:
        path = problem["loc"]
        if problem["type"] == "extra_forbidden":
            known = kind.model_fields if len(path) == 1 else KEY_NAMES
            read.unknown_key(place_at(keys, path, of_key=True), str(path[-1]), owner, known)
        else:
            read.error(place_at(keys, path), describe_problem(problem, owner))
    if any(problem["type"] != "extra_forbidden" for problem in problems):
        return None
    try:
        return kind.model_validate(values, extra="ignore")
    except ValidationError as error:  # a rule about the whole, which is tried only once the keys are right
        read.error(place_at(keys, error.errors()[0]["loc"]), describe_problem(error.errors()[0], owner))
        return None


def _rename(keys: YamlMap, older_keys: Mapping[str, str], read: Reader) -> None:
    for old, new in older_keys.items():
        if old not in keys:
            continue
        if new in keys:
            line = keys.key_places[new].line
            read.warn(keys.key_places[old], f'"{old}" is ignored, since line {line} gives the {new}')
        else:
            read.advise(keys.key_places[old], f'"{old}" is an old key. Write "{new}".')
            copy_entry(keys, old, keys, new)
        del keys[old]


def _jumps(own: YamlMap, read: Reader) -> list[tuple[Jump, Place]]:
    if not isinstance(own.get("goto"), Located):
        to = read.text(own, "goto")
        return [(Jump(to), own.place_of("goto"))] if to else []
    jumps = []
    for given in read.maps(own, "goto"):
        entry = read.keys(given, "goto", ("when", "to"))
        if to := read.text(entry, "to"):
            jumps.append((Jump(to, read.condition(entry, "when")), entry.place_of("to")))
        else:
            read.error(given.place, 'this goto needs "to", with the id of an action, a topic or a phase')
    return jumps
