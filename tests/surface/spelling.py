"""Types and defaults as text that is the same on every version of Python."""

from enum import Enum
from types import NoneType, UnionType
from typing import Annotated, Any, ForwardRef, Literal, Union, get_args, get_origin


def type_text(hint: Any) -> str:
    return " | ".join(sorted(_alternatives(hint)))


def _alternatives(hint: Any) -> set[str]:
    origin, args = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return _alternatives(args[0])
    if origin in (Union, UnionType):
        return set().union(*map(_alternatives, args))
    if origin is Literal:
        return set(map(value_text, args))
    if isinstance(hint, type) and issubclass(hint, Enum):
        return {value_text(member) for member in hint}
    if isinstance(hint, list):  # the parameters of a Callable
        return {f"[{', '.join(map(type_text, hint))}]"}
    if args:
        return {f"{origin.__name__}[{', '.join(map(type_text, args))}]"}
    if isinstance(hint, ForwardRef | str):
        return {getattr(hint, "__forward_arg__", hint)}
    if hint is None or hint is NoneType:
        return {"None"}
    return {"..." if hint is ... else getattr(hint, "__name__", str(hint))}


def value_text(value: Any) -> str:
    return repr(value.value if isinstance(value, Enum) else value)
