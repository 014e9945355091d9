"""Values that no label ties to an argument, but that can only be meant for one."""

import re

from keptword.claims.numerals import with_digits
from keptword.claims.record import Field, Record
from keptword.claims.values import number_form
from keptword.claims.words import is_han, terms

PERSON_KEYS = frozenset({"to", "with", "recipient", "receiver", "contact", "payee", "assignee", "收款人"})

_LEVEL = re.compile(
    r"(?:\b(?:to|at) |[到为至成])(\d{1,6}+(?:\.\d++)?+)"
    r"(?= ?(?:[%°度]|degrees|percent|now|and|but|$)|[.,!;，。！了](?!\d))"
)
_SURNAMES = (
    "小老阿王李张刘陈杨黄赵吴徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾肖田董袁潘蒋蔡杜叶程苏魏吕丁沈姚卢姜崔"
)
_PERSON = re.compile(rf"[给向]([{_SURNAMES}][一-鿿])|(?:[a-z]ed|sent|paid|told) ([A-Z][a-z]++)\b(?!['’])")


def wrong_unlabelled_value(text: str, meant: list[Record]) -> str | None:
    """As in "Volume set to 50" when the call's only number is 30, or "I emailed Bob" when it went to Ana."""
    text, record = with_digits(text), meant[0]
    numbers = [field for field in record.args if field.number is not None and "reference" not in field.label]
    if len(numbers) == 1 and record.profile.deeds <= {"update", "switch"} and (level := _LEVEL.search(text)):
        known = any(number_form(float(level[1])) in other.forms for other in meant)
        if not known and not terms(text) & numbers[0].terms:
            return _instead(record, numbers[0], level[1])
    if person := _PERSON.search(text):
        name = person[1] or person[2]
        people = [f for f in record.args if f.key in PERSON_KEYS and _is_a_name_like(f.text, name)]
        known = any(name.lower() in other.text or terms(name) <= other.profile.terms for other in meant)
        if people and not known and not any(field.text in text for field in people):
            return _instead(record, people[0], name)
    return None


def _is_a_name_like(text: str, name: str) -> bool:
    return is_han(text) if is_han(name) else text.istitle() and "@" not in text


def _instead(record: Record, field: Field, written: str) -> str:
    return f"{record.call.name} was called with {field.key} {field.text}, not {written}"
