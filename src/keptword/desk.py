"""An assistant behind its facade. The library, the command line and the server all call this."""

import functools
from collections.abc import Awaitable, Sequence
from contextlib import suppress
from typing import Any

from keptword.actions import approvals
from keptword.actions.context import Scope
from keptword.actions.results import ActionInput
from keptword.errors import InputError, StoreError
from keptword.jsonable import storable
from keptword.models.calls import ModelCall
from keptword.settings import system_language
from keptword.tracing import traced
from keptword.turns.apply import ApplyRules
from keptword.turns.conversations import Conversations
from keptword.turns.narrate import NARRATE
from keptword.turns.narrator import Narrator
from keptword.turns.plan import PLAN
from keptword.turns.planner import Planner
from keptword.turns.records import Conversation
from keptword.turns.stages import Cast
from keptword.turns.toolkit import Repertoire, Situation
from keptword.turns.turn import OnEvent, Turn
from keptword.wiring import Wiring, checked_id

DEFAULT_CONVERSATION = "default"


class Desk:
    def __init__(self, wiring: Wiring, repertoire: Repertoire) -> None:
        self.wiring, self.repertoire, settings = wiring, repertoire, wiring.settings
        self._cast = cast = Cast(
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
        self._calls: Sequence[ModelCall[Any, Any]] = (PLAN,) if settings.mode == "strict" else (PLAN, NARRATE)

    async def prepare(self, conversation: str = DEFAULT_CONVERSATION, user: str | None = None) -> None:
        for call in self._calls:
            await self.wiring.models.prepare(call)
        self._read_ahead(Conversation(self.wiring.person(user), conversation))

    async def ask(
        self,
        text: str,
        conversation: str,
        user: str | None,
        request_id: str | None = None,
        emit: OnEvent | None = None,
        *,
        wait: bool = True,
    ) -> Turn:
        """Without `wait`, a conversation that is in the middle of a turn raises ConversationBusy."""
        self.wiring.settings.limits.check_message(text)
        if not text.strip():
            raise InputError("the message is empty")
        whose = Conversation(self.wiring.person(user), checked_id("conversation", conversation))
        request = None if request_id is None else checked_id("request_id", request_id)
        turn = await _traced(self._conversations.ask(whose, storable(text), request, emit, wait=wait))
        self._read_ahead(whose)
        return turn

    async def answer(
        self,
        approval: str | ActionInput,
        user: str | None,
        emit: OnEvent | None = None,
        *,
        approved: bool,
        wait: bool = True,
    ) -> Turn:
        action_id = (
            approval.action_id if isinstance(approval, ActionInput) else checked_id("approval", approval)
        )
        person = self.wiring.person(user)
        turn = await _traced(
            self._conversations.answer(person, action_id, emit, approved=approved, wait=wait)
        )
        self._read_ahead(Conversation(person, turn.conversation_id))
        return turn

    def pending_approvals(self, conversation: str | None, user: str | None) -> list[ActionInput]:
        within = None if conversation is None else checked_id("conversation", conversation)
        with self.wiring.store.read() as connection:
            return approvals.waiting(connection, self.wiring.person(user), within)

    def situation(self, conversation: str, user: str | None) -> Situation:
        whose = (self.wiring.person(user), checked_id("conversation", conversation))
        scope = Scope(*whose, "", self.wiring.language, self.wiring.store)
        return self.repertoire.situation(lambda: self.wiring.runtime.context(scope))

    @functools.cached_property
    def _reads_ahead(self) -> bool:
        return any(map(self.wiring.models.reads_ahead, self._calls))

    def _read_ahead(self, whose: Conversation) -> None:
        """While the person types, a local model reads all of the next turn's prompts that is known."""
        if not self._reads_ahead:
            return
        with suppress(StoreError):  # the next turn will meet it, and report it
            scene, situation = self._conversations.next_scene(whose), self.situation(whose.id, whose.user)
            forecasts = [self._cast.planner.forecast(scene, situation), self._cast.narrator.forecast(scene)]
            self.wiring.models.read_ahead([] if situation.finished else forecasts[: len(self._calls)])


async def _traced(taking: Awaitable[Turn]) -> Turn:
    with traced("invoke_agent", "keptword") as span:
        turn = await taking
        if span:
            span.describe(
                {
                    "gen_ai.agent.name": "keptword",
                    "gen_ai.conversation.id": turn.conversation_id,
                    "keptword.turn.id": turn.turn_id,
                    "keptword.turn.statuses": [result.status.value for result in turn.results],
                    "keptword.turn.pending_approvals": len(turn.pending_approvals),
                    "keptword.check.outcome": turn.check.outcome,
                    "keptword.check.violations": [one.kind.value for one in turn.check.violations],
                }
            )
            if turn.error:
                span.fail("ModelError")
        return turn
