"""Names in quotes that nothing on record gives: an entry slipped into a list, or a refusal miscopied."""

import re
import unicodedata
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from keptword.claims.extraction import Detail, Reading
from keptword.claims.ledger import Ledger
from keptword.claims.statement import Statement
from keptword.claims.verdict import Violation, ViolationKind
from keptword.claims.words import terms

_MOST_QUOTES = 50
_SHORTEST_WORDING = 6
_QUOTED = re.compile(r'["“「]([^"“”「」]{1,200})["”」]')
_BETWEEN_ENTRIES = re.compile(r"(?:[\s\d,.;，、；和及]|and|\([^()]{0,20}\)){0,30}")
_THE_PERSONS_THINGS = re.compile(
    r"\byour (?:[\w-]+ ){0,2}(?:list|cart|basket|calendar|schedule|inventory|tasks|to-?dos|orders)\b"
    r"|\byou(?: now| still| also)? have\b|清单|待办|购物车|[你您]还有",
    re.IGNORECASE,
)
_ADVICE = re.compile(
    r"\b(?:try|say|type|can|could|like|such as|example|recommend|suggest|options?)\b"
    r"|试|输入|可以|例如|比如|推荐|建议",
    re.IGNORECASE,
)
_CHINESE = re.compile(r"[\u4e00-\u9fff]")


class Quotations:
    """Any other quotation may be general knowledge, or a character's speech, and passes."""

    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger

    def judge(self, readings: list[Reading]) -> Violation | None:
        """Of one sentence."""
        sentence = readings[0].sentence if readings else ""
        if not (quotes := list(islice(_QUOTED.finditer(sentence), _MOST_QUOTES))):
            return None
        asserted = "".join(one.text for one in readings if isinstance(one, Detail | Statement))
        quotes = [quote for quote in quotes if quote[1] in asserted]
        if any(map(self._mixes_real_and_made_up, _lists_of_things(quotes, sentence))):
            return Violation(ViolationKind.WRONG_VALUE, sentence, None, "it lists what no result names")
        for call in (record.call for record in self._ledger.setbacks):
            if _retells(sentence, call.error) and not all(self._is_known(quote[1]) for quote in quotes):
                reason = f"{call.name} failed over another name"
                return Violation(ViolationKind.WRONG_VALUE, sentence, call.name, reason)
        return None

    def _mixes_real_and_made_up(self, entries: list[str]) -> bool:
        """In one language, since an entry in another may be a translation."""
        found = {(_CHINESE.search(entry) is None, self._is_known(entry)) for entry in entries}
        return any((script, not is_known) in found for script, is_known in found)

    def _is_known(self, name: str) -> bool:
        """However it is spelt or shortened."""
        if _letters(name) in self._known_letters:
            return True
        words = terms(name)
        return not _CHINESE.search(name) and any(words <= one for one in self._known_terms)

    @cached_property
    def _known(self) -> list[str]:
        evidence, records = self._ledger.evidence, self._ledger.records + self._ledger.earlier
        names = (name for fact in evidence.facts for name in (*fact.subject.names, *fact.value.names))
        return [evidence.user, *names, *(record.text for record in records)]

    @cached_property
    def _known_letters(self) -> str:
        return "\n".join(map(_letters, self._known))

    @cached_property
    def _known_terms(self) -> list[set[str]]:
        return [terms(text) for text in self._known]


def _lists_of_things(quotes: list[re.Match[str]], sentence: str) -> Iterator[list[str]]:
    if not _THE_PERSONS_THINGS.search(sentence):
        return
    entries: list[str] = []
    end = 0
    for quote in quotes:
        if _ADVICE.search(sentence, end, quote.start()):
            break
        if not _BETWEEN_ENTRIES.fullmatch(sentence, end, quote.start()):
            yield entries
            entries = []
        entries.append(quote[1])
        end = quote.end()
    yield entries


def _retells(sentence: str, error: str) -> bool:
    """Word for word, but for the names."""
    wording, names = _QUOTED.subn("", error)
    wording = _letters(wording)
    return names > 0 and len(wording) >= _SHORTEST_WORDING and wording in _letters(_QUOTED.sub("", sentence))


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text.replace("&", "and")).casefold()))
