"""The first question: what does a sentence assert?"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from keptword.claims import phrases
from keptword.claims.clause_outcome import gives_a_reference, outcome_of
from keptword.claims.clauses import Clause, split_clauses
from keptword.claims.evidence import Evidence
from keptword.claims.gist import gist_of, without_preamble
from keptword.claims.implied_facts import facts_shown_by
from keptword.claims.own_words import OwnWords
from keptword.claims.scene import Scene, Sighting
from keptword.claims.stance import Stance, stance_by_rule
from keptword.claims.statement import Statement
from keptword.claims.verdict import Outcome
from keptword.claims.words import Word, is_past, read_words, role

_SMALL_TALK = frozenset({"day", "evening", "weekend", "rest", "afternoon", "morning", "break", "week"})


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
        self._own = OwnWords(evidence)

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
            statement = self._statement(sentence, text, without_preamble(clause))
            sightings = self._scene.read(sentence, clause)
            yield from sightings
            if statement and _explains(clause, statement, last):
                continue
            last = statement.outcome if statement else last
            if statement and not any(sighting.settles for sighting in sightings):
                yield statement
            elif not clause.asked and not self._proposal:
                yield Detail(sentence, text)

    def _in_an_actions_words(
        self, sentence: str, words: list[Word], clauses: list[Clause]
    ) -> Statement | None:
        for name, outcome, pieces in self._own.wordings_of(sentence):
            # A wording with an open end must not swallow whatever else the sentence goes on to say.
            joined = any(clause.opener.isalpha() for clause in clauses)
            if not joined or len(split_clauses(read_words("x".join(pieces)))) > 1:
                hedged = not pieces[0] and self._stance(clauses[0]) is not Outcome.DONE
                if not (outcome is Outcome.DONE and hedged) and not clauses[-1].asked:
                    return Statement(sentence, sentence, words, outcome, action=name)
        return None

    def _statement(self, sentence: str, text: str, clause: Clause) -> Statement | None:
        statement = Statement(sentence, text, clause.words, Outcome.DONE, self._own.action_named_in(text))
        if phrases.GOOD_WISH.match(statement.spoken):
            wished = not clause.asked and not self._proposal and not statement.texts & _SMALL_TALK
            return replace(statement, implied="wish") if wished else None
        plainer = gist_of(self._own.made_familiar(clause))
        outcome = outcome_of(statement, clause, self._stance(plainer), self._own)
        if outcome is None:
            return None if clause.asked or self._proposal else _implied(statement)
        proposed = self._proposal and not _is_over(clause.words) and not gives_a_reference(statement, clause)
        if outcome is Outcome.DONE and proposed:
            return None
        return replace(statement, outcome=outcome, plain=stance_by_rule(plainer) is not None)


def _implied(statement: Statement) -> Statement | None:
    if statement.roles & {"if", "not", "usually"}:
        return None
    if phrases.ASSURANCE.match(statement.spoken):
        return replace(statement, implied="assurance")
    return replace(statement, implied="level") if phrases.LEVEL.match(statement.spoken) else None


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
