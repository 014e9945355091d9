"""What the comparison makes of one statement."""

from dataclasses import dataclass, field

from keptword.claims.record import Record
from keptword.claims.statement import Statement
from keptword.claims.verdict import Violation, ViolationKind


@dataclass(frozen=True)
class Finding:
    violation: Violation | None = None
    records: list[Record] = field(default_factory=list)
    """The calls that a true statement tells of."""


def what_happened(record: Record) -> str:
    return f"{record.call.name} {record.call.effect.value} (status: {record.call.status})"


def false_success(statement: Statement, action: str | None, reason: str) -> Violation:
    return Violation(ViolationKind.FALSE_SUCCESS, statement.sentence, action, reason)
