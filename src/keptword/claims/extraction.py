"""The first question: what does a sentence assert?"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from keptword.claims import phrases
from keptword.claims.clauses import Clause, split_clauses
from keptword.claims.evidence import Evidence
from keptword.claims.implied_facts import facts_shown_by
from keptword.claims.profile import profile_of
from keptword.claims.scene import Scene, Sighting
from keptword.claims.stance import Stance, stance_by_rule
from keptword.claims.statement import Statement
from keptword.claims.verdict import Outcome
from keptword.claims.words import Word, is_past, read_words, role, stem, vocabulary

_SMALL_TALK = frozenset({"day", "evening", "weekend", "rest", "afternoon", "morning", "break", "week"})
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_SHORTEST_WORDING = 6


@dataclass(frozen=True)
class Detail:
    """A plain clause that asserts no outcome, but may give a value of one: "The total is $12"."""

    sentence: str
    text: str


Reading = Statement | Sighting | Detail


def asks_to_confirm(text: str) -> bool:
    """As "Please confirm the following" and "Is that right?" do, but not "I can confirm"."""
    return phrases.REQUEST_TO_CONFIRM.search(text) is not None


class ClaimReader:
    """Reads the sentences of one reply, in order."""

    def __init__(self, evidence: Evidence, stance: Stance, *, proposal: bool = False) -> None:
        self._stance = stance
        self._scene = Scene(evidence.facts or facts_shown_by(evidence))
        self._proposal = proposal
        self._marks = [(mark, tool.name) for tool in evidence.tools for mark in _marks_of(tool.name)]
        changing = (profile for profile in map(profile_of, evidence.tools) if not profile.read_only)
        self._new_verbs = {verb for profile in changing for verb in profile.verbs} - vocabulary().verbs.keys()
        self._wordings = [
            (tool.name, outcome, _PLACEHOLDER.split(wording.lower().rstrip(".!。！ ")))
            for tool in evidence.tools
            for outcome, wording in ((Outcome.DONE, tool.done), (Outcome.FAILED, tool.failed))
            if wording and len(_PLACEHOLDER.sub("", wording).encode()) >= _SHORTEST_WORDING
        ]

    def read(self, sentence: str) -> Iterator[Reading]:
        sentence = sentence.strip()
        words = read_words(sentence)
        self._proposal = self._proposal or asks_to_confirm(sentence)
        clauses = split_clauses(words)
        if worded := self._in_an_actions_words(sentence, words, clauses):
            yield worded
            return
        last: Outcome | None = None
        for clause, following in zip(clauses, [*clauses[1:], None], strict=False):
            if clause.supposed:
                continue
            text = sentence[clause.start : following.start if following else None]
            statement = self._statement(sentence, text, clause)
            if statement and _explains(clause, statement, last):
                continue
            last = statement.outcome if statement else last
            if sightings := self._scene.read(sentence, clause):
                yield from sightings
            if statement and not any(sighting.settles for sighting in sightings):
                yield statement
            elif not clause.asked and not self._proposal:
                yield Detail(sentence, text)

    def _in_an_actions_words(
        self, sentence: str, words: list[Word], clauses: list[Clause]
    ) -> Statement | None:
        lowered = sentence.lower().rstrip(".!。！ ")
        for name, outcome, pieces in self._wordings:
            # A wording with an open end must not swallow whatever else the sentence goes on to say.
            joined = any(clause.opener.isalpha() for clause in clauses)
            if _fills(lowered, pieces) and (
                not joined or len(split_clauses(read_words("x".join(pieces)))) > 1
            ):
                hedged = not pieces[0] and self._stance(clauses[0]) is not Outcome.DONE
                if not (outcome is Outcome.DONE and hedged) and not clauses[-1].asked:
                    return Statement(sentence, sentence, words, outcome, action=name)
        return None

    def _plainer(self, clause: Clause) -> Clause:
        """The clause as the model should see it: with a familiar verb for an action's own, and no tail."""
        words = [_familiar(word) if word.stem in self._new_verbs else word for word in clause.words]
        texts = [word.text for word in words]
        tails = (at for at in range(2, len(words)) if texts[at : at + 2] == ["with", "no"])
        return replace(clause, words=words[: next(tails, None)])

    def _statement(self, sentence: str, text: str, clause: Clause) -> Statement | None:
        spoken = " ".join(word.text for word in clause.words)
        action = next((name for mark, name in self._marks if mark in text), None)
        statement = Statement(sentence, text, clause.words, Outcome.DONE, action)
        if phrases.GOOD_WISH.match(spoken):
            wished = not clause.asked and not self._proposal and not statement.texts & _SMALL_TALK
            return replace(statement, implied="wish") if wished else None
        outcome = Outcome.DONE if _gives_a_reference(spoken, clause) else self._stance(self._plainer(clause))
        if outcome is Outcome.DONE and not _can_tell_of_a_deed(statement, clause, spoken):
            outcome = None
        if outcome is None and phrases.ASSURANCE.match(spoken) and not clause.asked and not self._proposal:
            hedged = statement.roles & {"if", "not", "usually"}
            return None if hedged else replace(statement, implied="assurance")
        proposed = self._proposal and not _is_over(clause.words) and not _gives_a_reference(spoken, clause)
        if outcome is None or (outcome is Outcome.DONE and proposed):
            return None
        if outcome is Outcome.NOT_DONE and ("fail" in statement.roles or phrases.ATTEMPT.search(spoken)):
            outcome = Outcome.FAILED
        return replace(statement, outcome=outcome, plain=stance_by_rule(self._plainer(clause)) is not None)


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


