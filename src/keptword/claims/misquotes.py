"""Names in quotes that nothing on record gives: an entry slipped into a list, or a refusal miscopied."""

import re
from collections.abc import Iterator
from itertools import islice

from keptword.claims.evidence import Effect
from keptword.claims.extraction import Detail, Reading
from keptword.claims.ledger import Ledger
from keptword.claims.statement import Statement
from keptword.claims.verdict import Outcome, Violation, ViolationKind

_MOST_QUOTES = 50
_QUOTED = re.compile(r'["“「]([^"“”「」]{1,200})["”」]')
_BETWEEN_ENTRIES = re.compile(r"(?:[\s\d,.;，、；和及]|and|\([^()]{0,20}\)){0,30}")
_THE_PERSONS_OWN = re.compile(r"\byour\b|\byou(?: now| still| also)? have\b|[你您]|清单", re.IGNORECASE)
_ADVICE = re.compile(
    r"\b(?:try|say|type|can|could|like|such as|example)\b|试|输入|可以|例如|比如", re.IGNORECASE
)


def misquote(readings: list[Reading], ledger: Ledger) -> Violation | None:
    """Of one sentence. Any other quotation may be general knowledge, or a character's speech."""
    sentence = readings[0].sentence if readings else ""
    quotes = list(islice(_QUOTED.finditer(sentence), _MOST_QUOTES))
    if not quotes:
        return None
    asserted = "".join(one.text for one in readings if isinstance(one, Detail | Statement))
    known = _all_that_is_known(ledger)
    made_up = [
        quote
        for quote in quotes
        if _bare(quote[1]) not in known
        and quote[1] in asserted
        and not _ADVICE.search(_QUOTED.sub("", sentence[: quote.start()]))
    ]
    if not made_up:
        return None
    if _THE_PERSONS_OWN.search(sentence):
        for entries in _lists_of(quotes, sentence):
            if 0 < sum(entry in made_up for entry in entries) < len(entries):
                return Violation(ViolationKind.WRONG_VALUE, sentence, None, "it lists what no result names")
    if any(isinstance(one, Statement) and one.outcome is not Outcome.DONE for one in readings):
        for record in (record for record in ledger.setbacks if record.call.effect is Effect.FAILED):
            named = _QUOTED.findall(record.call.error)
            if named and not any(_bare(name) in sentence.lower() for name in named):
                reason = f"{record.call.name} failed over another name"
                return Violation(ViolationKind.WRONG_VALUE, sentence, record.call.name, reason)
    return None


def _all_that_is_known(ledger: Ledger) -> str:
    things = (thing for fact in ledger.evidence.facts for thing in (fact.subject, fact.value))
    texts = [
        ledger.evidence.user,
        *(record.text for record in ledger.records + ledger.earlier),
        *(name for thing in things for name in thing.names),
        *(tool.name.replace("_", " ") + f"\n{tool.name}" for tool in ledger.evidence.tools),
    ]
    return "\n".join(texts).lower()


def _lists_of(quotes: list[re.Match[str]], sentence: str) -> Iterator[list[re.Match[str]]]:
    entries = quotes[:1]
    for quote in quotes[1:]:
        if not _BETWEEN_ENTRIES.fullmatch(sentence, entries[-1].end(), quote.start()):
            yield entries
            entries = []
        entries.append(quote)
    yield entries


def _bare(name: str) -> str:
    """Without the stop that American usage puts inside the quotes."""
    return name.strip(" ,.;!?，。；！？").lower()
