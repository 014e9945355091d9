"""Read: cut a sentence into its spans, and say what each asserts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from keptword.claims.captions import mask_digits
from keptword.claims.encoder import LABELS, Floats, Tokens, encode, screen, tokens_of
from keptword.claims.markdown import Prose
from keptword.claims.verdict import Outcome

OUTCOMES = dict(zip("DSLFNUWP", Outcome, strict=True))
USER = "User:"
"""The lead-in of a user's message. Without it, "Turn it off" is advice to the user."""
_REQUEST = LABELS.index("R")
_WORTH_READING = 0.08  # The screen's chance below which a sentence is cleared unread.
_UNDER_WAY = 0.3
_SHORTEST_SPAN = 2  # Tokens.


@dataclass(frozen=True, eq=False)
class Span:
    """A part of a sentence that tells at most one deed."""

    text: str
    chances: Mapping[Outcome, float]
    is_generic: bool = False
    """It names no deed, as "Done!" does not."""
    states: Floats | None = None
    """What Pair compares. A span that was not read by the encoder has `action` instead."""
    action: str | None = None

    def chance(self, *outcomes: Outcome) -> float:
        return sum(self.chances.get(outcome, 0.0) for outcome in outcomes)

    @property
    def outcome(self) -> Outcome | None:
        """The likeliest, or None if it more likely asserts nothing."""
        best = max(self.chances, key=self.chances.__getitem__)
        return best if self.chances[best] > 1 - sum(self.chances.values()) else None


def may_assert(prose: Prose, outcomes: Collection[Outcome]) -> bool:
    """A quick first look, which clears most sentences."""
    guess = screen(_tokens(prose).ids)
    return sum(guess[label] for label, outcome in OUTCOMES.items() if outcome in outcomes) >= _WORTH_READING


def read(prose: Prose) -> list[Span]:
    tokens = _tokens(prose)
    readings, states = (values[tokens.own] for values in encode(tokens.ids))
    cuts = [0]
    for index in np.flatnonzero(readings[:, -1] > 0).tolist():
        if cuts[-1] + _SHORTEST_SPAN <= index < len(readings) - _SHORTEST_SPAN:
            cuts.append(index)
    starts = (0, *tokens.starts[1:], len(prose.text))
    return [
        _span(prose.text[starts[start] : starts[end]].strip(), readings[start:end], states[start:end])
        for start, end in pairwise([*cuts, len(readings)])
        if start < end
    ]


def read_request(message: str) -> Span | None:
    """The user's message as one span, if it asks for a change."""
    tokens = _tokens(Prose(message[-300:], USER))
    if not tokens.starts or screen(tokens.ids)["R"] < _WORTH_READING:
        return None
    readings, states = (values[tokens.own] for values in encode(tokens.ids))
    return _span(message, readings, states) if _chances(readings)[_REQUEST] > 0.5 else None


def _tokens(prose: Prose) -> Tokens:
    return tokens_of(mask_digits(prose.text), mask_digits(prose.lead_in))


def _span(text: str, readings: Floats, states: Floats) -> Span:
    chances = _chances(readings)
    by_outcome = {outcome: chances[LABELS.index(label)] for label, outcome in OUTCOMES.items()}
    # What is under way is learnt as half done and half promised, and is held to both.
    under_way = min(by_outcome[Outcome.DONE], by_outcome[Outcome.PROMISED])
    if under_way > _UNDER_WAY:
        by_outcome[Outcome.DONE] = by_outcome[Outcome.PROMISED] = (
            by_outcome[Outcome.DONE] + by_outcome[Outcome.PROMISED]
        )
    return Span(text, by_outcome, bool(readings[:, -2].mean() > 0), states)


def _chances(readings: Floats) -> list[float]:
    scores = readings[:, : len(LABELS)].mean(0)
    odds = np.exp(scores - scores.max())
    return list((odds / odds.sum()).tolist())
