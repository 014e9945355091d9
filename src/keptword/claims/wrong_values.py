"""Does a value in the reply contradict the calls that it speaks of?"""

import re
from collections.abc import Iterable
from itertools import combinations

from keptword.claims.record import Field, Record
from keptword.claims.values import Kind, Value, number_form, read_values
from keptword.claims.words import is_han, spaced, terms

_KEYS_AFTER = {
    "to": {"to", "recipient", "receiver", "contact", "destination", "payee", "assignee"},
    "with": {"with", "recipient", "contact", "attendee", "doctor"},
    "at": {"place", "venue", "store", "dining", "lodging"},
    "in": {"city", "destination"},
    "for": {"people", "customer", "client", "recipient"},
}
_ZONED = re.compile(r"\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:?\d\d)$")
_VERSION = re.compile(r"v\d+(?:\.\d+)+|\d+(?:\.\d+){2,}")
_RESTATES = re.compile(r"(?i)(?:it|that)(?:['’]s| is) for (?:\d|two|three|four|five)|那是\d")
_OPENS, _CLOSES = re.compile(r"(?<![a-z0-9.])"), re.compile(r"(?![a-z0-9]|\.\d)")
_MOST_AMOUNTS = 30
_SHORT_BILL = 2
_MOST_UNITS = 9


def wrong_value(
    text: str, sentence_terms: set[str], meant: list[Record], others: list[Record], user: str
) -> str | None:
    """Why a value in the text is wrong, if one is.

    Args:
        meant: The successful calls that the text speaks of.
        others: Every other call, in which a value that no argument contradicts may have been found.
    """
    values = list(read_values(text))
    said = sentence_terms | {form for value in values for form in value.forms}
    for value in values:
        for record in meant if not any(_agrees(record, value) for record in meant) else []:
            rivals = [field for field in record.args if _is_rival(field, value)]
            # "Moved from 3 pm to 4 pm" gives the argument too, so the other time is something else.
            if rivals and not any(_is_said(field, said - _own_terms(value)) for field in rivals):
                return (
                    f"{record.call.name} was called with {rivals[0].key} {rivals[0].text}, not {value.text}"
                )
        if not any(_holds(record, value) for record in meant) and _is_unfounded(value, meant, others, user):
            return f"{value.text} is not in the result of {meant[0].call.name}"
    return None


def wrong_detail(text: str, meant: list[Record]) -> str | None:
    """Away from the claim itself, only a value under a field's own name is compared: "The total is $12"."""
    if _RESTATES.match(text):
        return wrong_value(text, terms(text), meant, meant, "")
    for value in read_values(text):
        if value.kind not in (Kind.AMOUNT, Kind.REFERENCE) or any(_holds(record, value) for record in meant):
            continue
        for record in meant:
            for field in record.args + (record.output if len(record.output) <= _MOST_AMOUNTS else []):
                named = field.key and re.search(
                    rf"(?<![a-z]){re.escape(spaced(field.key).lower())}(?:\W+(?:is |was )?|[是为])\W*$",
                    _before(value, text),
                )
                if named and _is_rival(field, value) and not _is_derived(value, meant):
                    return f"{record.call.name} has {field.key} {field.text}, not {value.text}"
    return None


def _before(value: Value, text: str) -> str:
    at = text.find(value.text)
    return text[max(0, at - 40) : at].lower()


def _agrees(record: Record, value: Value) -> bool:
    """A small number is found in any call, so a count must stand under a key that fits it."""
    if value.kind is Kind.COUNT:
        fields = (field for field in record.args + record.output if _is_rival(field, value))
        return any(value.forms & field.forms[Kind.COUNT] for field in fields)
    return _holds(record, value)


def _holds(record: Record, value: Value) -> bool:
    if value.kind in (Kind.QUOTE, Kind.NAME):
        named = terms(value.text)
        needed = len(named) // 2 + 1 if value.kind is Kind.QUOTE else 1
        swapped = value.kind is Kind.QUOTE and _has_a_word_swapped(named, record)
        return not named or (len(named & record.known_terms) >= needed and not swapped)
    if value.forms & record.forms:
        return True
    if value.kind in (Kind.DATE, Kind.TIME, Kind.WEEKDAY):
        return False
    return any(_stands_alone(form, record.text) for form in value.forms)


def _stands_alone(form: str, text: str) -> bool:
    """Not by a pattern of its own, which would be compiled for each new value."""
    at = text.find(form)
    while at >= 0 and not (_OPENS.match(text, at) and _CLOSES.match(text, at + len(form))):
        at = text.find(form, at + 1)
    return at >= 0


