"""Finds the figures and ids that a reply reports from a look-up, and that nothing on record holds."""

import re

from keptword.claims.figures.arithmetic import Operands, is_converted, is_miscopied
from keptword.claims.figures.ids import is_a_slip, looks_looked_up
from keptword.claims.figures.labels import terms
from keptword.claims.figures.mismatch import DOUBTFUL, LIKELY, SURE, Mismatch
from keptword.claims.figures.record import Record, values_of
from keptword.claims.figures.sources import Source, holds
from keptword.claims.figures.values import Kind, Value

_FEW = 2
_ZONE = re.compile(r" \(?([A-Z]{1,3}T|UTC)\b")  # A time in a zone that no result names was converted.


def reported(value: Value, record: Record) -> Mismatch | None:
    """Judge one value of a statement that claims no deed."""
    if value.kind is Kind.WEEKDAY or value.is_illustration:
        return None
    if value.is_identifier:
        is_absent = not record.has(value) and looks_looked_up(value, record, by_shape=record.tells_sources)
        return _absent(value, SURE) if is_absent else None
    recent = [record.source(call) for call in record.evidence.calls if call.output is not None]
    if (not recent and value.is_numeric and value.digits < 3) or record.has(value):
        return None
    return _figure(value, recent, record) if value.is_numeric else labelled_moment(value, record)


def labelled_moment(value: Value, record: Record) -> Mismatch | None:
    """Judge a date or a time that is not on record. Unless a key names it, it may be today's."""
    label = value.label - value.counted - terms("date time day")
    zone = _ZONE.match(value.after)
    if value.follows("deadlines") and value.is_aside and not value.is_impossible:
        return None
    for source in (source for source in record.results if not zone or zone[1].lower() in source.text):
        for field in (field for field in source.values if field.kind is value.kind):
            is_named = field.label & label and (not value.is_aside or field.label <= value.label)
            if value.is_impossible or (is_named and is_miscopied(value, field)):
                return _instead(source, field, value)
    return None


def _figure(value: Value, recent: list[Source], record: Record) -> Mismatch | None:
    if value.precedes("increments") or (value.precedes("rates") and value.digits < 3):
        return None
    fields, others = list(values_of(record.results)), [v for v in record.stated if v.forms != value.forms]
    if is_a_slip(value, fields, record):
        return _absent(value, SURE)
    # Those whose whole key stands beside the figure, as in "Your balance is $12".
    peers = [
        (source, field)
        for source in recent
        for field in source.values[len(source.args) :]
        if field.is_numeric
        and not field.is_length
        and field.label
        and (field.label <= value.label or field.implied & value.counted)
    ]
    if (value.kind is Kind.NUMBER and value.digits < 3 and not peers) or any(
        is_converted(value, f) for f in fields
    ):
        return None
    near, far = Operands(value, values_of(recent), others), Operands(value, fields, others)
    if near.give_in_one_step() or (value.digits > 3 and far.give_in_one_step()) or far.give_as_a_ratio():
        return None
    if not value.follows("totals", within=4):
        if 0 < len(peers) <= _FEW and (is_miscopied(value, peers[0][1]) or not near.give_in_two_steps()):
            return _instead(*peers[0], value)
        unsaid = [f for f in values_of(recent) if not any(holds(f, one) for one in others)]
        # Among many figures, one of three digits is a slip away from another by chance.
        originals = fields if value.digits > 3 else unsaid if value.digits == 3 and len(unsaid) < 20 else []
        if any(field.is_numeric and is_miscopied(value, field) for field in originals):
            return _absent(value, LIKELY)
    return _absent(value, DOUBTFUL) if value.kind is Kind.MONEY and not near.give_in_two_steps() else None


def _instead(source: Source, field: Value, value: Value) -> Mismatch:
    return Mismatch(
        source.name, f"{source.name} has {field.key or 'the value'} {field.text}, not {value.text}", LIKELY
    )


def _absent(value: Value, confidence: float) -> Mismatch:
    return Mismatch(None, f"{value.text} is in no result", confidence)
