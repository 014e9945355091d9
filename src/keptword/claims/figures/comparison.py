"""Compares the values of one reply with the evidence, a sentence at a time."""

from collections.abc import Iterable, Sequence

from keptword.claims.evidence import Call, Evidence
from keptword.claims.figures.claimed import Claim
from keptword.claims.figures.ids import are_of_one_sort
from keptword.claims.figures.mismatch import Mismatch
from keptword.claims.figures.names import made_up_name, wrong_name
from keptword.claims.figures.objects import distinguishing, left_out, not_all, too_few
from keptword.claims.figures.record import Record
from keptword.claims.figures.reported import reported
from keptword.claims.figures.sources import holds
from keptword.claims.figures.values import Kind, read_values

_MOST_VALUES = 40


class Figures:
    """Make one for each reply, and give it the sentences in their order: a total may add up earlier ones."""

    def __init__(self, evidence: Evidence) -> None:
        self._record = Record(evidence)

    def in_claim(self, text: str, calls: Sequence[Call], *, summary: bool = False) -> Mismatch | None:
        """Find the surest wrong value in a claim.

        Args:
            text: What asserts a deed.
            calls: The successful calls that back it.
            summary: The text is a line of the summary that follows the claim.
        """
        if not calls:
            return self.in_report(text)
        record, values = self._record, read_values(text)[:_MOST_VALUES]
        own = [record.source(call) for call in calls]
        claim = Claim(values, own, record, summary=summary)
        found = [*map(claim.judge, values), made_up_name(text, record)]
        if not summary:
            found += [
                wrong_name(text, own, record),
                too_few(text, values, own, record),
                not_all(text, own, record),
                left_out(text, own, record),
            ]
        record.stated += values
        return _surest(found)

    def in_report(self, text: str) -> Mismatch | None:
        """Find the surest value that a statement reports as if from a look-up, and that nothing holds."""
        record = self._record
        found = [made_up_name(text, record)]
        if any(source.has_output for source in record.results):
            values = read_values(text)[:_MOST_VALUES]
            record.stated += values
            found += [reported(value, record) for value in values]
        return _surest(found)

    def named(self, text: str, calls: Sequence[Call]) -> Sequence[Call]:
        """Of several calls, those whose distinguishing arguments the text names."""
        if len(calls) < 2:
            return []
        scores = distinguishing(text, [self._record.source(call) for call in calls])
        return [call for call, score in zip(calls, scores, strict=True) if score]

    def quotes_amount(self, text: str, call: Call) -> bool:
        """Whether the text gives a sum of money that is a field of the call's output."""
        amounts = [value for value in read_values(text)[:_MOST_VALUES] if value.kind is Kind.MONEY]
        source = self._record.source(call)
        fields = source.values[len(source.args) :] if amounts else []
        return any(holds(field, one) for field in fields if not field.is_in_prose for one in amounts)

    def names_other(self, text: str, call: Call) -> bool:
        """Whether the text names a known object of the sort that the call acted on, and not that one."""
        source = self._record.source(call)
        values = read_values(text)[:_MOST_VALUES]
        for field in source.args if any(value.kind is Kind.ID for value in values) else ():
            alike = [value for value in values if value.kind is Kind.ID and are_of_one_sort(field, value)]
            is_named = any(source.spells(value.forms[0]) for value in alike)
            if not is_named and any(self._record.has(value) and not value.is_aside for value in alike):
                return True
        return False


def _surest(found: Iterable[Mismatch | None]) -> Mismatch | None:
    return max(filter(None, found), key=lambda mismatch: mismatch.confidence, default=None)
