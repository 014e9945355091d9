"""All that the assistant was shown, and the values that its reply has given so far."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cached_property

from keptword.claims.evidence import Call, Effect, Evidence
from keptword.claims.figures.sources import Source, holds
from keptword.claims.figures.values import Kind, Value
from keptword.claims.ledger import changes_something

_MOST_STATED = 60


class Record:
    """Looks values up in the evidence, reading no more of it than it must."""

    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self.stated: deque[Value] = deque(maxlen=_MOST_STATED)
        self._sources: dict[Call, Source] = {}

    def source(self, call: Call) -> Source:
        if call not in self._sources:
            self._sources[call] = Source.of(call)
        return self._sources[call]

    @cached_property
    def results(self) -> list[Source]:
        """The latest first."""
        return [self.source(call) for call in reversed(self.evidence.earlier + self.evidence.calls)]

    @cached_property
    def messages(self) -> list[Source]:
        """What was said, the latest first, then the facts and what describes the actions."""
        evidence = self.evidence
        names = (name for fact in evidence.facts for name in (*fact.subject.names, *fact.value.names))
        described = (text for tool in evidence.tools for text in (tool.description, tool.done, tool.failed))
        texts = [
            evidence.user,
            *reversed(evidence.said),
            "\n".join(names),
            "\n".join(filter(None, described)),
        ]
        return [Source("", "", text) for text in texts if text]

    @cached_property
    def tells_sources(self) -> bool:
        """Given only this turn's changes, the check cannot know what an earlier turn found."""
        evidence, called = self.evidence, {call.name for call in self.evidence.calls}
        looked_up = any(tool.name in called and not changes_something(tool) for tool in evidence.tools)
        return looked_up or bool(evidence.earlier or evidence.said)

    def has(self, value: Value) -> bool:
        """Whether any result, message or fact holds it."""
        return is_in(value, self.results + self.messages)

    @cached_property
    def successes(self) -> list[Source]:
        """Those of this turn."""
        return [self.source(call) for call in self.evidence.calls if call.effect is Effect.HAPPENED]

    def was_acted_on(self, name: str) -> bool:
        """Whether it is an argument of a call that succeeded in this turn."""
        leaves = (leaf for source in self.successes for leaf in source.arg_leaves)
        return any(name.lower() == str(leaf.content).lower().lstrip("#") for leaf in leaves)


def is_in(value: Value, sources: list[Source]) -> bool:
    """Whether any of them holds it. An id is no amount, but may be mentioned as a bare number."""
    if value.is_identifier:
        return any(source.spells(value.forms[0]) for source in sources)
    if value.is_numeric:
        digits = f"{value.forms[0]:.12g}"
        is_telling = len(digits) > 3 and (value.kind is Kind.NUMBER or "." in digits)
        if is_telling and any(_stands_in(digits, source.text) for source in sources):
            return True
        sources = sorted(sources, key=lambda source: digits not in source.text)
    return any(holds(field, value) for field in values_of(sources))


def values_of(sources: Iterable[Source]) -> Iterator[Value]:
    return (value for source in sources for value in source.values)


def _stands_in(digits: str, text: str) -> bool:
    at = text.find(digits)
    while at > 0 and text[at - 1].isdigit():
        at = text.find(digits, at + 1)
    return at >= 0
