"""Each command, with its arguments and flags."""

import inspect
from collections.abc import Iterator
from typing import Any

import typer

from keptword.cli.app import app
from tests.surface.spelling import type_text, value_text


def facts() -> Iterator[str]:
    return _command("keptword", typer.main.get_command(app))


def _command(label: str, command: Any) -> Iterator[str]:
    yield label
    arguments = [one for one in command.params if one.param_type_name == "argument"]
    for place, one in enumerate(arguments, 1):
        yield f"{label} argument {place}: {_takes(command, one)}"
    for one in command.params:
        if one not in arguments and not one.hidden:
            yield from (
                f"{label} {flag}: {_takes(command, one)}" for flag in [*one.opts, *one.secondary_opts]
            )
    for name, inner in getattr(command, "commands", {}).items():
        if not inner.hidden:
            yield from _command(f"{label} {name}", inner)


def _takes(command: Any, parameter: Any) -> str:
    """A `bool` is a switch, and a `list` may be repeated."""
    hint = inspect.signature(command.callback).parameters[parameter.name].annotation
    return type_text(hint) + (", required" if parameter.required else f" = {value_text(parameter.default)}")
