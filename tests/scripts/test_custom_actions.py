import asyncio
from dataclasses import dataclass
from importlib.metadata import EntryPoint

import pytest
from pydantic import BaseModel

from keptword import Assistant, register_call
from keptword.errors import InputError
from keptword.models import calls
from keptword.scripts import BaseAction, register_action
from tests.scripts.playing import Talk, topics, write


class SumConfig(BaseModel):
    prompt: str
    count: int = 2


class Sum(BaseAction[SumConfig]):
    action_type = "sum"

    def execute(self, context, user_input):
        if user_input is not None:
            context.set("last", user_input)
            self.state["total"] = self.state.get("total", 0) + int(user_input)
        if self.current_round < self.config.count:
            return context.ask(context.fill(self.config.prompt))
        context.set("total", self.state["total"])
        return "counted"


def test_its_state_survives_a_restart(store):
    register_action(Sum)
    first = Talk("- sum: 'Number {{current_round}}?'", store=store).answer("3")
    ended = Assistant("none", store=store).scripts.answer(first.id, "4")
    assert (first.messages, ended.variables["total"]) == (["Number 1?"], 7)
    assert ended.results[0].output["exit_rule"] == "counted"


def test_an_exception_is_a_result_that_changes_nothing_and_the_session_goes_on():
    register_action(Sum)
    talk = Talk("- {sum: N?, count: 1}")
    failed = talk.answer("secret")
    assert (failed.results[0].status, failed.variables, failed.messages) == ("failure", {}, ["N?"])
    assert "ValueError" in failed.failures[0]
    assert "secret" not in failed.failures[0]
    assert talk.answer("5").variables["total"] == 5


def test_it_ends_at_its_maximum_and_can_be_reset():
    register_action(Sum)
    assert Talk("- {sum: N?, count: 9}").answer("1", "1", "1").finished
    action = Sum(SumConfig(prompt=""))
    action.current_round, action.completed, action.state["total"] = 2, True, 1
    action.reset()
    assert (action.current_round, action.completed, action.state) == (0, False, {})


def test_its_config_is_checked_at_load():
    register_action(Sum)
    with pytest.raises(InputError, match=r'script.yaml:2:10: "count" should be a valid integer'):
        Talk("- sum: N?\n  count: many")


def test_its_context_knows_the_session_its_templates_and_the_model(monkeypatch):
    monkeypatch.setattr(calls, "_registry", dict(calls._registry))  # each run has its own prompt file

    @dataclass
    class Text:
        text: str

    call = register_call("ai_shout", input=Text, output=str, prompt=write("{{text}}", "shout.md"))

    @register_action
    class Shout(BaseAction):
        action_type = "shout"

        async def execute(self, context, user_input):
            said = context.fill(context.load_template("line"))
            context.say(await context.call_model_async(call, Text(said)))
            context.report(
                seen=[context.topic_id, context.action_id, context.metadata, context.history[0].text]
            )

    write("hi {{name}}", "mine/line.md")
    script = "metadata: {v: 1}\ntemplate_scheme: mine\n" + topics(
        "topic_id: t, actions: [{say: a}, {shout: , id: s}]"
    )
    talk = Talk(script, variables={"name": "Ana"}, ai_shout=lambda request: request.text.upper())
    assert talk.said == ["a", "HI ANA"]
    assert talk.session.results[1].output["seen"] == ["t", "s", {"v": 1}, "a"]


def test_one_that_was_cut_off_is_not_run_again():
    runs = []

    @register_action
    class Send(BaseAction):
        action_type = "send"

        async def execute(self, context, user_input):
            runs.append(context.round_id)
            starting.cancel()
            await asyncio.Event().wait()

    async def interrupted():
        nonlocal starting
        starting = asyncio.create_task(scripts.start_async(write("- send:\n- say: Bye"), session="s"))
        await asyncio.wait([starting])

    scripts, starting = Assistant("none").scripts, None
    asyncio.run(interrupted())
    resumed = scripts.resume("s")
    assert (len(runs), resumed.messages) == (1, ["Bye"])
    assert "may or may not have finished" in resumed.failures[0]


def test_an_installed_one_is_found_through_its_entry_point(monkeypatch):
    entry = EntryPoint("sum", f"{__name__}:Sum", "keptword.script_actions")
    monkeypatch.setattr(
        "importlib.metadata.entry_points", lambda **asked: [entry] if entry.matches(**asked) else []
    )
    assert Talk("- sum: N?").said == ["N?"]


def test_a_built_in_type_cannot_be_taken_over():
    with pytest.raises(InputError, match='"say" is taken'):
        register_action(type("Mine", (Sum,), {"action_type": "say"}))
