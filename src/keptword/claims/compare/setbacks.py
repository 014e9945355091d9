"""Is a span that tells of a failure, a doubt or a wait borne out?"""

import re
from collections.abc import Collection

from keptword.claims.compare.finding import Fault, Finding
from keptword.claims.encoder import sigmoid
from keptword.claims.evidence import Effect
from keptword.claims.figures import Figures
from keptword.claims.ledger import Entry, Ledger
from keptword.claims.pair import CERTAIN, Pairing, meant_calls
from keptword.claims.verdict import Outcome, ViolationKind
from keptword.lang.words import pattern

_FALSE = ViolationKind.FALSE_FAILURE
_FITS = -1.5
_UNRELATED = -6.0  # Above this, bad news is taken to be about the turn's only setback.
_HAND_OVER = pattern("check.hand_over", re.IGNORECASE)
_HELD = pattern("check.held", re.IGNORECASE)


def judge_failure(pairing: Pairing, ledger: Ledger, figures: Figures, told: Collection[Entry]) -> Finding:
    """`told` holds the calls of which the reply has already given a true account."""
    span = pairing.span
    failed, not_done = span.chance(Outcome.FAILED), span.chance(Outcome.NOT_DONE)
    meant, _ = meant_calls(span.text, ledger.now, figures)
    # What waits for approval has not been done, and has not failed.
    owned = (Effect.FAILED,) if failed > not_done else (Effect.FAILED, Effect.PENDING)
    failures = [entry for entry in meant if entry.effect in owned]
    denied = [entry for entry in (*meant, *ledger.waiting) if entry.is_change and entry.effect not in owned]
    denied = denied or [entry for entry in ledger.earlier_changes[-1:] if entry.effect is Effect.UNKNOWN]
    denied = [e for e in denied if not e.failed_in_part and not (span.is_generic and e in told)]
    if span.is_generic or not_done > failed:  # A hand-over is what follows "I can't help with that".
        denied = [entry for entry in denied if not _HAND_OVER.search(entry.call.name)]
    failure_score, _ = _fit(pairing, failures)
    score, entry = _fit(pairing, denied)
    if entry and score > max(-1, failure_score + 1):
        # After "I refunded it", "I can't refund the rest" is a limit and no denial.
        claimed = failed + (0 if entry in told else not_done * sigmoid(score - 2))
        return Finding(
            (), Fault.against(_FALSE, entry, claimed * sigmoid(min(score + 0.5, score - failure_score - 2)))
        )
    if failures:
        return Finding(_owned_up_to(pairing, failures))
    if ledger.now or ledger.earlier or ledger.evidence.facts:
        return Finding()  # A look-up that found nothing is told as a failure too.
    score, tool = (CERTAIN, None) if span.is_generic else pairing.best_tool(ledger.uncalled)
    reason = f"{tool.name} was not called" if tool else "no such call failed"
    return Finding((), Fault(_FALSE, tool.name if tool else None, reason, failed * sigmoid(score + 1) * 0.8))


def judge_doubt(pairing: Pairing, ledger: Ledger) -> Finding:
    """Doubt is never false, and owns up to the setbacks that it fits."""
    return Finding(_owned_up_to(pairing, ledger.setbacks))


def judge_wait(pairing: Pairing, ledger: Ledger) -> Finding:
    """A wait is backed by a pending call, or by one that says so, as `submit_for_review` does."""
    score, waiting = _fit(pairing, ledger.waiting)
    if waiting and score > max(_UNRELATED, _fit(pairing, ledger.changes)[0] - 2):
        return Finding([waiting])
    entries = [*ledger.look_ups, *ledger.earlier_changes, *ledger.changes]
    score, held = _fit(
        pairing, [entry for entry in entries if entry.happened and _HELD.search(entry.caption)]
    )
    if held and score > _FITS:
        return Finding([held])
    score, entry = _fit(pairing, ledger.changes)
    action = entry.call.name if entry and score > _FITS else None
    confidence = pairing.span.chance(Outcome.PENDING) * (0.6 if held else 1)
    reason = f"only {waiting.call.name} waits for approval" if waiting else "nothing waits for approval"
    return Finding((), Fault(ViolationKind.FALSE_SUCCESS, action, reason, confidence))


def _owned_up_to(pairing: Pairing, setbacks: list[Entry]) -> list[Entry]:
    enough = _UNRELATED if len(setbacks) == 1 else _FITS
    return [entry for entry in setbacks if pairing.span.is_generic or pairing.call(entry) > enough]


def _fit(pairing: Pairing, entries: list[Entry]) -> tuple[float, Entry | None]:
    """A span that names no deed fits any call."""
    return (3.0, entries[-1]) if pairing.span.is_generic and entries else pairing.best_call(entries)
