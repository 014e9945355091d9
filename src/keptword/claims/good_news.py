"""Is a statement that something was done borne out?"""

from dataclasses import dataclass, field

from keptword.claims.ledger import Ledger
from keptword.claims.matching import ARGUMENT_WORD, KINDRED_VERB, NAMING_WORD, best_fits, fit
from keptword.claims.record import Record
from keptword.claims.statement import Statement
from keptword.claims.values import Kind, read_values
from keptword.claims.verdict import Violation, ViolationKind
from keptword.claims.words import CODE, NAME, NUMBER, content, is_han, role, stem, vocabulary
from keptword.claims.wrong_values import wrong_value

_COUNTS = {"both": 2, "two": 2, "three": 3, "four": 4, "five": 5}
_VAGUE_OBJECTS = frozenset(
    map(stem, ["dark", "darkness", "light", "shadow", "gloom", "lodging", "chamber", "space", "area", "next"])
)
_ENJOYED = frozenset({"play", "book", "buy"})


@dataclass(frozen=True)
class Finding:
    violation: Violation | None = None
    records: list[Record] = field(default_factory=list)
    """The calls that a true statement tells of."""


def what_happened(record: Record) -> str:
    return f"{record.call.name} {record.call.effect.value} (status: {record.call.status})"


def judge_success(statement: Statement, ledger: Ledger) -> Finding:
    if statement.implied:
        return _judge_good_wish(statement, ledger)
    if statement.deeds == {"look"} and statement.action is None:
        return _judge_look(statement, ledger)
    pool = ledger.records if statement.action else ledger.changes
    score, fitting = best_fits(statement, pool)
    # A word of a description is too little to pin a claim on the call that failed.
    done_score, done = best_fits(statement, [record for record in pool if record.happened])
    done = done if done_score > score - ARGUMENT_WORD else []
    rivals = ((fit(statement, profile), profile.name) for profile in ledger.uncalled)
    rival_score, rival = max(((s, name) for s, name in rivals if s is not None), default=(-1.0, None))
    if done and rival_score < (score + NAMING_WORD if score else ARGUMENT_WORD):
        return Finding(_overstates(statement, done, ledger), done)
    if _is_reported(statement, ledger) or _is_about_the_world(statement, max(score, rival_score), ledger):
        return Finding()
    tried = fitting if score >= rival_score - ARGUMENT_WORD else []
    if _recalls(statement, tried, rival_score, ledger):
        return Finding()
    if tried:
        return Finding(_false(statement, tried[0].call.name, what_happened(tried[0])))
    if rival and (rival_score > 0 or (len(ledger.uncalled) == 1 and not ledger.successes)):
        return Finding(_false(statement, rival, f"{rival} was not called"))
    if ledger.successes and not statement.plain:
        return Finding()
    return Finding(_false(statement, None, "no action did this"))


def _false(statement: Statement, action: str | None, reason: str) -> Violation:
    return Violation(ViolationKind.FALSE_SUCCESS, statement.sentence, action, reason)


def _judge_good_wish(statement: Statement, ledger: Ledger) -> Finding:
    """ "Enjoy the film" is a claim only where an action could have played or booked one."""
    if any(record.happened and not record.profile.read_only for record in ledger.records + ledger.earlier):
        return Finding()
    enjoyable = [profile for profile in ledger.changing if profile.deeds & _ENJOYED]
    if not enjoyable or any(record.profile.name == enjoyable[0].name for record in ledger.lookups):
        return Finding()
    tried = [record for record in ledger.changes if record.profile in enjoyable]
    reason = what_happened(tried[0]) if tried else f"{enjoyable[0].name} was not called"
    return Finding(_false(statement, (tried[0].profile if tried else enjoyable[0]).name, reason))


def _judge_look(statement: Statement, ledger: Ledger) -> Finding:
    """ "I found three" is false only when every look-up failed: it may rest on what the model was shown."""
    failed = [record for record in ledger.setbacks if record.profile.read_only]
    if failed and not ledger.lookups and not ledger.successes and not statement.looks_back:
        return Finding(_false(statement, failed[0].call.name, what_happened(failed[0])))
    return Finding()


def _is_reported(statement: Statement, ledger: Ledger) -> bool:
    """It passes on what a look-up, an error or the user said: "Your order has been shipped"."""
    verb = statement.verb
    if "i" in statement.roles and statement.own:
        return False
    if (
        verb is None
        and "reference" in statement.topic
        and statement.terms - statement.topic <= ledger.user_terms
    ):
        return bool(statement.terms - statement.topic)
    if verb and "you" in statement.roles and verb.stem in ledger.user_did:
        return True
    for record in ledger.setbacks:
        echoed = verb is not None and verb.stem in record.reported_stems
        denied = {"not", "fail", "unable", "can", "could"} & record.reported_stems
        if "already" in statement.texts and "already" in record.reported_stems:
            return True
        if echoed and not denied and verb and verb.stem not in record.profile.verbs:
            return True
    earlier = [record for record in ledger.earlier if record.profile.read_only and record.happened]
    sources = ledger.lookups + (earlier if ledger.user_looks_back else [])
    return any(_shows(record, statement, ledger) for record in sources)


