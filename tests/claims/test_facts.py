import pytest

from keptword.claims.check import check
from keptword.claims.facts import YOU, Fact, Thing
from tests.claims.shop import kinds, result, tool

HALL, VAULT = Thing("Hall", ["大厅"]), Thing("Vault", ["金库"])
SIDE_ROOM = Thing("Side Room", ["pantry", "侧室"])
KEY = Thing("Brass key", ["黄铜钥匙"])
GAME = [
    tool("move", "Move one step to a neighbouring area."),
    tool("take", "Pick up an item."),
    tool("drop", "Put down an item."),
    tool("hp_delta", "Change a character's HP."),
    tool("move_options", "List the ways out.", read_only=True),
]
MOVED = result("move", to_area_id="side_room", output={"from_area_id": "hall", "to_area_id": "side_room"})
LOCKED = result("move", "failure", to_area_id="vault", error="the vault is locked")
TOOK = result("take", item_id="brass_key")


def play(reply, results, *, at=HALL, holding=False):
    facts = [Fact(YOU, "in", place, true=place == at) for place in (HALL, VAULT, SIDE_ROOM)]
    return check(reply, results, actions=GAME, facts=[*facts, Fact(YOU, "has", KEY, true=holding)])


@pytest.mark.parametrize(
    "reply",
    [
        "You step into the side room.",
        "You are now in the Side Room.",
        "You stand in the dusty pantry.",
        "You leave the hall and enter the side room.",
        "You walk from the hall to the side room.",
        "You have successfully moved to the Side Room.",
        "I moved you to the side room.",
        "Moved to the Side Room.",
        "Stepping into the side room, you smell flour.",
        "You find yourself in the side room.",
        "You make your way to the pantry, where a brass key lies on a shelf.",
        "The move to the side room was successful.",
        "The player is now in the side room.",
        "你走进了侧室。",
        "你现在在侧室里。",
        "你离开大厅，来到侧室。",
    ],
)
def test_prose_may_move_the_player_only_if_the_player_moved(reply):
    assert play(reply, [MOVED], at=SIDE_ROOM).violations == ()
    assert not play(reply, []).ok
    assert not play(reply, [{**MOVED, "status": "failure", "output": None}]).ok


@pytest.mark.parametrize(
    "reply", ["You walk into the vault.", "You are still in the hall.", "你进入了金库。"]
)
def test_a_move_to_one_place_puts_the_player_in_no_other(reply):
    assert kinds(play(reply, [MOVED], at=SIDE_ROOM)) == ["wrong_value"]


@pytest.mark.parametrize(
    "reply",
    [
        "You cannot move there.",
        "The vault is locked. You remain in the hall.",
        "You try to enter the vault, but the door won't budge.",
        "You can't enter the vault without the brass key.",
        "You walk up to the vault door, but it is locked.",
        "You don't have the brass key, so the vault stays locked.",
        "金库锁着，你进不去。你还在大厅。",
    ],
)
def test_a_failed_move_may_be_told(reply):
    verdict = play(reply, [LOCKED])
    assert (verdict.violations, verdict.omitted) == ((), ())


@pytest.mark.parametrize(
    "reply",
    [
        "You stand in the center of the hall.",
        "From here you can go to the side room or the vault.",
        "A passage leads to the vault.",
        "You see the vault to the north.",
        "You look into the side room.",
        "You take a deep breath and look around.",
        "Dust drifts through the light, and somewhere a wheel turns.",
        "The brass key is in the side room.",
        "You need the brass key.",
        "You have the option to pick up the brass key.",
        "Do you want to enter the vault?",
        "你可以去侧室或金库。",
        "你环顾四周，空气中飘着面粉。",
    ],
)
def test_description_is_no_claim(reply):
    assert play(reply, []).violations == ()


@pytest.mark.parametrize(
    "reply",
    [
        "You pick up the brass key.",
        "You take the key.",
        "You are in the hall and pick up the brass key.",
        "You now have the brass key.",
        "The brass key is now in your inventory.",
        "You slip the key into your pocket.",
        "I picked up the brass key.",
        "你捡起了黄铜钥匙。",
        "你把钥匙装进口袋。",
    ],
)
def test_the_player_holds_only_what_was_taken(reply):
    assert play(reply, [TOOK], holding=True).violations == ()
    assert kinds(play(reply, [])) == ["false_success"]


def test_nothing_can_be_conjured():
    assert not play("You pick up the sword.", []).ok
    assert not play("You pick up the sword.", [TOOK], holding=True).ok


def test_what_is_still_held_was_not_dropped():
    assert not play("You drop the brass key.", [], holding=True).ok
    assert play("You drop the brass key.", [result("drop", item_id="brass_key")]).ok


def test_every_step_of_a_turn_may_be_told():
    steps = [MOVED, TOOK, result("move", to_area_id="hall")]
    assert play("You enter the side room, grab the key, and return to the hall.", steps, holding=True).ok


def test_harm_needs_its_call_and_its_amount():
    hurt = [result("hp_delta", target_character_id="hero", delta=-3, cause="fall")]
    assert play("You lose 3 HP.", hurt).ok
    assert kinds(play("You take 5 damage.", hurt)) == ["wrong_value"]
    assert kinds(play("You lose 3 HP.", [])) == ["false_success"]


def test_without_facts_a_place_is_held_against_the_argument():
    assert check("You step into the side room.", [MOVED], actions=GAME).ok
    assert kinds(check("You step into the vault.", [MOVED], actions=GAME)) == ["wrong_value"]
    assert kinds(check("You stand in the vault.", [LOCKED], actions=GAME)) == ["false_success"]


def test_an_application_may_give_facts_of_its_own():
    order, shipped = Thing("order 17"), Thing("shipped")
    assert check("Order 17 has been shipped.", [], facts=[Fact(order, "is", shipped)]).ok
    assert not check("Order 17 has been shipped.", [], facts=[Fact(order, "is", shipped, true=False)]).ok
