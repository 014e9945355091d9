"""The reply as it is written. What is streamed and what is stored are the same text."""

from keptword.lang import Phrasebook
from keptword.turns.turn import OnEvent, Sentence


class ReplyWriter:
    def __init__(self, say: Phrasebook, emit: OnEvent) -> None:
        self._space, self._emit = say("space"), emit
        self._gap = ""  # held back, so that a reply never ends in white space
        self.text = ""

    def go_on(self, sentence: str) -> None:
        """Add a sentence of a narration, which brings its own spacing."""
        if words := sentence.strip():
            piece = (self._gap if self.text else "") + words
            self.text += piece
            self._gap = sentence[len(sentence.rstrip()) :]
            self._emit(Sentence(piece))

    def add(self, *sentences: str) -> None:
        """Add sentences that code wrote."""
        for sentence in sentences:
            self.end_sentence()
            self.go_on(sentence)
            self.end_sentence()

    def end_sentence(self) -> None:
        # An action may be worded in English alone, and its full stop needs a space in any language.
        self._gap = self._gap or (" " if self.text[-1:].isascii() else self._space)
