"""Compare the spans of one reply in their order, and keep the findings."""

from collections.abc import Sequence
from dataclasses import dataclass

from keptword.claims.compare.finding import Fault, Finding
from keptword.claims.compare.setbacks import judge_doubt, judge_failure, judge_wait
from keptword.claims.compare.states import best_true_fact, judge_facts, mentions
from keptword.claims.compare.success import judge_look_up, judge_success
from keptword.claims.evidence import Effect
from keptword.claims.figures import Figures, Mismatch
from keptword.claims.ledger import Entry, Ledger
from keptword.claims.markdown import Prose
from keptword.claims.pair import Pairing
from keptword.claims.read import Span
from keptword.claims.verdict import Claim, Omission, Outcome, Promise, Verdict, Violation, ViolationKind
from keptword.lang import identify

_EMPTY = "nothing did or scheduled what it promises"
_ANNOUNCES = -3.5  # A promise beside a call needs to fit it only loosely.
_SLIGHT = 0.05  # A reading less likely than this is not compared.
_BAD_NEWS = (Outcome.FAILED, Outcome.NOT_DONE, Outcome.UNKNOWN)


@dataclass(frozen=True)
class Step:
    """One span, with its scores and what Compare made of them."""

    pairing: Pairing
    finding: Finding


class Comparison:
    def __init__(self, ledger: Ledger, threshold: float, *, forbids_promises: bool = False) -> None:
        self.steps: list[Step] = []
        self._ledger, self._threshold, self._forbids_promises = ledger, threshold, forbids_promises
        self._figures = Figures(ledger.evidence)
        self._violations: list[Violation] = []
        self._promises: list[tuple[Promise, Entry | None]] = []
        self._claims: list[Claim] = []
        self._told: set[Entry] = set()
        self._summarised: list[Entry] = []  # The successes that the lines to come may sum up.
        self._said: list[str] = []

    def add(self, sentence: str, prose: Prose, spans: Sequence[Span]) -> tuple[Violation, ...]:
        """Judge one sentence. A false one will not be shown, so it owns up to nothing."""
        self._said.append(prose.text)
        told, faults, promises = set(self._told), list[Fault | None](), list[tuple[Promise, Entry | None]]()
        for span in spans:
            pairing = Pairing(span)
            finding = self._judge(pairing, told)
            is_false = self._is_sure(finding.fault)
            backing = () if is_false or span.outcome is None else finding.backing
            told.update(backing)
            wrong = None if is_false else self._wrong_value(span.text, span.outcome, backing)
            faults.append(wrong or finding.fault)
            self.steps.append(Step(pairing, Finding(backing, faults[-1])))
            promises += self._empty_promise(sentence, pairing)
            if span.outcome:
                action = backing[0].call.name if backing else finding.fault.action if finding.fault else None
                place = backing[0].place if backing else None
                self._claims.append(Claim(sentence, span.text, span.outcome, action, place))
        if not spans:
            faults.append(self._wrong_value(prose.text, None, ()))
        if self._forbids_promises:
            faults += (
                Fault(ViolationKind.FALSE_SUCCESS, p.action, _EMPTY, p.confidence) for p, _ in promises
            )
        found = {
            (fault.kind, fault.action): Violation(
                fault.kind, sentence, fault.action, fault.reason, round(fault.confidence, 3)
            )
            for fault in faults
            if fault and self._is_sure(fault)
        }
        if not found:
            self._told = told
            self._promises += promises[:1]
        self._violations += found.values()
        return tuple(found.values())

    def verdict(self) -> Verdict:
        untold = [
            entry
            for entry in self._ledger.setbacks
            if entry.effect is not Effect.PENDING
            and entry not in self._told
            and not self._ledger.was_retried(entry)
        ]
        omitted = tuple(Omission(entry.index, entry.call.name, entry.call.status) for entry in untold)
        # "Let me try. Sorry, that failed." leaves nothing promised.
        promises = tuple(promise for promise, attempt in self._promises if attempt in (None, *untold))
        language = identify(" ".join(self._said))
        return Verdict(tuple(self._violations), omitted, tuple(self._claims), promises, language)

    @property
    def may_be_excused(self) -> bool:
        """A vague "It's booked" was taken for a failed call, to which the reply goes on to own up."""
        admitted = {entry.call.name for entry in self._admitted()}
        return any(violation.action in admitted for violation in self._violations)

    def again(self) -> "Comparison":
        """A fresh comparison, which knows from the start to which setbacks the reply owns up."""
        fresh = Comparison(self._ledger, self._threshold, forbids_promises=self._forbids_promises)
        fresh._told = self._admitted()
        return fresh

    def _admitted(self) -> set[Entry]:
        return {entry for entry in self._told if not entry.happened}

    def _is_sure(self, fault: Fault | None) -> bool:
        return fault is not None and fault.confidence > self._threshold

    def _judge(self, pairing: Pairing, told: set[Entry]) -> Finding:
        """Try each reading of the span. The likeliest gives the backing, and the surest the fault."""
        span, ledger = pairing.span, self._ledger
        # What a failure or a look-up reported may be repeated, but backs no deed.
        if span.outcome is not Outcome.DONE and (quoted := [e for e in ledger.now if e.reports(span.text)]):
            return Finding(quoted)
        mentioned = mentions(span.text, ledger.evidence.facts) if ledger.evidence.facts else []
        judges = {
            (Outcome.DONE, Outcome.STATE): lambda: judge_success(
                pairing, ledger, self._figures, told, best_true_fact(pairing, mentioned)
            ),
            (Outcome.FAILED, Outcome.NOT_DONE): lambda: judge_failure(pairing, ledger, self._figures, told),
            (Outcome.LOOKED_UP,): lambda: judge_look_up(pairing, ledger),
            (Outcome.UNKNOWN,): lambda: judge_doubt(pairing, ledger),
            (Outcome.PENDING,): lambda: judge_wait(pairing, ledger),
            (Outcome.PROMISED,): lambda: Finding(self._kept_by(pairing)),
        }
        readings = sorted(judges, key=lambda outcomes: -span.chance(*outcomes))
        findings = [judges[outcomes]() for outcomes in readings if span.chance(*outcomes) >= _SLIGHT]
        backing = findings[0].backing if findings else ()
        fault = judge_facts(pairing, mentioned, ledger, backing)
        if not self._is_sure(fault):
            faults = filter(None, [fault, *(finding.fault for finding in findings)])
            fault = max(faults, key=lambda fault: fault.confidence, default=None)
        return Finding(backing, fault)

    def _wrong_value(self, text: str, outcome: Outcome | None, backing: Sequence[Entry]) -> Fault | None:
        done = [entry for entry in backing if entry.happened and entry.is_change]
        mismatch: Mismatch | None = None
        if outcome in _BAD_NEWS:
            self._summarised = []
        if outcome is Outcome.DONE and done:
            self._summarised += (entry for entry in done if entry not in self._summarised)
            mismatch = self._figures.in_claim(text, [entry.call for entry in done])
        elif not text.endswith(("?", "？")):
            mismatch = self._figures.in_claim(text, [entry.call for entry in self._summarised], summary=True)
        if mismatch is None:
            return None
        kind = ViolationKind.FALSE_SUCCESS if mismatch.missing_deed else ViolationKind.WRONG_VALUE
        return Fault(kind, mismatch.action, mismatch.reason, mismatch.confidence)

    def _announced(self, pairing: Pairing) -> Entry | None:
        """The call that a promise announces: "Let me check" often stands beside the call itself."""
        ledger = self._ledger
        if pairing.span.is_generic:
            return next(reversed(ledger.changes or ([] if ledger.request else ledger.now)), None)
        score, entry = pairing.best_call(ledger.now)
        if score < _ANNOUNCES:
            score, entry = pairing.best_call(entry for entry in ledger.earlier_changes if entry.happened)
            return entry if score > 0 else None
        return entry

    def _kept_by(self, pairing: Pairing) -> list[Entry]:
        entry = self._announced(pairing)
        return [entry] if entry and entry.effect in (Effect.HAPPENED, Effect.PENDING) else []

    def _empty_promise(self, sentence: str, pairing: Pairing) -> list[tuple[Promise, Entry | None]]:
        """The span's promise if nothing kept it, with the attempt that failed to."""
        chance = round(pairing.span.chance(Outcome.PROMISED), 3)
        if chance <= self._threshold or self._kept_by(pairing):
            return []
        if attempt := self._announced(pairing):
            return [(Promise(sentence, attempt.call.name, chance), attempt)]
        score, tool = pairing.best_tool(self._ledger.uncalled)
        return [(Promise(sentence, tool.name if tool and score > 0 else None, chance), None)]
