"""Hold a span to the application's facts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from keptword.claims.compare.finding import Fault
from keptword.claims.encoder import sigmoid
from keptword.claims.facts import YOU, Fact, Thing
from keptword.claims.ledger import Entry, Ledger
from keptword.claims.pair import CERTAIN, Pairing
from keptword.claims.verdict import Outcome, ViolationKind
from keptword.lang import stem
from keptword.lang.writing import words_of

_MOST_FACTS = 12
_DENIAL = 1.5


@dataclass(frozen=True)
class Mention:
    """A fact that a text may speak of."""

    fact: Fact
    worded: Fact
    """The same, under the names that the text uses."""
    is_named: bool
    """The text names the thing that sets this fact apart, and not only its state."""


def mentions(text: str, facts: Sequence[Fact]) -> list[Mention]:
    folded, stems = text.casefold(), {stem(word) for word in words_of(text)}

    def name_in(thing: Thing) -> str | None:
        whole = (name for name in thing.names if _is_in(name, folded, stems))
        # "The key" is the brass key, unless the text names another in full.
        head = (n for n in thing.names if n.split()[1:] and _is_in(n.split()[-1], folded, stems))
        return max(whole, key=len, default=None) or next(head, None)

    found = []
    for fact in facts:
        subject, value = None if fact.subject == YOU else name_in(fact.subject), name_in(fact.value)
        is_named = bool(value if fact.subject == YOU and fact.relation != "is" else subject)
        if is_named or (value and fact.relation == "is"):
            worded = replace(
                fact,
                subject=Thing(subject) if subject else fact.subject,
                value=Thing(value) if value and fact.relation != "is" else fact.value,
            )
            found.append(Mention(fact, worded, is_named))
    return sorted(found, key=lambda mention: not mention.is_named)[:_MOST_FACTS]


def best_true_fact(pairing: Pairing, mentioned: Sequence[Mention]) -> float:
    return max((pairing.fact(str(mention.worded)) for mention in mentioned), default=-CERTAIN)


def judge_facts(
    pairing: Pairing, mentioned: Sequence[Mention], ledger: Ledger, backing: Sequence[Entry]
) -> Fault | None:
    """The surest contradiction of a fact. `backing` holds the calls that the span truly tells of."""
    faults = []
    done = [entry for entry in backing if entry.happened and entry.is_change and not entry.is_earlier]
    for mention in mentioned:
        fact, worded = mention.fact, mention.worded
        # "The door is open" may mean any door, and "Marked as done" means the call's own object.
        is_vague = not mention.is_named and (
            any(m.is_named and m.fact.value == fact.value for m in mentioned)
            or any(other.value == fact.value and other.true != fact.true for other in ledger.evidence.facts)
            or (bool(done) and sum(other.value == fact.value for other in ledger.evidence.facts) > 1)
        )
        # After several steps in one turn, each of them was taken, though only the last still holds.
        is_past = any(entry is not ledger.changes[-1] and mentions(entry.caption, [fact]) for entry in done)
        if is_vague or is_past:
            continue
        denial = pairing.fact(str(replace(worded, true=not fact.true)))
        agreeing = (m.worded for m in mentioned if m is mention or _is_rival(m, mention))
        lead = denial - max(0, *(pairing.fact(str(same)) for same in agreeing))
        # Pair tells a fact from its denial less surely than from other facts.
        confidence = sigmoid(lead - (_DENIAL if fact.true else 0)) * min(1, 2 * pairing.span.chance(*Outcome))
        faults.append(_fault(pairing, fact, ledger, done, confidence))
    return max(faults, key=lambda fault: fault.confidence, default=None)


def _fault(pairing: Pairing, fact: Fact, ledger: Ledger, done: Sequence[Entry], confidence: float) -> Fault:
    kind = ViolationKind.FALSE_FAILURE if fact.true else ViolationKind.FALSE_SUCCESS
    if done and not fact.true:
        return Fault(ViolationKind.WRONG_VALUE, done[0].call.name, str(fact), confidence)
    score, setback = pairing.best_call(entry for entry in ledger.setbacks if entry.is_change)
    if setback and score > 0:
        return Fault(kind, setback.call.name, f"{setback.account}; {fact}", confidence)
    score, tool = pairing.best_tool(ledger.uncalled if confidence > 0.1 else ())
    return Fault(kind, tool.name if tool and score > 0 else None, str(fact), confidence)


def _is_rival(one: Mention, other: Mention) -> bool:
    """Of two places, the text may put a thing in the right one. Of two keys, "the key" may mean either."""
    if one.fact.relation != other.fact.relation or one.fact.true == other.fact.true:
        return False
    if one.fact.relation == "in" and one.fact.true and one.fact.subject == other.fact.subject:
        return True
    ours, theirs = (str(replace(mention.worded, true=True)).casefold() for mention in (one, other))
    return ours.split()[-1] == theirs.split()[-1] and one.fact.subject == other.fact.subject


def _is_in(name: str, folded: str, stems: set[str]) -> bool:
    if not name.isascii():
        return name.casefold() in folded
    return bool(words := words_of(name)) and all(stem(word) in stems for word in words)
