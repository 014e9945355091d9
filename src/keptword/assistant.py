"""The facade: one object that takes messages and gives turns."""

import functools
import os
from collections.abc import AsyncIterator, Iterator
from typing import TYPE_CHECKING, Any, Self

from keptword import streams
from keptword.actions.ledger import list_results
from keptword.actions.results import ActionInput, ActionResult
from keptword.clock import Clock
from keptword.desk import DEFAULT_CONVERSATION, Desk
from keptword.errors import InputError
from keptword.models.calls import In, ModelCall, Out
from keptword.models.meter import Tab
from keptword.models.roster import ModelChoice
from keptword.settings import load_settings
from keptword.threads import wait_for
from keptword.turns.toolkit import Actions, Repertoire
from keptword.turns.turn import Event, Mode, Turn
from keptword.wiring import checked_id, wire

if TYPE_CHECKING:
    from keptword.scripts.library import Scripts
    from keptword.todos.library import Todos


class Assistant:
    """An assistant that acts, and says only what really happened.

    It can be shared by threads and by event loops. An argument that is left out comes from the
    environment or from `keptword.toml`; the store alone does not, and is then in memory.

    Args:
        model: "local", "openai:NAME", "ollama:NAME", "none", a profile's name, or a `ScriptedModel`.
        actions: Functions and toolkits that it may run.
        store: A SQLite file, or a `postgresql://` URL.
        mode: "checked" holds each sentence to the results, "strict" replies with receipts alone, and
            "unchecked" shows whatever the model wrote.
        instructions: Added to the prompts of Plan and Narrate.
        plan_model: A model for Plan alone.
        narrate_model: A model for Narrate alone.
        check_model: A model that reads the claims of each reply, as a second check.
        language: The language of receipts, where the message does not show it.
        max_steps: How often Plan may be asked in one turn.
        stop_after_failure: Cancel a turn's later changes once one has not succeeded.
        clock: Gives the time of day.
    """

    def __init__(
        self,
        model: ModelChoice | None = None,
        *,
        actions: Actions = (),
        store: str | os.PathLike[str] | None = None,
        mode: Mode | None = None,
        instructions: str = "",
        plan_model: ModelChoice | None = None,
        narrate_model: ModelChoice | None = None,
        check_model: ModelChoice | None = None,
        language: str | None = None,
        max_steps: int | None = None,
        stop_after_failure: bool | None = None,
        clock: Clock | None = None,
    ) -> None:
        self._arguments = {name: value for name, value in locals().items() if name != "self"}
        if store == "":  # as from a variable that was never set
            raise InputError("store is empty. Name a file, or leave it out for a store in memory.")
        settings = load_settings(
            mode=mode, lang=language, max_steps=max_steps, stop_after_failure=stop_after_failure
        )
        repertoire = Repertoire(actions, instructions)
        self._arguments["actions"] = repertoire.members  # an iterator can be read only once
        by_call = {"plan": plan_model, "narrate": narrate_model, "extract_claims": check_model}
        self._wiring = wire(settings, store, model, by_call, clock)
        self._desk = Desk(self._wiring, repertoire)

    def ask(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> Turn:
        """Take one turn. Sent again with the same `request_id`, it is not run again."""
        return wait_for(lambda: self._desk.ask(text, conversation, user, request_id))

    async def ask_async(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> Turn:
        return await self._desk.ask(text, conversation, user, request_id)

    def stream(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> Iterator[Event]:
        """Take one turn, and yield each call, result and checked sentence, and then the turn."""
        return streams.stream(lambda emit: self._desk.ask(text, conversation, user, request_id, emit))

    def stream_async(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> AsyncIterator[Event]:
        return streams.stream_async(lambda emit: self._desk.ask(text, conversation, user, request_id, emit))

    def approve(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        """Run a waiting action once, with the arguments that were shown. This is a new turn."""
        return wait_for(lambda: self._desk.answer(approval, user, approved=True))

    async def approve_async(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        return await self._desk.answer(approval, user, approved=True)

    def refuse(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        """Cancel a waiting action. This is a new turn."""
        return wait_for(lambda: self._desk.answer(approval, user, approved=False))

    async def refuse_async(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        return await self._desk.answer(approval, user, approved=False)

    def pending_approvals(
        self, *, conversation: str | None = None, user: str | None = None
    ) -> list[ActionInput]:
        """A person's actions that wait for an answer, oldest first."""
        return self._desk.pending_approvals(conversation, user)

    def ledger(self, *, conversation: str | None = None, user: str | None = None) -> list[ActionResult]:
        """A person's results, oldest first."""
        within = None if conversation is None else checked_id("conversation", conversation)
        with self._wiring.store.read() as connection:
            return list_results(connection, self._wiring.person(user), conversation=within)

    def call_model(self, call: ModelCall[In, Out], given: In, *, user: str | None = None) -> Out:
        """Make a registered model call outside any turn. It is logged, and counts toward budgets."""
        return wait_for(lambda: self.call_model_async(call, given, user=user))

    async def call_model_async(self, call: ModelCall[In, Out], given: In, *, user: str | None = None) -> Out:
        tab = Tab(self._wiring.person(user), None, self._wiring.store)
        return (await self._wiring.models.call(call, given, tab)).value

    @functools.cached_property
    def scripts(self) -> "Scripts":
        """Scripted conversations, on this assistant's store, model and actions."""
        from keptword.scripts.library import Scripts

        return Scripts(self._desk, lambda user: self.todos.for_user(user).refresh())

    @functools.cached_property
    def todos(self) -> "Todos":
        """Insights and to-dos, on this assistant's store and model."""
        from keptword.todos.library import Todos

        return Todos(self._wiring)

    def prepare(self) -> None:
        """Fetch and load the models, and check their keys, now rather than in the first turn."""
        wait_for(self._desk.prepare)

    def close(self) -> None:
        wait_for(self._wiring.models.close)
        self._wiring.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def desk_of(assistant: Assistant) -> Desk:
    return assistant._desk


def arguments_of(assistant: Assistant) -> dict[str, Any]:
    """What it was made with, so that the command line can make it again with its own flags."""
    return dict(assistant._arguments)
