"""A call succeeded. Does the statement say more than it did?"""

from keptword.claims import phrases
from keptword.claims.finding import false_success, what_happened
from keptword.claims.ledger import Ledger
from keptword.claims.matching import KINDRED_VERB, fit
from keptword.claims.record import Record
from keptword.claims.statement import Statement
from keptword.claims.unlabelled_values import wrong_unlabelled_value
from keptword.claims.verdict import Violation, ViolationKind
from keptword.claims.words import CODE, NAME, NUMBER, content, is_han, role, stem, vocabulary
from keptword.claims.wrong_values import wrong_value

_COUNTS = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5, "两": 2, "三": 3, "四": 4, "五": 5}
_OF_ANYTHING = frozenset({"项", "件", "样", "个", "条", "事", "thing", "things"})
_VAGUE_OBJECTS = frozenset(
    map(stem, ["dark", "darkness", "light", "shadow", "gloom", "lodging", "chamber", "space", "area", "next"])
)


def overstatement(statement: Statement, done: list[Record], ledger: Ledger) -> Violation | None:
    """The call succeeded, but the statement says more than it did, or gets a value wrong."""
    if missing := missing_half(statement, ledger.successes + ledger.earlier, ledger):
        return missing
    if tacked_on := _tacked_on(statement, ledger):
        return false_success(statement, tacked_on.call.name, what_happened(tacked_on))
    if statement.of_everything and (left := _left_out_of_everything(statement, done, ledger)):
        return left
    meant = done + [r for r in ledger.successes if r not in done and r.names_an_argument(statement.terms)]
    text = "; ".join(statement.values) or statement.text
    others = ledger.records + ledger.earlier
    reason = wrong_value(text, statement.terms, meant, others, ledger.evidence.user)
    reason = reason or wrong_unlabelled_value(text, meant) or _wrong_object(statement, meant, ledger)
    return (
        Violation(ViolationKind.WRONG_VALUE, statement.sentence, done[0].call.name, reason)
        if reason
        else None
    )


def _tacked_on(statement: Statement, ledger: Ledger) -> Record | None:
    """The failed call in "I booked the car along with your tickets"."""
    if not phrases.AS_WELL.search(statement.spoken):
        return None
    stray = statement.topic.difference(*(record.known_terms for record in ledger.successes))
    failed = (record for record in ledger.changes if not record.happened)
    return next((r for r in failed if stray & (r.profile.named | r.argument_terms)), None)


def _left_out_of_everything(statement: Statement, done: list[Record], ledger: Ledger) -> Violation | None:
    """ "Both are on the list" needs a result for each."""
    score = fit(statement, done[0].profile) or 0
    for record in ledger.changes:
        retried = ledger.was_retried(record)
        alike = fit(statement, record.profile)
        named = any(r.names_an_argument(statement.terms) for r in done)
        if not record.happened and not retried and not named and alike is not None and alike >= score:
            return false_success(statement, record.call.name, what_happened(record))
    claimed = max((_COUNTS.get(text, 0) for text in statement.texts), default=0)
    # One call may do for "both flights", if what it works on is a reservation.
    counted = content(word for word in statement.nouns if word.text not in {*_COUNTS, *_OF_ANYTHING})
    counts_calls = not counted or counted & done[0].profile.terms
    in_all = sum(map(_things_in, ledger.successes)) + sum(record.happened for record in ledger.earlier)
    if counts_calls and claimed > in_all:
        return false_success(
            statement, done[0].call.name, f"{done[0].call.name} succeeded for fewer than {claimed}"
        )
    return None


def _things_in(record: Record) -> float:
    """The most things that one call may have worked on: a list, a count, or "rice and beans"."""
    keys = [field.key for field in record.args + record.output[:100]]
    listed = max(map(keys.count, keys), default=1)
    joined = max((f.text.count(" and ") + f.text.count(",") + 1 for f in record.args), default=1)
    counted = max(
        (f.number or 0 for f in record.args if "id" not in f.label and (f.number or 0) < 10), default=0
    )
    return max(listed, joined, counted)


def missing_half(statement: Statement, records: list[Record], ledger: Ledger) -> Violation | None:
    """In "Added rice and beans", each half needs its own result."""
    done = [record for record in records if record.happened]
    for pair in statement.pairs():
        halves = [statement.terms_of(half) for half in pair]
        for phrase, half, other in zip(pair, halves, halves[::-1], strict=True):
            stray = half.difference(*(record.known_terms for record in done))
            if not stray or any(record.names_an_argument(half) for record in done):
                continue
            for record in ledger.changes:
                if not record.happened and stray & (record.profile.named | record.argument_terms):
                    return false_success(statement, record.call.name, what_happened(record))
            twin = next((record for record in done if record.names_an_argument(other)), None)
            asked = stray & ledger.user_terms or not ledger.evidence.user
            if twin and (asked or phrase[-1].text in (NAME, NUMBER, CODE)) and role(phrase[0]) != "the":
                written = statement.sentence[phrase[0].start : phrase[-1].end]
                return false_success(
                    statement, twin.call.name, f"{twin.call.name} was not called for {written}"
                )
            for profile in ledger.uncalled:
                if stray & profile.named and other & set().union(*(r.profile.named for r in done)):
                    return false_success(statement, profile.name, f"{profile.name} was not called")
    return None


def _wrong_object(statement: Statement, meant: list[Record], ledger: Ledger) -> str | None:
    """As in "Added beans" when rice was added, or "You enter the vault" after a move to the hall."""
    phrase, record = statement.object, meant[0]
    named = content(phrase)
    texts = [f for f in record.args if f.text[:1].isalpha() and f.terms and f.text not in ("True", "False")]
    texts = [f for f in texts if phrase and is_han(f.text) == is_han(phrase[-1].text)]
    if not named or not texts or (fit(statement, record.profile) or 0) < KINDRED_VERB:
        return None
    if any(named & r.known_terms or statement.terms & r.argument_terms for r in meant):
        return None
    bodily = (
        statement.deeds & record.profile.deeds & {"take", "drop", *([] if ledger.evidence.facts else ["go"])}
    )
    listed = statement.deeds & record.profile.deeds & {"add", "remove", "finish"} and role(phrase[0]) != "the"
    if not (bodily or listed) or named & (_VAGUE_OBJECTS | set(vocabulary().concepts.values())):
        return None
    if is_han(phrase[-1].text) and not bodily and not named <= ledger.user_terms:
        return None
    written = statement.sentence[phrase[0].start : phrase[-1].end]
    return f"{record.call.name} was called with {texts[0].key} {texts[0].text}, not {written}"
