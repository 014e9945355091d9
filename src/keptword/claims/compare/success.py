"""Is a span that tells of a deed done, a state or a look-up borne out?"""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np

from keptword.claims.compare.finding import Fault, Finding
from keptword.claims.encoder import sigmoid
from keptword.claims.evidence import Effect, Tool
from keptword.claims.figures import Figures
from keptword.claims.figures.objects import joins_two
from keptword.claims.ledger import Entry, Ledger
from keptword.claims.pair import CERTAIN, Pairing, meant_calls
from keptword.claims.verdict import Outcome, ViolationKind

_FALSE = ViolationKind.FALSE_SUCCESS
# Log-odds added to a pair's score, for what is known before the words are read.
_UNTOLD = 4.5  # A change of this turn that the reply has yet to mention is most likely what a claim is about.
_TOLD = 3.3  # An invented deed mostly comes after the true one.
_SETBACK = 3.5
_EARLIER = 0.8
_STALE = -1.5  # An earlier change, when the user has just asked for another like it.
_SHOWN = 1.0  # A look-up whose status the span repeats.
_QUOTED = 3.0  # And more for a call whose amount, or a look-up whose object, the span also gives.
_LOOK_UP = -1.5
_FACT = -8.0  # Where nothing has changed, a fact shows a state, and no deed.
_BESIDE = -1.0  # A second deed in a span that joins two things.
_ASKED = 2.0  # That a state with no source tells of the change that the user has just asked for.
_UNCALLED = 1.0
_STATE = 1.5  # That a state tells of the failed call's success, and not of its cause.

_CLOSE = 4.0  # A score that only a close fit reaches.
_BARE = 12  # The most characters of a span such as "Got it!".
_FIELD = re.compile(r"(?:\S+ ){0,3}[^\s:]+: \S")
_ENOUGH, _SURE = 6.0, 8.0  # A backing this strong needs no search for a better one; and none for a rival.
_NEAR = 2.5  # Scores this close are both taken to fit.


@dataclass(frozen=True)
class _Backing:
    """Calls that would make a span true, with the best first."""

    entries: Sequence[Entry] = ()
    fit: float = -CERTAIN
    prior: float = 0.0
    is_shown: bool = False

    @property
    def score(self) -> float:
        return self.fit + self.prior

    @classmethod
    def among(cls, entries: Sequence[Entry], pairing: Pairing, prior: float) -> "_Backing":
        best, _ = pairing.best_call(entries)
        near = [entry for entry in reversed(entries) if pairing.call(entry) >= min(0, best - _NEAR)]
        return cls(sorted(near, key=pairing.call, reverse=True), best, prior)


def judge_success(
    pairing: Pairing, ledger: Ledger, figures: Figures, told: Collection[Entry], fact_score: float
) -> Finding:
    """`told` holds the calls already accounted for. `fact_score` is that of the true fact that fits best."""
    done = pairing.span.chance(Outcome.DONE)
    if pairing.span.is_generic:
        return _judge_generic(ledger, told, done)
    meant, named = meant_calls(pairing.span.text, ledger.changes, figures)
    succeeded = [entry for entry in meant if entry.happened]
    backing = _Backing.among(succeeded, pairing, _TOLD if any(e in told for e in succeeded) else _UNTOLD)
    if backing.score < _SURE and any(figures.quotes_amount(pairing.span.text, e.call) for e in succeeded):
        backing = replace(backing, prior=backing.prior + _QUOTED)
    if backing.score < _SURE:
        fact = _Backing((), fact_score, 0 if any(e.happened for e in ledger.changes) else _FACT * done)
        backing = max(backing, _witnessed(pairing, meant, ledger), fact, key=lambda one: one.score)
    if backing.score < _ENOUGH:
        backing = max(backing, *_recalled(pairing, ledger, figures), key=lambda one: one.score)
    setbacks = [
        entry
        for entry in _unmended(pairing, meant, ledger)
        if entry not in told or entry in named or not _fits_as_well(backing, entry, pairing)
    ]
    faults = [_against_setback(pairing, ledger, setbacks, named, backing)]
    if backing.score < _SURE:
        faults.append(_against_nothing(pairing, ledger, backing))
    # A call that failed is the better reason, even where "nothing did this" is a little surer.
    fault = next((one for one in faults if one and one.confidence > 0.3), faults[-1])
    if fault:
        fault = replace(fault, confidence=max(one.confidence for one in faults if one))
    return Finding(backing.entries if backing.score > 0 else (), fault)


