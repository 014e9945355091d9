"""What really happened, read from mappings or from the runtime's own objects into plain values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache
from typing import Any

from keptword.claims.facts import Fact
from keptword.claims.outputs import parsed
from keptword.errors import InputError


class Effect(Enum):
    """Whether a call took effect."""

    HAPPENED = "succeeded"
    FAILED = "did not succeed"
    UNKNOWN = "may or may not have happened"
    PENDING = "is waiting for approval"


_EFFECTS = {
    "success": Effect.HAPPENED,
    "failure": Effect.FAILED,
    "unreachable": Effect.FAILED,
    "timeout": Effect.UNKNOWN,
    "cancelled": Effect.FAILED,
    "pending": Effect.PENDING,
}


@dataclass(frozen=True)
class Tool:
    """An action that the assistant could have called."""

    name: str
    description: str = ""
    read_only: bool | None = None  # None: its name decides.
    examples: tuple[str, ...] = ()
    done: str | None = None
    failed: str | None = None


@dataclass(frozen=True, eq=False)
class Call:
    """One result. Two calls that look alike are still two calls."""

    name: str
    args: Any
    status: str
    effect: Effect
    output: Any = None
    error: str = ""


@dataclass(frozen=True)
class Evidence:
    """Everything that a reply is held against."""

    calls: tuple[Call, ...] = ()
    tools: tuple[Tool, ...] = ()
    user: str = ""
    earlier: tuple[Call, ...] = ()
    facts: tuple[Fact, ...] = ()
    said: tuple[str, ...] = ()
    """The conversation's earlier system, user and assistant messages, oldest first."""

    @classmethod
    def of(
        cls,
        results: Iterable[object],
        *,
        actions: Iterable[object] = (),
        user: str = "",
        earlier: Iterable[object] = (),
        facts: Iterable[Fact] = (),
        said: Iterable[str] = (),
    ) -> "Evidence":
        """Read the arguments of `check`. An action that was called need not be declared."""
        calls = tuple(_read_call(result, f"results[{i}]") for i, result in _numbered(results, "results"))
        before = tuple(_read_call(result, f"earlier[{i}]") for i, result in _numbered(earlier, "earlier"))
        tools = {call.name: Tool(call.name) for call in calls + before}
        for i, action in _numbered(actions, "actions"):
            tool = _read_tool(action, f"actions[{i}]")
            tools[tool.name] = tool
        if not isinstance(user, str | None):
            raise InputError(f"user must be the text of the user's message, not {type(user).__name__}")
        known = tuple(_read_fact(fact, f"facts[{i}]") for i, fact in _numbered(facts, "facts"))
        return cls(calls, tuple(tools.values()), user or "", before, known, tuple(said))


def _numbered(items: Iterable[object], place: str) -> Iterable[tuple[int, object]]:
    if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
        raise InputError(f"{place} must be a list, not {type(items).__name__}")
    return enumerate(items)


def _get(record: object, key: str) -> Any:
    kind: Any = type(record)
    if _is_mapping(kind):
        return kind.get(record, key)
    return getattr(record, key, None)


@lru_cache(maxsize=64)
def _is_mapping(kind: type) -> bool:
    return issubclass(kind, Mapping)


def _read_name(record: object, place: str) -> str:
    # A turn's JSON keeps the name and the arguments under "metadata".
    name = _get(record, "name") or _get(_get(record, "metadata"), "name")
    if not isinstance(name, str):
        raise InputError(f'{place} needs a "name", as in {{"name": "cancel_order", ...}}')
    return name


def _read_call(result: object, place: str) -> Call:
    if isinstance(result, Call):
        return result
    name, status, metadata = _read_name(result, place), str(_get(result, "status")), _get(result, "metadata")
    if status not in _EFFECTS:
        found = "no status" if _get(result, "status") is None else f'the status "{status}"'
        raise InputError(f"{place} has {found}. Use one of: {', '.join(_EFFECTS)}")
    interrupted = status == "cancelled" and _get(metadata, "started")
    error = _get(result, "error")
    return Call(
        name=name,
        args=parsed(_get(result, "args") or _get(metadata, "args") or {}),
        status=status,
        effect=Effect.UNKNOWN if interrupted else _EFFECTS[status],
        output=_get(result, "output"),
        error=error if isinstance(error, str) else str(_get(error, "message") or ""),
    )


def _read_fact(fact: object, place: str) -> Fact:
    if not isinstance(fact, Fact):
        raise InputError(f"{place} must be a Fact, not {type(fact).__name__}")
    return fact


def _read_tool(action: object, place: str) -> Tool:
    read_only, done, failed = (_get(action, key) for key in ("read_only", "done", "failed"))
    if not isinstance(read_only, bool | None):
        raise InputError(f'{place}: "read_only" must be true or false, not {read_only!r}')
    examples = _get(action, "examples")
    return Tool(
        name=_read_name(action, place),
        description=str(_get(action, "description") or ""),
        read_only=read_only,
        examples=tuple(map(str, examples)) if isinstance(examples, list | tuple) else (),
        done=done if isinstance(done, str) else None,
        failed=failed if isinstance(failed, str) else None,
    )
