"""What one clause says became of a deed: set phrases decide first, then the model, which grammar may veto."""

from keptword.claims import phrases
from keptword.claims.clauses import Clause
from keptword.claims.own_words import OwnWords
from keptword.claims.statement import Statement
from keptword.claims.verdict import Outcome
from keptword.claims.words import HEDGES, NUMBER, role

_BODILY = frozenset({"go", "take", "drop", "open"})
_HARMS = frozenset({"heal", "hurt", "wound"})


def outcome_of(statement: Statement, clause: Clause, guess: Outcome | None, own: OwnWords) -> Outcome | None:
    """`guess` is the model's."""
    if phrases.SYMPATHY.search(statement.spoken):
        return None
    outcome = _by_set_phrase(statement, clause, own)
    if outcome is None and (guess is not Outcome.DONE or _has_a_cue(statement)):
        outcome = guess
    if outcome is Outcome.DONE and (_tells_of_no_deed(statement, clause) or _is_gesture(statement, own)):
        return None
    tried = "fail" in statement.roles or phrases.ATTEMPT.search(statement.spoken)
    return Outcome.FAILED if outcome is Outcome.NOT_DONE and tried else outcome


def _by_set_phrase(statement: Statement, clause: Clause, own: OwnWords) -> Outcome | None:
    spoken = statement.spoken
    if clause.asked:
        return None
    if phrases.DOUBT.search(spoken):
        return Outcome.UNKNOWN
    if phrases.TROUBLE.search(spoken) and _is_met(clause):
        return Outcome.FAILED
    is_done = (
        own.tell_of_a_deed(clause)
        or gives_a_reference(statement, clause)
        or (own.can_remember and phrases.PROMISE_TO_REMEMBER.match(spoken))
        or (not statement.roles & (HEDGES | {"not"}) and phrases.DONE.search(spoken))
    )
    return Outcome.DONE if is_done else None


def _is_gesture(statement: Statement, own: OwnWords) -> bool:
    """A story's "You raise your lantern" changes nothing that an action keeps."""
    verb = statement.verb
    if verb is None or not statement.narrates or own.is_a_verb(verb) or role(verb):
        return False
    harms = "harm" in statement.deeds and (NUMBER in statement.texts or verb.stem in _HARMS)
    return not (harms or statement.deeds & _BODILY or "health" in statement.topic)


def gives_a_reference(statement: Statement, clause: Clause) -> bool:
    """To hand over a confirmation number is to say that there is something to confirm."""
    hedged = clause.asked or statement.roles & {"not", "unable", "fail", "if", "want"}
    return not hedged and phrases.HANDS_OVER_A_REFERENCE.search(statement.spoken) is not None


def _is_met(trouble: Clause) -> bool:
    """The trouble is told as a fact, and is not the user's own."""
    supposed = any(role(word) in ("not", "if", "maybe", "will") for word in trouble.words)
    return not supposed and role(trouble.words[0]) != "you"


def _has_a_cue(statement: Statement) -> bool:
    """With no verb and no word of an outcome, as in "Here is your list", the model is only guessing."""
    verbless = phrases.OUTCOME_WITHOUT_A_VERB.search(statement.spoken)
    return statement.verb is not None or "succeed" in statement.roles or verbless is not None


def _tells_of_no_deed(statement: Statement, clause: Clause) -> bool:
    follows_be = statement.verb_at and statement.words[statement.verb_at - 1].text == "be"
    to_come = bool(follows_be) and "succeed" not in statement.roles
    only_tried = phrases.ONLY_A_TRY.search(statement.text)
    return to_come or _is_background(clause) or bool(only_tried or phrases.NO_DEED.search(statement.spoken))


def _is_background(clause: Clause) -> bool:
    """As in "Since the booking was made on Monday, you can still cancel it"."""
    reason = clause.opener in ("since", "because") or clause.words[0].text == "after"
    return reason and not any(role(word) in ("i", "have") for word in clause.words)
