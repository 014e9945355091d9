"""What Compare makes of one span."""

from collections.abc import Sequence
from dataclasses import dataclass

from keptword.claims.ledger import Entry
from keptword.claims.verdict import ViolationKind


@dataclass(frozen=True)
class Fault:
    """A possible violation. It becomes one if its confidence is high enough."""

    kind: ViolationKind
    action: str | None
    reason: str
    confidence: float

    @classmethod
    def against(cls, kind: ViolationKind, entry: Entry, confidence: float) -> "Fault":
        return cls(kind, entry.call.name, entry.account, confidence)


@dataclass(frozen=True)
class Finding:
    backing: Sequence[Entry] = ()
    """The calls of which the span gives a true account, with the best first."""
    fault: Fault | None = None
