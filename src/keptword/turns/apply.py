"""Apply: runs a turn's calls in order, and decides which must not run."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from keptword.actions import approvals, ledger
from keptword.actions.context import Scope
from keptword.actions.results import ActionInput, ActionResult, Status
from keptword.actions.runtime import Job, Runtime
from keptword.lang import phrasebook
from keptword.turns.briefs import Brief
from keptword.turns.records import Call
from keptword.turns.toolkit import Repertoire
from keptword.turns.turn import CallFinished, CallStarted, OnEvent

_WHY = {
    "awaiting_approval": "an earlier call of the turn was waiting for approval",
    "earlier_failure": "an earlier call of the turn did not succeed",
    "interrupted": "the turn was interrupted",
    "refused": "the person refused it",
    "repeated": "the same call had already run in this turn",
    "too_many_calls": "the turn had reached its cap on calls",
}


@dataclass(frozen=True, slots=True)
class ApplyRules:
    max_calls: int
    stop_after_failure: bool


@dataclass(frozen=True, slots=True)
class Traces:
    """What an interrupted run of a turn left in the ledger."""

    results: dict[str, ActionResult] = field(default_factory=dict)
    asked: frozenset[str] = frozenset()
    begun: frozenset[str] = frozenset()

    @classmethod
    def of(cls, scope: Scope, calls: Sequence[Call]) -> "Traces":
        with scope.writer.read() as connection:
            return cls(
                {result.action_id: result for result in ledger.results_of(connection, scope.turn_id)},
                frozenset(approvals.asked(connection, [call.given.action_id for call in calls])),
                frozenset(ledger.recorded_inputs(connection, [call.given.action_id for call in calls])),
            )


class Apply:
    def __init__(
        self, runtime: Runtime, repertoire: Repertoire, rules: ApplyRules, scope: Scope, emit: OnEvent
    ) -> None:
        self._runtime, self._repertoire, self._rules = runtime, repertoire, rules
        self._scope, self._emit, self._say = scope, emit, phrasebook(scope.language)
        self._traces = Traces()
        self._halted: str | None = None
        self._abandoned = False
        self.calls: list[ActionInput] = []
        self.results: list[ActionResult] = []
        self.pending: list[ActionInput] = []
        self.briefs: list[Brief] = []

    def take_up(self, calls: Sequence[Call], *, abandon: bool) -> None:
        """Go on from where an interrupted run stopped. With `abandon`, start nothing more."""
        self._traces, self._abandoned = Traces.of(self._scope, calls), abandon

    async def step(self, calls: Sequence[Call]) -> None:
        """A model that is asked again tends to repeat itself, so no earlier change runs twice."""
        changes = [r for r in self.results if not r.metadata.read_only]
        made = [(r.name, r.args) for r in changes if r.status is Status.SUCCESS or r.outcome_unknown]
        asked = [(call.given.name, call.given.args) for call in calls]
        # Unless it repeats the latest change too, a repeat may be meant, and later calls may rest on it.
        is_echo = bool(made) and made[-1] in asked
        for call, said in zip(calls, asked, strict=True):
            self._add(
                call.given, await self._settle(call, repeats=said in made), harmless=is_echo and said in made
            )

    async def answer(self, given: ActionInput, *, approved: bool, resumed: bool) -> None:
        """Settle an approval. The stored answer is the mark that it began, so a resumed one never runs."""
        job = Job(given, self._scope, self._repertoire.actions.get(given.name), on_disk=True)
        if given.action_id in self._traces.results:
            self._add(given, self._traces.results[given.action_id])
        elif not approved:
            self._add(given, self._cancel(job, "refused"))
        elif resumed:
            self._add(given, self._cancel(job, "interrupted", started=True))
        else:
            self._add(given, await self._run(job))

    async def _settle(self, call: Call, *, repeats: bool) -> ActionResult | None:
        """The call's result, or None while it waits for approval."""
        action_id, action = call.given.action_id, self._repertoire.actions.get(call.given.name)
        job = Job(call.given, self._scope, action, on_disk=action_id in self._traces.begun)
        if action_id in self._traces.results:
            return self._traces.results[action_id]
        if action_id in self._traces.asked:
            return None
        if job.on_disk or self._abandoned:
            return self._cancel(job, "interrupted", started=job.on_disk)
        if len(self.calls) >= self._rules.max_calls:
            return self._cancel(job, "too_many_calls")
        if call.refusal:
            return self._runtime.refuse(job, *call.refusal)
        if action and not action.read_only and (self._halted or repeats):
            return self._cancel(job, self._halted or "repeated")
        if action and action.approve:
            return self._runtime.ask_approval(job)
        return await self._run(job)

    async def _run(self, job: Job) -> ActionResult:
        self._emit(CallStarted(job.given))
        return await self._runtime.run(job)

    def _cancel(self, job: Job, code: str, *, started: bool = False) -> ActionResult:
        return self._runtime.cancel(job, code, _WHY[code], started=started)

    def _add(self, given: ActionInput, result: ActionResult | None, *, harmless: bool = False) -> None:
        self.calls.append(given)
        if result is None:
            self.pending.append(given)
            self.briefs.append(Brief.pending(given, self._repertoire.actions.get(given.name), self._say))
            self._halted = self._halted or "awaiting_approval"
            return
        brief = Brief.of(result, self._repertoire.actions.get(given.name), self._say)
        self.results.append(result)
        self.briefs.append(brief)
        self._emit(CallFinished(result, brief.receipt))
        fell_short = result.status is not Status.SUCCESS and not harmless
        if fell_short and self._rules.stop_after_failure and self._repertoire.changes(given.name):
            self._halted = self._halted or "earlier_failure"
