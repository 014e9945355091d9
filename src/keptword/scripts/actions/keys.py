"""The parts of configs that several actions share."""

import re
from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    AliasChoices,
    AliasGenerator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    model_validator,
)
from pydantic.alias_generators import to_camel

from keptword.jsonable import to_jsonable
from keptword.scripts.patterns import compile_pattern
from keptword.yaml_file import Located, YamlMap

KEY_NAMES = (
    *("get", "set", "value", "define", "type", "choices", "variable", "operator"),
    *("understanding_threshold", "has_questions", "min_rounds", "custom_conditions"),
)
"""Those below the top of a config, for hints."""

_TYPE_NAMES = {
    "string": "text",
    "integer": "number",
    "int": "number",
    "float": "number",
    "bool": "boolean",
    **dict.fromkeys(("list", "array", "object", "json", "any")),
}


class Keys(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        coerce_numbers_to_str=True,
        use_attribute_docstrings=True,
        defer_build=True,
        alias_generator=AliasGenerator(validation_alias=lambda name: AliasChoices(name, to_camel(name))),
    )

    @model_validator(mode="before")
    @classmethod
    def _without_empty_keys(cls, given: Any) -> Any:
        return {k: v for k, v in given.items() if v is not None} if isinstance(given, dict) else given


def _as_written(holder: Any, key: Any) -> str:
    text = holder.text(key) if isinstance(holder, Located) else holder[key]
    if not isinstance(text, str):
        raise ValueError('each choice is text, or a key with its text, as in "- A: yes"')
    return text


def _choices(given: Any) -> dict[str, str]:
    if isinstance(given, Mapping):
        return {key: _as_written(given, key) for key in given}
    if not isinstance(given, list):
        raise ValueError('"choices" must be a list, as in [low, high]')
    choices: dict[str, str] = {}
    for index, item in enumerate(given):
        new = _choices(item) if isinstance(item, Mapping) else dict.fromkeys([_as_written(given, index)], "")
        for key, text in new.items():
            if key in choices:
                raise ValueError(f'the choice "{key}" is given twice')
            choices[key] = text or key
    return choices


def _value(given: Any) -> Any:
    if isinstance(given, YamlMap) and len(given) == 1 and None in given.values():  # {name}, without quotes
        return f"{{{{{next(iter(given))}}}}}"
    return to_jsonable(given)


def _name(given: str) -> str:
    return re.sub(r"^\$?\{+\s*|\s*\}+$", "", given.strip())


def _pattern(given: str) -> str:
    compile_pattern(given)
    return given


def _listed(given: Any) -> Any:
    return [item for item in given if item is not None] if isinstance(given, list) else [given]


Listed = BeforeValidator(_listed)
"""One entry that stands alone counts as a list."""
Name = Annotated[str, AfterValidator(_name)]
Names = Annotated[tuple[Name, ...], Listed]
Value = Annotated[Any, BeforeValidator(_value)]
Choices = Annotated[dict[str, str], BeforeValidator(_choices, list[Any] | dict[str, Any])]
Pattern = Annotated[str, AfterValidator(_pattern)]
Rounds = Annotated[int, Field(ge=1)]
ValueType = Literal["text", "number", "boolean", "date"]


class Output(Keys):
    """A variable to get, or one to set."""

    get: Name = ""
    """The variable to fill."""
    define: str = ""
    """What belongs in it, in words."""
    type: Annotated[ValueType | None, BeforeValidator(lambda name: _TYPE_NAMES.get(str(name), name))] = None
    choices: Choices = {}
    """The values that it may have."""
    set: Name = ""
    """The variable that gets `value`."""
    value: Value = None

    @model_validator(mode="before")
    @classmethod
    def _from_a_name(cls, given: Any) -> Any:
        return {"get": given} if isinstance(given, str) else given

    @model_validator(mode="after")
    def _names_a_variable(self) -> Self:
        if not (self.get or self.set):
            raise ValueError('this entry needs "get" or "set", with the name of a variable')
        return self

    @property
    def name(self) -> str:
        return self.set or self.get

    @property
    def is_wanted(self) -> bool:
        """Its value must be found out. A `set` with nothing but a definition is meant that way too."""
        return not self.set or (self.value is None and not self.get and bool(self.define))


Outputs = Annotated[tuple[Output, ...], Listed]


def names_set_by(outputs: Iterable[Output], tolist: str = "") -> list[str]:
    listed = [tolist] if tolist else []
    return listed + [output.name for output in outputs if not (tolist and output.is_wanted)]
