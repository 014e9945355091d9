"""A model that was not held to the schema may put things under other keys."""

import pytest

from tests.scripts.playing import Talk, read

ASK = "- {ai_ask: 'Which room needs painting?', output: [room]}"


@pytest.mark.parametrize(
    "reply",
    [
        {"reply": "Which one?"},
        {"text": "Which one?"},
        {"response": "Which one?"},
        {"response": {"咨询师": "Which one?"}},
        {"EXIT": "false", "room": "Which?", "mood": "calm", "Coach": "Which one?"},
    ],
)
def test_the_question_is_found(reply):
    assert Talk(ASK, ai_ask=[reply]).said == ["Which one?"]


def test_with_no_wording_a_question_is_shown_as_written_and_an_instruction_is_not():
    assert Talk(ASK, ai_ask=[{}]).said == ["Which room needs painting?"]
    assert Talk("- {type: ai_say, content: Paint dries., rephrase: true}", ai_say=[{}]).said == [
        "Paint dries."
    ]
    hidden = Talk("- ai_ask: Ask which room needs painting.", ai_ask=[{}])
    assert (hidden.said, "no question" in hidden.session.error) == ([], True)


@pytest.mark.parametrize(
    "reply",
    [
        {"room": "hall"},
        {"variables": {"room": "hall"}, "done": True},
        {"output": {"room": "hall"}, "exit": True, "content": "Thanks."},
        {"EXIT": "是", "咨询师": "好的。", "room": "hall"},
    ],
)
def test_the_value_and_the_end_are_found(reply):
    session = Talk(ASK, ai_ask=[{}], ai_ask_reply=[reply]).answer("The hall, I think")
    assert (session.finished, session.variables) == (True, {"room": "hall"})


@pytest.mark.parametrize("reply", [read(done=True), {"EXIT": "true", "room": "未提及"}])
def test_an_end_with_no_value_falls_back_unless_the_answer_told_nothing(reply):
    talk = Talk(ASK, ai_ask=[{}], ai_ask_reply=[reply, reply], ai_ask_extract=[{}])
    assert (talk.answer("good morning!").waiting, talk.session.variables) == (True, {})
    assert talk.answer("the hall").origins["room"].source == "fallback"