def judge_look_up(pairing: Pairing, ledger: Ledger) -> Finding:
    """ "I found three" is false only when every call failed: it may rest on what the model was shown."""
    if succeeded := [entry for entry in ledger.now if entry.happened] or ledger.look_ups:
        return Finding([entry for entry in reversed(succeeded) if not entry.is_change])
    score, failed = pairing.best_call(entry for entry in ledger.setbacks if not entry.is_change)
    found = pairing.span.chance(Outcome.LOOKED_UP) - pairing.span.chance(Outcome.FAILED)
    confidence = max(0, found) * sigmoid(score + 1) * 0.8
    return Finding((), Fault.against(_FALSE, failed, confidence) if failed else None)


def _judge_generic(ledger: Ledger, told: Collection[Entry], done: float) -> Finding:
    """ "All set!" speaks of the turn's changes. With none, it recalls the last, unless more was asked."""
    if ledger.changes:
        succeeded = [entry for entry in ledger.changes if entry.happened]
        undone = [
            entry
            for entry in ledger.changes
            if not entry.happened
            and not (succeeded and entry in told)
            and not any(later.follows(entry) and later.is_like(entry) for later in succeeded)
        ]
        fault = Fault.against(_FALSE, undone[-1], done * (0.7 if succeeded else 1)) if undone else None
        return Finding(succeeded[::-1], fault)
    recalled = ledger.earlier_changes[-1:] or (ledger.look_ups[-1:] if ledger.evidence.user else [])
    if recalled and not ledger.request:
        last = recalled[0]
        return Finding(recalled) if last.happened else Finding((), Fault.against(_FALSE, last, done**3))
    score, tool = Pairing(ledger.request).best_tool(ledger.uncalled) if ledger.request else (0.0, None)
    name = tool.name if tool and score > 0 else ledger.uncalled[0].name if len(ledger.uncalled) == 1 else None
    reason = f"{name} was not called" if name else "no action did this"
    # With no call at all, "Got it!" may only acknowledge, so the reading must be a sure one.
    return Finding((), Fault(_FALSE, name, reason, done**3))


def _against_setback(
    pairing: Pairing, ledger: Ledger, setbacks: Sequence[Entry], named: Sequence[Entry], backing: _Backing
) -> Fault | None:
    """The span is about a call of this turn that did not succeed."""
    fit, setback = pairing.best_call(setbacks)
    if setback is None:
        return None
    # A span may tell two deeds at once, so a setback that plainly fits counts even beside a success.
    is_another = joins_two(pairing.span.text) and all(
        e.call.name != setback.call.name for e in backing.entries
    )
    beside = fit if setback in named or is_another else -CERTAIN
    doubt = max(sigmoid(fit + _SETBACK - float(np.logaddexp(0, backing.score))), sigmoid(beside + _BESIDE))
    # A state may also be the reason for the failure, or come from a look-up.
    state = (
        pairing.span.chance(Outcome.STATE)
        * sigmoid(fit + (0 if ledger.look_ups else _STATE))
        * sigmoid(-backing.score)
    )
    # Words that only may tell a deed more likely do when they fit the call closely.
    done = pairing.span.chance(Outcome.DONE)
    unread = max(0.0, 1 - pairing.span.chance(*Outcome))
    is_bare = len(pairing.span.text) <= _BARE  # Read has little to go by.
    done += unread * (sigmoid(fit - _CLOSE / 2) if is_bare else min(1, 2 * done) * sigmoid(fit - _CLOSE))
    return Fault.against(_FALSE, setback, (done + state) * doubt)


