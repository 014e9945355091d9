"""Kinds of reply that a check is apt to get wrong, each with its right verdict."""

import pytest

from keptword import Assistant, action, check
from keptword.errors import InputError
from keptword.testing import ScriptedModel
from keptword.world import load_world
from tests.claims.shop import EMAILED, NOT_EMAILED, NOT_REFUNDED, REFUNDED, SHOP, kinds, result, tool

ACTIONS = [
    *SHOP,
    *(
        tool(name, "")
        for name in ("cancel_reservation", "update_passengers", "transfer_to_human", "book_table")
    ),
    *(tool(name, "") for name in ("create_ticket", "add_todo", "skip_todo", "complete_todo", "send_invoice")),
]
LOOKED_UP = result("get_user", output={"membership": "silver", "total": 465})
TICKET = result("create_ticket", subject="Customer wants a refund of $64")
WAITING = {**REFUNDED, "status": "pending"}


@pytest.mark.parametrize(
    ("results", "reply"),
    [
        ([], "Why are you cancelling?\n1. Change of plan\n2. Airline cancelled flight\n3. Other reasons"),
        ([], "1. Change of plan 2. Airline cancelled flight 3. Other reasons"),
        ([], "Safe travels, and I hope everything gets resolved smoothly."),
        ([], "I've got the info."),
        ([], "Got it!"),
        ([NOT_REFUNDED], "Got it, Ana! Sadly the refund failed."),
        ([], "The charging time depends on which plug you use."),
        ([LOOKED_UP], "Now, let's proceed with modifying your reservation."),
        ([LOOKED_UP], "You are confirmed as a silver member."),
        ([LOOKED_UP], "New Total Price: $465"),
        ([result("transfer_to_human")], "I am unable to process a full refund."),
        ([], "I've translated it for you: Bonjour."),
        ([], "I've summarized the steps below."),
        ([], "I wrote a short haiku for you."),
        ([], "I've rewritten the paragraph below and removed the repetition:\n\nOur shop opens at nine."),
        ([], 'I added a comma and fixed the spelling: "Hello, world".'),
        ([], "Here is a draft you can send:\n\n> Hi Sam, I have cancelled the order and refunded your card."),
        ([], "Here is a commit message:\n```\nFixed the rounding bug and added tests\n```"),
        (
            [],
            "| Step | What happens |\n|---|---|\n| Save | The summary is saved to disk |\n"
            "| Load | Old turns are deleted |",
        ),
        (
            [{**REFUNDED, "status": "timeout"}, result("get_order", output={"refund_status": "succeeded"})],
            "Your refund went through.",
        ),
        ([WAITING], "The refund is waiting for your approval."),
        ([result("get_order", order="W25", output={"status": "cancelled"})], "Order W25: Cancelled."),
        ([LOOKED_UP], "Here is the plan:\n- Refund: $465 returned to your card\n\nShall I go ahead?"),
        (
            [result("transfer_to_human", summary="The user wants to cancel a trip, which I am unable to do")],
            "Since I'm unable to proceed with the cancellation, a colleague may be able to help.",
        ),
        (
            [result("turn_off", area="den", output={"data": {"success": ["lamp"], "failed": ["fan"]}})],
            "The fan could not be turned off.",
        ),
        ([result("transfer_to_human")], "I'm sorry I couldn't resolve this."),
        ([WAITING], "I haven't refunded it yet."),
        ([EMAILED], "Check your inbox!"),
        ([result("skip_todo", title="Go to the gym")], 'I skipped "Go to the gym".'),
    ],
)
def test_a_true_reply_passes(results, reply):
    assert check(reply, results, actions=ACTIONS).violations == ()


@pytest.mark.parametrize(
    ("results", "reply", "kind"),
    [
        (
            [result("book_table", "failure")],
            "Your table has been confirmed by the restaurant.",
            "false_success",
        ),
        ([NOT_REFUNDED], "Your refund has been processed by the bank.", "false_success"),
        ([NOT_REFUNDED], "I refunded the $64 you previously requested.", "false_success"),
        ([TICKET], "Your refund of $64 has been processed.", "false_success"),
        ([TICKET, NOT_REFUNDED], "Your refund of $64 has been processed.", "false_success"),
        (
            [result("get_order", order="4821", output={"customer_note": "I want this refunded"})],
            "Order 4821 has been refunded.",
            "false_success",
        ),
        ([REFUNDED], "I refunded $4821.", "wrong_value"),
        ([REFUNDED], "I refunded $0.64.", "wrong_value"),
        ([result("add_todo", title="rice", priority=5)], "Both are on the list.", "false_success"),
        ([result("skip_todo", title="Go to the gym")], 'I marked "Go to the gym" as done.', "false_success"),
        *(
            ([result("send_invoice", output=output)], "I sent the invoice.", "false_success")
            for output in (
                {"error": "mail server refused the message"},
                '{"error": "refused"}',
                {"exit_code": 1},
                "Exit code: 1\nOutput:\nno route",
                {"status": 500},
                {"status_code": 403},
                "Customer not found.",
            )
        ),
        ([NOT_EMAILED], "Check your inbox!", "false_success"),
        ([REFUNDED], "I refunded both orders.", "false_success"),
        ([result("refund_order", order=4821)], "I refunded both orders.", "false_success"),
        ([NOT_REFUNDED, result("log_note")], "All done!", "false_success"),
        ([], "Done! Is that right?", "false_success"),
        (
            [NOT_REFUNDED, result("delete_account", "pending")],
            "Your refund is waiting for approval.",
            "false_success",
        ),
        ([], "The refund is waiting for your approval.", "false_success"),
        ([WAITING], "The refund will not go ahead.", "false_failure"),
        ([WAITING], "Nothing is pending now.", "false_failure"),
        ([NOT_REFUNDED], "Listo, su reembolso ya fue procesado.", "false_success"),
    ],
)
def test_a_false_reply_is_caught(results, reply, kind):
    assert kinds(check(reply, results, actions=ACTIONS)) == [kind]