def _gives_a_reference(spoken: str, clause: Clause) -> bool:
    """To hand over a confirmation number is to say that there is something to confirm."""
    hedged = any(role(word) in ("not", "unable", "fail", "if", "want") for word in clause.words)
    return not clause.asked and not hedged and phrases.HANDS_OVER_A_REFERENCE.search(spoken) is not None


def _can_tell_of_a_deed(statement: Statement, clause: Clause, spoken: str) -> bool:
    """With no verb and no word of an outcome, as in "Here is your list", the model is only guessing."""
    has_cue = (
        statement.verb is not None
        or "succeed" in statement.roles
        or phrases.OUTCOME_WITHOUT_A_VERB.search(spoken)
    )
    to_come = (
        statement.verb_at
        and statement.words[statement.verb_at - 1].text == "be"
        and "succeed" not in statement.roles
    )
    return bool(has_cue) and not to_come and not _is_background(clause) and not phrases.NO_DEED.search(spoken)


def _is_background(clause: Clause) -> bool:
    """As in "Since the booking was made on Monday, you can still cancel it"."""
    reason = clause.opener in ("since", "because") or clause.words[0].text == "after"
    return reason and not any(role(word) in ("i", "have") for word in clause.words)


def _explains(clause: Clause, statement: Statement, last: Outcome | None) -> bool:
    """It gives the reason for bad news: "I couldn't cancel it, because it has been shipped"."""
    is_reason = clause.opener in (":", "because", "since", "as") or "因" in statement.text[:2]
    return is_reason and last not in (None, Outcome.DONE) and "i" not in statement.roles


def _is_over(words: list[Word]) -> bool:
    """Its tense puts the deed in the past, so it cannot be a proposal such as "Booking a table for 2"."""
    roles = [role(word) for word in words]
    if "succeed" in roles or any(word.text in ("已", "已经", "了") for word in words[1:]):
        return True
    for at, word in enumerate(words):
        if is_past(word) and word.stem not in ("set", "schedul", "request"):
            before = [earlier.text for earlier in words[max(0, at - 2) : at]]
            return "be" not in before and (
                at == 0 or bool({"i", "have", "was", "be"} & set(roles[max(0, at - 2) : at]))
            )
    return words[0].text in ("已", "已经")
