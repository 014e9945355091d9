import asyncio
import json
import os
import sys
import threading

import pytest
import uvicorn
from mcp import Client

from keptword.mcp import connect
from keptword.mcp.serving import todo_server
from keptword.server.listening import address_of, listen
from tests.doubles import call, run_calls, statuses
from tests.todos.life import Life, draft


def use(life, *calls):
    async def as_a_client():
        async with Client(todo_server(life.todos)) as client:
            return [await client.call_tool(one["tool"], one["args"]) for one in calls]

    return [
        result.content[0].text if result.is_error else result.structured_content
        for result in asyncio.run(as_a_client())
    ]


def test_another_assistant_keeps_the_list_and_each_change_is_in_the_ledger():
    life = Life()
    added, edited, _, _, _, today, done, again = use(
        life,
        call("add_todo", title="Call the bank", due="2027-01-08", areas=["money"]),
        call("edit_todo", item="bank", due="2027-01-08T15:00"),
        call("snooze_todo", item="bank", days=2),
        call("reopen_todo", item="bank"),
        call("start_todo", item="bank"),
        call("list_todos"),
        call("complete_todo", item=1, minutes=10),
        call("complete_todo", item="bank"),
    )
    assert (added["due"], edited["due"]) == ("2027-01-08", "2027-01-08T15:00:00+00:00")
    assert [(item["number"], item["status"]) for item in today["items"]] == [(1, "doing")]
    assert (done["status"], done["changed"], again["changed"]) == ("done", True, False)
    assert [result.name for result in life.bot.ledger()][:2] == ["add_todo", "edit_todo"]


def test_an_insight_becomes_to_dos_and_skips_become_a_pattern():
    life = Life()
    life.replies.append(draft("Walk", "Stretch"))
    life.close("skip", 3, context="phone")
    insight, compiled, skipped, patterns = use(
        life,
        call("add_insight", text="I sit all day"),
        call("compile_todos"),
        call("skip_todo", item="Walk", reason="blocked"),
        call("show_patterns"),
    )
    assert ([item["title"] for item in compiled["items"]], skipped["status"]) == (
        ["Walk", "Stretch"],
        "skipped",
    )
    assert patterns["patterns"][0]["pattern"] == "phone_avoidance"
    _, archived = use(
        life, call("archive_insight", insight_id=insight["id"]), call("list_insights", status="archived")
    )
    assert [one["text"] for one in archived["insights"]] == ["I sit all day"]


def test_what_cannot_be_done_is_an_error_that_says_why():
    unknown, misspelt = use(Life(), call("complete_todo", item="walk"), call("add_todo", title="A", prio=9))
    assert ("nothing was changed" in unknown, "prio: Extra inputs" in misspelt) == (True, True)


def test_a_long_list_comes_in_pages():
    life = Life()
    life.todos.import_text("\n".join(f"Task {number}" for number in range(60)))
    pages = use(life, call("list_todos", which="open"), call("list_todos", which="open", offset=50))
    assert [(len(page["items"]), page["more"]) for page in pages] == [(50, 10), (10, 0)]


@pytest.mark.timeout(300)
def test_the_command_serves_the_same_list_that_the_command_line_shows(cli):
    settings = {
        name: value for name, value in os.environ.items() if name.startswith(("KEPTWORD_", "XDG_", "PYTHON"))
    }
    with connect(command=[sys.executable, "-m", "keptword", "mcp"], env=settings, timeout=120) as todos:
        turn = run_calls([todos], call("add_todo", title="买牛奶"), call("archive_insight", insight_id="x"))
    assert (statuses(turn), len(turn.pending_approvals)) == (["success"], 1)
    assert [item["title"] for item in json.loads(cli("todo", "--json").out)] == ["买牛奶"]


def test_the_sdks_own_http_server_is_used_and_then_found_to_be_down():
    life = Life()
    server = uvicorn.Server(uvicorn.Config(todo_server(life.todos).streamable_http_app(), log_config=None))
    with listen("127.0.0.1", 0, loopback_only=True) as listener:
        serving = threading.Thread(target=server.run, args=([listener],), daemon=True)
        serving.start()
        todos = connect(url=f"{address_of(listener).rstrip('/')}/mcp")
        turn = run_calls([todos], call("add_todo", title="Walk"), call("start_todo", item="swim"))
        server.should_exit = True
        serving.join()
    with todos:
        assert statuses(turn) + statuses(run_calls([todos], call("list_todos"))) == [
            "success",
            "failure",
            "unreachable",
        ]
