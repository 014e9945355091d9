import pytest

from keptword.errors import InputError
from tests.scripts.playing import SAMPLES, Talk, read, topics, write

GUARDED = """
    interrupts:
      - {id: fire, patterns: ['on fire'], description: something burns, say: 'Get out, {{name}}!'}
      - {id: human, pattern: 'a person', say: One moment., goto: handover}
    session:
      phases:
        - topics:
            - actions:
                - %s
                - {say: Carrying on, goto: end}
            - {topic_id: handover, actions: [{say: Passing you on}]}
            - topic_id: end
"""
ASK = "{ai_ask: Q, verbatim: true, min_length: 5, output: [x]}"


def test_the_short_form_branches_on_what_was_said():
    talk = Talk(SAMPLES / "short.yaml")
    ended = talk.answer("", "34", "no")
    assert (ended.finished, ended.variables) == (True, {"age": "34", "trained_before": "B"})
    assert [one.text for one in talk.scripts.transcript(ended) if one.role == "user"] == [
        "Understood.",
        "34",
        "no",
    ]
    assert "A parent will need to sign the form." not in talk.said


@pytest.mark.parametrize("answer", ["B", "b.", "Ｂ", "2", "by bus", "B) by bus", "选B"])
def test_a_choice_is_named_in_any_usual_way(answer):
    talk = Talk("[{user_option: how, choices: [{A: on foot}, {B: by bus}]}]")
    assert talk.answer("by train").waiting
    assert talk.answer(answer).variables == {"how": "B"}


def test_a_topic_is_skipped_whole_and_its_condition_is_read_once():
    flip = "{think: '', output: [{set: on, value: false}]}"
    script = topics(
        f"condition: '{{on}}', actions: [{flip}, {{say: a}}]", "condition: '{on}', actions: [{say: b}]"
    )
    assert Talk(script, variables={"on": True}).said == ["a"]


def test_goto_takes_the_first_branch_that_holds():
    talk = Talk("""
        - ai_ask: More?
          id: again
          target_variable: more
          goto: [{when: '{more} == yes', to: again}, {to: end}]
        - say: never
        - {say: Bye, id: end}
    """)
    talk.answer("yes", "no")
    assert talk.said == ["More?", "More?", "Bye"]


def test_a_loop_that_asks_nothing_is_stopped_with_its_place():
    session = Talk("- say: once\n- {goto: top, id: top}").session
    assert not session.finished
    assert session.error.startswith("script.yaml:2: the script goes round")


def test_a_value_that_doubles_for_ever_is_stopped():
    script = "[&twice {think: '', output: [{set: x, value: %s}]}, *twice, *twice]"
    for value in ("'{x}{x}'", "['{x}', '{x}']"):
        session = Talk(script % value, variables={"x": "a" * 200_000}).session
        assert "characters" in session.failures[0]


def test_a_session_can_begin_in_the_middle():
    assert Talk(SAMPLES / "current.yaml", start_at="pattern").said == ["How have your nights been?"]
    with pytest.raises(InputError, match='Did you mean "pattern"'):
        Talk(SAMPLES / "current.yaml", start_at="patern")


def test_a_technique_has_a_scope_of_its_own():
    write(
        """
        technique_id: echo
        input_parameters: [{name: word, required: true}, {name: extra}]
        topic:
          declare: [word]
          actions:
            - say: '{word} {extra} [{private}]'
            - {ai_ask: Reply?, target_variable: reply}
            - {think: '', output: [{set: mood, value: changed}]}
        """,
        "techniques/deep/echo.yaml",
    )
    talk = Talk(
        """
        - {think: '', output: [{set: private, value: p}]}
        - {call: echo, input: [{set: word, value: 'hi {private}'}], output: [{set: heard, value: '{reply}!'}]}
        """,
        variables={"mood": "calm", "extra": "x"},
    )
    assert talk.said[0] == "hi p x […]"
    assert talk.answer("ho").variables == {"mood": "calm", "extra": "x", "private": "p", "heard": "ho!"}


def test_a_technique_alone_says_what_it_needs():
    with pytest.raises(InputError, match="--var task=VALUE"):
        Talk(SAMPLES / "technique.yaml")


@pytest.mark.parametrize(
    "step", [ASK, "{user_option: x, choices: [a]}", "{user_say: Hi}", "{type: ai_say, content: Hi}"]
)
def test_a_pattern_stops_any_step_before_anything_else(step):
    talk = Talk(GUARDED % step, variables={"name": "Ana"}, ai_ask_reply=[])
    ended = talk.answer("It's ON  FIRE")
    assert (ended.messages, ended.finished, ended.interrupt, talk.calls) == (
        ["Get out, Ana!"],
        True,
        "fire",
        [],
    )


def test_a_described_interrupt_is_judged_in_the_same_call_and_keeps_no_value():
    talk = Talk(GUARDED % ASK, ai_ask_reply=[read({"x": "smoke"}, done=True, interrupt="fire")])
    ended = talk.answer("I smell smoke")
    assert (ended.interrupt, ended.variables, talk.calls) == ("fire", {}, ["ai_ask_reply"])
    assert "something burns" in talk.prompt


def test_a_described_interrupt_is_judged_even_where_no_call_reads_the_answer():
    talk = Talk(GUARDED % ASK, script_interrupt=[{"interrupt": "fire"}])
    assert talk.answer("Hot!").interrupt == "fire"


def test_an_interrupt_leads_out_of_a_technique():
    write("{technique_id: t, topic: {actions: [{ai_ask: Q}]}}", "t.yaml")
    assert Talk(GUARDED % "{call: t}").answer("Get me a person").messages == ["One moment.", "Passing you on"]


def test_a_runaway_pattern_hides_no_other():
    head = "interrupts: [{patterns: ['^(a|aa)+$', help], say: We stop.}]"
    talk = Talk(topics("actions: [{ai_ask: Well?}]", head=head))
    assert talk.answer("a" * 60 + " help").messages == ["We stop."]


@pytest.mark.parametrize(
    ("condition", "holds"),
    [
        ("{day} < 2027-01-01", True),
        ("{day} == 2026-12-25", True),
        ("{woke} < 12:00", True),
        ("{woke} > '10:00'", False),
        ("{{age > 16}}", True),
        ("${age>18}", False),
        ("{ages[1]} == 9", True),
    ],
)
def test_a_condition_reads_dates_times_and_a_whole_comparison_in_braces(condition, holds):
    values = {"day": "2026-12-25", "woke": "9:30", "age": 17, "ages": [7, 9]}
    assert Talk(f'- {{say: so, condition: "{condition}"}}', variables=values).said == ["so"] * holds
