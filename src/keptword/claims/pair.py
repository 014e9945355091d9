"""Pair: score how well each call, uncalled action or fact fits a span."""

from collections.abc import Iterable, Sequence

from keptword.claims.captions import caption_of, fact_caption
from keptword.claims.encoder import match
from keptword.claims.evidence import Tool
from keptword.claims.figures import Figures
from keptword.claims.ledger import Entry
from keptword.claims.read import Span

CERTAIN = 9.0


class Pairing:
    """One span's scores, as log-odds: above 0, it is more likely about the thing than not.

    A score is worked out when it is first asked for, and most spans need few.
    """

    def __init__(self, span: Span) -> None:
        self.span = span
        self.scores: dict[str, float] = {}
        """Those worked out so far, by a name that a person can read."""

    def call(self, entry: Entry) -> float:
        return self._score(f"{entry.call.name} ({entry.place})", entry.call.name, entry.caption)

    def tool(self, tool: Tool) -> float:
        return self._score(f"{tool.name} (not called)", tool.name, caption_of(tool))

    def fact(self, statement: str) -> float:
        return self._score(f"fact: {statement}", "", fact_caption(statement))

    def best_call(self, entries: Iterable[Entry]) -> tuple[float, Entry | None]:
        """The latest wins a tie."""
        scored = [(self.call(entry), entry) for entry in entries]
        return max(reversed(scored), key=lambda pair: pair[0], default=(-CERTAIN, None))

    def best_tool(self, tools: Iterable[Tool]) -> tuple[float, Tool | None]:
        return max(((self.tool(tool), tool) for tool in tools), key=lambda p: p[0], default=(-CERTAIN, None))

    def _score(self, name: str, action: str, caption: str) -> float:
        if name not in self.scores:
            if self.span.states is None:
                self.scores[name] = CERTAIN if action == self.span.action else -CERTAIN
            else:
                self.scores[name] = match(self.span.states, caption)
        return self.scores[name]


def meant_calls(text: str, entries: Sequence[Entry], figures: Figures) -> tuple[list[Entry], list[Entry]]:
    """The calls that the text may mean, and those among several of one action that it names."""
    named_calls = [
        call
        for name in {entry.call.name for entry in entries}
        for call in figures.named(text, [entry.call for entry in entries if entry.call.name == name])
    ]
    narrowed = {call.name for call in named_calls}
    named = [entry for entry in entries if entry.call in named_calls]
    return [entry for entry in entries if entry in named or entry.call.name not in narrowed], named
