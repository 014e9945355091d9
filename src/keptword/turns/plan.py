"""The call named `plan`: its input, and the reply that it accepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from keptword.models.calls import register_call

INTENTS = ("command", "question", "chat")


@dataclass(frozen=True, slots=True)
class PlanInput:
    tools: str
    instructions: str
    intents: str
    earlier: Sequence[str]
    last_reply: str
    situation: str
    message: str
    results: Sequence[str] = ()


class Plan(BaseModel):
    """Whatever else a reply holds is dropped here, so no text of Plan's gets any further."""

    model_config = ConfigDict(defer_build=True)

    tool_calls: list[Any]
    """Read one by one, so that a malformed call gets a result of its own."""
    intent: Any = None
    more: bool = Field(default=False, alias="continue")


PLAN = register_call(
    "plan", input=PlanInput, output=Plan, prompt=Path(__file__).with_suffix(".md"), max_tokens=1024
)