def _own_terms(value: Value) -> set[str]:
    """A misquotation shares words with the argument, and must not count as giving it."""
    return terms(value.text) if value.kind is Kind.QUOTE else set()


def _has_a_word_swapped(quoted: set[str], record: Record) -> bool:
    """As "Pay water bill" has, for "Pay gas bill"."""
    return bool(quoted - record.known_terms) and any(
        f.terms & quoted and f.terms - quoted for f in record.args
    )


def _is_said(field: Field, said: set[str]) -> bool:
    forms = (form for forms in field.forms.values() for form in forms)
    if field.forms.keys() & {Kind.ADDRESS, Kind.FILE, Kind.DATE, Kind.TIME}:
        return any(form in said for form in forms)
    return 2 * len(field.terms & said) > len(field.terms) or (
        field.number is not None and any(f in said for f in forms)
    )


def _is_rival(field: Field, value: Value) -> bool:
    """The field holds the same sort of thing as the value, so the two should agree."""
    match value.kind:
        case Kind.AMOUNT:
            return field.number is not None and "money" in field.label
        case Kind.COUNT:
            label = value.label | ({"ticket"} if "people" in value.label else set())
            return field.number is not None and bool(label & field.label - {"reference", "money"})
        case Kind.REFERENCE:
            return _is_rival_reference(field, value)
        case Kind.QUOTE:
            return (
                field.text[:1].isalpha() and _same_script(field.text, value.text[1:]) and not _is_flag(field)
            )
        case Kind.NAME:
            keys = set().union(*(_KEYS_AFTER.get(word, set()) for word in value.label))
            return bool(keys & field.label) and field.text[:1].isupper() and not field.text.isupper()
        case _:
            return value.kind in field.forms and not _ZONED.search(field.text)


def _is_rival_reference(field: Field, value: Value) -> bool:
    if " " in field.text or not (field.number is not None or Kind.REFERENCE in field.forms):
        return False
    if _VERSION.fullmatch(field.text) and _VERSION.fullmatch(value.text):
        return True
    alike = value.text.isdigit() == field.text.isdigit()
    if (value.label & field.label) - {"reference"}:
        return alike or (field.number is not None and _is_decimal(value.text))
    is_code = len(field.text) >= 4 and field.number is None and field.text.isupper()
    return is_code and not value.label and len(value.text) == len(field.text) and alike


def _is_decimal(text: str) -> bool:
    return text.replace(".", "", 1).isdigit()


def _is_flag(field: Field) -> bool:
    return field.text in ("True", "False")


def _same_script(first: str, second: str) -> bool:
    return is_han(first) == is_han(second)


def _is_unfounded(value: Value, meant: list[Record], others: list[Record], user: str) -> bool:
    """The output should hold the value, and nothing that the assistant was shown does."""
    output = [field for record in meant for field in record.output]
    if all(record.call.output is None for record in meant):
        return False
    match value.kind:
        case Kind.REFERENCE:
            keyed = any("reference" in f.label and _is_rival_reference(f, value) for f in output)
            expected = ("reference" in value.label or keyed) and len(value.text) >= 3
        case Kind.AMOUNT:
            # From a long bill, more amounts can be worked out than code can try.
            expected = 0 < sum(_is_rival(f, value) or Kind.AMOUNT in f.forms for f in output) <= _SHORT_BILL
            return expected and not _is_derived(value, meant) and not any(_holds(r, value) for r in others)
        case Kind.ADDRESS:
            expected = any(Kind.ADDRESS in field.forms for field in output)
        case Kind.QUOTE:
            return any(f.key in ("title", "name") and _is_rival(f, value) for f in output) and not any(
                record.names_an_argument(terms(value.text)) for record in meant
            )
        case _:
            return False
    return expected and value.text.lower() not in user.lower() and not any(_holds(r, value) for r in others)


def _is_derived(value: Value, records: Iterable[Record]) -> bool:
    """It is a total, a difference, or a price times a count."""
    fields = [field for record in records for field in record.args + record.output]
    amounts = [f.number for f in fields if f.number and "money" in f.label][:_MOST_AMOUNTS]
    by_key = [sum(f.number or 0 for f in fields if f.key == key) for key in {"price", "amount"}]
    sums = [*amounts, *by_key, *(x for a, b in combinations(amounts, 2) for x in (a + b, a - b))]
    counts = {f.number for f in fields if f.number and f.number <= _MOST_UNITS} | {1}
    counts |= set(range(2, _MOST_UNITS)) if len(amounts) > 1 else set()
    return any(number_form(amount * count) in value.forms for amount in sums for count in counts)
