"""Takes one turn through Plan, Apply and Narrate, from its start or from where it was interrupted."""

from dataclasses import dataclass
from itertools import chain

from keptword.actions.context import Scope
from keptword.actions.results import Status
from keptword.actions.runtime import Runtime
from keptword.claims.receipts import as_sentence
from keptword.errors import ModelError
from keptword.lang import phrasebook
from keptword.models.costs import Usage
from keptword.models.meter import Tab
from keptword.store.leases import Lease
from keptword.turns.apply import Apply, ApplyRules
from keptword.turns.briefs import Brief, told_together
from keptword.turns.commands import is_command, read_command
from keptword.turns.narrator import Narrator
from keptword.turns.planner import Planner, Scene
from keptword.turns.records import Call, Conversation, Entry, Step
from keptword.turns.reply import ReplyWriter
from keptword.turns.toolkit import Repertoire, Situation
from keptword.turns.turn import Check, Mode, OnEvent, Turn


@dataclass(frozen=True, slots=True)
class Cast:
    """The parts that every turn of an assistant uses."""

    repertoire: Repertoire
    planner: Planner
    runtime: Runtime
    narrator: Narrator
    mode: Mode
    max_steps: int
    rules: ApplyRules


class Stages:
    def __init__(
        self,
        cast: Cast,
        conversation: Conversation,
        entry: Entry,
        scene: Scene,
        lease: Lease,
        emit: OnEvent | None,
        *,
        language_is_chosen: bool = False,
    ) -> None:
        assert entry.progress is not None
        self._cast, self._conversation, self._entry, self._progress = (
            cast,
            conversation,
            entry,
            entry.progress,
        )
        self._scene, self._lease, self._live = scene, lease, emit is not None
        self._scope = Scope(conversation.user, conversation.id, entry.turn_id, scene.language, lease)
        self._say = phrasebook(scene.language)
        self._tab = Tab(conversation.user, entry.turn_id, lease)
        self._apply = Apply(cast.runtime, cast.repertoire, cast.rules, self._scope, emit or _ignore)
        earlier = chain(scene.updates, *(chain(recap.briefs, recap.updates) for recap in scene.history))
        self._reply = ReplyWriter(
            self._say,
            emit,
            language_is_chosen=language_is_chosen,
            follows_a_change=any(brief.is_a_change for brief in earlier),
        )
        self._last_word = ""  # code's own, when a turn ends without a narration or short of its plan
        self._error: str | None = None

    @property
    def briefs(self) -> list[Brief]:
        return self._apply.briefs

    async def run(self, *, resumed: bool = False, abandon: bool = False) -> Turn:
        """With `abandon`, an interrupted turn is only put on record: no action or model runs."""
        calls = [call for step in self._progress.steps for call in step.calls]
        if resumed:
            self._apply.take_up(calls, abandon=abandon)
        by_command = is_command(self._scene.message, self._cast.repertoire.commands)
        if self._progress.approved is not None:
            await self._apply.answer(calls[0].given, approved=self._progress.approved, resumed=resumed)
        elif abandon:
            await self._apply.step(calls)
            self._last_word = "" if calls else self._say("interrupted")
        elif by_command:
            await self._obey(calls)
        else:
            await self._plan_and_apply()

        situation = self._situation()
        updates = [brief.receipt for brief in self._scene.updates if brief.stand_in(self._say)]
        self._reply.add(*(self._say("update", receipt=told) for told in updates))
        if (
            abandon
            or by_command
            or self._error
            or self._cast.mode == "strict"
            or not self._cast.narrator.has_model
        ):
            check = Check(None if self._cast.mode == "unchecked" else "passed")
            everything = [*self._scene.updates, *self.briefs]
            said = told_together([brief.receipt for brief in self.briefs], everything, self._say)
            self._reply.add(*said, self._last_word or ("" if said or updates else self._say("nothing_asked")))
        else:
            check, self._error = await self._cast.narrator.tell(
                self._scene, self.briefs, situation, self._reply, self._tab, live=self._live
            )
            self._reply.add(self._last_word)
        return Turn(
            turn_id=self._entry.turn_id,
            conversation_id=self._conversation.id,
            reply=self._reply.text,
            calls=self._apply.calls,
            results=self._apply.results,
            receipts=[brief.receipt for brief in self.briefs],
            pending_approvals=self._apply.pending,
            check=check,
            usage=Usage.of([*self._tab.records, *self._scope.model_calls]),
            state_summary=dict(situation.summary),
            finished=situation.finished,
            error=self._error,
        )

    async def _obey(self, stored: list[Call]) -> None:
        if not stored:
            command = read_command(self._scene.message, self._cast.repertoire.commands, self._say)
            if isinstance(command, str):
                self._last_word = command
                return
            self._keep(Step([Call(command)]))
        await self._apply.step(self._progress.steps[0].calls)

    async def _plan_and_apply(self) -> None:
        steps, taken = self._progress.steps, list[list[Brief]]()
        while len(taken) < len(steps) or await self._plan(taken):
            step, before = steps[len(taken)], len(self.briefs)
            await self._apply.step(step.calls)
            taken.append(self.briefs[before:])
            has_news = any(brief.status != Status.CANCELLED for brief in taken[-1])
            if not (step.more and has_news) or self._apply.pending:
                return

    async def _plan(self, taken: list[list[Brief]]) -> bool:
        """Add a step to the plan. False if there can be none."""
        if len(taken) >= self._cast.max_steps:
            self._last_word = self._say("out_of_steps")
            return False
        try:
            self._keep(await self._cast.planner.plan(self._scene, self._situation(), taken, self._tab))
        except ModelError as error:
            self._error = str(error)
            has_begun = taken or any(brief.is_a_change for brief in self._scene.updates)
            words = self._say("plan_stopped" if has_begun else "plan_failed", problem=self._error)
            self._last_word = as_sentence(words, self._say)
        return self._error is None

    def _keep(self, step: Step) -> None:
        self._progress.steps.append(step)
        if step.calls:  # it goes to disk with the first of them
            number, progress = self._entry.number, self._progress
            self._lease.write_soon(
                lambda connection: self._conversation.save_progress(connection, number, progress)
            )

    def _situation(self) -> Situation:
        return self._cast.repertoire.situation(lambda: self._cast.runtime.context(self._scope))


def _ignore(_: object) -> None:
    pass
