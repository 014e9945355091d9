from datetime import date

from keptword import Assistant
from keptword.testing import ScriptedModel
from tests.doubles import call, plan


def book(day: date) -> int:
    """Book a day."""
    return day.day


def test_one_reply_needs_no_list_and_may_hold_what_json_cannot():
    model = ScriptedModel(plan=plan(call("book", day=date(2027, 1, 4))), narrate=OSError("down"))
    turn = Assistant(model, actions=[book]).ask("Book Monday")
    assert ([result.output for result in turn.results], "down" in turn.error) == ([4], True)
