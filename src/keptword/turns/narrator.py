"""Narrate: has the model tell the results, and lets no sentence through that the check refuses."""

import functools
from collections.abc import Sequence
from dataclasses import asdict, replace
from weakref import WeakKeyDictionary

from keptword.claims.evidence import Evidence
from keptword.claims.verdict import Verdict
from keptword.errors import ModelError
from keptword.lang import DEFAULT_LANGUAGE, detect_language, phrasebook
from keptword.lang.sentences import SentenceSplitter, split_sentences
from keptword.models.gateway import Answer, Forecast, Framing, Models
from keptword.models.meter import Tab
from keptword.models.prompts import Exchange, quote
from keptword.turns.briefs import Brief
from keptword.turns.drafts import Draft, FalseSentence
from keptword.turns.examples import narrate_examples
from keptword.turns.extract import EXTRACT_CLAIMS, second_opinion
from keptword.turns.narrate import NARRATE, NarrateInput
from keptword.turns.planner import Scene
from keptword.turns.records import Recap
from keptword.turns.reply import ReplyWriter
from keptword.turns.toolkit import Repertoire, Situation
from keptword.turns.turn import Check

_EARLIER_CHARACTERS = 400
_NO_RESULTS = ["none"]


class Narrator:
    def __init__(self, models: Models, repertoire: Repertoire, *, checked: bool) -> None:
        self._models, self._repertoire, self._checked = models, repertoire, checked
        self._shown: WeakKeyDictionary[Recap, Exchange] = WeakKeyDictionary()
        self._examples_in = functools.cache(functools.partial(_examples, repertoire))

    @property
    def has_model(self) -> bool:
        return self._models.profile_of(NARRATE).provider != "none"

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

        # A second opinion needs the whole reply, so nothing can go out before it.
        is_streamed = live and not (evidence and self._models.has_own_model(EXTRACT_CLAIMS))

        async def write(given: NarrateInput, framing: Framing) -> Draft:
            if is_streamed:
                return await self._stream(given, framing, evidence, reply, tab)
            return await self._write_whole(given, framing, evidence, tab)

        draft = await write(given, framing)
        held_back = draft.verdict.violations
        if held_back and not draft.released:
            said = Exchange(asdict(given), "".join(draft.sentences))
            problems = [f"{quote(v.sentence)} is false, because {v.reason}." for v in held_back]
            draft = await write(replace(given, problems=problems), replace(framing, steps=[said]))
            held_back += draft.verdict.violations
        draft.deliver(briefs, reply, phrasebook(scene.language))
        if not self._checked:
            return Check(None), draft.error
        return Check(
            "replaced" if not draft.is_sound else "repaired" if held_back else "passed", held_back
        ), draft.error

    def forecast(self, scene: Scene) -> Forecast:
        return NARRATE, *self._prompt(scene, (), Situation())

    async def _write_whole(
        self, given: NarrateInput, framing: Framing, evidence: Evidence | None, tab: Tab
    ) -> Draft:
        try:
            answer = await self._models.call(NARRATE, given, tab, framing)
            sentences = _complete(split_sentences(answer.value), answer)
            if evidence is None:
                return Draft(sentences)
            from keptword.claims.check import ReplyChecker

            verdict = ReplyChecker(evidence, forbids_promises=True).judge_all(sentences)
            if sentences and verdict.ok and self._models.has_own_model(EXTRACT_CLAIMS):
                verdict = replace(
                    verdict, violations=await second_opinion(sentences, evidence, self._models, tab)
                )
        except ModelError as error:
            return Draft(error=str(error))
        return Draft(sentences, verdict)

    async def _stream(
        self, given: NarrateInput, framing: Framing, evidence: Evidence | None, reply: ReplyWriter, tab: Tab
    ) -> Draft:
        from keptword.claims.check import ReplyChecker

        draft, splitter = Draft(), SentenceSplitter()
        checker = ReplyChecker(evidence, forbids_promises=True) if evidence else None

        def add(sentences: list[str]) -> None:
            for sentence in sentences:
                draft.stream(sentence, checker, reply.go_on)

        try:
            answer = await self._models.call(
                NARRATE, given, tab, framing, lambda text: add(splitter.feed(text))
            )
            add(_complete(splitter.close(), answer))
        except FalseSentence:
            pass
        except ModelError as error:
            draft.error = str(error)
        draft.verdict = checker.verdict() if checker else Verdict()
        return draft

    def _prompt(
        self, scene: Scene, briefs: Sequence[Brief], situation: Situation
    ) -> tuple[NarrateInput, Framing]:
        limit = self._models.profile_of(NARRATE).output_characters
        given = NarrateInput(
            instructions=self._repertoire.instructions,
            updates=[self._line(brief, limit) for brief in scene.updates],
            message=scene.message,
            results=[self._line(brief, limit) for brief in briefs] or _NO_RESULTS,
            situation=situation.text,
            language=_language_name(scene.language),
        )
        history = [self._earlier(recap) for recap in scene.history]
        return given, Framing(self._examples_in(scene.language), history, scene.first_number)

    def _line(self, brief: Brief, limit: int) -> str:
        """A small model takes any output for news, and makes some up if there is none in it."""
        if brief.is_told_by_its_receipt and self._models.profile_of(NARRATE).grounding:
            brief = replace(brief, output=None)
        return brief.line(limit)

    def _earlier(self, recap: Recap) -> Exchange:
        if (shown := self._shown.get(recap)) is None:
            results = [self._line(brief, _EARLIER_CHARACTERS) for brief in recap.briefs]
            shown = self._shown[recap] = _exchange(recap.message, results, recap.reply)
        return shown

    def _evidence(self, scene: Scene, briefs: Sequence[Brief], situation: Situation) -> Evidence:
        tools = self._repertoire.described(scene.language)
        earlier = [brief for recap in scene.history for brief in (*recap.updates, *recap.briefs)]
        earlier += scene.updates
        # This reply brings the news of them, so it may no more call them failed than its own calls.
        told = [*briefs, *(brief for brief in scene.updates if brief.outcome_unknown)]
        said = [text for recap in scene.history for text in (recap.message, recap.reply)]
        return Evidence.of(
            told,
            actions=tools,
            user=scene.message,
            earlier=earlier,
            facts=situation.facts,
            said=[self._repertoire.instructions, *said, situation.text],
        )


def _examples(repertoire: Repertoire, language: str) -> list[Exchange]:
    return [
        _exchange(e.message, [f"{head}: {quote(told)}" for head, told in e.results], e.reply, e.situation)
        for e in narrate_examples(repertoire, language)
    ]


def _complete(sentences: list[str], answer: Answer[str]) -> list[str]:
    """Without one that was cut off: half a sentence can mean the opposite of the whole."""
    return sentences[:-1] if answer.cut_short else sentences


def _exchange(message: str, results: Sequence[str], reply: str, situation: str = "") -> Exchange:
    values = {"message": message, "results": results or _NO_RESULTS, "situation": situation}
    return Exchange(values | {"language": _language_name(detect_language(reply) or DEFAULT_LANGUAGE)}, reply)


def _language_name(language: str) -> str:
    return "" if language == DEFAULT_LANGUAGE else phrasebook(language)("name")
