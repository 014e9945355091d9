"""Gives a conversation one turn at a time, each exactly once, and sees to those that were interrupted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from operator import attrgetter

from sqlalchemy import Connection

from keptword.actions import approvals, ledger
from keptword.actions.results import ActionResult
from keptword.clock import Clock
from keptword.errors import InputError
from keptword.lang import choose_language, phrasebook
from keptword.lang.writing import LATIN, script_of
from keptword.models.prompts import shorten
from keptword.store.database import Store
from keptword.store.leases import Lease, hold
from keptword.store.tables import new_id
from keptword.turns.briefs import Brief
from keptword.turns.commands import is_command
from keptword.turns.planner import Scene
from keptword.turns.recent import RecentTurns
from keptword.turns.records import Call, Conversation, Entry, Progress, Recap, Step
from keptword.turns.stages import Cast, Stages
from keptword.turns.turn import CallFinished, OnEvent, Sentence, Turn, TurnFinished

_RECAP_CHARACTERS = 2000
_TELLING_TURNS = 3


@dataclass(slots=True)
class _Opening:
    """What a turn finds as it takes its conversation's lease."""

    recent: list[Entry] = field(default_factory=list)
    entry: Entry | None = None
    is_repeat: bool = False
    notes: list[tuple[int, ActionResult]] = field(default_factory=list)

    @property
    def recaps(self) -> list[Recap]:
        return [entry.recap for entry in self.recent if entry.recap]

    @property
    def first_number(self) -> int:
        return self.recent[0].number if self.recent else 0

    @property
    def untold(self) -> list[Brief]:
        """What was done by the turns that were interrupted since the last reply."""
        since = list(takewhile(lambda recap: recap.is_untold, reversed(self.recaps)))
        return [brief for recap in reversed(since) for brief in recap.briefs]

    @property
    def notes_told(self) -> int:
        return max([0, *map(attrgetter("notes_told"), self.recaps)])


class Conversations:
    def __init__(
        self, store: Store, cast: Cast, clock: Clock, language: str | None, system_language: str
    ) -> None:
        self._store, self._cast, self._clock = store, cast, clock
        self._chosen_language, self._system_language = language, system_language
        self._recent = RecentTurns()

    async def ask(
        self,
        conversation: Conversation,
        message: str,
        request_id: str | None,
        emit: OnEvent | None,
        *,
        wait: bool,
    ) -> Turn:
        def begin(connection: Connection, turn_id: str, recaps: Sequence[Recap]) -> Progress:
            return Progress(self._language(message, recaps))

        return await self._take(conversation, message, request_id, begin, emit, wait=wait)

    async def answer(
        self, user: str, action_id: str, emit: OnEvent | None, *, approved: bool, wait: bool
    ) -> Turn:
        with self._store.read() as connection:
            approval = approvals.find(connection, user, action_id)
        if approved and approval.call.name not in self._cast.repertoire.actions:
            raise InputError(f'this assistant has no action "{approval.call.name}", so it cannot approve it')

        def begin(connection: Connection, turn_id: str, recaps: Sequence[Recap]) -> Progress:
            approvals.settle(connection, user, action_id, approved=approved, turn_id=turn_id)
            return Progress(self._language("", recaps), [Step([Call(approval.call)])], approved)

        return await self._take(Conversation(user, approval.conversation), "", None, begin, emit, wait=wait)

    def next_scene(self, conversation: Conversation) -> Scene:
        """What the next turn will most likely start from, but for its message."""
        with self._store.read() as connection:
            opening = _Opening(self._recent.of(conversation, connection))
        language = self._language("", opening.recaps)
        return Scene("…", language, opening.recaps, opening.first_number, ())

    async def _take(
        self,
        conversation: Conversation,
        message: str,
        request_id: str | None,
        begin: Callable[[Connection, str, Sequence[Recap]], Progress],
        emit: OnEvent | None,
        *,
        wait: bool,
    ) -> Turn:
        opening = _Opening()

        def open_turn(connection: Connection) -> None:
            opening.recent = self._recent.of(conversation, connection)
            opening.notes = list(
                ledger.notes_after(connection, conversation.user, conversation.id, opening.notes_told)
            )
            if request_id is not None and (repeat := conversation.find(connection, request_id)):
                if repeat.message != message:
                    raise InputError(f'the request_id "{request_id}" was already used for another message')
                opening.entry, opening.is_repeat = repeat, True
                return
            turn_id, number = new_id("turn"), opening.recent[-1].number + 1 if opening.recent else 0
            opening.entry = Entry(number, turn_id, message, begin(connection, turn_id, opening.recaps))
            conversation.begin(connection, opening.entry, request_id, self._clock())

        name = f"conversation:{conversation.id}"
        async with hold(self._store, conversation.user, name, first=open_turn, wait=wait) as lease:
            turn = await self._complete(conversation, opening, lease, emit)
        if emit:
            emit(TurnFinished(turn))
        return turn

    async def _complete(
        self, conversation: Conversation, opening: _Opening, lease: Lease, emit: OnEvent | None
    ) -> Turn:
        entry = opening.entry
        assert entry is not None
        if entry.progress is None:
            with lease.read() as connection:
                return _replay(conversation.load(connection, entry), emit)

        for stale in opening.recent:
            if stale.progress is not None and stale.number != entry.number:
                scene = Scene(stale.message, stale.progress.language, (), 0, ())
                stages = Stages(self._cast, conversation, stale, scene, lease, None)
                closed = await stages.run(resumed=True, abandon=True)
                stale.recap = _recap(scene, stages.briefs, closed, opening.notes_told, is_untold=True)
                with lease.write() as connection:
                    conversation.finish(connection, stale.number, closed, stale.recap)

        say, actions = phrasebook(entry.progress.language), self._cast.repertoire.actions
        updates = opening.untold + [Brief.of(late, actions.get(late.name), say) for _, late in opening.notes]
        scene = Scene(entry.message, say.language, opening.recaps, opening.first_number, updates)
        is_chosen = self._chosen_language is not None
        stages = Stages(self._cast, conversation, entry, scene, lease, emit, language_is_chosen=is_chosen)
        turn = await stages.run(resumed=opening.is_repeat)
        told = opening.notes[-1][0] if opening.notes else opening.notes_told
        with lease.write(release=True) as connection:
            conversation.finish(connection, entry.number, turn, _recap(scene, stages.briefs, turn, told))
        return turn

    def _language(self, message: str, recaps: Sequence[Recap]) -> str:
        """A command's Latin letters say nothing: it is written in them in any language."""
        if script_of(message) == LATIN and is_command(message, self._cast.repertoire.commands):
            message = ""
        return choose_language(
            message,
            chosen=self._chosen_language,
            usual=recaps[-1].language if recaps else self._system_language,
            earlier=" ".join(recap.message for recap in recaps[-_TELLING_TURNS:]) if recaps else None,
        )


def _recap(
    scene: Scene, briefs: list[Brief], turn: Turn, notes_told: int, *, is_untold: bool = False
) -> Recap:
    message, reply = (shorten(text, _RECAP_CHARACTERS) for text in (scene.message, turn.reply))
    kept, updates = ([brief.shortened() for brief in group] for group in (briefs, scene.updates))
    return Recap(message, scene.language, kept, updates, reply, notes_told, is_untold)


def _replay(turn: Turn, emit: OnEvent | None) -> Turn:
    if emit:
        receipts = {call.action_id: receipt for call, receipt in zip(turn.calls, turn.receipts, strict=True)}
        for result in turn.results:
            emit(CallFinished(result, receipts[result.action_id]))
        emit(Sentence(turn.reply))
    return turn
