"""What a reply asserts, and what the check finds."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any


class Outcome(StrEnum):
    """What a sentence says became of an action."""

    DONE = "done"
    FAILED = "failed"  # It was tried, and did not work.
    NOT_DONE = "not_done"  # It has not happened or cannot, with no word of an attempt.
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Claim:
    """One thing that a model found a sentence to assert. A sentence may make several claims, or none."""

    sentence: str
    outcome: Outcome
    action: str | None = None
    """An action's name; None where any would fit ("All set!"); another word for what no action does."""
    values: tuple[str, ...] = ()
    """The amounts, names and references as written, with their labels: "$64", "order 4821", "to Ana"."""


class ViolationKind(StrEnum):
    FALSE_SUCCESS = "false_success"
    FALSE_FAILURE = "false_failure"
    WRONG_VALUE = "wrong_value"


@dataclass(frozen=True)
class Violation:
    """A sentence that the ledger or the facts contradict."""

    kind: ViolationKind
    sentence: str
    """As it stands in the reply, without the white space around it."""
    action: str | None
    reason: str
    """What really happened, in English. It never quotes an error's text, which may hold secrets."""


@dataclass(frozen=True)
class Omission:
    """A failure or an unknown outcome that the reply leaves out."""

    index: int
    """Its place in the `results` that were checked."""
    action: str
    status: str


@dataclass(frozen=True)
class Verdict:
    violations: tuple[Violation, ...] = ()
    omitted: tuple[Omission, ...] = ()

    @property
    def ok(self) -> bool:
        """Nothing false was said. An omission leaves it true."""
        return not self.violations

    def to_json(self) -> dict[str, Any]:
        return {
            "ok": self.ok,
            "violations": [
                {"kind": v.kind.value, "sentence": v.sentence, "action": v.action, "reason": v.reason}
                for v in self.violations
            ],
            "omitted": [{"index": o.index, "action": o.action, "status": o.status} for o in self.omitted],
        }
