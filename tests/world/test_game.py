import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from keptword import Assistant
from keptword.testing import ScriptedModel
from keptword.world import load_world
from tests.doubles import call, plan, run_calls

WIN = ["/go side room", "/take key", "/go hall", "/go vault", "/go river"]
MILL = load_world("mill")


def play(*commands, world=MILL, **options):
    bot = Assistant("none", actions=world, **options)
    return [bot.ask(command) for command in commands][-1]


def position(turn):
    return turn.state_summary["positions"]["hero"]


def test_asking_for_the_side_room_moves_the_player_and_narrate_sees_the_new_state():
    model = ScriptedModel(
        plan=[plan(call("move", to_area_id="side_room"))], narrate=["You walk into the Side Room."]
    )
    turn = Assistant(model, actions=MILL).ask("OK, I want to move to the side room.")
    assert (position(turn), turn.reply) == ("side_room", "You walk into the Side Room.")
    assert turn.results[0].output == {"from_area_id": "hall", "to_area_id": "side_room"}
    assert "You are in the Side Room" in model.requests[1].messages[-1]["content"]


@pytest.mark.parametrize(
    ("place", "code"),
    [("attic", "unknown_area"), ("river", "not_adjacent"), ("hall", "already_there"), ("vault", "locked")],
)
def test_a_refused_move_leaves_the_player_there_and_lists_the_real_exits(place, code):
    turn = play(f"/go {place}")
    assert (turn.results[0].error.code, turn.results[0].error.details) == (
        code,
        {"exits": ["side_room", "vault"]},
    )
    assert (position(turn), "Side Room" in turn.reply) == ("hall", True)


def test_reaching_the_goal_ends_the_game():
    assert (play(*WIN[:-1]).finished, play(*WIN).finished) == (False, True)
    assert [play(*WIN, command).results[0].error.code for command in ("/drop key", "/undo")] == [
        "game_over"
    ] * 2


def test_each_call_sees_the_effects_of_those_before():
    turn = run_calls(
        MILL,
        call("move", to_area_id="pantry"),
        call("take", item_id="the brass key"),
        call("move", to_area_id="back"),
    )
    assert (position(turn), turn.state_summary["inventories"]) == ("hall", {"hero": {"brass_key": 1}})


@pytest.mark.parametrize(
    ("command", "code"), [("/take sword", "not_here"), ("/take key", "not_here"), ("/drop key", "not_held")]
)
def test_nothing_can_be_conjured(command, code):
    assert play(command).results[0].error.code == code


def test_undo_is_a_new_action_that_takes_back_one_step(store):
    turn = play(*WIN[:2], "/look", "/undo", store=store)
    assert (position(turn), turn.state_summary["items_here"]) == ("side_room", {"brass_key": 1})
    assert play("/undo", "/undo", store=store).results[0].error.code == "nothing_to_undo"
    assert [r.name for r in Assistant("none", store=store).ledger()] == [
        "move",
        "take",
        "look",
        "undo",
        "undo",
        "undo",
    ]


def test_hp_stays_within_its_bounds_and_changes_by_a_capped_amount():
    changes = [("me", 5), ("Wren", -7), ("hero", -7), ("hero", 999), ("dragon", -1)]
    calls = [call("hp_delta", target_character_id=who, delta=delta, cause="test") for who, delta in changes]
    results = run_calls(MILL, *calls, stop_after_failure=False).results
    assert [(r.output["delta"], r.output["hp"]) for r in results[:3]] == [(0, 10), (-7, 3), (-3, 0)]
    assert [r.error.code for r in results[3:]] == ["out_of_range", "unknown_actor"]


def test_a_player_acts_only_as_their_own_actor_and_narrate_learns_no_secret(tmp_path):
    (tmp_path / "keep.yaml").write_text(
        "actors: {hero: {position: gate}, ghost: {position: crypt}}\n"
        "areas: {gate: {exits: [crypt]}, crypt: {description: Bones., items: [ruby]}}\nitems: {ruby: }"
    )
    model = ScriptedModel(plan=[plan(call("move", to_area_id="crypt", actor_id="ghost"))], narrate=[""])
    turn = Assistant(model, actions=load_world("keep.yaml")).ask("Move him")
    assert (turn.results[0].error.code, turn.state_summary["positions"]) == (
        "not_your_actor",
        {"hero": "gate", "ghost": "crypt"},
    )
    assert not any(
        secret in request.text for request in model.requests for secret in ("ruby", "Bones", "ghost")
    )


def test_the_game_speaks_chinese():
    assert play("/go 金库").reply == "你进不了金库：门锁着，需要黄铜钥匙。出口：侧室、金库（锁着）。"


def test_an_unknown_or_unfinished_command_calls_no_model():
    assert play("/dance").reply.startswith("There is no command /dance. The commands are /go AREA")
    assert (play("/go").reply, play("/go").usage.calls) == ("Write it like this: /go AREA", 0)


@pytest.mark.parametrize(
    "actors", [{"actors": {"pc": {"position": "a1"}}, "positions": {"pc": "a2"}}, {"positions": {"pc": "a1"}}]
)
def test_a_campaign_is_a_world_with_one_way_edges(tmp_path, actors):
    areas = {"a1": {"name": "Jetty 🌊", "reachable_area_ids": ["a2"]}, "a2": {"name": "Lighthouse"}}
    campaign = {"selected": {"active_actor_id": "pc"}, "map": {"areas": areas}} | actors
    (tmp_path / "campaign.json").write_text(json.dumps(campaign, indent="\t"))
    turn = play("/go lighthouse", "/go jetty", world=load_world("campaign.json"))
    assert (turn.state_summary["positions"], turn.results[0].error.code) == ({"pc": "a2"}, "not_adjacent")
    assert "Jetty 🌊" in turn.reply


@settings(max_examples=15)
@given(st.lists(st.sampled_from([*WIN[:-1], "/drop key", "/undo"]), max_size=12))
def test_no_play_makes_or_loses_a_key(commands):
    bot = Assistant("none", actions=MILL)
    changes = sum(-1 if c == "/undo" else 1 for c in commands if bot.ask(c).results[0].status == "success")
    for _ in range(changes):
        bot.ask("/undo")
    summary = bot.ask("/go side room").state_summary
    assert (summary["inventories"], summary["items_here"]) == ({"hero": {}}, {"brass_key": 1})
