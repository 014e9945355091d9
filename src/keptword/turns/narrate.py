"""The call named `narrate`."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from keptword.models.calls import register_call


@dataclass(frozen=True, slots=True)
class NarrateInput:
    instructions: str
    updates: Sequence[str]
    message: str
    results: Sequence[str]
    situation: str
    language: str
    """Empty for English."""
    problems: Sequence[str] = ()


NARRATE = register_call(
    "narrate", input=NarrateInput, output=str, prompt=Path(__file__).with_suffix(".md"), max_tokens=400
)
