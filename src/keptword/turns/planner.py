"""Plan: asks the model which calls a message stands for."""

import functools
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from keptword.jsonable import compact_json, to_jsonable
from keptword.lang import phrasebook
from keptword.models.gateway import Forecast, Framing, Models
from keptword.models.meter import Tab
from keptword.models.prompts import Exchange, shorten
from keptword.turns.briefs import Brief
from keptword.turns.examples import Calls, intent_of, plan_examples
from keptword.turns.plan import INTENTS, PLAN, PlanInput
from keptword.turns.proposals import read_call
from keptword.turns.records import Recap, Step
from keptword.turns.toolkit import Repertoire, Situation
from keptword.turns.tools import plan_schema, tool_line, with_at_most

if TYPE_CHECKING:
    from keptword.turns.grounding import Grounds

_EARLIER_CHARACTERS = 400


@dataclass(frozen=True, slots=True)
class Scene:
    """What both model calls of a turn start from."""

    message: str
    language: str
    history: Sequence[Recap]
    first_number: int
    updates: Sequence[Brief]
    """What has been learnt since the last turn about earlier actions."""


class Planner:
    def __init__(self, models: Models, repertoire: Repertoire) -> None:
        self._models, self._repertoire = models, repertoire
        self._examples: dict[str, list[Exchange]] = {}
        self._shown: WeakKeyDictionary[Recap, Exchange] = WeakKeyDictionary()
        self._schema_of = functools.lru_cache(maxsize=64)(self._schema_of_named)

    async def plan(
        self, scene: Scene, situation: Situation, steps: Sequence[Sequence[Brief]], tab: Tab
    ) -> Step:
        """`steps` holds what this turn's earlier plans came to."""
        profile = self._models.profile_of(PLAN)
        given, taken = self._input(scene, situation), []
        for briefs in steps:
            taken.append(Exchange(asdict(given), self._reply(_calls_of(briefs), scene.message, more=True)))
            results = [brief.line(profile.output_characters) for brief in briefs]
            given = replace(given, earlier=(), last_reply="", situation="", results=results)
        grounds = _grounds(scene, situation, steps) if profile.grounding else None
        framing = replace(self._framing(scene), steps=taken, schema=self._schema(grounds))
        plan = (await self._models.call(PLAN, given, tab, framing)).value
        calls = [read_call(proposed) for proposed in plan.tool_calls]
        if grounds:
            grounds = replace(grounds, intent=plan.intent)
            calls = grounds.vet(calls, self._repertoire.actions, phrasebook(scene.language))
        return Step(calls, more=plan.more and bool(calls))

    def forecast(self, scene: Scene, situation: Situation) -> Forecast:
        return PLAN, self._input(scene, situation), self._framing(scene)

    def _input(self, scene: Scene, situation: Situation) -> PlanInput:
        return PlanInput(
            tools=self._tools,
            instructions=self._repertoire.instructions,
            intents=", ".join(self._intents),
            situation=situation.text,
            message=scene.message,
            **self._following(scene.history[-1] if scene.history else None, scene.updates),
        )

    def _schema(self, grounds: "Grounds | None") -> dict[str, Any]:
        """A small model's lacks the calls that would be dropped, so that it makes its next best one."""
        actions = self._repertoire.actions
        if grounds is None:
            return self._schema_of(tuple(actions))
        offered = tuple(name for name, action in actions.items() if grounds.leaves_open(action))
        # Free to go on, it would list the same call until its tokens ran out.
        return with_at_most(self._schema_of(offered), grounds.most_calls)

    def _schema_of_named(self, names: tuple[str, ...]) -> dict[str, Any]:
        return plan_schema((self._repertoire.actions[name] for name in names), self._intents)

    @functools.cached_property
    def _intents(self) -> Sequence[str]:
        return INTENTS if self._models.profile_of(PLAN).grounding else ()

    @functools.cached_property
    def _tools(self) -> str:
        return "\n".join(map(tool_line, self._repertoire.actions.values())) or "(none)"

    def _examples_in(self, language: str) -> list[Exchange]:
        if language not in self._examples:
            self._examples[language] = [
                Exchange({"message": e.message}, self._reply(e.calls, e.message, e.intent))
                for e in plan_examples(self._repertoire, language)
                # A strong model needs no stand-ins, and might call their tools.
                if self._intents or all(name in self._repertoire.actions for name, _ in e.calls)
            ]
        return self._examples[language]

    def _framing(self, scene: Scene) -> Framing:
        # A turn is shown with what it came after, which is not known of the oldest in a long conversation.
        start = [None] if scene.first_number == 0 else []
        history = [self._exchange(*pair) for pair in pairwise([*start, *scene.history])]
        return Framing(self._examples_in(scene.language), history, scene.first_number + (not start))

    def _exchange(self, previous: Recap | None, recap: Recap | None) -> Exchange:
        assert recap is not None
        if (shown := self._shown.get(recap)) is None:
            shown = self._shown[recap] = Exchange(
                {"message": recap.message, **self._following(previous, recap.updates)},
                self._reply(_calls_of(recap.briefs) if recap.message else (), recap.message),
            )
        return shown

    def _following(self, previous: Recap | None, updates: Sequence[Brief]) -> dict[str, Any]:
        """What a message comes after."""
        briefs = [*(previous.briefs if previous else ()), *updates]
        reply = previous.reply if previous else ""
        is_receipt = reply in (brief.receipt for brief in briefs)
        # A slow model is spared the retelling of results that it is shown anyway.
        only_retells = bool(self._intents and briefs) and not any(mark in reply for mark in "?？")
        return {
            "earlier": [brief.line(_EARLIER_CHARACTERS) for brief in briefs],
            "last_reply": "" if is_receipt or only_retells else shorten(reply, _EARLIER_CHARACTERS),
        }

    def _reply(self, calls: Calls, message: str, intent: str = "", *, more: bool = False) -> str:
        """The reply that would have proposed these calls."""
        opening = {"intent": intent or intent_of(calls, self._repertoire, message)} if self._intents else {}
        proposed = [{"tool": name, "args": to_jsonable(args)} for name, args in calls]
        # Without spaces, it takes a quarter fewer tokens to write.
        return compact_json(opening | {"tool_calls": proposed} | ({"continue": True} if more else {}))


def _grounds(scene: Scene, situation: Situation, steps: Sequence[Sequence[Brief]]) -> "Grounds":
    from keptword.turns.grounding import Grounds  # its many patterns are slow to compile

    so_far = [brief for briefs in steps for brief in briefs]
    return Grounds(scene.message, None, so_far, scene.history, situation.names)


def _calls_of(briefs: Sequence[Brief]) -> Calls:
    return [(brief.name, brief.args) for brief in briefs]
