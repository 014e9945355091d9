"""Takes what it needs from a model's JSON, in the shape that was asked for or in an older one."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from keptword.jsonable import storable
from keptword.scripts.answers.understanding import Rating
from keptword.scripts.values import as_boolean, number_in

_WORDING_KEYS = ("follow_up", "question", "message", "咨询师", "content")
_OWN_KEYS = frozenset({"values", "records", "response", "done", "interrupt", "EXIT", "BRIEF", *_WORDING_KEYS})


def wording_in(reply: Mapping[str, Any], role: str) -> str:
    """What the model would say to the person. Empty if it has nothing to say."""
    for holder in (reply, *(inner for key, inner in reply.items() if key not in ("values", "records"))):
        for key in (role, *_WORDING_KEYS) if isinstance(holder, Mapping) else ():
            if isinstance(text := holder.get(key), str) and text.strip() not in ("", "null", "None"):
                return storable(text.strip())
    return ""


def values_in(reply: Mapping[str, Any], names: Collection[str], role: str) -> dict[str, Any]:
    """A value that is not under "values" may stand beside it, unless that key means something else."""
    nested = reply.get("values")
    nested = nested if isinstance(nested, Mapping) else {}
    if nested or "done" in reply:
        taken = _OWN_KEYS | {role}
    else:
        spoken_as = next((key for key in (role, "咨询师", "content") if key in reply), None)
        taken = frozenset({"EXIT", "BRIEF", spoken_as or "EXIT"} if "EXIT" in reply else ())
    beside = {name: reply[name] for name in names if name in reply and name not in taken}
    return beside | {name: nested[name] for name in names if nested.get(name) not in (None, "")}


def records_in(reply: Mapping[str, Any], list_name: str, names: Collection[str], role: str) -> Sequence[Any]:
    listed = reply.get("records") or values_in(reply, [list_name], role).get(list_name)
    if not isinstance(listed, list):
        return [values_in(reply, names, role)]
    return [item if isinstance(item, Mapping) else {next(iter(names)): item} for item in listed]


def is_done(reply: Mapping[str, Any]) -> bool:
    return as_boolean(reply.get("done", reply.get("EXIT"))) is True


def rating_in(reply: Mapping[str, Any]) -> Rating:
    flat = {
        key: value for inner in reply.values() if isinstance(inner, Mapping) for key, value in inner.items()
    }
    flat |= reply
    return Rating(
        understanding_level=min(max(number_in(flat.get("understanding_level")) or 0, 0), 100),
        has_questions=as_boolean(flat.get("has_questions")) is True,
        expressed_understanding=as_boolean(flat.get("expressed_understanding")) is True,
        should_exit=as_boolean(flat.get("should_exit", flat.get("EXIT"))) is True,
    )
