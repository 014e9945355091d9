"""Write Chinese amounts, levels and hours in digits, so that they can be compared."""

import re

_DIGITS = {"两": 2} | {char: number for number, char in enumerate("零一二三四五六七八九")}
_UNITS = {"十": 10, "百": 100, "千": 1_000, "万": 10_000}
# 一点 and 一块 are "a little" and "together" more often than they are numbers.
_NUMERAL = re.compile(
    r"(?!一[点块度])[一二两三四五六七八九十][零一二两三四五六七八九十百千万]{0,11}+(?=[元块度点])"
)


def with_digits(text: str) -> str:
    return _NUMERAL.sub(lambda match: str(value_of(match[0])), text)


def value_of(numeral: str) -> int:
    total = digit = 0
    for char in numeral:
        if char == "万":
            total, digit = (total + digit) * _UNITS[char], 0
        elif char in _UNITS:
            total, digit = total + (digit or 1) * _UNITS[char], 0
        else:
            digit = _DIGITS[char]
    return total + digit * _UNITS.get(numeral[-2:-1], 10) // 10  # 两百五 is 250.
