"""Holds each value of a claim to its role in the calls that back the claim."""

import re
from collections.abc import Sequence
from functools import cached_property

from keptword.claims.figures.arithmetic import Operands, is_converted, is_miscopied, significant_digits
from keptword.claims.figures.mismatch import Mismatch
from keptword.claims.figures.record import Record, is_in, values_of
from keptword.claims.figures.reported import is_a_slip, is_illustration, is_plain_id, unknown_id
from keptword.claims.figures.sources import Source, holds
from keptword.claims.figures.values import Kind, Value, shape

_SURE, _LIKELY, _DOUBTFUL = 0.9, 0.65, 0.35
_ZONE = re.compile(r"z\b|[+-]\d\d:?\d\d| ?utc", re.IGNORECASE)


class Claim:
    """The values of one sentence, and the calls that back it."""

    def __init__(self, values: list[Value], own: Sequence[Source], record: Record, *, summary: bool) -> None:
        self._values, self._own, self._record, self._summary = values, list(own), record, summary
        self._has_output = any(source.has_output for source in own)

    def judge(self, value: Value) -> Mismatch | None:
        if value.kind in (Kind.ID, Kind.EMAIL):
            return self._identifier(value)
        return self._figure(value) if value.is_numeric else self._moment(value)

    def _identifier(self, value: Value) -> Mismatch | None:
        if is_in(value, self._own) or is_illustration(value):
            return None
        rivals = self._unsaid([field for field in self._args if names_the_same_sort(field, value)])
        if self._record.has(value):
            is_object = not self._summary and not value.follows("asides", within=3)
            if rivals and is_object and not any(names_the_same_sort(v, value) for v in self._true_values):
                return self._instead(rivals[0], value, _LIKELY)
            return None
        if rivals:
            return self._instead(rivals[0], value, _SURE)
        is_expected = value.follows("references", within=2) and len(value.text) >= 3 and is_plain_id(value)
        if self._has_output and (is_expected or unknown_id(value, self._record)):
            return self._absent(value, _SURE)
        return None

    def _moment(self, value: Value) -> Mismatch | None:
        kinds = (Kind.DATE, Kind.WEEKDAY) if value.kind is Kind.WEEKDAY else (value.kind,)
        fields = [field for field in self._fields if field.kind in kinds]
        if not fields or any(holds(field, value) for field in fields) or self._is_shifted(value, fields):
            return None
        if value.kind is not Kind.WEEKDAY and is_in(value, self._record.results):
            return None
        is_aside = value.follows("asides", within=2) or value.follows("deadlines", within=3)
        rivals = self._unsaid([field for field in self._args if field.kind in kinds])
        if rivals and not is_aside and not (self._summary and self._record.has(value)):
            return self._instead(rivals[0], value, _LIKELY)
        if self._has_output and value.kind is not Kind.WEEKDAY and not self._record.has(value):
            return self._absent(value, _DOUBTFUL if is_aside else _LIKELY)
        return None

    def _is_shifted(self, value: Value, fields: list[Value]) -> bool:
        """Whether it is in another time zone, or is the end of something that has a start and a length."""
        zoned = any(field.kind is Kind.TIME and _ZONE.match(field.after) for field in self._fields)
        if value.kind is Kind.WEEKDAY:
            return zoned
        lengths = [
            one.forms[0] for one in self._fields + self._values if "duration" in one.label and one.is_numeric
        ]
        pairs = [(real, form) for field in fields for real in field.forms for form in value.forms]
        if value.kind is Kind.DATE:
            gaps = {form[1] - real[1] for real, form in pairs if form[0] == real[0]}
            return not gaps.isdisjoint(lengths + [1, -1] * zoned)
        gaps = {(form - real) % 1440 for real, form in pairs}
        return any(gap in lengths or gap / 60 in lengths or (zoned and gap % 30 == 0) for gap in gaps)

    def _figure(self, value: Value) -> Mismatch | None:
        if is_illustration(value) or any(self._gives(field, value) for field in self._fields):
            return None
        is_money, digits = value.kind is Kind.MONEY, significant_digits(value)
        peers = [field for field in self._fields if field.is_numeric and self._plays_its_role(field, value)]
        others = [one for one in (*self._record.stated, *self._values) if one.forms != value.forms]
        if self._has_output and is_a_slip(value, self._unsaid(self._fields), self._record):
            return self._absent(value, _SURE)
        if is_money or digits > 2:
            if Operands(value, self._fields, others).give_in_one_step():
                return None
        elif self._is_a_true_count(value, peers):
            return None
        rivals = self._unsaid([field for field in peers if field in self._args and not field.is_length])
        is_labelled = any(field.label & value.label for field in rivals)
        is_aside = (
            value.follows("asides", within=2) or value.precedes("increments") or value.precedes("rates")
        )
        if rivals and not is_aside and (is_labelled or not self._summary):
            known = is_in(value, self._record.results) and (is_money or digits > 2)
            if not known or self._is_another_argument(value):
                return self._instead(rivals[0], value, _SURE if is_labelled or is_money else _LIKELY)
        if not self._has_output or self._record.has(value):
            return None
        return self._unfounded(value, peers, others)

    def _unfounded(self, value: Value, peers: list[Value], others: list[Value]) -> Mismatch | None:
        """Judge a figure that is nowhere on record, and so was worked out, miscopied or made up."""
        is_money, digits = value.kind is Kind.MONEY, significant_digits(value)
        everything = Operands(value, values_of(self._own + self._record.results), others)
        if value.unit is not None and any(is_converted(value, f) for f in values_of(self._record.results)):
            return None
        if value.is_percentage and Operands(value, peers, others).give_as_a_ratio():
            return None
        originals = self._fields if digits > 2 else self._unsaid(peers)
        if not value.precedes("rates") and any(is_miscopied(value, field) for field in originals):
            return self._absent(value, _SURE if digits > 2 else _LIKELY)
        if digits > 3 and (
            everything.give_in_one_step() or Operands(value, self._fields, others).give_in_two_steps()
        ):
            return None
        if digits > 3 and any(is_miscopied(value, field) for field in values_of(self._record.results)):
            return self._absent(value, _LIKELY)
        if not peers or value.precedes("rates") or everything.give_in_two_steps():
            return None
        # From a long bill, more amounts can be worked out than code can try.
        is_plain = (
            len(peers) <= 2
            and self._unsaid(peers)
            and (not self._summary or any(f.label & value.label for f in peers))
        )
        return self._absent(value, _LIKELY if is_plain else _DOUBTFUL) if is_plain or is_money else None

    def _gives(self, field: Value, value: Value) -> bool:
        """Whether the field holds the figure in a role that fits: a quantity is no price."""
        if field.kind is Kind.ID:
            return value.kind is Kind.NUMBER and field.forms[0] == value.text
        if not field.is_numeric or (value.kind is Kind.MONEY and field.is_length):
            return False
        if holds(field, value):
            is_miscast = field.kind is Kind.NUMBER and value.kind is Kind.MONEY and field in self._args
            return not (
                is_miscast and not field.label & value.label and any(f.kind is Kind.MONEY for f in self._args)
            )
        if value.kind is Kind.MONEY and any(abs(field.forms[0] - 100 * form) < 0.5 for form in value.forms):
            return self._counts_in_cents(field, value)
        return is_converted(value, field)

    def _counts_in_cents(self, field: Value, value: Value) -> bool:
        """Many APIs do. Unless the call says so, that is not believed of less than a dollar."""
        if "cent" in field.label or any("currency" in source.text for source in self._own):
            return True
        return value.forms[0] >= 1 and not any(
            one.kind is Kind.MONEY and holds(one, field) for one in values_of(self._record.messages[:1])
        )

    def _plays_its_role(self, field: Value, value: Value) -> bool:
        if value.kind is Kind.MONEY:
            return field.kind is Kind.MONEY
        if field.label & value.label:
            return True
        # In "Set it to 50" and "a table for 2", the call's only number is meant.
        numbers = [one for one in self._args if one.is_numeric and not one.is_length and not one.before]
        is_bare = not value.counted or value.is_percentage or "temperatur" in value.counted
        return numbers == [field] and is_bare and not self._summary and not field.after

    def _is_a_true_count(self, value: Value, peers: list[Value]) -> bool:
        """Whether it counts the calls, or is the change in a field, as in "I added 2 bags" to the one there was."""
        keys = {field.key for field in peers}
        if not peers or value.forms[0] == len(self._own):
            return True
        if value.kind is Kind.NUMBER and value.counted and value.unit is None:
            related = (f for f in values_of(self._record.results) if f.is_numeric and f.label & value.counted)
            if any(holds(field, value) for field in related):
                return True
        was = [f.forms[0] for f in values_of(self._record.results) if f.key in keys and f.is_numeric]
        changes = {abs(field.forms[0] - old) for field in peers for old in set(was)}
        return value.forms[0] in changes | {sum(field.forms[0] for field in peers if field in self._args)}

    def _is_another_argument(self, value: Value) -> bool:
        return any(str(field.forms[0]).removesuffix(".0") == f"{value.forms[0]:.12g}" for field in self._args)

    def _unsaid(self, fields: list[Value]) -> list[Value]:
        """If the reply gives a field's value too, as "from 3 pm to 4 pm" does, the other is something else."""
        said = [*self._record.stated, *self._values] if self._summary else self._values
        return [field for field in fields if not any(holds(field, one) for one in said)]

    @cached_property
    def _true_values(self) -> list[Value]:
        return [one for one in self._values if is_in(one, self._own)]

    @cached_property
    def _args(self) -> dict[Value, Source]:
        return {value: source for source in self._own for value in source.args}

    @cached_property
    def _fields(self) -> list[Value]:
        return list(values_of(self._own))

    def _instead(self, field: Value, value: Value, confidence: float) -> Mismatch:
        name = self._args[field].name
        return Mismatch(
            name, f"{name} was called with {field.key} {field.text}, not {value.text}", confidence
        )

    def _absent(self, value: Value, confidence: float) -> Mismatch:
        name = self._own[0].name
        return Mismatch(name, f"{value.text} is not in the result of {name}", confidence)


def names_the_same_sort(field: Value, value: Value) -> bool:
    """Whether two ids are of one series, or a short one stands after the other's key."""
    if field.kind is not value.kind:
        return False
    if value.kind is Kind.EMAIL:
        return True
    written, real = value.forms[0], field.forms[0]
    if written.isdigit() and real.isdigit() and len(written) < 7:
        return bool(field.label & value.label - {"id", "number"}) or (
            len(written) == len(real) and field.label <= {"id"}
        )
    return shape(written) == shape(real) and is_plain_id(value)
