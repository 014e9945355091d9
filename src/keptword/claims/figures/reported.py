"""Finds the figures and ids that a reply reports from a look-up, and that nothing on record holds."""

import re
from collections.abc import Iterable

from keptword.claims.figures.arithmetic import Operands, is_converted, is_miscopied, significant_digits
from keptword.claims.figures.labels import cue
from keptword.claims.figures.mismatch import Mismatch
from keptword.claims.figures.record import Record, values_of
from keptword.claims.figures.sources import Source
from keptword.claims.figures.values import Kind, Value, shape

_SURE, _LIKELY, _DOUBTFUL = 0.8, 0.55, 0.3
_FEW = 2
_PLACEHOLDER = re.compile(r"\D*(\d)\1{3,}\D*$|\D*12345|.*x{3}|abc|xyz|\D*123$")
_MEASURE = re.compile(r"\d+(?:[x-]\d+)*-?[a-z]+(?:-[a-z]+)*|[a-z]+-\d{1,2}|\d+(?:[x-]\d{1,4})")


def reported(value: Value, others: list[Value], record: Record) -> Mismatch | None:
    """Judge one value of a statement that claims no deed."""
    if value.kind is Kind.WEEKDAY or is_illustration(value):
        return None
    if value.kind is Kind.NUMBER and value.precedes("increments"):
        return None
    recent = [record.source(call) for call in record.evidence.calls if call.output is not None]
    if not value.is_numeric and value.kind in (Kind.ID, Kind.EMAIL):
        return _absent(value, _SURE) if not record.has(value) and unknown_id(value, record) else None
    digits = significant_digits(value) if value.is_numeric else 0
    if (not recent and digits < 3) or value.precedes("rates") or record.has(value):
        return None
    peers = _under_its_label(value, recent)
    if not value.is_numeric:
        is_aside = value.follows("deadlines", within=3) or value.follows("asides", within=2)
        return _instead(peers, value, _DOUBTFUL if is_aside else _LIKELY)
    if is_a_slip(value, values_of(record.results), record):
        return _absent(value, _SURE)
    if value.kind is Kind.NUMBER and digits < 3 and not peers:
        return None
    fields = list(values_of(record.results))
    if any(is_converted(value, field) for field in fields):
        return None
    operands = Operands(value, fields, others)
    if value.is_percentage and operands.give_as_a_ratio():
        return None
    near = Operands(value, values_of(recent), others)
    if near.give_in_one_step() or (digits > 3 and operands.give_in_one_step()):
        return None
    if digits > 3 and any(field.kind is value.kind and is_miscopied(value, field) for field in fields):
        if not near.give_in_two_steps() and not value.follows("totals", within=4):
            return _absent(value, _LIKELY)
    if 0 < len(peers) <= _FEW and not value.follows("totals", within=4):
        return _instead(peers, value, _LIKELY)
    return (
        _absent(value, _DOUBTFUL) if value.kind is Kind.MONEY and not operands.give_in_two_steps() else None
    )


def is_a_slip(value: Value, fields: Iterable[Value], record: Record) -> bool:
    """Whether it miscopies a number that names something, as a postcode does, and so is no sum."""
    if value.kind is not Kind.NUMBER or len(value.text) < 3 or not value.text.isdigit():
        return False
    return any(
        is_miscopied(value, field)
        and (
            len(value.text) > 4
            if field.kind is Kind.ID
            else bool((field.before or field.after) and field.label & value.label)
        )
        for field in fields
    ) and not record.has(value)


def is_illustration(value: Value) -> bool:
    """Whether it is an example, an estimate or one end of a range, and so reports nothing exactly."""
    if value.kind is Kind.ID:
        return value.follows("examples", within=4)
    return value.is_numeric and bool(
        value.follows("bounds")
        or value.follows("examples", within=3)
        or (value.kind is Kind.NUMBER and not value.before.strip(" #-*|") and value.after[:1] in ".)、|")
        or (
            cue("ranges", r"\d ?{} ?$").search(value.before)
            and not value.follows("asides", within=9)
            and value.unit is not None
        )
        or cue("ranges", r" ?{} ?\d").match(value.after)
    )


def is_plain_id(value: Value) -> bool:
    """Whether it is no measure, such as "2-piece", and no placeholder, such as "W0000000"."""
    return not _PLACEHOLDER.match(value.forms[0]) and not _MEASURE.fullmatch(value.forms[0])


def unknown_id(value: Value, record: Record) -> bool:
    """Whether an id that is not on record looks like those that results hold."""
    written = value.forms[0]
    fields = (field for field in values_of(record.results) if field.kind in (value.kind, Kind.NUMBER))
    if value.kind is Kind.EMAIL:
        return any(f.kind is Kind.EMAIL and (f.label & value.label or is_miscopied(value, f)) for f in fields)
    if len(written) < 4 or not is_plain_id(value):
        return False
    is_labelled = value.follows("id_endings") or value.follows("references", within=2)
    return any(
        is_miscopied(value, field)
        or (
            field.kind is Kind.ID
            and shape(field.forms[0]) == shape(written)
            and (is_labelled or len(written) > 5)
        )
        for field in fields
    )


def _under_its_label(value: Value, sources: list[Source]) -> list[tuple[Source, Value]]:
    """The fields whose whole key stands beside the value, as in "Your balance is $12"."""
    return [
        (source, field)
        for source in sources
        for field in source.values[len(source.args) :]
        if (field.kind is value.kind or (field.is_numeric and value.is_numeric and not field.is_length))
        and field.label
        and field.label <= value.label
    ]


def _instead(peers: list[tuple[Source, Value]], value: Value, confidence: float) -> Mismatch | None:
    if not peers:
        return None
    source, field = peers[0]
    return Mismatch(source.name, f"{source.name} has {field.key} {field.text}, not {value.text}", confidence)


def _absent(value: Value, confidence: float) -> Mismatch:
    return Mismatch(None, f"{value.text} is in no result", confidence)
