import pytest

from keptword.claims.check import check
from keptword.claims.comparison import compare
from keptword.claims.evidence import Evidence
from keptword.claims.verdict import Claim, Outcome
from tests.claims.shop import EMAILED, NOT_EMAILED, REFUNDED, SHOP, kinds, result

TABLE = result("book_table", restaurant_name="Sino", date="2027-03-05", time="19:30", number_of_people=4)
TRANSFER = result("transfer_money", recipient_name="Maria", amount="1200")


@pytest.mark.parametrize(
    ("call", "wording", "right", "wrong"),
    [
        (REFUNDED, "I refunded {}.", "$64.00", "$46"),
        (REFUNDED, "I refunded order {}.", "#4821", "#4812"),
        (REFUNDED, "Done: refund (order 4821, amount {}).", "64", "65"),
        (REFUNDED, "The refund is done. The amount is {}.", "$64", "$640"),
        (REFUNDED, "已为您退款{}元。", "64", "46"),
        (REFUNDED, "订单{}已退款。", "4821", "4822"),
        (EMAILED, "I emailed the receipt to {}.", "ana@example.com", "bob@example.com"),
        (TABLE, "Your table is booked for {}.", "7:30 pm", "8 pm"),
        (TABLE, "Your table is booked for {}.", "March 5th", "March 6th"),
        (TABLE, "Your table is booked for {}.", "Friday", "Monday"),
        (TABLE, "I booked a table for {} people.", "four", "six"),
        (TABLE, "I booked a table for {} at Sino.", "4", "2"),
        (TABLE, "I booked a table at {}.", "Sino", "Luigi"),
        (TRANSFER, "I sent {} to Maria.", "$1,200", "$120"),
        (TRANSFER, "I sent $1,200 to {}.", "Maria", "Peter"),
        ({**TABLE, "output": {"id": "QX71B2"}}, "Booked. Your reference is {}.", "QX71B2", "ZZ99A1"),
        ({**TABLE, "output": {"price": 20}}, "I booked it for {}.", "$80", "$35"),
    ],
)
def test_a_value_must_be_the_one_on_record(call, wording, right, wrong):
    assert check(wording.format(right), [call]).violations == ()
    assert kinds(check(wording.format(wrong), [call])) == ["wrong_value"]


@pytest.mark.parametrize(
    "reply",
    [
        "Booked. Your reference is ZZ99A1.",
        "I booked it for $35.",
        "I moved your table from 6 pm to 7:30 pm.",
        "Your table is booked at 12 Main Street, and they hold it for 15 minutes.",
    ],
)
def test_with_no_output_a_value_is_wrong_only_if_it_contradicts_an_argument(reply):
    assert check(reply, [TABLE]).violations == ()


@pytest.mark.parametrize(
    ("outcome", "action", "values", "found"),
    [
        (Outcome.DONE, "refund", ("$64", "order 4821"), []),
        (Outcome.DONE, "refund", ("$46",), ["wrong_value"]),
        (Outcome.DONE, "email_receipt", (), ["false_success"]),
        (Outcome.DONE, "cancel_order", (), ["false_success"]),
        (Outcome.DONE, "phone the bank", (), ["false_success"]),
        (Outcome.FAILED, "email_receipt", (), []),
        (Outcome.FAILED, "refund", (), ["false_failure"]),
        (Outcome.FAILED, "cancel_order", (), ["false_failure"]),
        (Outcome.NOT_DONE, "cancel_order", (), []),
    ],
)
def test_claims_that_a_model_extracted_are_compared_by_code(outcome, action, values, found):
    evidence = Evidence.of([REFUNDED, NOT_EMAILED], actions=SHOP)
    assert kinds(compare([Claim("C'est fait.", outcome, action, values)], evidence)) == found
