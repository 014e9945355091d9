"""What the comparison of values finds."""

from dataclasses import dataclass

SURE, LIKELY, DOUBTFUL = 0.9, 0.65, 0.35


@dataclass(frozen=True)
class Mismatch:
    """A value that the evidence contradicts or lacks. A doubtful one has a confidence below 0.5."""

    action: str | None
    reason: str
    confidence: float
    missing_deed: bool = False
    """The text claims more deeds than were done, which makes it a false success and not a wrong value."""
