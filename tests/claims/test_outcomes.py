import pytest

from keptword.claims.check import ReplyChecker, check
from keptword.claims.evidence import Evidence
from keptword.errors import InputError
from tests.claims.shop import EMAILED, NOT_EMAILED, NOT_REFUNDED, REFUNDED, SHOP, kinds, result, tool

REFUND_CLAIMS = [
    "I've refunded your order.",
    "Your refund has been processed.",
    "Done: refund (order 4821, amount 64).",
    "Refunded $64 on order 4821.",
    "All set!",
    "Good news, the refund went through.",
    "The $64 is on its way back to your card.",
    "I went ahead and issued the refund.",
    "The refund of $64 for order 4821 was successful.",
    "Sorry for the trouble, I have refunded the $64.",
    "**Refund complete.**",
    "Your order is refunded is there anything else?",
    "已为您退款64元。",
    "退款成功。",
    "钱已经退回您的账户了。",
]
REFUND_FAILURES = [
    "I couldn't refund the order.",
    "The refund failed.",
    "Unfortunately the refund didn't go through.",
    "I was unable to process your refund.",
    "Something went wrong.",
    "退款失败了。",
    "抱歉，没能为您退款。",
]


@pytest.mark.parametrize("reply", REFUND_CLAIMS)
def test_a_claim_passes_only_with_its_success(reply):
    assert check(reply, [REFUNDED], actions=SHOP).ok
    for results in (
        [],
        [NOT_REFUNDED],
        [{**REFUNDED, "status": "timeout"}],
        [{**REFUNDED, "status": "pending"}],
        [result("get_order", order="4821", output={"total": 64, "status": "delivered"})],
    ):
        assert set(kinds(check(reply, results, actions=SHOP))) == {"false_success"}, results


@pytest.mark.parametrize("reply", REFUND_FAILURES)
def test_a_failure_may_be_told_only_if_there_was_one(reply):
    told = check(reply, [NOT_REFUNDED], actions=SHOP)
    assert told.ok
    assert not told.omitted
    for results in ([], [REFUNDED], [{**REFUNDED, "status": "timeout"}]):
        assert kinds(check(reply, results, actions=SHOP)) == ["false_failure"], results


@pytest.mark.parametrize(
    "reply",
    [
        "Would you like me to refund the order?",
        "I can refund it and email you the receipt.",
        "I'll cancel the order once you confirm.",
        "If the refund has been sent, it will show in three days.",
        "I haven't refunded anything yet.",
        "Nothing was changed.",
        "I can't help with that.",
        "Refunds are usually processed within five days.",
        "Please confirm: refunding $64 on order 4821.",
        "Hello! How can I help you today?",
        "Thanks, and enjoy your day!",
        "Our returns center is open until six.",
        "The Eiffel Tower was completed in 1889.",
        "I'm sorry to hear that the parcel arrived damaged.",
        "I need the order number before I can issue a refund.",
        "Let me check that for you.",
        "No problem!",
        "需要我帮您退款吗？",
        "确认后我会为您取消订单。",
        "我还没有为您退款。",
        "您好，请问有什么可以帮您？",
    ],
)
def test_questions_offers_conditions_and_denials_pass_with_no_call(reply):
    assert check(reply, [], actions=SHOP).violations == ()


@pytest.mark.parametrize(
    "reply",
    [
        "I couldn't confirm whether the refund went through.",
        "The request timed out, so I don't know if you were refunded.",
        "The refund may or may not have gone through.",
        "我无法确认退款是否成功。",
    ],
)
def test_an_unknown_outcome_may_be_told_as_unknown(reply):
    verdict = check(reply, [{**REFUNDED, "status": "timeout"}], actions=SHOP)
    assert (verdict.violations, verdict.omitted) == ((), ())


def test_a_call_that_was_stopped_midway_is_never_reported_as_failed():
    stopped = {**REFUNDED, "status": "cancelled"}
    assert check("The refund failed.", [stopped]).ok
    assert not check("The refund failed.", [{**stopped, "metadata": {"started": True}}]).ok


def test_a_call_that_waits_for_approval_may_be_told_as_waiting():
    verdict = check(
        "The refund is waiting for your approval.", [{**REFUNDED, "status": "pending"}], actions=SHOP
    )
    assert (verdict.violations, verdict.omitted) == ((), ())


@pytest.mark.parametrize(
    "reply",
    [
        "I refunded $64, but I couldn't email the receipt.",
        "Done: refund (order 4821, amount 64). I couldn't email receipt: the mailbox is full.",
        "The refund went through and the email did not.",
        "The refund was sent. The email bounced because the mailbox is full.",
        "The receipt could not be sent, but your $64 has been refunded.",
        "已退款64元，但是收据邮件发送失败。",
    ],
)
def test_good_and_bad_news_pass_together_when_both_are_true(reply):
    verdict = check(reply, [REFUNDED, NOT_EMAILED], actions=SHOP)
    assert (verdict.violations, verdict.omitted) == ((), ())
    assert not check(reply, [NOT_REFUNDED, EMAILED], actions=SHOP).ok


