"""Narrate: has the model tell the results, and lets no sentence through that the check refuses."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, replace

from keptword.claims.check import ReplyChecker
from keptword.claims.evidence import Evidence
from keptword.claims.languages import DEFAULT_LANGUAGE, Phrasebook, phrasebook
from keptword.claims.sentences import SentenceSplitter, split_sentences
from keptword.claims.verdict import Violation
from keptword.errors import ModelError
from keptword.models.gateway import Framing, Models
from keptword.models.meter import Tab
from keptword.models.prompts import Exchange, quote
from keptword.turns.briefs import PENDING, Brief, wording_in
from keptword.turns.examples import narrate_examples
from keptword.turns.narrate import NARRATE, NarrateInput
from keptword.turns.planner import Scene
from keptword.turns.reply import ReplyWriter
from keptword.turns.toolkit import Repertoire, Situation
from keptword.turns.turn import Check

_EARLIER_CHARACTERS = 400
_NO_RESULTS = ["none"]


class _FalseSentence(Exception):
    """Ends a stream."""


@dataclass(slots=True)
class _Draft:
    """One narration, judged sentence by sentence. With `release`, a true sentence goes out at once."""

    checker: ReplyChecker | None
    release: Callable[[str], None] | None
    sentences: list[tuple[str, bool]] = field(default_factory=list)
    violations: list[Violation] = field(default_factory=list)
    error: str | None = None

    def add(self, sentence: str) -> None:
        if not sentence.strip():
            return
        found = self.checker.judge(sentence) if self.checker else ()
        self.sentences.append((sentence, not found))
        self.violations += found
        if self.release and found:
            raise _FalseSentence("stopped at a sentence that the check refused")
        if self.release:
            self.release(sentence)

    @property
    def is_sound(self) -> bool:
        return bool(self.sentences) and not self.violations and self.error is None

    @property
    def is_partly_out(self) -> bool:
        return self.release is not None and any(is_true for _, is_true in self.sentences)


class Narrator:
    def __init__(self, models: Models, repertoire: Repertoire, *, checked: bool) -> None:
        self._models, self._repertoire, self._checked = models, repertoire, checked

    async def tell(
        self,
        scene: Scene,
        briefs: Sequence[Brief],
        situation: Situation,
        reply: ReplyWriter,
        tab: Tab,
        *,
        live: bool,
    ) -> tuple[Check, str | None]:
        """Write the reply. Gives the check's outcome, and the model's error if there was one."""
        evidence = self._evidence(scene, briefs, situation) if self._checked else None
        given, framing = self._prompt(scene, briefs, situation)

        async def draft(given: NarrateInput, framing: Framing) -> _Draft:
            new = _Draft(ReplyChecker(evidence) if evidence else None, reply.go_on if live else None)
            await self._write(new, given, framing, tab)
            return new

        last = first = await draft(given, framing)
        held_back = list(first.violations)
        if first.violations and not first.is_partly_out:
            said = Exchange(asdict(given), "".join(sentence for sentence, _ in first.sentences))
            problems = [f"{quote(v.sentence)} is false, because {v.reason}" for v in first.violations]
            last = await draft(replace(given, problems=problems), replace(framing, steps=[said]))
            held_back += last.violations
        _deliver(last, briefs, reply, phrasebook(scene.language))
        outcome = "replaced" if not last.is_sound else "repaired" if held_back else "passed"
        return Check(outcome if self._checked else None, tuple(held_back)), last.error  # type: ignore[arg-type]

    async def _write(self, draft: _Draft, given: NarrateInput, framing: Framing, tab: Tab) -> None:
        splitter = SentenceSplitter()

        def on_text(piece: str) -> None:
            for sentence in splitter.feed(piece):
                draft.add(sentence)

        try:
            answer = await self._models.call(NARRATE, given, tab, framing, on_text if draft.release else None)
            rest = splitter.close() if draft.release else split_sentences(answer.value)
            # Half a sentence can mean the opposite of the whole.
            for sentence in rest[:-1] if answer.cut_short else rest:
                draft.add(sentence)
        except _FalseSentence:
            pass
        except ModelError as error:
            draft.error = str(error)

    def _prompt(
        self, scene: Scene, briefs: Sequence[Brief], situation: Situation
    ) -> tuple[NarrateInput, Framing]:
        limit = self._models.profile_of(NARRATE).output_characters
        given = NarrateInput(
            instructions=self._repertoire.instructions,
            updates=[brief.line(limit) for brief in scene.updates],
            message=scene.message,
            results=[brief.line(limit) for brief in briefs] or _NO_RESULTS,
            situation=situation.text,
            language=_language_name(scene.language),
        )
        examples = [
            _exchange(e.message, [f"{head}: {quote(told)}" for head, told in e.results], e.reply, e.situation)
            for e in narrate_examples(self._repertoire, scene.language)
        ]
        history = [
            _exchange(recap.message, [brief.line(_EARLIER_CHARACTERS) for brief in recap.briefs], recap.reply)
            for recap in scene.history
        ]
        return given, Framing(examples, history, scene.first_number)

    def _evidence(self, scene: Scene, briefs: Sequence[Brief], situation: Situation) -> Evidence:
        tools = [
            {
                "name": action.name,
                "description": action.description,
                "read_only": action.read_only,
                "examples": tuple(action.examples),
                "done": wording_in(action.done, scene.language),
                "failed": wording_in(action.failed, scene.language),
            }
            for action in self._repertoire.actions.values()
        ]
        earlier = [brief for recap in scene.history for brief in (*recap.updates, *recap.briefs)]
        earlier += scene.updates
        return Evidence.of(briefs, actions=tools, user=scene.message, earlier=earlier, facts=situation.facts)


def _deliver(draft: _Draft, briefs: Sequence[Brief], reply: ReplyWriter, say: Phrasebook) -> None:
    """Finish the reply. The receipts stand in for whatever was false or never came."""
    receipts = [brief.receipt for brief in briefs]
    if all(brief.read_only for brief in briefs) and (draft.violations or not briefs):
        receipts.append(say("nothing_changed"))
    for sentence, is_true in draft.sentences:
        if not is_true:
            reply.add(*receipts)
            receipts = []
        elif not draft.release:
            reply.go_on(sentence)
    if not draft.is_sound:
        reply.add(*receipts)
        return
    omitted = {omission.index for omission in draft.checker.verdict().omitted} if draft.checker else set()
    reply.add(*(b.receipt for index, b in enumerate(briefs) if index in omitted or b.status == PENDING))


def _exchange(message: str, results: Sequence[str], reply: str, situation: str = "") -> Exchange:
    return Exchange({"message": message, "results": results or _NO_RESULTS, "situation": situation}, reply)


def _language_name(language: str) -> str:
    return "" if language == DEFAULT_LANGUAGE else phrasebook(language)("name")
