"""Builds the assistant that `--world` or `--app` names, or else the one that keeps to-dos."""

import importlib
import inspect
import logging
import sys
import traceback
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keptword.actions.definition import Action
from keptword.assistant import Assistant, arguments_of, desk_of
from keptword.cli.output import show, show_note
from keptword.desk import Desk
from keptword.errors import InputError, KeptwordError, did_you_mean
from keptword.files import home_path, is_file
from keptword.settings import Settings, load_settings, settings_file
from keptword.turns.toolkit import Repertoire, Toolkit
from keptword.wiring import wire
from keptword.world.files import read_world
from keptword.world.game import game_of
from keptword.world.model import World


@dataclass(frozen=True, slots=True)
class Product:
    desk: Desk
    name: str
    """Begins the ids of its conversations."""
    world: World | None = None


def open_product(
    world_name: str | None, app: str | None, *, mcp: bool = True, **flags: str | None
) -> Product:
    """`flags` are arguments of Assistant. They beat those that an app was made with.

    With `mcp`, anything but a world also gets the tools of the servers in keptword.toml.
    """
    if world_name is not None and app is not None:
        raise InputError("give --world or --app, not both")
    if world_name is None and app is None:
        return _todo_product(mcp, **flags)
    settings, world = load_settings(), None
    arguments: dict[str, Any]
    if world_name is not None:
        world, warnings = read_world(world_name, settings.limits.files)
        for warning in warnings:
            show(str(warning), stderr=True)
        arguments, name = {"actions": game_of(world)}, Path(world_name).stem
    else:
        assert app is not None
        arguments, name = _app_arguments(app), Path(app.rpartition(":")[0]).name.removesuffix(".py")
        own = arguments["actions"]
        arguments["actions"] = [
            *(own if isinstance(own, list | tuple) else [own]),
            *mcp_toolkits(settings, mcp),
        ]
    arguments |= {flag: value for flag, value in flags.items() if value is not None}
    arguments["store"] = arguments.get("store") or settings.store_or_default
    return Product(desk_of(Assistant(**arguments)), name[:100], world)


def mcp_toolkits(settings: Settings, wanted: bool) -> Sequence[Toolkit]:
    if not (wanted and settings.mcp):
        return ()
    from keptword.mcp.configured import configured_servers

    logging.getLogger("mcp").addHandler(logging.NullHandler())  # or the SDK's tracebacks reach the terminal
    show_note(f"MCP servers from {settings_file()}: {', '.join(settings.mcp)}")
    return configured_servers(settings)


def _todo_product(mcp: bool, language: str | None = None, **flags: str | None) -> Product:
    from keptword.todos import Todos

    settings = load_settings(lang=language, **flags)
    wiring = wire(settings, settings.store_or_default)
    toolkits = [Todos(wiring).toolkit, *mcp_toolkits(settings, mcp)]
    return Product(Desk(wiring, Repertoire(toolkits, instructions="")), "chat")


def _app_arguments(app: str) -> dict[str, Any]:
    module_name, _, name = app.rpartition(":")
    if not (module_name and name):
        raise InputError(f'--app takes MODULE:NAME, such as shop:bot, and "{app}" is not of that form')
    folder, file = Path.cwd(), None
    if module_name.endswith(".py"):
        file = home_path(module_name)
        if not is_file(file):
            raise InputError("no such file", file=file)
        folder, module_name = file.absolute().parent, file.stem
    sys.path.insert(0, str(folder))
    try:
        module = importlib.import_module(module_name)
        if file and not (
            is_file(loaded := getattr(module, "__file__", None) or "") and file.samefile(loaded)
        ):
            raise InputError(f'another module is called "{module_name}" already. Rename the file.', file=file)
        if not hasattr(module, name):
            raise InputError(f'the module {module_name} has no "{name}".{did_you_mean(name, vars(module))}')
        found = getattr(module, name)
        found = found() if inspect.isfunction(found) else found
    except KeptwordError:
        raise
    except Exception as error:
        raise _import_error(app, error) from None
    if isinstance(found, Assistant):
        return arguments_of(found)
    if not isinstance(found, Toolkit | Action | list | tuple):
        raise InputError(
            f"{app} is a {type(found).__name__}, not an Assistant, a Toolkit or a list of actions"
        )
    return {"actions": found}


def _import_error(app: str, error: Exception) -> InputError:
    if isinstance(error, SyntaxError):
        return InputError(f"cannot load {app}: {error.msg}", file=error.filename, line=error.lineno)
    frames = traceback.extract_tb(error.__traceback__)[1:]
    frame = next((f for f in reversed(frames) if "importlib" not in f.filename), None)
    place: dict[str, Any] = {"file": frame.filename, "line": frame.lineno} if frame else {}
    return InputError(f"cannot load {app}: {type(error).__name__}: {error}", **place)
