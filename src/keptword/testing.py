"""Stand-ins for tests: a model that says what it is told to, and a clock that stands still."""

import inspect
import json
import re
import threading
from collections.abc import Callable, Iterable, Mapping
from datetime import UTC, datetime, timedelta
from typing import Any

from keptword.errors import ModelError
from keptword.models.provider import OnText, Reply, Request

__all__ = ["FakeClock", "Request", "ScriptedModel"]

Said = str | Mapping[str, Any] | Exception
Script = Iterable[Said] | Callable[[Request], Any]


class ScriptedModel:
    """A model with one keyword for each call name, such as `plan=` and `narrate=`.

    Each holds a list of replies, or a function of the request, plain or async. A reply is text, or a
    dict that is sent as JSON. An exception, given or raised, fails the call as a broken server would,
    and so does running out of replies. A failed `assert` in a function fails the test.
    """

    def __init__(self, **scripts: Script) -> None:
        self._scripts = {
            name: script
            if callable(script)
            else iter([script] if isinstance(script, str | Mapping) else script)
            for name, script in scripts.items()
        }
        self._lock = threading.Lock()
        self.requests: list[Request] = []
        """Every request so far, oldest first."""

    async def prepare(self) -> None:
        pass

    async def close(self) -> None:
        pass

    async def complete(self, request: Request, reply: Reply, on_text: OnText | None) -> None:
        self.requests.append(request)
        try:
            said = self._next(request)
            said = await said if inspect.isawaitable(said) else said
            if isinstance(said, Exception):
                raise said
        except (AssertionError, ModelError):
            raise
        except Exception as error:
            raise ModelError(f"the scripted model failed: {error!r}") from error
        reply.text = said if isinstance(said, str) else json.dumps(said, ensure_ascii=False)
        for word in re.findall(r"\s*\S+|\s+", reply.text) if on_text else ():
            on_text(word)  # type: ignore[misc]

    def _next(self, request: Request) -> Any:
        script = self._scripts.get(request.name, iter(()))
        if callable(script):
            return script(request)
        with self._lock:
            return next(script, ModelError(f'the scripted model has no reply left for "{request.name}"'))


class FakeClock:
    """Pass it as `clock=`. A time without a zone is UTC."""

    def __init__(self, now: datetime | str = "2027-01-04T09:00:00") -> None:
        self.set(now)

    def __call__(self) -> datetime:
        return self._now

    def set(self, now: datetime | str) -> None:
        time = datetime.fromisoformat(now) if isinstance(now, str) else now
        self._now = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)

    def advance(self, by: timedelta = timedelta(), **units: float) -> None:
        """Move on by a timedelta, or by its keywords: `advance(days=1)`."""
        self._now += by + timedelta(**units)
