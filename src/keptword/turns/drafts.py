"""One narration with its verdict, and how it becomes the reply."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from keptword.claims.verdict import Verdict
from keptword.lang import Phrasebook
from keptword.turns.briefs import PENDING, Brief
from keptword.turns.reply import ReplyWriter

if TYPE_CHECKING:
    from keptword.claims.check import ReplyChecker


class FalseSentence(Exception):
    """Ends a stream."""


@dataclass(slots=True)
class Draft:
    sentences: list[str] = field(default_factory=list)
    verdict: Verdict = field(default_factory=Verdict)
    error: str | None = None
    released: int = 0
    """How many of its sentences the user already has."""

    @property
    def is_sound(self) -> bool:
        return bool(self.sentences) and self.verdict.ok and self.error is None

    def stream(self, sentence: str, checker: "ReplyChecker | None", release: Callable[[str], None]) -> None:
        """Add a sentence, and let it out if it passes."""
        if not sentence.strip():
            return
        self.sentences.append(sentence)
        if checker and checker.judge(sentence):
            raise FalseSentence("stopped at a sentence that the check refused")
        release(sentence)
        self.released += 1

    def deliver(self, briefs: Sequence[Brief], reply: ReplyWriter, say: Phrasebook) -> None:
        """Finish the reply. The receipts stand in for whatever was false or never came."""
        receipts = [brief.receipt for brief in briefs]
        if all(brief.read_only for brief in briefs) and not (briefs and self.verdict.ok):
            receipts.append(say("nothing_changed"))
        false = {violation.sentence for violation in self.verdict.violations}
        kept = "".join(sentence for sentence in self.sentences if sentence.strip() not in false)
        receipts = [receipt for receipt in receipts if receipt not in kept]  # it may have copied one
        for sentence in self.sentences[self.released :]:
            if sentence.strip() in false:
                reply.add(*receipts)
                receipts = []
            else:
                reply.go_on(sentence)
        if self.is_sound:
            omitted = {omission.index for omission in self.verdict.omitted}
            receipts = [
                b.receipt for index, b in enumerate(briefs) if index in omitted or b.status == PENDING
            ]
        reply.add(*receipts)
