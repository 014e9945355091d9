"""One person's assistant with a clock that tests move, and short ways to script its compiles."""

from keptword import Assistant
from keptword.testing import FakeClock, ScriptedModel

MONDAY = "2027-01-04T09:00:00"


def step(title, insight=0, project=0, **fields):
    defaults = {"reason": "It may help", "effort_estimate": "15min", "context": "desk", "priority": 5}
    return {"project_index": project, "insight_index": insight, "title": title} | defaults | fields


def draft(*steps, scope="today"):
    """A reply to `action_compile`. A step may be a bare title."""
    items = [step(one) if isinstance(one, str) else one for one in steps]
    count = max((item["project_index"] for item in items), default=-1) + 1
    projects = [
        {"title": f"Project {n}", "time_scope": scope, "source_summary": "In short"} for n in range(count)
    ]
    return {"projects": projects, "items": items}


def titles(items):
    return [item.title for item in items]


class Life:
    def __init__(self, store=None, now=MONDAY):
        self.clock, self.replies = FakeClock(now), []
        self.model = ScriptedModel(action_compile=self._reply)
        self.bot = Assistant(self.model, store=store, clock=self.clock)
        self.todos = self.bot.todos

    def _reply(self, request):
        reply = self.replies.pop(0)
        return reply(request) if callable(reply) else reply

    def compile(self, *replies, **options):
        self.replies[:] = replies
        return self.todos.compile(**options)

    def compiled(self, text, *steps, scope="today", **fields):
        """An insight, and the items that it was compiled into."""
        insight = self.todos.insights.add(text, **fields)
        return insight, self.compile(draft(*steps, scope=scope)).items

    def close(self, how, count=1, **kind):
        """Add items, and have them done or skipped."""
        return [getattr(self.todos, how)(self.todos.add("A task", **kind)) for _ in range(count)]

    def status_of(self, insight):
        return next(one.compile_status for one in self.todos.insights.all() if one.id == insight.id)

    def pattern_names(self):
        return [pattern.pattern for pattern in self.todos.patterns()]
