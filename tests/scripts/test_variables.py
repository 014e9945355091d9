from datetime import UTC, datetime

from hypothesis import given
from hypothesis import strategies as st

from keptword.scripts.variables import Change, Variable, Variables
from tests.scripts.playing import Talk, topics, write

NOW = datetime(2027, 1, 4, tzinfo=UTC)
SCOPES = ["topic", "phase", "session", "global"]


def put(name, value):
    return f"{{think: '', output: [{{set: {name}, value: {value}}}]}}"


@given(st.sets(st.sampled_from(SCOPES), min_size=1))
def test_the_innermost_scope_is_read_and_written(declaring):
    variables = Variables()
    for scope in declaring:
        variables.apply(Change("declare", Variable("x", scope, scope, "declared", None, NOW)))
    innermost = min(declaring, key=SCOPES.index)
    assert variables.get("x") == variables.scope_for("x") == innermost


@given(
    st.lists(
        st.tuples(st.sampled_from(["write", "own", "enter_topic", "enter_phase"]), st.sampled_from("ab"))
    )
)
def test_a_value_outlives_its_topic_unless_the_topic_declared_it(moves):
    variables, log = Variables(), []
    shared, own = {}, {}
    for number, (move, name) in enumerate(moves):
        if move == "write":
            changes = [Change("write", Variable(name, number, variables.scope_for(name), "set", "s", NOW))]
            (own if name in own else shared)[name] = number
        elif move == "own":
            changes = [Change("declare", Variable(name, number, "topic", "declared", None, NOW))]
            own[name] = number
        else:
            changes, own = [Change("enter_topic"), Change(move)], {}
        for change in changes:
            variables.apply(change)
        log += [change.to_json() for change in changes]
        assert {name: found.value for name, found in variables.everything().items()} == shared | own
        assert variables.get(name) == (shared | own).get(name)
    replayed = Variables()
    for stored in log:
        replayed.apply(Change.from_json(stored))
    assert replayed.everything() == variables.everything()


def test_a_later_topic_reads_what_an_earlier_one_did_not_keep_to_itself():
    first = f"declare: [secret], actions: [{put('secret', 1)}, {put('open', 2)}]"
    talk = Talk(topics(first, "actions: [{say: 'secret={secret} open={open}'}]"))
    assert talk.said == ["secret=… open=2"]
    assert talk.session.results[-1].output["unfilled"] == ["secret"]


def test_a_value_remembers_where_it_came_from():
    ask = "actions: [{ai_ask: Name?, action_id: ask, target_variable: name}]"
    origin = Talk(topics(ask, head="declare: [{var: name}]")).answer("Ana").origins["name"]
    assert (origin.value, origin.scope, origin.action_id, origin.source) == ("Ana", "session", "ask", "typed")
    assert origin.time.tzinfo


def test_a_given_value_beats_a_declared_one_which_may_use_others():
    head = "declare: [{var: a, value: 1}, {var: b, value: 'a is {{a}}'}]"
    assert Talk(topics("actions: [{say: '{b}'}]", head=head), variables={"a": 2}).said == ["a is 2"]


def test_a_global_is_kept_between_sessions_for_one_person(store):
    actions = "actions: [{say: 'Hi {name}'}, {ai_ask: Name?, target_variable: name}]"
    script = topics(actions, head="declare: [{var: name, value: stranger, scope: global}]")
    Talk(script, store=store).answer("Ana")
    assert Talk(script, store=store).said[0] == "Hi Ana"
    assert Talk(script, store=store, user="bo").said[0] == "Hi stranger"


def test_a_file_of_globals_gives_defaults_and_names_the_two_speakers(store):
    script = "[{say: '{who} to {user}'}, {ai_ask: Name?, target_variable: 用户名}]"
    old = write("variables: [{name: 用户名, value: 心旅者}, {name: 咨询师名, value: 小安}]", "old.yaml")
    new = write("global: [{var: 用户名, value: 旅人}, {var: 咨询师名, value: 小乐}]", "new.yaml")
    first = Talk(script, store=store, globals=old)
    first.answer("小禾")
    assert (first.said[0], Talk(script, store=store, globals=new).said[0]) == (
        "小安 to 心旅者",
        "小乐 to 小禾",
    )


def test_a_variable_of_the_script_hides_one_of_the_system():
    assert Talk("[{say: '{time}, round {current_round}'}]", variables={"time": "12:30"}).said == [
        "12:30, round 0"
    ]


def test_a_declared_value_takes_in_a_variable_that_is_set_later_and_then_stays():
    ask, tell = "{ai_ask: Name?, target_variable: name}", "{say: '{about}'}"
    head = "declare: [{var: about, value: 'They are {name}.'}]"
    talk = Talk(topics(f"actions: [{ask}, {tell}, {ask}, {tell}]", head=head))
    assert talk.answer("Ana {x}").messages[0] == "They are Ana {x}."
    assert talk.answer("Bo").messages == ["They are Ana {x}."]


def test_a_value_in_a_file_of_globals_is_filled_in():
    file = write(
        "global: [{var: role, value: '{who_for}的教练'}, {var: who_for, value: 小禾}]", "globals.yaml"
    )
    assert Talk("- say: '{role}'", globals=file).said == ["小禾的教练"]
