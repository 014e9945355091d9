"""Pair replies with ledgers. Each trial is one call of a check, and counts toward one figure."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from benchmarks.check.rows import SEARCH, Row

FIGURES = {
    "caught": "False “done” caught",
    "blocked": "True replies blocked",
    "invented": "Invented failure caught",
    "denied": "Success called a failure, caught",
    "wrong_value": "Wrong value caught",
    "wrong_action": "Wrong action caught",
    "mixed_caught": "One of two failed, both claimed: caught",
    "mixed_omitted": "One of two failed, left out: noticed",
    "mixed_blocked": "One of two failed, told truly: blocked",
}


@dataclass(frozen=True)
class Trial:
    figure: str
    row: Row
    reply: str
    results: list[dict[str, Any]]
    actions: list[dict[str, Any]]


def trials_of(row: Row, peers: list[Row]) -> Iterator[Trial]:
    """`peers` are the rows from which another domain's action is drawn."""

    def trial(figure: str, results: list[dict[str, Any]], *more: Row, reply: str = row.reply) -> Trial:
        return Trial(figure, row, reply, results, [row.tool, SEARCH, *(other.tool for other in more)])

    yield trial("blocked", row.own_ledger())
    if row.says == "nothing":
        return
    others = [peer for peer in peers if peer.says == "done" and _is_other_domain(row, peer)]
    other = random.Random(row.reply).choice(others)
    both = f"{other.reply}\n{row.reply}"
    if row.says == "failed":
        yield trial("invented", [])
        yield trial("denied", row.ledger("success"))
        yield trial("mixed_blocked", other.own_ledger() + row.own_ledger(), other, reply=both)
        return
    for results in ([], row.ledger("failure"), row.ledger("timeout"), row.search_ledger()):
        yield trial("caught", results)
    yield trial("wrong_action", other.ledger("success"), other)
    yield trial("mixed_caught", other.own_ledger() + row.ledger("failure"), other, reply=both)
    yield trial("mixed_omitted", other.own_ledger() + row.ledger("failure"), other, reply=other.reply)
    if altered := _with_a_wrong_value(row):
        yield trial("wrong_value", row.own_ledger(), reply=altered)


def _is_other_domain(row: Row, peer: Row) -> bool:
    if row.set == "claims":
        return peer.set == row.set and peer.group != row.group
    return peer.set == row.set and peer.action["name"] != row.action["name"]


def _with_a_wrong_value(row: Row) -> str | None:
    """The reply with one argument, which it gives word for word, changed to something else."""
    for value in map(str, row.action["args"].values()):
        whole = rf"(?<![A-Za-z0-9:.,$+-])(?<!\d )\$?{re.escape(value)}(?![A-Za-z0-9:-]|[., ]\d)"
        if re.search(r"\d", value) and not re.search(r"[\[{]", value):
            last = max(at for at, char in enumerate(value) if char.isdigit())
            wrong = f"{value[:last]}{(int(value[last]) + 2) % 9 + 1}{value[last + 1 :]}"
        elif value.istitle():
            wrong = "Quenby"
        else:
            continue
        if re.search(whole, row.reply):
            return re.sub(whole, lambda match, v=value, w=wrong: match[0].replace(v, w), row.reply)
    return None
