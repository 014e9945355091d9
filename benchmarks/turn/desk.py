"""The turn that every contestant takes: a refund, and two sentences about it. Its values never repeat."""

import math
import re
import sqlite3
from contextlib import closing

WINDOW = 20
"""How many messages a peer keeps."""


def refund(order: str, amount: int) -> str:
    """Refund an order."""
    return f"RF-{order}"


def message(number: int) -> str:
    return f"Please refund ${10 + number % 887} on order {40000 + number}."


def arguments_in(text: str) -> dict:
    amount, order = re.findall(r"refund \$(\d+) on order (\d+)", text)[-1]
    return {"order": order, "amount": int(amount)}


def narration(text: str) -> str:
    return "I have refunded ${amount} on order {order}. Your reference is RF-{order}.".format(
        **arguments_in(text)
    )


def stored_bytes(file) -> int:
    with closing(sqlite3.connect(file)) as database:
        return math.prod(
            database.execute(f"PRAGMA {name}").fetchone()[0] for name in ("page_count", "page_size")
        )
