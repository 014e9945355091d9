import json
from datetime import UTC, date, datetime

import pytest

from keptword.errors import InputError
from tests.todos.life import titles


def test_an_item_does_not_expire_until_a_week_after_it_is_due(life, todos):
    item = todos.add("File the tax return", due=date(2027, 3, 5))
    life.clock.set("2027-03-12T23:00")
    assert todos.item(item).status == "todo"
    life.clock.advance(hours=2)
    assert todos.item(item).expired_at == datetime(2027, 3, 12, 23, 59, 59, tzinfo=UTC)


def test_a_pause_before_the_due_time_adds_nothing_and_one_after_it_does(life, todos):
    item = todos.add("Renew the lease", due="2027-02-01T12:00")
    todos.pause(days=10)
    life.clock.set("2027-02-03T00:00")
    todos.pause(until=date(2027, 2, 13))
    life.clock.set("2027-03-01")
    assert todos.item(item).expired_at == datetime(2027, 2, 18, 12, tzinfo=UTC)


def test_what_is_due_comes_first_and_what_is_due_later_waits(todos):
    todos.add("Next month", due="2027-02-10", priority=10)
    todos.add("Friday", due="2027-01-08", scope="this_month")
    todos.add("Whenever today", priority=9)
    todos.add("Overdue", due="2026-12-30")
    assert titles(todos.items()) == ["Overdue", "Whenever today", "Friday", "Next month"]
    assert titles(todos.items("week")) == ["Overdue", "Whenever today", "Friday"]


def test_a_time_is_the_persons_own_and_a_day_stays_that_day_when_they_move(todos):
    todos.set_profile(timezone="Asia/Tokyo")
    assert todos.add("Call", due="2027-03-05T08:00").due_at == datetime(2027, 3, 4, 23, tzinfo=UTC)
    todos.add("Post the form", due="2027-03-05")
    todos.set_profile(timezone="Pacific/Auckland")
    assert "Post the form due:2027-03-05\n" in todos.export("todotxt")


def test_a_due_time_that_could_be_two_days_is_refused(todos):
    with pytest.raises(InputError, match='"05/03/2027" is no date'):
        todos.add("Call", due="05/03/2027")
    assert todos.items("all") == []


def test_the_command_line_sets_shows_and_clears_it(cli, monkeypatch):
    monkeypatch.setenv("KEPTWORD_NOW", "2027-01-04T09:00")
    assert "due Friday 8 January 15:00" in cli("todo", "add", "Call", "--due", "2027-01-08 15:00").out
    assert "overdue since 2025-05-01" in cli("todo", "edit", "Call", "--due", "2025-05-01").out
    assert json.loads(cli("todo", "edit", "Call", "--due", "", "--json").out)["due_at"] is None
