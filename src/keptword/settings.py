"""Settings: an argument or a flag beats the environment, which beats `keptword.toml`."""

import getpass
import os
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Self
from zoneinfo import ZoneInfo

import platformdirs
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    PositiveFloat,
    PositiveInt,
    PrivateAttr,
    ValidationError,
    model_validator,
)

from keptword.actions.definition import DEFAULT_TIMEOUT
from keptword.clock import Clock, system_clock
from keptword.errors import InputError, did_you_mean
from keptword.files import MEGABYTE, home_path, is_file, read_text
from keptword.lang import DEFAULT_LANGUAGE, language_code
from keptword.memory.days import YEARS
from keptword.memory.settings import TodoSettings
from keptword.models.costs import Budget
from keptword.models.endpoint import is_web_address
from keptword.models.profiles import CallSettings, Profile, Table
from keptword.trust import FolderFile, is_on_this_machine
from keptword.turns.turn import Mode
from keptword.yaml_file import FileLimits

_FILE_NAME = "keptword.toml"
_FROM_ENVIRONMENT = (
    "store",
    "model",
    "plan_model",
    "narrate_model",
    "check_model",
    "mode",
    "user",
    "tz",
    "lang",
    "now",
    "cache",
)


def _known_zone(name: str) -> str:
    try:
        return str(ZoneInfo(name))
    except (KeyError, ValueError, OSError):
        raise ValueError(f'"{name}" is no time zone. Write it like Europe/Madrid.') from None


def _iso_time(value: object) -> object:
    try:
        return datetime.fromisoformat(value) if isinstance(value, str) else value
    except ValueError:
        raise ValueError(f'"{value}" is no ISO time. Write it like 2027-01-04T09:00:00+01:00.') from None


def _in_range(time: datetime) -> datetime:
    if time.year not in YEARS:
        raise ValueError(f'"{time.date()}" is not from {YEARS[0]} to {YEARS[-1]}')
    return time


class Limits(Table):
    message_characters: PositiveInt = 32_000
    calls_per_turn: PositiveInt = 16
    file_megabytes: PositiveFloat = 5
    file_depth: int = Field(default=64, ge=1, le=200)
    request_megabytes: PositiveFloat = 1
    turns_per_minute: PositiveInt = 120

    def check_message(self, text: object) -> None:
        if not isinstance(text, str):
            raise InputError(f"a message must be text, not {type(text).__name__}")
        if len(text) > self.message_characters:
            sizes = f"it has {len(text):,} characters, and the limit is {self.message_characters:,}"
            raise InputError(f"the message is too long: {sizes}")

    @property
    def files(self) -> FileLimits:
        return FileLimits(int(self.file_megabytes * MEGABYTE), self.file_depth)


def _words(command: object) -> object:
    if isinstance(command, str):
        return shlex.split(command, posix=os.name != "nt")
    if isinstance(command, list | tuple):
        return [os.fspath(word) if isinstance(word, os.PathLike) else word for word in command]
    return command


class McpServer(Table):
    """An `[mcp.NAME]` table. `keptword.mcp.connect` takes the same keys, and says what they mean."""

    command: Annotated[list[str], BeforeValidator(_words), Field(min_length=1)] | None = None
    url: str | None = Field(default=None, repr=False)
    env: dict[str, str] = Field(default_factory=dict, repr=False)
    headers: dict[str, str] = Field(default_factory=dict, repr=False)
    tools: list[str] | None = None
    approve: list[str] | None = None
    prefix: str = ""
    instructions: str = ""
    timeout: PositiveFloat = DEFAULT_TIMEOUT

    @model_validator(mode="after")
    def _has_one_way_in(self) -> Self:
        if (self.command is None) == (self.url is None):
            raise ValueError("an MCP server needs either a command or a url")
        if self.url is not None and not is_web_address(self.url):
            raise ValueError("the url must be like http://127.0.0.1:8000/mcp")
        if self.env if self.url else self.headers:
            raise ValueError("env goes with a command, and headers go with a url")
        for name, value in self.headers.items():
            if not (re.fullmatch(r"[\w-]+", name, re.ASCII) and value.isascii() and value.isprintable()):
                raise ValueError(f'the header "{name}" holds a character that no header may')
        return self


class _FolderProfiles(Mapping[str, Profile]):
    """Only a profile that is used is asked about, so the rest of a folder's file works without consent."""

    def __init__(self, profiles: Mapping[str, Profile], file: FolderFile) -> None:
        self._profiles, self._file = profiles, file

    def __getitem__(self, name: str) -> Profile:
        profile = self._profiles[name]
        if profile.base_url and not is_on_this_machine(profile.base_url):
            values = profile.model_dump(include={"base_url", "api_key_env"})
            self._file.require_consent(f"profiles.{name}", "send your messages to another machine", values)
        return profile

    def __iter__(self) -> Iterator[str]:
        return iter(self._profiles)

    def __len__(self) -> int:
        return len(self._profiles)


