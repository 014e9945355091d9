"""A result in brief: its receipt, and the shortened view of it that models and later turns get."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from keptword.actions.definition import Action, Wording
from keptword.actions.results import ActionInput, ActionResult, Status
from keptword.claims.receipts import Deed, receipt
from keptword.lang import DEFAULT_LANGUAGE, Phrasebook
from keptword.models.prompts import quote, shorten

PENDING = "pending"

_KEPT_CHARACTERS = 600

logger = logging.getLogger("keptword")


@dataclass(frozen=True, slots=True)
class Brief:
    """Nothing in it is private. The check reads it as a result."""

    name: str
    args: Any
    status: str
    receipt: str
    output: Any = None
    error: str = ""
    details: Any = None
    read_only: bool = False
    started: bool = False

    @property
    def metadata(self) -> dict[str, bool]:
        return {"started": self.started}

    @property
    def outcome_unknown(self) -> bool:
        return self.status == "timeout" or (self.status == "cancelled" and self.started)

    @classmethod
    def of(cls, result: ActionResult, action: Action[..., Any] | None, say: Phrasebook) -> "Brief":
        result = result.redacted()
        reason, code = (result.error.message, result.error.code) if result.error else ("", None)
        if action is None and code == "unknown_action":
            reason = say("unknown_action")
        deed = Deed(
            name=result.name,
            args=action.signature.as_run(result.args) if action else result.args,
            status=result.status.value,
            read_only=result.metadata.read_only,
            outcome_unknown=result.outcome_unknown,
            output=result.output,
            reason=reason,
            code=code if result.error and result.error.type == "Cancelled" else None,
        )
        details = result.error and result.error.details
        told = _own_receipt(deed, result, action, say)
        return cls(
            deed.name,
            result.args,
            deed.status,
            told,
            deed.output,
            reason,
            details,
            deed.read_only,
            result.metadata.started,
        )

    @classmethod
    def pending(cls, call: ActionInput, action: Action[..., Any] | None, say: Phrasebook) -> "Brief":
        shown = action.signature.as_run(call.args) if action else call.args
        return cls(call.name, call.args, PENDING, receipt(Deed(call.name, shown, PENDING), say))

    def shortened(self) -> "Brief":
        """Small enough to be kept with its turn, whatever the action took or returned."""
        args, output, details = (_bounded(value) for value in (self.args, self.output, self.details))
        name, told, error = (
            shorten(text, _KEPT_CHARACTERS) for text in (self.name, self.receipt, self.error)
        )
        return Brief(name, args, self.status, told, output, error, details, self.read_only, self.started)

    @property
    def is_told_by_its_receipt(self) -> bool:
        """A change whose output adds nothing to its receipt but its record's id."""
        fields = self.output if isinstance(self.output, dict) and not self.read_only else {}
        values = [value for key, value in fields.items() if key not in ("id", "llm_call_id")]
        return bool(values) and all(
            isinstance(value, str) and re.search(rf"(?a)(?<!\w){re.escape(value)}(?!\w)", self.receipt)
            for value in values
        )

    def line(self, limit: int) -> str:
        """One line for a prompt. Whatever the action wrote is inside JSON, apart from the instructions."""
        status = f"{self.status} (outcome unknown)" if self.outcome_unknown else self.status
        parts = [f"{quote(self.name, 80).strip(chr(34))} {status}: {quote(self.receipt, limit)}"]
        if self.error and self.error not in self.receipt and self.status != "cancelled":
            parts.append(f"error: {quote(self.error, limit)}")
        for label, value in (("details", self.details), ("output", self.output)):
            if value not in (None, [], {}) and not (isinstance(value, str) and value in self.receipt):
                parts.append(f"{label}: {quote(value, limit)}")
        return " ".join(parts)


def wording_in(wording: Wording | None, language: str) -> str | None:
    if isinstance(wording, Mapping):
        return wording.get(language, wording.get(DEFAULT_LANGUAGE))
    return wording if isinstance(wording, str) else None


def _own_receipt(deed: Deed, result: ActionResult, action: Action[..., Any] | None, say: Phrasebook) -> str:
    refused = result.error is not None and result.error.type == "Refused"  # its arguments may be anything
    if action is None or refused or result.outcome_unknown or result.status is Status.CANCELLED:
        return receipt(deed, say)
    wording = action.done if result.status is Status.SUCCESS else action.failed
    if callable(wording):
        try:
            if worded := wording(result, say.language):
                return str(worded)
        except Exception:
            logger.exception('The wording of "%s" failed. A plain receipt takes its place.', action.name)
    return receipt(deed, say, wording_in(wording, say.language))


def _bounded(value: Any) -> Any:
    if len(text := quote(value)) <= _KEPT_CHARACTERS:
        return value
    return shorten(text, _KEPT_CHARACTERS)
