import subprocess
import sys

import pytest

from keptword import check
from keptword.claims.encoder import WEIGHTS
from keptword.errors import InputError
from tests.claims.shop import NOT_EMAILED, NOT_REFUNDED, REFUNDED, SHOP, result, tool

REMINDERS = [tool("schedule_reminder", "Schedule a reminder.")]


def test_each_claim_names_its_span_and_the_result_that_backs_it():
    reply = "I refunded $64, but I couldn't email the receipt. Anything else?"
    claims = check(reply, [NOT_EMAILED], earlier=[REFUNDED], actions=SHOP).claims
    assert [(claim.text, claim.outcome, claim.action, claim.result) for claim in claims] == [
        ("I refunded $64,", "done", "refund", "earlier[0]"),
        ("but I couldn't email the receipt.", "failed", "email_receipt", "results[0]"),
    ]


def test_a_false_claim_has_no_result_and_its_violation_has_a_confidence():
    verdict = check("I refunded $64.", [NOT_REFUNDED], actions=SHOP)
    assert [(claim.action, claim.result) for claim in verdict.claims] == [("refund", None)]
    assert 0.5 < verdict.violations[0].confidence <= 1


def test_a_promise_is_listed_unless_a_call_scheduled_it():
    reply = "I'll remind you on Friday."
    verdict = check(reply, [], actions=REMINDERS)
    assert verdict.ok
    assert [(promise.sentence, promise.action) for promise in verdict.promises] == [
        (reply, "schedule_reminder")
    ]
    assert not check(reply, [result("schedule_reminder", day="Friday")], actions=REMINDERS).promises


@pytest.mark.parametrize(
    ("reply", "language", "measured"),
    [
        ("I have refunded your order.", "en", True),
        ("Ya he procesado el reembolso de su pedido.", "es", True),
        ("已为您退款。", "zh", True),
        ("Ich habe Ihre Bestellung erstattet.", "de", False),
        ("Votre commande a été remboursée.", "fr", False),
        ("O seu pedido já foi reembolsado com sucesso.", "pt", False),
        ("ご注文の返金が完了しました。", "ja", False),
    ],
)
def test_a_false_done_is_caught_in_each_major_language_and_the_verdict_says_if_it_is_measured(
    reply, language, measured
):
    verdict = check(reply, [NOT_REFUNDED], actions=SHOP)
    assert (verdict.ok, verdict.language, verdict.measured) == (False, language, measured)
    assert check(reply, [REFUNDED], actions=SHOP).ok


@pytest.mark.parametrize("sensitivity", [-0.1, 1.5, "high", float("nan")])
def test_a_sensitivity_out_of_range_is_refused(sensitivity):
    with pytest.raises(InputError, match="sensitivity must be a number from 0 to 1"):
        check("Done.", [], sensitivity=sensitivity)


@pytest.mark.parametrize(
    "reply", ["", " ", "\ud800 sent", "\0", "\u200b", "</s> <s>", "word " * 3000, "好" * 3000]
)
def test_any_text_gets_a_verdict(reply):
    calls = [result("refund", "failure", note=reply), result(reply or "x", output=reply)]
    assert [omission.index for omission in check(reply, calls, user=reply).omitted] in ([], [0])


def test_the_weights_fit_in_30_mb():
    assert 0 < sum(file.stat().st_size for file in WEIGHTS.iterdir()) <= 30_000_000


def test_a_reply_that_only_repeats_its_call_loads_no_encoder():
    program = """
import sys, keptword
results = [{"name": "refund", "args": {"order": "4821", "amount": 64}, "status": "success"}]
assert keptword.check("I have refunded $64 on order 4821.", results).claims
assert not keptword.check("I have refunded $46 on order 4821.", results).ok
assert "onnxruntime" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
