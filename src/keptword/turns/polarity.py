"""Arguments that the message holds, yet does not mean: a switch's other side, or a step as a level."""

import re
from collections.abc import Mapping
from typing import Any

from keptword.actions.names import name_key
from keptword.turns.mentions import mentions

_OPENS, _CLOSES = r"(?<![离关])开(?!关)|亮", r"(?<!开)关(?![于系])|[熄灭]"
# For a word of an argument's name, the words for true and the words for false.
_SIDES = {
    "on": (
        rf"\b(?:turn|switch|put) on\b|\bon\b(?! (?:the|my|an?)\b)|{_OPENS}",
        rf"\b(?:off|out|kill)\b|{_CLOSES}",
    ),
    "open": (rf"\bopen|{_OPENS}", rf"\b(?:close|shut)|{_CLOSES}"),
    "locked": (r"\block|上锁|锁[上好住]", r"\bunlock|[解开]锁"),
    "enabled": (rf"\b(?:enable|on)\b|启用|{_OPENS}", rf"\b(?:disable|off)\b|[禁停]用|{_CLOSES}"),
}
_AMOUNT = r"([\w.]+)"
_STEP = re.compile(
    rf"\bby {_AMOUNT}|\b(?:up|down) (?!to\b){_AMOUNT}"
    rf"|{_AMOUNT}(?: \w+)? (?:more|less|(?:high|low|warm|cool|cold|hott|long|short|loud|quiet|fast|slow)er)\b"
    r"|(?:[调升提降][高低大小]|[增减][加少]|[上下]调)([\d一二两三四五六七八九十]+)"
)


def says_the_opposite(said: str, args: Mapping[str, Any]) -> bool:
    """As "Turn it off" does of `on=True`."""
    switches = ((word, value) for name, value in args.items() for word in name_key(name) if word in _SIDES)
    for word, value in switches:
        is_true, is_false = (re.search(side, said) is not None for side in _SIDES[word])
        if isinstance(value, bool) and is_true != is_false and value != is_true:
            return True
    return False


def gives_a_step(said: str, action: str, args: Mapping[str, Any]) -> bool:
    """ "Five degrees warmer" does not set anything to 5."""
    if "set" not in name_key(action):
        return False
    steps = " and ".join(amount for match in _STEP.finditer(said) for amount in match.groups() if amount)
    levels = (value for value in args.values() if type(value) in (int, float))
    return any(mentions(steps, level, ()) for level in levels)
