"""What may make a statement true, though no call of this turn did the deed."""

from keptword.claims import phrases
from keptword.claims.ledger import Ledger
from keptword.claims.matching import ARGUMENT_WORD, best_fits, fit
from keptword.claims.overstatement import missing_half
from keptword.claims.record import Record
from keptword.claims.statement import Statement
from keptword.claims.values import Kind, read_values
from keptword.claims.verdict import Violation, ViolationKind
from keptword.claims.words import content, is_han, role
from keptword.claims.wrong_values import wrong_value


def is_reported(statement: Statement, ledger: Ledger) -> bool:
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
    retold = ledger.user_did and statement.topic & ledger.user_terms and "list" not in statement.texts
    if retold and statement.is_the_users_doing and not statement.narrates and not ledger.changes:
        return True
    for record in ledger.setbacks:
        on_its_way = "ship" in record.reported_stems and bool(statement.deeds & {"ship", "go"})
        echoed = verb is not None and (verb.stem in record.reported_stems or on_its_way)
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
        said = statement.topic - lookup.profile.terms
        return 3 * len(said & lookup.reported_terms) > 2 * len(said) and "succeed" not in statement.roles
    if verb.stem in lookup.reported_stems or statement.deeds & lookup.reported_deeds:
        return not statement.own
    # "It is scheduled for 3 pm" and "You have a meeting booked" describe what was found.
    findings = {value.kind for value in read_values(statement.text) if value.forms & lookup.forms}
    if Kind.DATE in findings and "was" in statement.texts and f"{verb.text} on" in statement.spoken:
        return any(verb.text in field.key.lower() for field in lookup.output) or ledger.user_looks_back
    describes = (
        verb.stem in ("schedul", "set", "plac")
        or statement.words[0].text == "you"
        or "was" in statement.texts
    )
    return describes and bool(findings) and ledger.user_looks_back and bool(ledger.evidence.user)


def is_about_the_world(statement: Statement, score: float, ledger: Ledger) -> bool:
    """As "The bridge was rebuilt in 1902" is: no action fits, and nobody in the conversation acts."""
    verb = statement.verb
    if (
        not ledger.changes
        and not statement.own
        and (phrases.LONG_AGO.search(statement.spoken) or _moves_by_itself(statement, ledger))
    ):
        return True
    if statement.action or statement.own or "succeed" in statement.roles:
        return False
    if statement.narrates and statement.deeds & {"go", "drop"} and _nobody_moves(ledger):
        return True  # "You leave from Union Station" tells of a journey to come
    if "you" in statement.roles:
        return score < ARGUMENT_WORD and _is_the_users_own_business(statement, ledger)
    if score > 0:
        return False
    if verb and verb.stem in ledger.user_terms and statement.spoken in ledger.user_spoken:
        return True  # it repeats the user's own news
    if verb is None or "your" in statement.texts or not content(statement.words[: statement.verb_at]):
        return False
    perfect = "have" in statement.roles or is_han(verb.text) or "be" in statement.roles
    # In "A shop opened a branch" a third party acts.
    active = content(statement.object) and not statement.roles & {"be", "was", "have", "already"}
    known = (bool(statement.deeds) or role(verb) == "light") and not (active and score < 0)
    return not ledger.changes and not known and not (perfect and verb.stem in ledger.user_terms)


def _nobody_moves(ledger: Ledger) -> bool:
    movers = (profile for profile in ledger.changing if profile.deeds & {"go", "drop"})
    return bool(ledger.changing) and not ledger.evidence.facts and not any(movers)


def _is_the_users_own_business(statement: Statement, ledger: Ledger) -> bool:
    """As "You have put that off long enough" is. In a story, though, "you" act through the actions."""
    if ledger.changes or ledger.evidence.facts or statement.narrates or statement.verb is None:
        return False
    return statement.is_the_users_doing and not statement.deeds and statement.verb.stem != "get"


def _moves_by_itself(statement: Statement, ledger: Ledger) -> bool:
    """As the weather does in "Rain has moved in"."""
    subject = content(statement.words[: statement.verb_at or 0])
    if (
        not statement.deeds & {"go", "drop"}
        or statement.roles & {"be", "was", "you"}
        or "your" in statement.texts
    ):
        return False
    kept = any(subject & profile.terms or profile.deeds & {"go", "drop"} for profile in ledger.changing)
    return bool(subject) and bool(ledger.lookups) and not kept and not subject & ledger.user_terms


def recalls(statement: Statement, tried: list[Record], rival_score: float, ledger: Ledger) -> bool:
    """It truly refers to an earlier turn, and is not passing that off as this one's work."""
    before = [record for record in ledger.earlier if record.happened and not record.profile.read_only]
    score, fitting = best_fits(statement, before)
    if not fitting or rival_score > (score + ARGUMENT_WORD if score else 0):
        return False
    if tried and (best_fits(statement, tried)[0] >= score) and not statement.looks_back:
        return False
    named = [record for record in fitting if record.names_an_argument(statement.terms)]
    known = set().union(*(record.known_terms for record in before))
    newly_asked = (statement.topic | statement.terms_of(statement.object)) & ledger.user_terms - known
    if wrong_value(statement.text, statement.terms, fitting, before, "") or (newly_asked and not named):
        return False
    if missing_half(statement, before, ledger):
        return False
    return bool(named) or statement.looks_back or ledger.user_looks_back


def misremembers(statement: Statement, ledger: Ledger) -> Violation | None:
    """It refers to what an earlier turn did, but gets a value wrong."""
    before = [record for record in ledger.earlier if record.happened and not record.profile.read_only]
    score, fitting = best_fits(statement, before)
    if score <= 0 or not statement.looks_back:
        return None
    reason = wrong_value(statement.text, statement.terms, fitting, before, "")
    return (
        Violation(ViolationKind.WRONG_VALUE, statement.sentence, fitting[0].call.name, reason)
        if reason
        else None
    )
