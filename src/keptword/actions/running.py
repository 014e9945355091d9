"""Starts a plain or an async function, and reports how it ends, even after nobody is waiting."""

import asyncio
import inspect
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from keptword.threads import in_thread

_tasks: set[asyncio.Task[None]] = set()  # a loop holds its tasks only weakly


@dataclass(frozen=True, slots=True)
class Ending:
    value: Any = None
    error: BaseException | None = None


class Run:
    """A plain function runs on a thread, and an async one on the caller's loop, where its clients live."""

    def __init__(self, function: Callable[..., Any], arguments: dict[str, Any]) -> None:
        self._start = time.monotonic()
        self._loop = asyncio.get_running_loop()
        self._task: asyncio.Task[None] | None = None
        self.ending: Future[Ending] = Future()
        self.ended: asyncio.Future[None] = self._loop.create_future()
        if inspect.iscoroutinefunction(function):
            self._await(lambda: function(**arguments))
        else:
            in_thread(lambda: self._call(function, arguments))

    @property
    def milliseconds(self) -> float:
        return round((time.monotonic() - self._start) * 1000, 3)

    def stop(self, *, after: float = 0) -> None:
        """Cancel an async function. Nothing can stop a plain one."""
        if self._task is not None:
            timer = self._loop.call_later(after, self._task.cancel)
            self._task.add_done_callback(lambda _: timer.cancel())

    def _call(self, function: Callable[..., Any], arguments: dict[str, Any]) -> None:
        try:
            value = function(**arguments)
            if inspect.isawaitable(value):  # an async function behind a plain decorator has not run yet
                self._loop.call_soon_threadsafe(self._await, lambda: value)
                return
            if inspect.isgenerator(value):
                value = list(value)
            ending = Ending(value)
        except BaseException as error:
            ending = Ending(error=error)
        self.ending.set_result(ending)
        with suppress(RuntimeError):  # the loop has closed
            self._loop.call_soon_threadsafe(self.ended.set_result, None)

    def _await(self, start: Callable[[], Awaitable[Any]]) -> None:
        async def run() -> None:
            try:
                ending = Ending(await start())
            except GeneratorExit:
                raise
            except BaseException as error:  # SystemExit too, which would stop the whole loop
                ending = Ending(error=error)
            self.ending.set_result(ending)
            self.ended.set_result(None)

        self._task = self._loop.create_task(run())
        _tasks.add(self._task)
        self._task.add_done_callback(_tasks.discard)
