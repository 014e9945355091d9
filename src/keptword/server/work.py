"""Runs turns and rounds apart from the requests that ask for them, so a dropped client loses nothing."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response
from fastapi.responses import JSONResponse

from keptword.server.events import EVENT_STREAM, EventStream
from keptword.server.problems import Problem, is_expected

GRACE_SECONDS = 30
"""How long a server that is told to stop waits for what is running."""

_REFUSAL_SECONDS = 0.05

Send = Callable[[str, object], None]
"""Reports an event, by its name and its data."""
Job = Callable[[Send | None], Coroutine[Any, Any, dict[str, Any]]]

logger = logging.getLogger("keptword")


class Work:
    def __init__(self) -> None:
        self._tasks: set[asyncio.Task[dict[str, Any]]] = set()

    async def respond(self, request: Request, job: Job, outcome_event: str) -> Response:
        """Answer with the job's outcome or, to a client that accepts them, with its events and then that."""
        if EVENT_STREAM not in request.headers.get("accept", ""):
            return JSONResponse(await asyncio.shield(self._start(job(None))))
        stream = EventStream()
        task = self._start(job(stream.add))

        def conclude(_: object) -> None:
            if task.cancelled():
                pass  # with no last event, the client knows to come back for it
            elif isinstance(error := task.exception(), Exception):
                stream.add("error", Problem.of(error).model_dump())
            elif error is None:
                stream.add(outcome_event, task.result())
            stream.end()

        task.add_done_callback(conclude)
        await asyncio.wait([task], timeout=_REFUSAL_SECONDS)
        if task.done():
            task.result()  # a refusal can still have its own status, since no header has gone out
        return stream

    async def finish(self) -> None:
        """What takes longer than the grace is cancelled, and so is on record as interrupted."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=GRACE_SECONDS)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, coroutine: Coroutine[Any, Any, dict[str, Any]]) -> asyncio.Task[dict[str, Any]]:
        task = asyncio.create_task(coroutine)
        self._tasks.add(task)
        task.add_done_callback(self._end)
        return task

    def _end(self, task: asyncio.Task[dict[str, Any]]) -> None:
        self._tasks.discard(task)
        if not task.cancelled() and (error := task.exception()) and not is_expected(error):
            logger.error("A turn or a round broke off.", exc_info=error)
