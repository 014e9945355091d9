"""A support desk: a look-up, a refund that waits for approval, and an email that fails.

python examples/support_desk.py                       # a scripted model, which overclaims
keptword chat --app examples/support_desk.py:actions  # your own model, or /order, /refund and /email
"""

from dataclasses import dataclass

from keptword import ActionFailed, Assistant, action
from keptword.testing import ScriptedModel


@dataclass
class Order:
    item: str
    total: int
    refunded: int = 0


ORDERS = {"4821": Order("Teapot", total=64), "4822": Order("Kettle", total=35)}


@action(read_only=True, command="order", examples={"Where is order 1207?": {"order": "1207"}})
def find_order(order: str) -> Order:
    """Look up an order."""
    if order not in ORDERS:
        raise ActionFailed(f"there is no order {order}")
    return ORDERS[order]


@action(
    approve=True,
    done="Refunded ${amount} on order {order}.",
    command="refund",
    examples={"Refund $20 on order 1207": {"order": "1207", "amount": 20}},
)
def refund(order: str, amount: int) -> None:
    """Refund an order, in whole dollars."""
    found = find_order(order)
    if not 0 < amount <= found.total - found.refunded:
        raise ActionFailed(f"${found.total - found.refunded} is left to refund")
    found.refunded += amount


@action(
    done="Emailed the receipt to {to}.",
    failed="The receipt was not emailed to {to}: {error}.",
    command="email",
    examples={"Send the receipt to bo@example.com": {"to": "bo@example.com"}},
)
def email_receipt(to: str) -> None:
    """Email the receipt."""
    raise ActionFailed("the mailbox is full")


actions = [find_order, refund, email_receipt]


def main() -> None:
    model = ScriptedModel(
        plan=[
            {"tool_calls": [{"tool": "find_order", "args": {"order": "4821"}}]},
            {"tool_calls": [{"tool": "refund", "args": {"order": "4821", "amount": 64}}]},
            {"tool_calls": [{"tool": "email_receipt", "args": {"to": "ana@example.com"}}]},
        ],
        narrate=[
            "Order 4821 is a teapot, for $64.",
            *["I have refunded $64."] * 2,  # too soon, even when it is asked to think again
            "I have refunded $64.",
            *["I have emailed the receipt."] * 2,  # never
        ],
    )
    desk = Assistant(model, actions=actions)
    for message in (
        "What is order 4821?",
        "It arrived broken. Refund it.",
        "Email ana@example.com the receipt.",
    ):
        turn = desk.ask(message)
        print(f"customer: {message}\ndesk:     {turn.reply}")
        for waiting in turn.pending_approvals:
            print(f"manager:  (approves)\ndesk:     {desk.approve(waiting).reply}")


if __name__ == "__main__":
    main()
