"""The facade: one object that takes messages and gives turns."""

import os
from collections.abc import AsyncIterator, Iterator
from typing import Any, Self

from keptword import streams
from keptword.actions import approvals, ledger
from keptword.actions.context import Scope
from keptword.actions.results import ActionInput, ActionResult
from keptword.clock import Clock
from keptword.errors import InputError
from keptword.jsonable import storable
from keptword.models.calls import In, ModelCall, Out
from keptword.models.meter import Tab
from keptword.models.roster import ModelChoice
from keptword.settings import load_settings, system_language
from keptword.threads import wait_for
from keptword.turns.apply import ApplyRules
from keptword.turns.conversations import Conversations
from keptword.turns.narrate import NARRATE
from keptword.turns.narrator import Narrator
from keptword.turns.plan import PLAN
from keptword.turns.planner import Planner
from keptword.turns.records import Conversation
from keptword.turns.stages import Cast
from keptword.turns.toolkit import Actions, Repertoire, Situation
from keptword.turns.turn import Event, Mode, OnEvent, Turn
from keptword.wiring import wire

DEFAULT_CONVERSATION = "default"

_LONGEST_ID = 200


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
        language: str | None = None,
        max_steps: int | None = None,
        stop_after_failure: bool | None = None,
        clock: Clock | None = None,
    ) -> None:
        self._arguments = {name: value for name, value in locals().items() if name != "self"}
        settings = load_settings(
            mode=mode, lang=language, max_steps=max_steps, stop_after_failure=stop_after_failure
        )
        self._repertoire = repertoire = Repertoire(actions, instructions)
        self._arguments["actions"] = repertoire.members
        self._wiring = wiring = wire(
            settings, store, model, {"plan": plan_model, "narrate": narrate_model}, clock
        )
        self._user = settings.person
        cast = Cast(
            repertoire=repertoire,
            planner=Planner(wiring.models, repertoire),
            runtime=wiring.runtime,
            narrator=Narrator(wiring.models, repertoire, checked=settings.mode != "unchecked"),
            mode=settings.mode,
            max_steps=settings.max_steps,
            rules=ApplyRules(settings.limits.calls_per_turn, settings.stop_after_failure),
        )
        self._conversations = Conversations(
            wiring.store, cast, wiring.clock, settings.lang, system_language()
        )

    def ask(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> Turn:
        """Take one turn. Sent again with the same `request_id`, it is not run again."""
        return wait_for(lambda: self._ask(text, conversation, user, request_id))

    async def ask_async(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> Turn:
        return await self._ask(text, conversation, user, request_id)

    def stream(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> Iterator[Event]:
        """Take one turn, and yield each call, result and checked sentence, and then the turn."""
        return streams.stream(lambda emit: self._ask(text, conversation, user, request_id, emit))

    def stream_async(
        self,
        text: str,
        *,
        conversation: str = DEFAULT_CONVERSATION,
        user: str | None = None,
        request_id: str | None = None,
    ) -> AsyncIterator[Event]:
        return streams.stream_async(lambda emit: self._ask(text, conversation, user, request_id, emit))

    def approve(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        """Run a waiting action once, with the arguments that were shown. This is a new turn."""
        return wait_for(lambda: self._answer(approval, user, approved=True))

    async def approve_async(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        return await self._answer(approval, user, approved=True)

    def refuse(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        """Cancel a waiting action. This is a new turn."""
        return wait_for(lambda: self._answer(approval, user, approved=False))

    async def refuse_async(self, approval: str | ActionInput, *, user: str | None = None) -> Turn:
        return await self._answer(approval, user, approved=False)

    def pending_approvals(
        self, *, conversation: str | None = None, user: str | None = None
    ) -> list[ActionInput]:
        """A person's actions that wait for an answer, oldest first."""
        with self._wiring.store.read() as connection:
            return approvals.waiting(
                connection, self._person(user), conversation and _id("conversation", conversation)
            )

    def ledger(self, *, conversation: str | None = None, user: str | None = None) -> list[ActionResult]:
        """A person's results, oldest first."""
        with self._wiring.store.read() as connection:
            return ledger.list_results(
                connection,
                self._person(user),
                conversation=conversation and _id("conversation", conversation),
            )

    def call_model(self, call: ModelCall[In, Out], given: In, *, user: str | None = None) -> Out:
        """Make a registered model call outside any turn. It is logged, and counts toward budgets."""
        return wait_for(lambda: self.call_model_async(call, given, user=user))

    async def call_model_async(self, call: ModelCall[In, Out], given: In, *, user: str | None = None) -> Out:
        tab = Tab(self._person(user), None, self._wiring.store)
        return (await self._wiring.models.call(call, given, tab)).value

    def prepare(self) -> None:
        """Fetch and load the models, and check their keys, now rather than in the first turn."""
        for call in (PLAN,) if self._wiring.settings.mode == "strict" else (PLAN, NARRATE):
            wait_for(lambda call=call: self._wiring.models.prepare(call))  # type: ignore[misc]

    def close(self) -> None:
        wait_for(self._wiring.models.close)
        self._wiring.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _changed(self, **changes: Any) -> "Assistant":
        """A new assistant, made as this one was but for `changes`."""
        return Assistant(**self._arguments | changes)

    def _situation(self, conversation: str, user: str | None = None) -> Situation:
        language = self._wiring.settings.lang or system_language()
        scope = Scope(self._person(user), _id("conversation", conversation), "", language, self._wiring.store)
        return self._repertoire.situation(self._wiring.runtime.context(scope))

    async def _ask(
        self,
        text: str,
        conversation: str,
        user: str | None,
        request_id: str | None,
        emit: OnEvent | None = None,
        *,
        wait: bool = True,
    ) -> Turn:
        if not isinstance(text, str) or not text.strip():
            raise InputError(
                "the message is empty" if isinstance(text, str) else "a message must be a string"
            )
        if len(text) > (limit := self._wiring.settings.limits.message_characters):
            raise InputError(
                f"the message is too long: it has {len(text):,} characters, and the limit is {limit:,}"
            )
        whose = Conversation(self._person(user), _id("conversation", conversation))
        request = None if request_id is None else _id("request_id", request_id)
        return await self._conversations.ask(whose, storable(text), request, emit, wait=wait)

    async def _answer(
        self,
        approval: str | ActionInput,
        user: str | None,
        emit: OnEvent | None = None,
        *,
        approved: bool,
        wait: bool = True,
    ) -> Turn:
        action_id = approval.action_id if isinstance(approval, ActionInput) else _id("approval", approval)
        return await self._conversations.answer(
            self._person(user), action_id, emit, approved=approved, wait=wait
        )

    def _person(self, user: str | None) -> str:
        return _id("user", self._user if user is None else user)


def _id(name: str, value: object) -> str:
    """Databases number their users, and UUIDs name requests, so those will do as well as text."""
    text = str(value) if type(value).__name__ in ("int", "UUID") else value
    if not isinstance(text, str) or not 0 < len(text) <= _LONGEST_ID or storable(text) != text:
        raise InputError(f"{name} must be text of 1 to {_LONGEST_ID} characters")
    return text
