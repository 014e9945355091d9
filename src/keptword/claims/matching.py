"""Which action does a statement speak of?"""

from keptword.claims.profile import Profile
from keptword.claims.record import Record
from keptword.claims.statement import Statement
from keptword.claims.words import content, deeds_of, vocabulary

SAME_VERB = 4.0
KINDRED_VERB = 2.0
NAMING_WORD = 1.5
DESCRIBING_WORD = 0.5
ARGUMENT_WORD = 1.0
_MOST_WORDS = 3


def fit(statement: Statement, profile: Profile, record: Record | None = None) -> float | None:
    """How well the words fit an action, or one call of it. 0 if any would do; None if it cannot be meant."""
    arguments = len(statement.terms & record.argument_terms) if record else 0
    if statement.action is not None:
        return SAME_VERB + ARGUMENT_WORD * arguments if statement.action == profile.name else None
    if _names_another_subject(statement, profile, record):
        return None
    nouns = _noun_fit(statement, profile) + ARGUMENT_WORD * arguments
    verb = _verb_fit(statement, profile, record, shares_nouns=nouns > 0)
    return None if verb is None else verb + nouns


def _verb_fit(
    statement: Statement, profile: Profile, record: Record | None, shares_nouns: bool
) -> float | None:
    verb, deeds = statement.verb, statement.deeds
    if not deeds and not shares_nouns and _names_another_deed(statement, profile):
        return None
    if verb is None:
        return 0
    if verb.stem in profile.verbs or deeds & profile.deeds:
        return SAME_VERB
    if verb.stem in ("complet", "do", "finish") and "finish" in profile.deeds:
        return DESCRIBING_WORD
    # To add "cancel gym" to a list is not to cancel it.
    its_words = profile.named | (record.argument_terms if record and "add" not in profile.deeds else set())
    if profile.covers(deeds) or content([verb]) & its_words:
        return KINDRED_VERB
    if not deeds or (record and record.happened and verb.stem in record.reported_stems):
        return 0
    if not statement.own and profile.brings(deeds):
        return 0
    exact = vocabulary().exact
    loosely = shares_nouns or not statement.topic - (
        set() if profile.deeds else vocabulary().deed_nouns.keys()
    )
    return 0 if loosely and not deeds & exact and not profile.deeds & exact else None


def _names_another_deed(statement: Statement, profile: Profile) -> bool:
    """To play a song makes no booking."""
    named = (vocabulary().deed_nouns.get(word.text, frozenset()) for word in statement.nouns)
    deeds = frozenset[str]().union(*named) - {"send", "notify", "look"}
    return bool(deeds and profile.deeds) and not profile.covers(deeds) and not profile.brings(deeds)


def _noun_fit(statement: Statement, profile: Profile) -> float:
    topic = statement.topic - profile.verbs
    naming = len(topic & profile.named) + bool(statement.pairs_of_characters & profile.pairs_of_characters)
    describing = len((topic & profile.terms) - profile.named - vocabulary().deed_nouns.keys())
    # "The refund" names the action outright, where "the order" only names what it works on.
    is_the_deed = any(
        deeds_of(word) & profile.deeds or word.stem in profile.verbs for word in statement.nouns
    )
    return NAMING_WORD * (min(naming, _MOST_WORDS) + is_the_deed) + DESCRIBING_WORD * min(
        describing, _MOST_WORDS
    )


def _names_another_subject(statement: Statement, profile: Profile, record: Record | None) -> bool:
    """A flight is no hotel."""
    subjects = content(statement.nouns) & vocabulary().subjects
    if not subjects or not profile.subjects or statement.topic & profile.subjects:
        return False
    return not subjects & (record.known_terms if record else profile.terms)


def best_fits(statement: Statement, records: list[Record]) -> tuple[float, list[Record]]:
    """The calls that fit best, and how well. With none, less than any fit."""
    scores = [(fit(statement, record.profile, record), record) for record in records]
    best = max((score for score, _ in scores if score is not None), default=-1.0)
    return best, [record for score, record in scores if score == best]
