"""Holds a small model's plan to the user's words. Doing nothing is better than doing the wrong thing."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from keptword.actions.definition import Action
from keptword.claims.languages import Phrasebook
from keptword.models.prompts import quote
from keptword.turns.briefs import Brief
from keptword.turns.mentions import mentions
from keptword.turns.phrasing import Clause, Mood, clauses_of, refers_back
from keptword.turns.records import Call, Recap

Target = str | float

_RECENT_TURNS = 3
_LONGEST_NAME = 4  # in words; more is prose, which a model may put in its own words
_PROSE = re.compile(r"(^|_)(cause|reason|note|body|text|message|description|comment|subject|summary)$")


@dataclass(frozen=True, slots=True)
class Grounds:
    """Everything that a call may rest on."""

    message: str
    intent: object
    """As the model gave it."""
    results: Sequence[Brief]
    history: Sequence[Recap]
    names: Sequence[Sequence[str]]

    def vet(
        self, calls: Sequence[Call], actions: Mapping[str, Action[..., Any]], say: Phrasebook
    ) -> list[Call]:
        """Drop the changes that nobody asked for, and refuse those whose target nobody named."""
        clauses, kept = clauses_of(self.message), list[Call]()
        for call in calls:
            action = actions.get(call.given.name)
            if kept and (call.given.name, call.given.args) == (kept[-1].given.name, kept[-1].given.args):
                continue  # a small model stutters
            if action is None or action.read_only or call.refusal or not isinstance(call.given.args, dict):
                kept.append(call)
                continue
            targets = list(_targets(call.given.args, action))
            if self._is_asked_for(action, targets, clauses):
                unnamed = next((target for target in targets if not self._is_named(target)), None)
                refusal = None if unnamed is None else ("ungrounded", say("ungrounded", value=quote(unnamed)))
                kept.append(Call(call.given, refusal))
        return kept

    def _is_asked_for(self, action: Action[..., Any], targets: list[Target], clauses: list[Clause]) -> bool:
        about = [c for c in clauses if any(mentions(c.text, target, self.names) for target in targets)]
        moods = {clause.mood for clause in about or clauses}
        if any(c.mood is Mood.REFUSAL for example in action.examples for c in clauses_of(example)):
            moods = {
                Mood.PLAIN if mood is Mood.REFUSAL else mood for mood in moods
            }  # "I won't do it" is its cue
        if not about and Mood.REFUSAL in moods:
            return False
        return Mood.REQUEST in moods or (Mood.PLAIN in moods and self.intent in ("command", None))

    def _is_named(self, target: Target) -> bool:
        sources = [self.message, *(brief.line(10_000) for brief in self.results)]
        last = self.history[-1] if self.history else None
        if refers_back(self.message):
            sources += [text for recap in self.history[-_RECENT_TURNS:] for text in _texts(recap)]
        elif last and not any(brief.status == "success" and not brief.read_only for brief in last.briefs):
            sources.append(last.message)  # this message supplies what that one lacked
        return any(mentions(source, target, self.names) for source in sources)


def _texts(recap: Recap) -> Iterator[str]:
    yield recap.message
    yield from (brief.line(10_000) for brief in recap.briefs if brief.status == "success")


def _targets(args: dict[str, Any], action: Action[..., Any]) -> Iterator[Target]:
    """The names and numbers among the arguments. Choices, dates and prose are never the user's own words."""
    fields = action.signature.schema["properties"]
    for name, given in args.items():
        field = fields.get(name, {})
        if (
            _PROSE.search(name)
            or given == field.get("default")
            or re.search(r'"(\$ref|enum|const|format)"', quote(field))
        ):
            continue
        for value in given if isinstance(given, list) else [given]:
            is_name = isinstance(value, str) and len(value.split()) <= _LONGEST_NAME
            if is_name or (isinstance(value, int | float) and not isinstance(value, bool)):
                yield value
