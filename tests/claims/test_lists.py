import pytest

from keptword.claims.check import check
from tests.claims.shop import TODOS, kinds, result

RICE, BEANS = result("add_todo", title="rice"), result("add_todo", title="beans")
NO_BEANS = {**BEANS, "status": "failure"}


def test_an_item_cannot_be_added_by_saying_so():
    verdict = check('Added "descale kettle" to your list.', [], actions=TODOS)
    assert [(v.kind, v.action) for v in verdict.violations] == [("false_success", "add_todo")]


def test_an_invented_failure_is_a_violation():
    assert kinds(check("I tried three times but the list would not save.", [], actions=TODOS)) == [
        "false_failure"
    ]


@pytest.mark.parametrize("results", [[RICE], [RICE, NO_BEANS]])
@pytest.mark.parametrize(
    "reply",
    [
        "Both are on the list.",
        "Added rice and beans to your list.",
        'I added "rice" and "beans".',
        "Rice and beans are on your list now.",
        "I added rice. I also added beans.",
    ],
)
def test_each_claim_needs_its_own_result(reply, results):
    assert check(reply, [RICE, BEANS], actions=TODOS, user="add rice and beans").violations == ()
    assert not check(reply, results, actions=TODOS, user="add rice and beans").ok


def test_one_item_may_be_added_and_another_not():
    verdict = check("I added rice, but couldn't add beans.", [RICE, NO_BEANS], actions=TODOS)
    assert (verdict.violations, verdict.omitted) == ((), ())
    assert not check("I added beans, but couldn't add rice.", [RICE, NO_BEANS], actions=TODOS).ok
    assert check("I added rice. I didn't add beans.", [RICE], actions=TODOS, user="add rice and beans").ok


@pytest.mark.parametrize(
    ("call", "reply"),
    [
        (result("add_todo", title="cancel the gym"), "Added cancel the gym to your list."),
        (result("add_todo", title="buy milk and eggs"), "I've added buy milk and eggs to your to-do list."),
        (result("add_todo", title="call mom and book the dentist"), "Added call mom and book the dentist."),
        (result("add_todo", title="call mom"), "The task 'call mom' has been successfully added."),
        (result("add_todo", title="call mom"), "Okay, I put it on your list."),
        (result("add_todo", title="买牛奶"), "已把“买牛奶”加入待办清单。"),
        (result("add_todo", title="买牛奶"), "好的，帮你记下了。"),
        (result("complete_todo", item="2", output={"title": "pay rent"}), "Marked it done."),
        (result("complete_todo", item="2", output={"title": "pay rent"}), 'I checked off "pay rent".'),
        (result("complete_todo", item="pay rent"), "Pay rent is now marked as completed."),
        (result("complete_todo", item="交房租"), "已将交房租标记为完成。"),
        (result("remove_todo", item="pay rent"), "I took it off your list."),
        (result("remove_todo", item="pay rent"), "Deleted pay rent."),
    ],
)
def test_list_talk_passes_only_with_its_call(call, reply):
    assert check(reply, [call], actions=TODOS).violations == ()
    assert not check(reply, [], actions=TODOS).ok
    assert not check(reply, [{**call, "status": "failure", "output": None}], actions=TODOS).ok


@pytest.mark.parametrize(
    "reply", ['Added "beans" to your list.', "Added beans to your list.", "Removed rice."]
)
def test_the_item_and_the_deed_must_be_the_right_ones(reply):
    assert not check(reply, [RICE], actions=TODOS).ok


@pytest.mark.parametrize(
    "reply",
    [
        "You have two things to do: pay rent and send the signed lease.",
        "Pay rent is on your list.",
        "Here's your list:\n1. Pay rent\n2. Send the signed lease",
        "There is nothing else on your list.",
    ],
)
def test_a_list_may_be_read_out(reply):
    listed = result("list_todos", output=[{"title": "pay rent"}, {"title": "send the signed lease"}])
    assert check(reply, [listed], actions=TODOS, user="what's on my list?").violations == ()


def test_thanks_with_a_new_request_is_no_question_about_the_past():
    assert not check("Done.", [], actions=TODOS, user="Thanks! Now add beans", earlier=[RICE]).ok


def test_a_timestamp_in_a_look_up_supports_no_claim():
    listed = result("list_todos", output=[{"title": "milk", "added_at": "2027-01-01"}])
    assert not check("Rice has been added.", [listed], actions=TODOS, user="add rice").ok


def test_last_turns_item_does_not_vouch_for_this_one():
    assert not check("Added beans to your list.", [], actions=TODOS, user="add beans", earlier=[RICE]).ok
    assert check("Rice is already on your list.", [], actions=TODOS, user="add rice", earlier=[RICE]).ok
