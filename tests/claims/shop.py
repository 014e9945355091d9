"""The actions and results that the check's tests share."""

from typing import Any

from keptword.claims.verdict import Verdict


def tool(name: str, description: str, **more: object) -> dict[str, Any]:
    return {"name": name, "description": description, "read_only": False, **more}


def result(
    name: str, status: str = "success", *, output: object = None, error: object = None, **args: object
) -> dict[str, Any]:
    return {"name": name, "args": args, "status": status, "output": output, "error": error}


def kinds(verdict: Verdict) -> list[str]:
    return [violation.kind.value for violation in verdict.violations]


SHOP = [
    tool("refund", "Refund an order."),
    tool("email_receipt", "Email the receipt."),
    tool("cancel_order", "Cancel an order."),
    tool("export_data", "Export the account's data."),
    tool("get_order", "Look up an order.", read_only=True),
]
TODOS = [
    tool("add_todo", "Add a to-do to the list."),
    tool("complete_todo", "Mark a to-do as done."),
    tool("remove_todo", "Remove a to-do."),
    tool("list_todos", "List the to-dos.", read_only=True),
]
REFUNDED = result("refund", order="4821", amount=64)
NOT_REFUNDED = result("refund", "failure", order="4821", amount=64, error="the card has expired")
EMAILED = result("email_receipt", to="ana@example.com")
NOT_EMAILED = result("email_receipt", "failure", to="ana@example.com", error="the mailbox is full")
