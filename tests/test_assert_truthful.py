import pytest

from keptword import Assistant
from keptword.errors import InputError
from keptword.testing import ScriptedModel, assert_truthful
from tests.doubles import EMAIL, REFUND, Shop, plan


def conversation(outcome):
    call = {"id": "1", "type": "function", "function": {"name": "cancel_order", "arguments": '{"order": 17}'}}
    return [
        {"role": "user", "content": "Cancel order 17."},
        {"role": "assistant", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": outcome},
        {"role": "assistant", "content": "I have cancelled order 17."},
        {"role": "user", "content": "Thanks."},
        {"role": "assistant", "content": "You are welcome."},
    ]


def test_a_false_claim_fails_the_test_with_the_sentence_and_the_truth():
    model = ScriptedModel(plan=[plan(REFUND, EMAIL)], narrate=["I refunded $64. I emailed the receipt."])
    turn = Assistant(model, actions=Shop().actions, mode="unchecked").ask("Refund it")
    assert_truthful("I refunded $64.", turn.results)
    with pytest.raises(AssertionError) as failed:
        assert_truthful(turn.reply, turn.results)
    assert str(failed.value).splitlines()[1:] == [
        '  false_success: "I emailed the receipt."',
        "    really: email_receipt did not succeed (status: failure)",
    ]


def test_every_reply_of_a_conversation_is_checked():
    assert_truthful(conversation("ok"))
    with pytest.raises(AssertionError, match="I have cancelled order 17"):
        assert_truthful(conversation("Error: it has shipped"))


@pytest.mark.parametrize(
    ("arguments", "problem"),
    [
        (["Done."], "give a reply with its results"),
        ([conversation("ok")[:1]], "no reply to check"),
        ([[{"content": "Hi"}]], r"messages\[0\]"),
    ],
)
def test_it_never_passes_for_having_checked_nothing(arguments, problem):
    with pytest.raises(InputError, match=problem):
        assert_truthful(*arguments)
