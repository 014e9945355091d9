"""Reads the calls out of Plan's reply. A malformed one is kept, to be refused on the record."""

from keptword.actions.results import ActionInput
from keptword.models.reading import Unreadable, json_arguments
from keptword.turns.records import Call


def read_call(proposed: object) -> Call:
    if not isinstance(proposed, dict):
        return Call(
            ActionInput.new("", {"call": proposed}), ("malformed_call", "the call is not a JSON object")
        )
    if isinstance(proposed.get("function"), dict):  # as models write native tool calls
        proposed = proposed["function"]
    name = proposed.get("tool", proposed.get("name"))
    args: object = next((proposed[key] for key in ("args", "arguments") if proposed.get(key) is not None), {})
    if not isinstance(name, str) or not name:
        return Call(ActionInput.new("", args), ("malformed_call", "the call names no action"))
    try:
        return Call(ActionInput.new(name, json_arguments(args) if isinstance(args, str) else args))
    except Unreadable as problem:
        return Call(ActionInput.new(name, args), ("invalid_arguments", f"in its arguments, {problem}"))
