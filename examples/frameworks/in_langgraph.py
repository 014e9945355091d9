"""The check as the last node of a LangGraph graph. A scripted node stands in for the model."""

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

import keptword


@tool
def email_receipt(to: str) -> str:
    """Email the receipt."""
    raise RuntimeError("the mailbox is full")


TOOLS = [email_receipt]


def check_reply(state: MessagesState) -> dict:
    *history, reply = state["messages"]
    calls, earlier, results = {}, [], []
    for message in history:
        calls |= {call["id"]: call for call in getattr(message, "tool_calls", ())}
        if isinstance(message, ToolMessage):
            status = "failure" if message.status == "error" else "success"
            results.append(calls[message.tool_call_id] | {"status": status, "output": message.content})
        elif message.type == "human":
            earlier, results = earlier + results, []
    verdict = keptword.check(reply.text, results, actions=TOOLS, earlier=earlier)
    if verdict.ok:
        return {}
    truth = "; ".join(violation.reason for violation in verdict.violations)
    return {"messages": [AIMessage(f"Sorry: {truth}.", id=reply.id)]}  # the same id replaces the reply


def model(state: MessagesState) -> dict:
    if isinstance(state["messages"][-1], ToolMessage):
        return {"messages": [AIMessage("I have emailed the receipt.")]}
    call = {"id": "1", "name": "email_receipt", "args": {"to": "ana@example.com"}}
    return {"messages": [AIMessage("", tool_calls=[call])]}


graph = StateGraph(MessagesState)
graph.add_node(model).add_node(ToolNode(TOOLS, handle_tool_errors=True)).add_node(check_reply)
graph.add_edge(START, "model").add_edge("tools", "model")
graph.add_conditional_edges("model", tools_condition, {"tools": "tools", "__end__": "check_reply"})

if __name__ == "__main__":
    print(graph.compile().invoke({"messages": ["Email ana@example.com the receipt."]})["messages"][-1].text)
