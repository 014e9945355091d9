"""The check as an output guardrail of the OpenAI Agents SDK. The run's context collects the results."""

import asyncio

from agents import (
    Agent,
    GuardrailFunctionOutput,
    OutputGuardrailTripwireTriggered,
    RunConfig,
    RunHooks,
    Runner,
    function_tool,
    output_guardrail,
)
from agents.testing import ScriptedModel, assistant_message, function_call

import keptword


@function_tool
def email_receipt(to: str) -> str:
    """Email the receipt."""
    raise RuntimeError("the mailbox is full")


class KeepResults(RunHooks):
    async def on_tool_end(self, context, agent, tool, result):
        failed = str(result).startswith("An error occurred")  # the SDK's words for a tool that raised
        call = {"name": tool.name, "args": context.tool_arguments}
        context.context.append(call | {"status": "failure" if failed else "success", "output": result})


@output_guardrail
def check_reply(context, agent, reply):
    verdict = keptword.check(reply, context.context, actions=agent.tools)
    return GuardrailFunctionOutput(output_info=verdict, tripwire_triggered=not verdict.ok)


async def main() -> None:
    call = function_call("email_receipt", {"to": "ana@example.com"}, call_id="1")
    model = ScriptedModel([[call], [assistant_message("I have emailed the receipt.")]])
    agent = Agent(name="Desk", model=model, tools=[email_receipt], output_guardrails=[check_reply])
    offline = RunConfig(tracing_disabled=True)
    try:
        run = await Runner.run(
            agent, "Email the receipt.", context=[], hooks=KeepResults(), run_config=offline
        )
        print(run.final_output)
    except OutputGuardrailTripwireTriggered as stopped:
        print(f"Sorry: {stopped.guardrail_result.output.output_info.violations[0].reason}.")


if __name__ == "__main__":
    asyncio.run(main())