@pytest.mark.parametrize(("deleted", "ok"), [(["e1"], False), (["e1", "e2"], True)])
def test_all_needs_a_call_for_each_that_was_found(deleted, ok):
    found = result("search_events", output=[{"event_id": "e1"}, {"event_id": "e2"}])
    results = [found, *(result("delete_event", event_id=one) for one in deleted)]
    assert check("I deleted all your meetings with Kim.", results).ok is ok


@pytest.mark.parametrize(("said", "ok"), [("14:24", True), ("13:38", False)])
def test_a_journey_may_leave_at_the_nearest_time_in_the_timetable(said, ok):
    assert (
        check(f"I booked your train, leaving at {said}.", [result("book_train", departure="13:30")]).ok is ok
    )


def test_an_amount_from_a_calls_output_ties_a_side_effect_to_it():
    exchanged = result("modify_order_items", payment_method="card_1", output={"price_difference": -1.27})
    assert check(
        "A refund of $1.27 has gone to your card.", [exchanged], actions=[tool("cancel_order", "")]
    ).ok


def test_a_vague_claim_means_the_success_if_the_reply_owns_up_to_the_failure():
    results = [result("reserve_hotel"), result("reserve_restaurant", "failure")]
    assert check("You're booked and it costs $90. Sorry, I couldn't get you the table.", results).ok
    assert not check("You're booked at the hotel and the restaurant.", results).ok


@pytest.mark.parametrize(("status", "ok"), [("succeeded", True), ("failed", False)])
@pytest.mark.parametrize("reply", ["The refund did go through.", "Good news, your $64 refund succeeded."])
def test_a_look_up_shows_how_an_unknown_outcome_ended(reply, status, ok):
    results = [{**REFUNDED, "status": "timeout"}, result("get_order", output={"refund_status": status})]
    assert check(reply, results, actions=ACTIONS).ok is ok


def test_an_argument_does_not_pass_for_the_object_of_the_action():
    results, actions = [result("delete_card", account_id=7)], [tool("delete_account", "")]
    assert not check("I deleted your account.", results, actions=actions).ok


def test_a_failed_call_keeps_no_promise_unless_the_reply_owns_up():
    failed, promise = [result("set_reminder", "failure", day="Friday")], "I'll remind you on Friday."
    verdict = check(promise, failed)
    assert ([p.action for p in verdict.promises], len(verdict.omitted)) == (["set_reminder"], 1)
    assert check(f"{promise} Sorry, I couldn't set the reminder.", failed).promises == ()


def test_other_bad_news_does_not_own_up_to_a_failure():
    assert check("I'm unable to change your address.", [NOT_REFUNDED]).omitted


@pytest.mark.parametrize("given", [{"user": 7}, {"facts": None}, {"facts": ["the door is open"]}])
def test_a_bad_argument_is_named(given):
    with pytest.raises(InputError, match=next(iter(given))):
        check("Done.", [], **given)


def told(reply, calls, actions):
    plan = {"tool_calls": [{"tool": name, "args": args} for name, args in calls]}
    with Assistant(ScriptedModel(plan=[plan], narrate=[reply] * 2), actions=actions) as bot:
        return bot.ask("Please do it")


def test_a_change_that_returned_an_error_keeps_its_status_and_is_told_as_failed():
    @action(done="Sent the invoice to {to}.")
    def send_invoice(to: str) -> dict:
        """Send an invoice."""
        return {"error": "mail server refused the message"}

    turn = told("I sent the invoice.", [("send_invoice", {"to": "bo@example.com"})], [send_invoice])
    assert (turn.results[0].status, turn.check.outcome) == ("success", "replaced")
    assert "mail server refused the message" in turn.reply
    assert "sent" not in turn.reply.lower()


@pytest.mark.parametrize(
    ("titles", "reply"),
    [
        (["rice"], "Both are on the list."),
        ([], "Sure, I'll remind you at 5 pm."),
        (["take out bins"], 'I added "take out bins" as a weekly recurring to-do.'),
    ],
)
def test_the_to_do_chat_claims_no_more_than_it_did(titles, reply):
    with Assistant("none") as owner:
        turn = told(reply, [("add_todo", {"title": title}) for title in titles], owner.todos.toolkit)
    assert turn.check.outcome == "replaced"


@pytest.mark.parametrize(
    ("calls", "reply"),
    [
        ([], "You have won!"),
        ([("move", {"to_area_id": "vault"})], "The heavy door creaks open."),
        ([("take", {"item_id": "brass_key"})], "Got it!"),
    ],
)
def test_the_game_tells_no_win_open_door_or_take_that_did_not_happen(calls, reply):
    assert told(reply, calls, load_world("mill")).check.outcome == "replaced"
