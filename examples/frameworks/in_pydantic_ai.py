"""The check as an output validator of Pydantic AI, which sends a false reply back to the model."""

from pydantic_ai import Agent, ModelResponse, ModelRetry, RunContext, TextPart, ToolCallPart, ToolFailed
from pydantic_ai.models.function import FunctionModel

import keptword

SCRIPT = [
    ToolCallPart("email_receipt", {"to": "ana@example.com"}),
    TextPart("I have emailed the receipt."),
    TextPart("Sorry, I could not email the receipt: the mailbox is full."),
]
agent = Agent(FunctionModel(lambda messages, info: ModelResponse([SCRIPT.pop(0)])))


@agent.tool_plain
def email_receipt(to: str) -> str:
    """Email the receipt."""
    raise ToolFailed("the mailbox is full")


@agent.output_validator
def check_reply(context: RunContext, reply: str) -> str:
    args, earlier, results = {}, [], []
    for part in (part for message in context.messages for part in message.parts):
        if part.part_kind == "tool-call":
            args[part.tool_call_id] = part.args
        elif part.part_kind == "tool-return":
            status = {"success": "success", "interrupted": "timeout"}.get(part.outcome, "failure")
            call = {"name": part.tool_name, "args": args[part.tool_call_id]}
            results.append(call | {"status": status, "output": part.content})
        elif part.part_kind == "user-prompt":
            earlier, results = earlier + results, []
    tools = [{"name": "email_receipt", "description": email_receipt.__doc__}]
    if violations := keptword.check(reply, results, actions=tools, earlier=earlier).violations:
        raise ModelRetry(" ".join(f'"{one.sentence}" is false: {one.reason}.' for one in violations))
    return reply


if __name__ == "__main__":
    print(agent.run_sync("Email ana@example.com the receipt.").output)
