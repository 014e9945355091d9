"""When an insight is one that is known already, and when to-dos may be made from it."""

import pytest
from sqlalchemy import Engine, event

from tests.todos.life import Life, draft, titles


def test_a_day_of_insights_is_the_person_s_own():
    life = Life(now="2027-01-04T07:50:00+08:00")
    life.todos.set_profile(timezone="Asia/Shanghai")
    first = life.todos.insights.add("很累")
    life.clock.advance(minutes=20)  # past midnight in UTC
    assert life.todos.insights.add("很累").id == first.id
    life.clock.advance(hours=23)
    assert life.todos.insights.add("很累").id != first.id


def test_a_file_is_not_stored_again_after_a_change_of_zone(todos):
    row = '{"text": "Tired", "date": "2027-01-03T20:00Z"}'
    todos.insights.import_text(row)
    todos.set_profile(timezone="Asia/Shanghai")
    assert todos.insights.import_text(row).skipped == 1


def test_saying_it_again_corrects_an_insight_and_brings_back_one_that_never_yielded(todos):
    first = todos.insights.add("I sleep badly", areas=["wrok"], valid_until="2027-01-09")
    todos.insights.archive(first.id)
    again = todos.insights.add("I sleep badly", areas=["Work, sleep"])
    assert again == first.model_copy(update={"areas": ("work", "sleep")})
    assert todos.get_pending_insights_for_compile() == [again]


def test_saying_it_again_never_gives_a_second_batch(life, todos):
    _, (item,) = life.compiled("I sleep badly", "Walk")
    todos.done(item)
    assert todos.insights.add("I sleep badly").compile_status == "archived"
    assert life.compile().llm_call_id is None


def test_a_long_insight_is_one_for_as_long_as_it_is_in_force(life, todos):
    first, _ = life.compiled("I want to get fit", "Run", horizon="long", valid_until="2027-01-06")
    life.clock.advance(days=1)
    assert todos.insights.add("I want to get fit", horizon="long", valid_until="2027-01-10").id == first.id
    life.clock.advance(days=4)
    assert titles(life.compile().items) == ["Run"]
    life.clock.advance(days=2)
    assert todos.insights.add("I want to get fit", horizon="long").id != first.id


def test_an_insight_that_is_dated_ahead_waits_for_its_day(life, todos):
    todos.insights.import_text('{"text": "A good day to talk", "source": "astro", "date": "2027-02-01"}')
    assert (life.compile().llm_call_id, todos.playbook().recent_insights) == (None, ())
    life.clock.advance(days=28)
    assert titles(life.compile(draft("Call Bo")).items) == ["Call Bo"]


def test_a_template_s_step_that_is_open_under_another_title_is_not_drawn_again(life, todos):
    life.compiled("I want to get fit", "Run", "Swim", horizon="long")
    run, swim = life.compile().items
    todos.edit(run, title="Jog round the park")
    todos.done(swim)
    life.clock.advance(days=1)
    assert titles(life.compile().items) == ["Swim"]
    todos.done(run)
    assert titles(life.compile().items) == ["Run"]


@pytest.fixture
def statements():
    seen = []

    def note(connection, cursor, statement, *_):
        seen.append(statement)

    event.listen(Engine, "before_cursor_execute", note)
    yield seen
    event.remove(Engine, "before_cursor_execute", note)


def test_a_large_import_does_not_cost_a_query_for_each_insight(life, todos, statements):
    todos.insights.import_text("\n".join(f"Note {number}" for number in range(600)))
    assert life.compile(draft("Walk")).waiting == 599
    life.clock.advance(days=20)
    assert len(todos.insights.all("archived")) == 600
    assert len(statements) < 300
