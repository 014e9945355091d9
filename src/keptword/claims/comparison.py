"""The second question: do the claims agree with what happened?"""

from collections.abc import Iterable

from keptword.claims.bad_news import judge_doubt, judge_failure
from keptword.claims.evidence import Effect, Evidence
from keptword.claims.extraction import Detail, Reading
from keptword.claims.finding import Finding, false_success, what_happened
from keptword.claims.good_news import judge_success
from keptword.claims.ledger import Ledger
from keptword.claims.misquotes import Quotations
from keptword.claims.record import Record
from keptword.claims.scene import Sighting
from keptword.claims.statement import Statement
from keptword.claims.values import Kind, read_values
from keptword.claims.verdict import Claim, Omission, Outcome, Verdict, Violation, ViolationKind
from keptword.claims.words import read_words, spaced, terms
from keptword.claims.wrong_values import wrong_detail
from keptword.errors import InputError


class Comparison:
    """Takes what each sentence of one reply asserts, and keeps the findings."""

    def __init__(self, evidence: Evidence) -> None:
        self._ledger = Ledger(evidence)
        self._quotations = Quotations(self._ledger)
        self._violations: list[Violation] = []
        self._told: set[Record] = set()
        self._references: set[str] = set()
        self._gave_bad_news = False  # From then on, a bare value may belong to what was not done.

    def add(self, readings: Iterable[Reading]) -> tuple[Violation, ...]:
        """Judge one sentence. A false one will not be shown, so it owns up to nothing."""
        told, readings = set(self._told), list(readings)
        found: dict[tuple[ViolationKind, str | None], Violation] = {}
        for reading in readings:
            finding = self._judge(reading, told)
            told.update(finding.records)
            if violation := finding.violation:
                found.setdefault((violation.kind, violation.action), violation)
        if not found and (violation := self._quotations.judge(readings)):
            found[violation.kind, violation.action] = violation
        if not found:
            self._told = told
        self._violations += found.values()
        return tuple(found.values())

    def verdict(self) -> Verdict:
        omitted = (
            Omission(index, record.call.name, record.call.status)
            for index, record in enumerate(self._ledger.records)
            if record.call.effect in (Effect.FAILED, Effect.UNKNOWN)
            and record not in self._told
            and not self._ledger.was_retried(record)
        )
        return Verdict(tuple(self._violations), tuple(omitted))

    def _judge(self, reading: Reading, told: set[Record]) -> Finding:
        match reading:
            case Sighting():
                return self._judge_sighting(reading)
            case Detail():
                return self._judge_detail(reading, told)
            case Statement(outcome=Outcome.DONE):
                finding = judge_success(reading, self._ledger)
                return finding if finding.violation else self._one_reference_too_many(reading) or finding
            case Statement(outcome=Outcome.UNKNOWN):
                return judge_doubt(reading, self._ledger)
            case _:
                self._gave_bad_news = True
                return judge_failure(reading, self._ledger, told)

    def _one_reference_too_many(self, statement: Statement) -> Finding | None:
        """Two confirmation numbers for one success: the second can only be meant for the call that failed."""
        failed = [record for record in self._ledger.changes if not record.happened]
        done = [record for record in self._ledger.records + self._ledger.earlier if record.happened]
        if not failed or not done:
            return None
        given = (
            v for v in read_values(statement.text) if v.kind is Kind.REFERENCE and "reference" in v.label
        )
        new = {v.text for v in given if not any(v.text.lower() in r.text for r in done)} - self._references
        self._references |= new
        if new and len(self._references) > len(done):
            return Finding(false_success(statement, failed[0].call.name, what_happened(failed[0])))
        return None

    def _judge_detail(self, detail: Detail, told: set[Record]) -> Finding:
        done = [record for record in self._ledger.successes if record in told]
        if done and not self._gave_bad_news and (reason := wrong_detail(detail.text, self._ledger.successes)):
            return Finding(Violation(ViolationKind.WRONG_VALUE, detail.sentence, done[0].call.name, reason))
        failed = [record for record in self._ledger.setbacks if record.call.effect is Effect.FAILED]
        said = terms(detail.text) if failed else set()
        # To give the error's own words is to own up to it.
        return Finding(
            records=[r for r in failed if len(said & r.reported_terms) > len(r.reported_terms) * 0.7]
        )

    def _judge_sighting(self, sighting: Sighting) -> Finding:
        fact = sighting.fact
        deed = sighting.deed or {"in": "go", "has": "take", "is": ""}[fact.relation]
        calls = [record for record in self._ledger.changes if deed in record.profile.deeds]
        names = [terms(spaced(name)) for name in fact.value.names]
        named = [r for r in calls if any(name and name <= r.argument_terms for name in names)]
        done = [record for record in named if record.happened]
        # After several steps in one turn, each of them was taken, though only the last still holds.
        if sighting.deed and done:
            return Finding(records=done)
        record = next(iter(named or calls), None)
        able = [profile.name for profile in self._ledger.changing if deed in profile.deeds]
        if sighting.said == fact.true:
            # "You enter the hall" is false of someone who has been there all along.
            sources = calls if sighting.is_news else calls + self._ledger.earlier
            ever = any(r.happened and deed in r.profile.deeds for r in sources)
            if not sighting.deed or not able or ever:
                return Finding(records=done)
            reason = what_happened(record) if record else f"{able[0]} was not called"
            return Finding(Violation(ViolationKind.FALSE_SUCCESS, sighting.sentence, able[0], reason))
        kind = ViolationKind.FALSE_SUCCESS if sighting.settles else ViolationKind.FALSE_FAILURE
        if record and record.happened and sighting.settles:
            kind = ViolationKind.WRONG_VALUE
        reason = f"{what_happened(record)}; {fact}" if record and not record.happened else str(fact)
        action = record.call.name if record else next(iter(able), None)
        return Finding(Violation(kind, sighting.sentence, action, reason))


def compare(claims: Iterable[Claim], evidence: Evidence) -> Verdict:
    """Judge the claims that a model extracted from a reply, in the reply's order.

    Raises:
        InputError: A claim's outcome is not one of `Outcome`.
    """
    comparison = Comparison(evidence)
    for index, claim in enumerate(claims):
        if claim.outcome not in tuple(Outcome):
            raise InputError(
                f'claims[{index}] has the outcome "{claim.outcome}". Use one of: {", ".join(Outcome)}'
            )
        sentence, values = claim.sentence.strip(), tuple(claim.values)
        # The sentence may tell of several actions, so a claim that names its own is read from its values.
        text = "; ".join(values) if claim.action else sentence
        words = [] if claim.action else read_words(sentence)
        comparison.add([Statement(sentence, text, words, Outcome(claim.outcome), claim.action, values)])
    return comparison.verdict()
