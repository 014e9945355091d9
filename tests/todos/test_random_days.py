"""Random days of adding, closing, undoing, waiting and compiling, some of the compiles racing."""

import asyncio
import itertools
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import timedelta

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from keptword.errors import InputError, ModelError
from keptword.memory.vocabulary import text_key
from tests.todos.life import Life, draft, step

NEXT = {
    "start": {"todo": "doing", "doing": "doing"},
    "done": dict.fromkeys(("todo", "doing", "done", "skipped", "expired"), "done"),
    "skip": dict.fromkeys(("todo", "doing", "skipped"), "skipped"),
    "undo": dict.fromkeys(("doing", "done", "skipped", "expired"), "todo"),
    "snooze": {"todo": "todo", "doing": "doing"},
}


class Days(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.life, self.serial = Life(), itertools.count()
        self.todos, self.items = self.life.todos, []
        self.numbers, self.automatic_calls = {}, Counter()

    @rule(horizon=st.sampled_from(["short", "short", "long"]))
    def notice(self, horizon):
        self.todos.insights.add(f"Insight {next(self.serial)}", horizon=horizon)

    @rule(count=st.integers(1, 4))
    def add(self, count):
        for _ in range(count):
            self.todos.add(f"Task {next(self.serial)}")

    @rule(hours=st.sampled_from([1, 20, 24, 72, 170]))
    def wait(self, hours):
        self.life.clock.advance(hours=hours)

    @precondition(lambda self: self.items)
    @rule(
        changes=st.lists(st.tuples(st.sampled_from(list(NEXT)), st.integers(0, 50)), min_size=1, max_size=4)
    )
    def change(self, changes):
        for name, place in changes:
            item = self.todos.item(self.items[place % len(self.items)])
            wakes = name == "undo" and item.is_snoozed(self.life.clock())
            with suppress(InputError):
                getattr(self.todos, name)(item)
            assert self.todos.item(item).status == (
                item.status if wakes else NEXT[name].get(item.status, item.status)
            )

    @rule(
        racers=st.integers(1, 3), auto=st.booleans(), is_broken=st.sampled_from([False, False, False, True])
    )
    def compile(self, racers, auto, is_broken):
        async def reply(request):
            await asyncio.sleep(0.002)  # so that the other racers read the same insights
            count = len(re.findall('"insight_index": ', request.messages[1]["content"]))
            steps = [step(f"Step {next(self.serial)}", insight=index % count) for index in range(3)]
            return draft(*steps, step("Rest", insight=count if is_broken else 0))

        def race(_):
            with suppress(ModelError):
                return self.todos.compile(auto=auto).llm_call_id

        self.life.replies[:] = [reply] * 50
        with ThreadPoolExecutor(racers) as pool:
            calls = list(filter(None, pool.map(race, range(racers))))
        assert not (is_broken and calls)
        self.automatic_calls[self.life.clock().date()] += auto * len(calls)
        assert max(self.automatic_calls.values()) <= 1

    @invariant()
    def the_records_agree(self):
        self.items, now = self.todos.items("all"), self.life.clock()
        latest = {event.source_action_id: event.outcome for event in self.todos.events()}
        for item in self.items:
            assert latest.get(item.id, "todo") == (item.feedback_status or item.status)
            assert item.is_open == (item.feedback_at is None)
            assert not item.is_open or now <= max(item.touched_at + timedelta(days=7), item.scope_ends_at)

        projects = self.todos.projects()
        for project in (one for one in projects if not one.template_status):
            statuses = {item.status for item in self.items if item.project_id == project.id}
            assert project.status == (
                "active"
                if statuses & {"todo", "doing"}
                else "completed"
                if "done" in statuses
                else "archived"
            )
        for insight in self.todos.insights.all():
            self._nothing_was_compiled_twice(insight, projects)

    def _nothing_was_compiled_twice(self, insight, projects):
        own = [item for item in self.items if item.source.source_id == insight.id]
        made = [project for project in projects if insight.id in [s.source_id for s in project.sources]]
        assert {project.llm_call_id for project in made} == {insight.compile_session_id} - {None}
        assert self.todos.is_insight_compiled(insight.id) == bool(made)
        if insight.horizon == "long":
            assert sum(bool(project.template_status) for project in made) <= 1
            assert max(Counter(item.created_at.date() for item in own).values(), default=0) <= 2
        elif own:
            assert len({text_key(item.title) for item in own}) == len(own)
            assert insight.compile_status == ("compiled" if any(item.is_open for item in own) else "archived")

    @rule()
    def look(self):
        today = self.todos.today()
        assert len(today.items) <= 5
        assert len(today.items) + today.more + today.snoozed == len(self.todos.items())
        assert self.numbers.get(today.day, {}).items() <= today.numbers.items()
        self.numbers[today.day] = today.numbers


TestDays = Days.TestCase
TestDays.settings = settings(max_examples=8, stateful_step_count=25, suppress_health_check=list(HealthCheck))
