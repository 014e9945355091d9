import pytest

from keptword.errors import ModelError
from tests.scripts.playing import Talk

OPENING = [{"message": "Interest earns interest."}]


def lesson(keys=""):
    return f"[{{type: ai_say, content: Explain interest, max_rounds: 3, {keys}}}, {{say: Next}}]"


def rated(level, *, questions=False, expressed=False, ends=False, message="Put another way."):
    return {
        "understanding_level": level,
        "has_questions": questions,
        "expressed_understanding": expressed,
        "should_exit": ends,
        "message": message,
    }


def test_plain_text_is_exact_costs_no_call_and_waits_unless_told_not_to():
    script = (
        "[{type: ai_say, content: A, require_acknowledgment: false}, {say: B}, {type: ai_say, content: C}]"
    )
    talk = Talk(script, ai_say=[])
    assert (talk.session.messages, talk.session.waiting) == (["A", "B", "C"], True)
    assert (talk.answer("").finished, talk.calls) == (True, [])


@pytest.mark.parametrize(
    "step", ["{ai_say: Greet them}", "{type: ai_say, content: Greet them, rephrase: true}"]
)
def test_an_instruction_is_worded_and_never_shown(step):
    assert Talk(f"[{step}]", ai_say=[{"message": "Hello!"}]).said == ["Hello!"]


@pytest.mark.parametrize(
    ("criteria", "rating", "rule"),
    [
        ("", rated(80), "understood"),
        ("", rated(79), None),
        ("", rated(95, questions=True), None),
        ("has_questions: true", rated(95, questions=True), "understood"),
        ("understanding_threshold: 50", rated(50), "understood"),
        ("understanding_threshold: 90", rated(70, expressed=True), "said_understood"),
        ("", rated(69, expressed=True), None),
        ("", rated(10, ends=True), "model_suggested"),
        ("understanding_threshold: 80", rated(60, ends=True), None),
        ("has_questions: false", rated(60, ends=True, questions=True), None),
        ("min_rounds: 2", rated(100), None),
        ("custom_conditions: [{variable: score, operator: '>', value: 5}]", rated(100), None),
        ("custom_conditions: [{variable: score, operator: '>=', value: 5}]", rated(100), "understood"),
        ("", {"assessment": {"understanding_level": "85"}, "response": {"咨询师": "好"}}, "understood"),
    ],
)
def test_an_explanation_ends_by_its_rules(criteria, rating, rule):
    talk = Talk(
        lesson(f"exit_criteria: {{{criteria}}}"),
        variables={"score": 5},
        ai_say=OPENING,
        ai_say_reply=[rating],
    )
    assert talk.calls == ["ai_say"]
    assert talk.answer("I see").finished is (rule is not None)
    assert talk.last["exit_rule"] == rule


@pytest.mark.parametrize("acknowledged", [True, False])
def test_acknowledgment_decides_only_the_wait_after_the_last_utterance(acknowledged):
    talk = Talk(
        lesson(f"require_acknowledgment: {acknowledged}"), ai_say=OPENING, ai_say_reply=[rated(10)] * 2
    )
    assert talk.answer("Eh?", "Eh?").waiting is acknowledged
    if acknowledged:
        talk.answer("Fine")
    assert talk.said == ["Interest earns interest.", "Put another way.", "Put another way.", "Next"]


def test_thinking_says_nothing_and_fills_each_output_from_its_inputs():
    script = """
        - {ai_ask: Subject?, verbatim: true, target_variable: subject}
        - type: ai_think
          think_goal: Advise
          prompt_template: Be brief
          input_variables: [minutes]
          output: [{get: advice}, {get: days, type: number}, {set: plan, value: '{days} days'}]
    """
    talk = Talk(script, variables={"minutes": 30}, ai_think=[{"values": {"advice": "Drill", "days": "5"}}])
    ended = talk.answer("Maths")
    assert (ended.messages, ended.variables["advice"], ended.variables["plan"]) == ([], "Drill", "5 days")
    assert all(text in talk.prompt for text in ("Advise", "Be brief", '"minutes": 30', "Maths"))


def test_thinking_can_make_a_list():
    talk = Talk(
        "[{think: List, tolist: steps, output: [step]}]", ai_think=[{"records": [{"step": "a"}, "b"]}]
    )
    assert talk.session.variables == {"steps": [{"step": "a"}, {"step": "b"}]}


@pytest.mark.parametrize(
    "model", [{}, {"ai_think": [{"values": {"x": "N/A"}}]}, {"ai_think": [ModelError("down")]}]
)
def test_failed_thinking_is_a_failure_and_never_dummy_text(model):
    session = Talk("[{think: Guess, output: [x]}]", **model).session
    assert (session.variables, session.results[0].status) == ({}, "failure")
    assert session.error or session.failures
