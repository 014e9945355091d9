"""What the actions' own names, verbs and wordings add to the reading of a sentence."""

import re
from dataclasses import replace

from keptword.claims.clauses import Clause
from keptword.claims.evidence import Effect, Evidence
from keptword.claims.profile import Profile, profile_of
from keptword.claims.verdict import Outcome
from keptword.claims.words import HEDGES, Word, content, deeds_of, is_past, role, stem, terms, vocabulary

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_SHORTEST_WORDING = 6
_LONGEST_ARGUMENTS = 2_000
_NOT_NEWS = HEDGES | {"not", "wh", "sorry", "lack"}


class OwnWords:
    def __init__(self, evidence: Evidence) -> None:
        self._marks = [(mark, tool.name) for tool in evidence.tools for mark in _marks_of(tool.name)]
        changing = [profile for profile in map(profile_of, evidence.tools) if not profile.read_only]
        self._verbs = {verb for profile in changing for verb in profile.verbs}
        # Too many gestures share a verb with these two: one raises a lantern, and loses one's way.
        self._deeds = {deed for profile in changing for deed in profile.deeds} - {"update", "harm"}
        self._new_verbs = self._verbs - vocabulary().verbs.keys()
        self.can_remember = "remember" in self._verbs
        called = {call.name for call in evidence.calls}
        all_went_well = all(call.effect is Effect.HAPPENED for call in evidence.calls)
        # After a failed unlock_door, "The door is locked" does not speak of lock_door.
        self._in_play = [profile for profile in changing if all_went_well or profile.name in called]
        self._calls = evidence.calls
        self._wordings = [
            (tool.name, outcome, _PLACEHOLDER.split(_bare(wording)))
            for tool in evidence.tools
            for outcome, wording in ((Outcome.DONE, tool.done), (Outcome.FAILED, tool.failed))
            if wording and len(_PLACEHOLDER.sub("", wording).encode()) >= _SHORTEST_WORDING
        ]

    def action_named_in(self, text: str) -> str | None:
        return next((name for mark, name in self._marks if mark in text), None)

    def wordings_of(self, sentence: str) -> list[tuple[str, Outcome, list[str]]]:
        """The wordings that the sentence fills in: the action, its outcome, and the text between the gaps."""
        return [wording for wording in self._wordings if _fills(_bare(sentence), wording[2])]

    def is_a_verb(self, word: Word) -> bool:
        return word.stem in self._verbs or bool(deeds_of(word) & self._deeds)

    def made_familiar(self, clause: Clause) -> Clause:
        """The clause with a verb that the model knows in place of an action's own."""
        return replace(clause, words=[_familiar(w) if w.stem in self._new_verbs else w for w in clause.words])

    def tell_of_a_deed(self, clause: Clause) -> bool:
        """ "The door is locked" is news of lock_door, though anywhere else it describes an obstacle."""
        words = clause.words
        if words[0].text == "you" and any(self._is_new_and_present(word) for word in words[1:2]):
            return True  # A story's "You attack the troll".
        for at, word in enumerate(words):
            if clause.asked or role(word) in _NOT_NEWS:
                return False
            carried = any(role(before) in ("be", "was") for before in words[max(0, at - 3) : at])
            if carried and role(words[at - 1]) != "the" and (is_past(word) or word.text.endswith("ing")):
                return any(self._is_deed_of(profile, word, words[:at]) for profile in self._in_play)
        return False

    def _is_new_and_present(self, verb: Word) -> bool:
        return verb.stem in self._new_verbs and not is_past(verb) and verb.text != "remember"

    def _is_deed_of(self, profile: Profile, verb: Word, subject: list[Word]) -> bool:
        if verb.stem not in profile.verbs and not (is_past(verb) and deeds_of(verb) & profile.deeds):
            return False
        arguments = (str(call.args)[:_LONGEST_ARGUMENTS] for call in self._calls if call.name == profile.name)
        return subject[0].text == "your" or bool(
            content(subject) & profile.named.union(*map(terms, arguments))
        )


def _bare(sentence: str) -> str:
    return sentence.lower().rstrip(".!。！ ")


def _familiar(verb: Word) -> Word:
    text = "booked" if is_past(verb) else "sending" if verb.text.endswith("ing") else None
    return verb._replace(text=text, stem=stem(text)) if text else verb


def _marks_of(name: str) -> list[str]:
    """How a text names an action outright: `cancel_order`, or "cancel order" in quotes."""
    plain = name.replace("_", " ")
    return [f'"{plain}"', f"“{plain}”", *([name] if "_" in name else [])]


def _fills(text: str, pieces: list[str]) -> bool:
    """The text is the pieces in order, with anything between them."""
    if len(pieces) == 1 or not (text.startswith(pieces[0]) and text.endswith(pieces[-1])):
        return pieces == [text]
    at = 0
    for piece in pieces:
        if (at := text.find(piece, at)) < 0:
            return False
        at += len(piece)
    return True
