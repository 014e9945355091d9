"""The same turn in three other frameworks, each storing it in SQLite and keeping a window of messages."""

import asyncio
import json
import os
import sqlite3
from itertools import count

from benchmarks.turn import desk

os.environ.update(LANGSMITH_TRACING="false", LANGCHAIN_TRACING_V2="false", OPENAI_AGENTS_DISABLE_TRACING="1")

_MESSAGES_A_TURN = 4
_ids = map(str, count())


def openai_agents(file):
    import agents
    from agents.testing import assistant_message, function_call

    class Instant(agents.Model):
        async def get_response(self, system_instructions, input, *args, **options):
            if input[-1].get("role") == "user":
                said = function_call("refund", desk.arguments_in(input[-1]["content"]), call_id=next(_ids))
            else:
                said = assistant_message(desk.narration(input[-3]["content"]), item_id=next(_ids))
            return agents.ModelResponse([said], agents.Usage(), None)

        def stream_response(self, *args, **options):
            raise NotImplementedError

    agent = agents.Agent(name="Desk", model=Instant(), tools=[agents.function_tool(desk.refund)])
    session = agents.SQLiteSession("desk", file, session_settings={"limit": desk.WINDOW})
    config, loop = agents.RunConfig(tracing_disabled=True), asyncio.new_event_loop()
    return lambda text: (
        loop.run_until_complete(
            agents.Runner.run(agent, text, session=session, run_config=config)
        ).final_output
    )


def pydantic_ai(file):
    """It has no store of its own, so each turn's messages are one row, written in one commit."""
    from pydantic_ai import Agent, ModelMessagesTypeAdapter, ModelResponse, TextPart, ToolCallPart
    from pydantic_ai.models.function import FunctionModel

    async def instant(messages, info):
        if (last := messages[-1].parts[-1]).part_kind == "user-prompt":
            return ModelResponse([ToolCallPart("refund", desk.arguments_in(last.content))])
        return ModelResponse([TextPart(desk.narration(messages[-3].parts[-1].content))])

    agent, loop = Agent(FunctionModel(instant), tools=[desk.refund]), asyncio.new_event_loop()
    database = _connect(file)
    database.execute("CREATE TABLE turns (number INTEGER PRIMARY KEY, messages BLOB)")

    def turn(text):
        latest = "SELECT messages FROM turns ORDER BY number DESC LIMIT ?"
        rows = database.execute(latest, [desk.WINDOW // _MESSAGES_A_TURN]).fetchall()
        history = [one for (row,) in reversed(rows) for one in ModelMessagesTypeAdapter.validate_json(row)]
        run = loop.run_until_complete(agent.run(text, message_history=history))
        with database:
            database.execute("INSERT INTO turns (messages) VALUES (?)", [run.new_messages_json()])
        return run.output

    return turn


def langgraph(file):
    from langchain_core.messages import AIMessage, RemoveMessage
    from langgraph.checkpoint.sqlite import SqliteSaver
    from langgraph.graph import START, MessagesState, StateGraph
    from langgraph.prebuilt import ToolNode, tools_condition

    def model(state):
        messages = state["messages"]
        if messages[-1].type == "human":
            call = {"id": next(_ids), "name": "refund", "args": desk.arguments_in(messages[-1].content)}
            return {"messages": [AIMessage("", tool_calls=[call])]}
        dropped = [RemoveMessage(old.id) for old in messages[: 1 - desk.WINDOW]]
        return {"messages": [*dropped, AIMessage(desk.narration(messages[-3].content))]}

    graph = StateGraph(MessagesState).add_node(model).add_node(ToolNode([desk.refund]))
    graph.add_edge(START, "model").add_edge("tools", "model").add_conditional_edges("model", tools_condition)
    compiled, config = graph.compile(SqliteSaver(_connect(file))), {"configurable": {"thread_id": "desk"}}
    return lambda text: compiled.invoke({"messages": [text]}, config)["messages"][-1].content


def floor(file):
    """No framework: the four commits that a turn needs if a crash is to repeat and lose nothing."""
    database = _connect(file)
    database.execute("CREATE TABLE records (record TEXT)")

    def turn(text):
        arguments, reply = desk.arguments_in(text), desk.narration(text)
        for record in (text, arguments, desk.refund(**arguments), reply):
            with database:
                database.execute("INSERT INTO records VALUES (?)", [json.dumps(record)])
        return reply

    return turn


def _connect(file):
    database = sqlite3.connect(file, check_same_thread=False)
    database.execute("PRAGMA journal_mode=WAL")
    database.execute("PRAGMA synchronous=FULL")
    return database
