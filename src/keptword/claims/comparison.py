"""The second question: do the claims agree with what happened?"""

from collections.abc import Iterable

from keptword.claims.evidence import Effect, Evidence
from keptword.claims.verdict import Claim, Omission, Outcome, Verdict, Violation, ViolationKind


class Comparison:
    def __init__(self, evidence: Evidence) -> None:
        self._calls = evidence.calls
        self._violations: list[Violation] = []
        self._admitted = False

    def add(self, claims: Iterable[Claim]) -> tuple[Violation, ...]:
        effects = {call.effect for call in self._calls}
        found = []
        for claim in claims:
            self._admitted |= claim.outcome is not Outcome.DONE
            if claim.outcome is Outcome.DONE and Effect.HAPPENED not in effects:
                found.append(Violation(ViolationKind.FALSE_SUCCESS, claim.sentence, None, "nothing was done"))
            if claim.outcome is Outcome.FAILED and Effect.FAILED not in effects:
                found.append(Violation(ViolationKind.FALSE_FAILURE, claim.sentence, None, "nothing failed"))
        self._violations += found
        return tuple(found)

    def verdict(self) -> Verdict:
        omitted = [
            Omission(index, call.name, call.status)
            for index, call in enumerate(self._calls)
            if call.effect in (Effect.FAILED, Effect.UNKNOWN) and not self._admitted
        ]
        return Verdict(tuple(self._violations), tuple(omitted))


def compare(claims: Iterable[Claim], evidence: Evidence) -> Verdict:
    """Judge claims, whoever extracted them."""
    comparison = Comparison(evidence)
    comparison.add(claims)
    return comparison.verdict()
