"""The app that the load benchmark serves."""

from keptword import action


@action(done="Refunded ${amount} on order {order}.")
def refund(order: str, amount: int) -> None:
    """Refund an order."""


actions = [refund]