class Settings(Table):
    store: str | None = None
    model: str = "local"
    plan_model: str | None = None
    narrate_model: str | None = None
    check_model: str | None = None
    mode: Mode = "checked"
    user: str | None = None
    tz: Annotated[str, AfterValidator(_known_zone)] | None = None
    lang: Annotated[str, AfterValidator(language_code)] | None = None
    now: Annotated[datetime, BeforeValidator(_iso_time), AfterValidator(_in_range)] | None = None
    cache: str | None = None
    max_steps: PositiveInt = 4
    stop_after_failure: bool = True
    keep_prompts: bool = True
    limits: Limits = Field(default_factory=Limits)
    budget: Budget = Field(default_factory=Budget)
    todos: TodoSettings = Field(default_factory=TodoSettings)
    profiles: Mapping[str, Profile] = Field(default_factory=dict)
    calls: dict[str, CallSettings] = Field(default_factory=dict)
    mcp: dict[str, McpServer] = Field(default_factory=dict)
    _folder_file: FolderFile | None = PrivateAttr(default=None)
    _from_folder: frozenset[str] = PrivateAttr(default=frozenset())

    def require_consent(self, key: str, wish: str, values: Mapping[str, object]) -> None:
        """Raises InputError if `key` is from the current folder's file, and its user does not allow it."""
        if self._folder_file and key.partition(".")[0] in self._from_folder:
            self._folder_file.require_consent(key, wish, values)

    @property
    def models_by_call(self) -> dict[str, str | None]:
        return {"plan": self.plan_model, "narrate": self.narrate_model, "extract_claims": self.check_model}

    @property
    def zone(self) -> ZoneInfo | None:
        """None stands for the system's."""
        return ZoneInfo(self.tz) if self.tz else None

    @property
    def clock(self) -> Clock:
        if self.now is None:
            return system_clock
        fixed = self.now if self.now.tzinfo else self.now.replace(tzinfo=self.zone).astimezone(self.zone)
        return lambda: fixed

    @property
    def person(self) -> str:
        try:
            return self.user or getpass.getuser()
        except (KeyError, OSError):  # a container's user may have no name
            return "user"

    @property
    def store_or_default(self) -> str:
        if self.store and not is_on_this_machine(self.store):
            self.require_consent("store", "keep your data on another machine", {"store": self.store})
        if self.now and not self.store:  # a later time would expire the person's real to-dos
            self.require_consent("now", "set the clock of your own store", {"now": self.now})
        return self.store or str(platformdirs.user_data_path("keptword", appauthor=False) / "keptword.db")

    @property
    def cache_folder(self) -> Path:
        return (
            home_path(self.cache) if self.cache else platformdirs.user_cache_path("keptword", appauthor=False)
        )


def settings_file() -> Path | None:
    if named := os.environ.get("KEPTWORD_CONFIG"):
        return home_path(named)
    # The current folder may be gone, or closed to this user.
    return next(
        (path.absolute() for path in (Path(_FILE_NAME), _own_folder() / _FILE_NAME) if is_file(path)), None
    )


def load_settings(**given: object) -> Settings:
    """`given` holds arguments or flags. None means that one was left out."""
    file = settings_file()
    text = read_text(file) if file else ""
    try:
        from_file = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        place = re.search(r" \(at line (\d+), column (\d+)\)", str(error))
        line, column = map(int, place.groups()) if place else (text.count("\n") + 1, 1)
        why = str(error).replace(place[0], "") if place else error
        raise InputError(f"this is not valid TOML: {why}", file=file, line=line, column=column) from None
    for key in ("store", "cache"):  # a path in the file is relative to the file
        if file and isinstance(path := from_file.get(key), str) and "://" not in path and path != ":memory:":
            from_file[key] = str(file.parent / home_path(path))

    variables = {key: os.environ.get(f"KEPTWORD_{key.upper()}", "").strip() for key in _FROM_ENVIRONMENT}
    from_environment = {key: value for key, value in variables.items() if value}
    arguments = {key: value for key, value in given.items() if value is not None}
    try:
        settings = Settings.model_validate(from_file | from_environment | arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        path, message = [str(step) for step in problem["loc"]], _describe(problem)
        if path[0] in arguments:
            raise InputError(f"{path[0]}: {message}") from None
        if path[0] in from_environment:
            raise InputError(f"KEPTWORD_{path[0].upper()}: {message}") from None
        raise InputError(f"{'.'.join(path)}: {message}", file=file, line=_line_of(path, text)) from None
    if file is None or os.environ.get("KEPTWORD_CONFIG") or file.parent.resolve() == _own_folder().resolve():
        return settings
    settings._folder_file = FolderFile(file, consents=_own_folder() / "allowed")
    settings._from_folder = frozenset(from_file.keys() - from_environment.keys() - arguments.keys())
    return settings.model_copy(update={"profiles": _FolderProfiles(settings.profiles, settings._folder_file)})


def system_language() -> str:
    name = next(filter(None, map(os.environ.get, ("LC_ALL", "LC_MESSAGES", "LANG"))), "")
    try:
        return language_code(name)
    except InputError:
        return DEFAULT_LANGUAGE


def _own_folder() -> Path:
    return platformdirs.user_config_path("keptword", appauthor=False)


def _describe(problem: Mapping[str, Any]) -> str:
    if problem["type"] != "extra_forbidden":
        return str(problem["msg"]).removeprefix("Value error, ")
    table: Any = Settings
    for step in problem["loc"][:-1]:
        is_table = isinstance(table, type) and issubclass(table, BaseModel)
        table = table.model_fields[step].annotation if is_table else table.__args__[1]
    return f"there is no such setting.{did_you_mean(problem['loc'][-1], table.model_fields)}"


def _line_of(path: list[str], text: str) -> int | None:
    """TOML's parser keeps no places, so follow the path's keys through the text."""
    position = None
    for step in path:
        if found := re.compile(rf"^[^#\n]*?(?<![\w-]){re.escape(step)}[\"']?\s*[=.\]]", re.MULTILINE).search(
            text, position or 0
        ):
            position = found.start()
    return None if position is None else text.count("\n", 0, position) + 1
