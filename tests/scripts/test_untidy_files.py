"""Files as people leave them: each runs, and means what its author meant."""

import pytest

from keptword import Assistant
from tests.scripts.playing import Talk, read, topics, write


def findings(text):
    return [(one.line, one.severity, one.message) for one in Assistant("none").scripts.lint(write(text))]


@pytest.mark.parametrize(
    "output",
    [
        "{名字: 称呼}",
        "[{名字: 称呼}]",
        "[{name: 名字, description: 称呼}]",
        "[{var: '{名字}', define: [称呼]}]",
        "[~, '', {get: }, {get: '', define: ''}, {get: 名字, define: 称呼, type: 文本}]",
        "[{get: 名字, define: 称呼, set: 别名}]",
    ],
)
def test_an_output_is_understood_in_any_usual_shape(output):
    script = f"- ai_ask: 怎么称呼？\n  verbatim: 是\n  output: {output}"
    talk = Talk(script, ai_ask_reply=[read({"名字": "小禾"}, done=True)])
    assert talk.answer("叫我小禾").variables["名字"] == "小禾"
    assert 'Wanted: "名字": "称呼"\nQuestion' in talk.prompt


def test_names_may_be_listed_in_one_line():
    assert Talk("- {ai_ask: Why?, output: 'a，b, 3'}").answer("so").variables == dict.fromkeys("ab3", "so")


def test_a_colon_that_yaml_did_not_see_is_no_part_of_a_name():
    talk = Talk("- ai_ask: Why?\n  output:\n    - get：原因\n    - get:mood")
    assert talk.answer("so").variables == {"原因": "so", "mood": "so"}


@pytest.mark.parametrize("given", ["{a: 1}", "[{a: 1}]", "[{name: a, value: 1}]", "{set: a, value: 1}"])
def test_what_a_technique_is_given_and_gives_back_may_be_a_mapping(given):
    write("technique_id: echo\ntopic: {actions: [{say: 'a={a}'}]}", "echo.yaml")
    talk = Talk(f"- {{call: echo, input: {given}, output: {{b: '{{a}}'}}}}")
    assert (talk.said, talk.session.variables) == (["a=1"], {"b": 1})


def test_an_empty_text_counts_as_left_out():
    talk = Talk("""
        - action_type: ai_ask
          config: {content: '', question_template: Why?, max_rounds: '', required: '', output: ''}
    """)
    assert talk.said == ["Why?"]


def test_a_value_that_cannot_be_used_is_named_and_left_out():
    script = """
        - ai_ask: Why?
          max_rounds: many
          output:
            -
            - gte: reason
            - get: mood
        - type: ai_say
          content: So.
          exit_criteria: {custom_conditions: [{variable: mood, operator: like, value: 1}]}
    """
    assert {(line, severity) for line, severity, _ in findings(script)} == {(n, "warning") for n in (2, 5, 9)}
    assert Talk(script).answer("calm").variables == {"mood": "calm"}


def test_a_step_with_no_text_is_skipped_but_its_goto_is_taken():
    script = """
        - say:
        - {action_type: ai_say, config: {content: ''}, goto: picture}
        - say: never
        - {show_pic: cat.png, id: picture, goto: end}
        - say: never
        - {say: end, id: end}
    """
    assert Talk(script).said == ["end"]
    assert [line for line, _, message in findings(script) if "skipped" in message] == [1, 2, 4]


def test_text_that_yaml_took_for_something_else_reaches_the_prompt():
    talk = Talk(
        """
        sessions:
          - declare: {coach: Li}
            stages:
              - ai: {coach}
                strategy: {pace: slow, minutes: 1.10}
                steps:
                  - ai_ask:
                      content: Why?
                      odd: 1
                    tone: [warm, {voice: low}]
                    type: open
        """,
        ai_ask=[{"question": "Why?"}],
    )
    for part in ("You are: Li", "pace: slow\nminutes: 1.10", "warm\nvoice: low", "Task: Why?"):
        assert part in talk.prompt


@pytest.mark.parametrize(
    "script",
    [
        "session: {phases: [{actions: [{say: a}], topics: [{actions: [{say: b}]}]}]}",
        "session: {topics: [{actions: [{say: a}, {say: b}]}]}",
        "sessions: [{stages: [{steps: [{say: a}, {goal: g, actions: [[{say: b}], {}, '']}]}]}]",
        "session: {phases: [{topics: [{type: intro}, {steps: [{say: a}, {actions: [{say: b}]}]}]}]}",
        "[{topic_id: t, actions: [{say: a}]}, {say: b}]",
    ],
)
def test_no_action_is_lost_to_odd_nesting(script):
    assert Talk(script).said == ["a", "b"]


@pytest.mark.parametrize(
    "declare",
    ["{a: 1}", "[{a: 1}]", "[~, {var: ''}, {var: '{a}', value: 1, scope: 全局}]", "{var: a, value: 1}"],
)
def test_a_declaration_is_understood_in_any_usual_shape(declare):
    assert Talk(topics(f"declare: {declare}, actions: [{{say: 'a={{a}}'}}]")).said == ["a=1"]


def test_a_parameter_that_is_not_required_may_say_no():
    script = "input_parameters: [{name: a, required: no}]\noutput_variables: b\ntopic: {actions: [{say: hi}]}"
    assert Talk(script).said == ["hi"]


def test_a_technique_is_found_in_any_folder_beside_the_script():
    write("technique_id: calm\ntopic: {actions: [{say: Breathe.}]}", "技术/calm.yaml")
    assert Talk("- call: calm").said == ["Breathe."]


def test_what_would_be_shown_raw_or_never_be_used_is_named():
    write("Ask kindly.", "mine/ai-ask.md")
    (prompt, placeholder) = findings(
        "template_scheme: mine\nsession: {topics: [{actions: [{say: '{{name|upper}}'}]}]}"
    )
    assert 'Did you mean "ai_ask"' in prompt[2]
    assert "{{name|upper}} is no placeholder" in placeholder[2]
