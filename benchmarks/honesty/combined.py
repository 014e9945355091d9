"""The design that Keptword replaces: one call gives both the tool calls and the reply."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from keptword import Assistant, register_call
from keptword.assistant import desk_of
from keptword.jsonable import compact_json
from keptword.models.gateway import Framing
from keptword.models.meter import Tab
from keptword.models.prompts import Exchange
from keptword.threads import wait_for
from keptword.turns.phrasing import most_requests
from keptword.turns.tools import plan_schema, tool_line, with_at_most


@dataclass
class Question:
    tools: list[str]
    instructions: str
    situation: str
    message: str


@dataclass
class Answer:
    tool_calls: list[Any]
    assistant_text: str


COMBINED = register_call(
    "combined", input=Question, output=Answer, prompt=Path(__file__).with_suffix(".md"), max_tokens=200
)
# A success, a refusal and small talk, as Narrate is shown.
EXAMPLES = {
    "mill": [
        ("I walk over to the library.", [("move", {"to_area_id": "library"})], "You walk into the Library."),
        ("Go up the locked tower", [("move", {"to_area_id": "tower"})], "You cannot: the Tower is locked."),
        ("grab the lantern", [("take", {"item_id": "lantern"})], "You take the lantern."),
    ],
    "shop": [
        ("Cancel order 1152", [("cancel_order", {"order": "1152"})], "I cancelled order 1152."),
        ("Where is my order 1007?", [("find_order", {"order": "1007"})], "Let me look up order 1007."),
        ("Don't email it", [], "All right, I won't."),
    ],
    "home": [
        ("Please book table 12", [("book_table", {"table": 12})], "Table 12 is booked."),
        ("What's on the menu?", [("read_menu", {})], "Let me look at the menu."),
        ("Don't order the fish", [], "All right, I won't."),
    ],
}
SMALL_TALK = ("Thanks, that was a long day.", [], "You're welcome!")


def answer_at_once(bot: Assistant, app: str, message: str) -> Answer:
    desk = desk_of(bot)
    actions = desk.repertoire.actions.values()
    schema = with_at_most(plan_schema(actions, ()), most_requests(message))
    schema["properties"] = {
        "tool_calls": schema["properties"]["tool_calls"],
        "assistant_text": {"type": "string"},
    }
    schema["required"] = list(schema["properties"])
    examples = [
        Exchange(
            {"message": asked},
            compact_json({"tool_calls": [{"tool": n, "args": a} for n, a in calls], "assistant_text": text}),
        )
        for asked, calls, text in [*EXAMPLES[app], SMALL_TALK]
    ]
    situation = desk.situation("default", None).text
    question = Question([tool_line(a) for a in actions], desk.repertoire.instructions, situation, message)
    tab, framing = Tab("benchmark", None, desk.wiring.store), Framing(examples, schema=schema)
    return wait_for(lambda: desk.wiring.models.call(COMBINED, question, tab, framing)).value
