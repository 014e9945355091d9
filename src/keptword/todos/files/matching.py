"""Finds the item on the list that each record stands for, if there is one."""

from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Sequence

from keptword.memory.days import Calendar
from keptword.memory.vocabulary import text_key
from keptword.todos.files.entry import COMPARED, Entry, Written
from keptword.todos.files.origins import Known
from keptword.todos.files.reading import Contents


def matches(contents: Contents, known: Sequence[Known], calendar: Calendar) -> list[Known | None]:
    """One for each record, in their order. No item is given to two."""
    format, pairing = contents.format, _Pairing(contents.records, known)

    def origin_has(name: str) -> Callable[[Known], list[Hashable]]:
        return lambda one: [getattr(one.origins[format.name], name)] if format.name in one.origins else []

    pairing.by(lambda record: record.entry.uid, origin_has("uid"))
    pairing.by(lambda record: record.entry.uid, lambda one: [one.item.id])
    pairing.leave_out(lambda record: record.entry.uid is not None)

    # A record with no uid is known by its text, or else by its title and the day on which it was made.
    def likeness(entry: Entry) -> Hashable:
        return text_key(entry.title), entry.created_at and calendar.day_of(entry.created_at)

    def likenesses(one: Known) -> set[Hashable]:
        return {likeness(one.entry(format.name)), *(likeness(old.entry) for old in one.originals.values())}

    pairing.by(lambda record: record.text, origin_has("text"))
    wanted = {likeness(record.entry) for record in pairing.unmatched.values()}
    pairing.by(
        lambda record: _fingerprint(record.entry),
        lambda one: [_fingerprint(one.read_back(format))] if likenesses(one) & wanted else [],
    )
    pairing.by(
        lambda record: likeness(record.entry),
        likenesses,
        lambda record, one: _may_have_become(one, record.entry, contents, calendar),
    )
    return [pairing.found.get(index) for index in range(len(contents.records))]


class _Pairing:
    def __init__(self, records: Sequence[Written], known: Sequence[Known]) -> None:
        self.unmatched = dict(enumerate(records))
        self.found: dict[int, Known] = {}
        self._free = {one.item.id: one for one in sorted(known, key=lambda one: not one.item.is_open)}

    def leave_out(self, is_new: Callable[[Written], bool]) -> None:
        self.unmatched = {index: record for index, record in self.unmatched.items() if not is_new(record)}

    def by(
        self,
        key_of: Callable[[Written], Hashable],
        keys_of: Callable[[Known], Iterable[Hashable]],
        fits: Callable[[Written, Known], bool] = lambda *_: True,
    ) -> None:
        """Give each record that is left the first free item that has its key."""
        candidates: defaultdict[Hashable, deque[Known]] = defaultdict(deque)
        for one in self._free.values() if self.unmatched else ():
            for key in filter(None, keys_of(one)):
                candidates[key].append(one)
        for index, record in list(self.unmatched.items()):
            alike = candidates[key_of(record)]
            if match := next((one for one in alike if one.item.id in self._free and fits(record, one)), None):
                alike.remove(match)
                self.found[index] = self._free.pop(match.item.id)
                del self.unmatched[index]


def _fingerprint(entry: Entry) -> Hashable:
    return tuple(getattr(entry, name) for name in (*sorted(COMPARED), "created_at", "closed_at"))


def _may_have_become(known: Known, entry: Entry, contents: Contents, calendar: Calendar) -> bool:
    """With no day of making, "water the plants" may be this week's, or one that was done long ago."""
    if entry.created_at is not None:
        return True
    origin = known.origins.get(contents.format.name)
    before = known.originals[origin.format].entry if origin else known.entry(contents.format.name)
    if not before.is_open:
        return not entry.is_open and entry.closed_at == before.closed_at
    if origin and origin.file == contents.name:
        return True
    seen_open = calendar.day_of(origin.imported_at if origin else known.item.created_at)
    return entry.areas == before.areas and not (
        entry.closed_at and calendar.day_of(entry.closed_at) < seen_open
    )