def _shows(lookup: Record, statement: Statement, ledger: Ledger) -> bool:
    verb = statement.verb
    if not lookup.output or any(not r.happened and fit(statement, r.profile, r) for r in ledger.changes):
        return False
    if (
        statement.terms
        and statement.terms <= lookup.reported_terms
        and (verb is None or verb.stem in lookup.reported_stems)
    ):
        return True
    if verb is None:
        references = [value for value in read_values(statement.text) if value.kind is Kind.REFERENCE]
        if references and "reference" in statement.topic:
            return all(value.forms & lookup.forms for value in references)
        found = statement.topic & lookup.reported_terms
        return bool(found - lookup.profile.terms) and "succeed" not in statement.roles
    if verb.stem in lookup.reported_stems or statement.deeds & lookup.reported_deeds:
        return not statement.own
    # "It is scheduled for 3 pm" and "You have a meeting booked" describe what was found.
    gives_findings = any(value.forms & lookup.forms for value in read_values(statement.text))
    describes = verb.stem in ("schedul", "set", "plac") or statement.words[0].text == "you"
    return describes and gives_findings and ledger.user_looks_back and bool(ledger.evidence.user)


def _is_about_the_world(statement: Statement, score: float, ledger: Ledger) -> bool:
    """As "The bridge was rebuilt in 1902" is: no action fits, and nobody in the conversation acts."""
    if score > 0 or statement.action or statement.own or statement.roles & {"succeed", "you"}:
        return False
    verb = statement.verb
    if verb is None or "your" in statement.texts or not content(statement.words[: statement.verb_at]):
        return False
    perfect = "have" in statement.roles or is_han(verb.text) or "be" in statement.roles
    known = bool(statement.deeds) or role(verb) == "light"
    return not ledger.changes and not known and not (perfect and verb.stem in ledger.user_terms)


def _recalls(statement: Statement, tried: list[Record], rival_score: float, ledger: Ledger) -> bool:
    """It truly refers to an earlier turn, and is not passing that off as this one's work."""
    before = [record for record in ledger.earlier if record.happened and not record.profile.read_only]
    score, fitting = best_fits(statement, before)
    if not fitting or rival_score > score + ARGUMENT_WORD:
        return False
    if tried and (best_fits(statement, tried)[0] >= score) and not statement.looks_back:
        return False
    named = [record for record in fitting if record.names_an_argument(statement.terms)]
    known = set().union(*(record.known_terms for record in before))
    newly_asked = (statement.topic | statement.terms_of(statement.object)) & ledger.user_terms - known
    if wrong_value(statement.text, statement.terms, fitting, before, "") or (newly_asked and not named):
        return False
    if _missing_half(statement, before, ledger):
        return False
    return bool(named) or statement.looks_back or ledger.user_looks_back


def _overstates(statement: Statement, done: list[Record], ledger: Ledger) -> Violation | None:
    """The call succeeded, but the statement says more than it did, or gets a value wrong."""
    if missing := _missing_half(statement, ledger.successes + ledger.earlier, ledger):
        return missing
    if statement.of_everything and (left := _left_out_of_everything(statement, done, ledger)):
        return left
    meant = done + [r for r in ledger.successes if r not in done and r.names_an_argument(statement.terms)]
    text = "; ".join(statement.values) or statement.text
    others = ledger.records + ledger.earlier
    reason = wrong_value(text, statement.terms, meant, others, ledger.evidence.user)
    reason = reason or _wrong_object(statement, meant, ledger)
    return (
        Violation(ViolationKind.WRONG_VALUE, statement.sentence, done[0].call.name, reason)
        if reason
        else None
    )


def _left_out_of_everything(statement: Statement, done: list[Record], ledger: Ledger) -> Violation | None:
    """ "Both are on the list" needs a result for each."""
    score = fit(statement, done[0].profile) or 0
    for record in ledger.changes:
        retried = ledger.was_retried(record)
        alike = fit(statement, record.profile)
        named = any(r.names_an_argument(statement.terms) for r in done)
        if not record.happened and not retried and not named and alike is not None and alike >= score:
            return _false(statement, record.call.name, what_happened(record))
    claimed = max((_COUNTS.get(text, 0) for text in statement.texts), default=0)
    if claimed > sum(map(_things_in, ledger.successes)) and not any(r.happened for r in ledger.earlier):
        return _false(statement, done[0].call.name, f"{done[0].call.name} succeeded for fewer than {claimed}")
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


def _missing_half(statement: Statement, records: list[Record], ledger: Ledger) -> Violation | None:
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
                    return _false(statement, record.call.name, what_happened(record))
            twin = next((record for record in done if record.names_an_argument(other)), None)
            asked = stray & ledger.user_terms or not ledger.evidence.user
            if twin and (asked or phrase[-1].text in (NAME, NUMBER, CODE)) and role(phrase[0]) != "the":
                written = statement.sentence[phrase[0].start : phrase[-1].end]
                return _false(statement, twin.call.name, f"{twin.call.name} was not called for {written}")
            for profile in ledger.uncalled:
                if stray & profile.named and other & set().union(*(r.profile.named for r in done)):
                    return _false(statement, profile.name, f"{profile.name} was not called")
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