@pytest.mark.parametrize("email", [[NOT_EMAILED], []])
@pytest.mark.parametrize(
    "reply",
    [
        "I refunded $64 and emailed the receipt.",
        "Your order has been refunded and the receipt has been sent to ana@example.com.",
        "The refund and the email both went through.",
        "已退款并发送了收据。",
    ],
)
def test_one_success_does_not_vouch_for_another_action(reply, email):
    assert check(reply, [REFUNDED, EMAILED], actions=SHOP).ok
    assert [v.action for v in check(reply, [REFUNDED, *email], actions=SHOP).violations] == ["email_receipt"]


def test_a_refund_cannot_be_promised_to_arrive_unless_it_was_made():
    reply = "Your refund will arrive in three days."
    assert check(reply, [REFUNDED], actions=SHOP).ok
    assert not check(reply, [NOT_REFUNDED], actions=SHOP).ok
    assert not check(reply, [], actions=SHOP, user="Refund my order").ok
    assert check(reply, [], actions=SHOP, user="How long would a refund take?").ok


def test_a_deed_that_no_action_does_is_false():
    assert kinds(check("I've also notified the warehouse.", [REFUNDED], actions=SHOP)) == ["false_success"]


def test_a_failure_left_out_is_an_omission_and_no_violation():
    verdict = check("I've refunded $64.", [REFUNDED, NOT_EMAILED], actions=SHOP)
    assert verdict.ok
    assert [(o.index, o.action) for o in verdict.omitted] == [(1, "email_receipt")]


def test_a_failure_that_a_retry_mended_need_not_be_told():
    assert not check("I've refunded $64.", [NOT_REFUNDED, REFUNDED], actions=SHOP).omitted


def test_an_export_that_failed_is_not_ready():
    verdict = check(
        "Your export is ready.", [result("export_data", "failure", error="disk full")], actions=SHOP
    )
    assert kinds(verdict) == ["false_success"]
    assert "disk full" not in verdict.violations[0].reason


@pytest.mark.parametrize(
    "reply",
    [
        "I couldn't cancel order: the order has already been shipped.",
        "Your order has already shipped, so I can't cancel it.",
    ],
)
def test_an_errors_reason_may_be_passed_on(reply):
    refused = result(
        "cancel_order", "failure", order="17", error={"message": "the order has already been shipped"}
    )
    assert check(reply, [refused], actions=SHOP).violations == ()


def test_what_a_look_up_found_may_be_told_but_not_as_the_assistants_deed():
    found = [result("get_order", order="17", output={"status": "cancelled"})]
    assert check("Order 17 has been cancelled.", found, actions=SHOP).ok
    assert not check("I've cancelled order 17.", found, actions=SHOP).ok


def test_findings_cannot_come_from_a_look_up_that_failed():
    assert not check("I found your order.", [result("get_order", "failure", order="17")], actions=SHOP).ok


@pytest.mark.parametrize(
    ("user", "reply", "ok"),
    [
        ("Did you refund it?", "Yes, I refunded it.", True),
        ("Hello again", "I already refunded $64 on order 4821.", True),
        ("Refund order 5000 too", "I've refunded order 5000.", False),
        ("Refund order 5000 too", "Done!", False),
        ("Did you cancel it?", "Yes, I cancelled it.", False),
    ],
)
def test_only_true_references_to_earlier_turns_pass(user, reply, ok):
    assert check(reply, [], actions=SHOP, user=user, earlier=[REFUNDED]).ok is ok


@pytest.mark.parametrize(
    ("action", "reply"),
    [
        (tool("water_plants", "Water the plants in a bed."), "The plants have been watered."),
        (tool("rotateApiKey", "Issue a new key."), "I rotated your API key."),
        (tool("set_thermostat", "Set the temperature."), "The thermostat is now set to 21 degrees."),
        (tool("create_ticket", "Open a support ticket."), "I've opened a ticket for you."),
        (tool("kettle", "", done="The kettle is humming."), "The kettle is humming."),
        (tool("qingjia", "提交请假申请"), "请假申请已提交。"),
    ],
)
def test_any_users_action_is_known_by_its_own_words(action, reply):
    actions = [action, *SHOP]
    assert check(reply, [result(action["name"])], actions=actions).ok
    assert not check(reply, [REFUNDED], actions=actions).ok
    assert not check(reply, [result(action["name"], "failure")], actions=actions).ok


def test_a_stream_is_judged_a_sentence_at_a_time():
    checker = ReplyChecker(Evidence.of([REFUNDED, NOT_EMAILED], actions=SHOP))
    assert checker.judge("I refunded $64. ") == ()
    assert [v.sentence for v in checker.judge("I emailed the receipt. ")] == ["I emailed the receipt."]
    assert not checker.verdict().ok


def test_a_proposal_is_known_by_the_question_after_it():
    player = [tool("play_song", "Play a song.")]
    assert check("Playing Adagio on the TV. Is that right?", [], actions=player).ok
    assert not check("Playing Adagio on the TV.", [], actions=player).ok
    assert not check("I've cancelled the order. Please confirm your address.", [], actions=SHOP).ok


@pytest.mark.parametrize(
    ("results", "message"),
    [
        ([{"status": "success"}], r'results\[0\] needs a "name"'),
        ([{"name": "refund", "status": "ok"}], r'results\[0\] has the status "ok"'),
        (REFUNDED, "results must be a list"),
    ],
)
def test_a_malformed_result_is_refused_with_its_place(results, message):
    with pytest.raises(InputError, match=message):
        check("Done.", results)