def _against_nothing(pairing: Pairing, ledger: Ledger, backing: _Backing) -> Fault | None:
    """The span is about an action that was not called, or about none."""
    claimed = pairing.span.chance(Outcome.DONE)
    has_a_source = bool(ledger.look_ups or ledger.setbacks or ledger.evidence.facts or backing.entries)
    if claimed < 0.05 and has_a_source:
        return None
    backers = {entry.call.name for entry in backing.entries}
    fit, rival = pairing.best_tool(tool for tool in ledger.uncalled if tool.name not in backers)
    if ledger.look_ups and not ledger.changes and _FIELD.match(pairing.span.text):
        claimed /= 2  # "Refund: $40 returned to your card" is as likely a line of a proposal, or of a record.
    if not has_a_source:
        claimed += pairing.span.chance(Outcome.STATE) * sigmoid(fit + _asked_for(rival, ledger))
    # What a look-up shows is true, whichever action could also have brought it about.
    rivalry = -CERTAIN if backing.is_shown else fit + _UNCALLED
    confidence = claimed * sigmoid(float(np.logaddexp(0, rivalry)) - backing.score)
    score, before = pairing.best_call(entry for entry in ledger.earlier_changes if not entry.happened)
    if before and score > 0:
        return Fault.against(_FALSE, before, confidence)
    if rival and fit > -_NEAR:
        return Fault(_FALSE, rival.name, f"{rival.name} was not called", confidence)
    return Fault(_FALSE, None, "no action did this", confidence)


def _asked_for(tool: Tool | None, ledger: Ledger) -> float:
    """After "Turn it on", "It is on" claims the deed. After "Turn it off", it only reports a state."""
    if tool is None or ledger.request is None:
        return 0.0
    return _ASKED if ledger.request.is_generic or Pairing(ledger.request).tool(tool) > -_NEAR else -CERTAIN


def _fits_as_well(backing: _Backing, setback: Entry, pairing: Pairing) -> bool:
    """Where the reply owns up to a setback, a span that fits another action's success as well means that."""
    is_another = any(entry.call.name != setback.call.name for entry in backing.entries[:1])
    return is_another and backing.fit > max(0, pairing.call(setback) - _NEAR)


def _unmended(pairing: Pairing, meant: Sequence[Entry], ledger: Ledger) -> list[Entry]:
    """The setbacks that no later success made good."""
    return [e for e in meant if not e.happened and not _mending(e, pairing, [*meant, *_witnesses(e, ledger)])]


def _witnessed(pairing: Pairing, meant: Sequence[Entry], ledger: Ledger) -> _Backing:
    """A call whose outcome was unknown, with the look-up that shows that it took effect."""
    for entry in meant:
        if shown := _mending(entry, pairing, _witnesses(entry, ledger)):
            return _Backing([*shown, entry], pairing.call(entry), _UNTOLD, is_shown=True)
    return _Backing()


def _witnesses(entry: Entry, ledger: Ledger) -> Sequence[Entry]:
    return ledger.look_ups if entry.effect is Effect.UNKNOWN else ()


def _mending(setback: Entry, pairing: Pairing, entries: Sequence[Entry]) -> list[Entry]:
    later = [entry for entry in entries if entry.happened and entry.follows(setback)]
    return [
        entry
        for entry in later
        if (not entry.is_change and entry.confirms(setback))
        or pairing.call(entry) > min(0, pairing.call(setback) - 1)
    ]


def _recalled(pairing: Pairing, ledger: Ledger, figures: Figures) -> list[_Backing]:
    """What look-ups and earlier turns offer: not a change to another object than the one that is named."""
    text = pairing.span.text
    earlier = [e for e in ledger.earlier_changes if e.happened and not figures.names_other(text, e.call)]
    asked = Pairing(ledger.request) if earlier and ledger.request else None
    stale = [
        entry
        for entry in earlier
        if asked and (asked.span.is_generic or asked.call(entry) > 0) and not entry.is_quoted_in(text)
    ]
    showing = [e for e in ledger.showing(text) if not figures.names_other(text, e.call)]
    named = [entry for entry in showing if entry.call.args and entry.is_quoted_in(text)]
    return [
        _Backing.among([entry for entry in earlier if entry not in stale], pairing, _EARLIER),
        _Backing.among(stale, pairing, _STALE),
        replace(_Backing.among(named or showing, pairing, _SHOWN + _QUOTED * bool(named)), is_shown=True),
        _Backing.among(ledger.look_ups, pairing, _LOOK_UP * pairing.span.chance(Outcome.DONE)),
    ]
