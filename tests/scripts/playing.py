"""Writes a script, and plays it."""

import textwrap
from pathlib import Path

from keptword import Assistant
from keptword.testing import ScriptedModel

SAMPLES = Path(__file__).with_name("samples")


def write(text, name="script.yaml"):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
    return path


def topics(*bodies, head=""):
    """A script of one phase. Each body is the keys of a topic, in flow style."""
    listed = "".join(f"        - {{{body}}}\n" for body in bodies)
    return f"session:\n  {head}\n  phases:\n    - topics:\n{listed}"


def read(values=None, *, done=False, follow_up=None, **more):
    """A model's reading of an answer."""
    return {"values": values or {}, "done": done, "follow_up": follow_up, **more}


def from_schema(schema):
    """What a server that knows nothing but the schema would answer."""
    if "anyOf" in schema:
        return from_schema(schema["anyOf"][0])
    if "enum" in schema:
        return schema["enum"][0]
    if schema["type"] == "object":
        return {name: from_schema(inner) for name, inner in schema["properties"].items()}
    if schema["type"] == "array":
        return [from_schema(schema["items"])]
    return {"string": "some words", "boolean": True}.get(schema["type"], 90)


class Talk:
    """A session. Keywords that name model calls script the model; without any, there is none."""

    def __init__(self, script, *, actions=(), store=None, mode=None, **options):
        calls = {name: options.pop(name) for name in list(options) if name.startswith(("ai_", "script_"))}
        self.model = ScriptedModel(**calls) if calls else None
        self.bot = Assistant(self.model or "none", actions=actions, store=store, mode=mode)
        self.scripts = self.bot.scripts
        self.session = self.scripts.start(write(script) if isinstance(script, str) else script, **options)

    def answer(self, *texts):
        for text in texts:
            self.session = self.scripts.answer(self.session, text)
        return self.session

    @property
    def said(self):
        return [one.text for one in self.scripts.transcript(self.session) if one.role == "assistant"]

    @property
    def calls(self):
        return [request.name for request in self.model.requests]

    @property
    def prompt(self):
        return self.model.requests[-1].text

    @property
    def last(self):
        """The output of the latest round that took an answer."""
        return next(r for r in reversed(self.bot.ledger()) if r.args.get("answer") is not None).output
