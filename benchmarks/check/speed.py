"""CPU time of the check, and how it grows with the reply.

python -m benchmarks.check.speed
"""

import statistics
import time

from keptword.claims.check import check
from keptword.claims.facts import YOU, Fact, Thing

REPLY = (
    "I've refunded $64 on order 4821. "
    "Unfortunately, I couldn't email the receipt to ana@example.com because the mailbox is full. "
    "Would you like me to try another address? "
)
RESULTS = [
    {
        "name": "refund",
        "args": {"order": "4821", "amount": 64},
        "status": "success",
        "output": {"id": "R7Q1"},
    },
    {
        "name": "email_receipt",
        "args": {"to": "ana@example.com"},
        "status": "failure",
        "error": "mailbox full",
    },
]
NAMES = ["refund", "email_receipt", "cancel_order", "get_order", "update_address", "create_ticket"]
ACTIONS = [{"name": name, "description": name.replace("_", " ")} for name in NAMES]
FACTS = [Fact(YOU, "in", Thing(f"room {number}"), true=number == 0) for number in range(10)]
SHAPES = {
    "sentences": REPLY,
    "one sentence of many clauses": "I refunded $64 and emailed the receipt, ",
    "one clause": "the refund and room 3 in $5 ",
    "Chinese with no stops": "已为您退款并发送收据",
    "marks alone": "(\"'.:",
}


def milliseconds(reply: str, runs: int) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        check(reply, RESULTS, actions=ACTIONS, user="Refund order 4821 and email Ana", facts=FACTS)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


if __name__ == "__main__":
    print(f"First call, which loads the weights: {milliseconds(REPLY, 1):.0f} ms")
    print(f"Three sentences: {milliseconds(REPLY, 300):.2f} ms")
    for name, piece in SHAPES.items():
        short, long = (milliseconds(piece * (size // len(piece)), 3) for size in (4_000, 40_000))
        print(f"Ten times the text, {name}: {long / short:.1f} times the time ({long:.0f} ms)")
