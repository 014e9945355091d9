"""The evidence for one reply, sorted for the questions that Pair and Compare ask of it."""

from dataclasses import dataclass
from functools import cached_property

from keptword.claims.captions import TELLS_OUTCOME, caption_of, fields_of, name_words
from keptword.claims.evidence import Call, Effect, Evidence, Tool
from keptword.claims.markdown import Prose
from keptword.claims.outputs import lists_failures, shows_failure
from keptword.claims.read import Span, may_assert, read, read_request
from keptword.claims.verdict import Outcome
from keptword.lang import stem
from keptword.lang.sentences import split_sentences
from keptword.lang.words import word_list
from keptword.lang.writing import words_of

_EARLIER_CHANGES, _LOOK_UPS = 16, 6  # The latest ones, since each costs a pass of the encoder.
_LONGEST_REFUSAL, _LONGEST_REPORT = 160, 1000
_LOOKING, _CHANGING = word_list("check.looking"), frozenset(word_list("check.changing"))
_WORKED = frozenset(word_list("check.worked"))
_BAD_NEWS = (Outcome.FAILED, Outcome.NOT_DONE)


@dataclass(frozen=True, eq=False)
class Entry:
    """One call, with its action and its place."""

    call: Call
    tool: Tool
    index: int
    is_earlier: bool

    @property
    def place(self) -> str:
        return f"{'earlier' if self.is_earlier else 'results'}[{self.index}]"

    @cached_property
    def is_change(self) -> bool:
        return changes_something(self.tool)

    @cached_property
    def effect(self) -> Effect:
        """As its status says, unless the output of a change says that it failed."""
        call = self.call
        if call.effect is not Effect.HAPPENED or not self.is_change:
            return call.effect
        is_refused = shows_failure(call.name, call.args, call.output) or reads_as_refusal(call.output)
        return Effect.FAILED if is_refused else call.effect

    @property
    def happened(self) -> bool:
        return self.effect is Effect.HAPPENED

    @cached_property
    def caption(self) -> str:
        return caption_of(self.tool, self.call)

    @property
    def account(self) -> str:
        """What really happened, as a violation's reason."""
        told = self.effect.value if self.effect is self.call.effect else "returned an error"
        return f"{self.call.name} {told} (status: {self.call.status})"

    @property
    def failed_in_part(self) -> bool:
        """Its output lists something that failed, beside what was done."""
        return lists_failures(self.call.output)

    def is_quoted_in(self, text: str) -> bool:
        """The text gives one of the call's arguments, or the call has none."""
        values = [value.casefold().replace("_", " ") for _, value in fields_of(self.call.args)]
        return not values or any(
            len(value) > 1 and value in text.casefold().replace("_", " ") for value in values
        )

    @cached_property
    def statuses(self) -> set[str]:
        """The stems of the statuses in its output, such as that of `status: cancelled`."""
        statuses = (
            key if value == "True" else value
            for key, value in fields_of(self.call.output)
            if value == "True" or TELLS_OUTCOME.search(key) or not key
        )
        return {stem(word) for status in statuses for word in name_words(status)[-1:]}

    def confirms(self, other: "Entry") -> bool:
        """Its output says that the other's action worked, as `refund_status: succeeded` does of `refund`."""
        action = set(map(stem, name_words(other.call.name)))
        return any(
            value.casefold() in _WORKED and not action.isdisjoint(map(stem, name_words(key)))
            for key, value in fields_of(self.call.output)
        )

    def reports(self, text: str) -> bool:
        """The text is a whole sentence of the call's error, or of an output that is plain text."""
        return tuple(words_of(text)) in self._sentences

    @cached_property
    def _sentences(self) -> set[tuple[str, ...]]:
        report = self.call.error or (self.call.output if isinstance(self.call.output, str) else "")
        return {tuple(words_of(sentence)) for sentence in split_sentences(report[:_LONGEST_REPORT])} - {()}

    def is_like(self, other: "Entry") -> bool:
        """Their names share a word, as those of a wrong tool and the right one mostly do."""
        return not set(name_words(self.call.name)).isdisjoint(name_words(other.call.name))

    def follows(self, other: "Entry") -> bool:
        return (not self.is_earlier, self.index) > (not other.is_earlier, other.index)


class Ledger:
    def __init__(self, evidence: Evidence) -> None:
        self.evidence = evidence
        self._tools = {tool.name: tool for tool in evidence.tools}
        self.now = self._entries(evidence.calls, is_earlier=False)
        self.changes = [entry for entry in self.now if entry.is_change]
        self.setbacks = [entry for entry in self.now if not entry.happened]

    def _entries(self, calls: tuple[Call, ...], *, is_earlier: bool) -> list[Entry]:
        return [
            Entry(call, self._tools.get(call.name) or Tool(call.name), index, is_earlier)
            for index, call in enumerate(calls)
        ]

    @cached_property
    def earlier(self) -> list[Entry]:
        return self._entries(self.evidence.earlier, is_earlier=True)

    @cached_property
    def earlier_changes(self) -> list[Entry]:
        return [entry for entry in self.earlier if entry.is_change][-_EARLIER_CHANGES:]

    @cached_property
    def look_ups(self) -> list[Entry]:
        """The latest that succeeded, in this turn or before."""
        return self._every_look_up[-_LOOK_UPS:]

    @cached_property
    def _every_look_up(self) -> list[Entry]:
        return [entry for entry in self.earlier + self.now if not entry.is_change and entry.happened]

    def showing(self, text: str) -> list[Entry]:
        """The look-ups whose status the text repeats. A reply may list many, so more are searched."""
        said = set(map(stem, words_of(text)))
        return [entry for entry in self._every_look_up[-4 * _LOOK_UPS :] if entry.statuses & said]

    @cached_property
    def waiting(self) -> list[Entry]:
        """The calls that wait for approval, and have no later result."""
        entries = self.earlier + self.now
        return [
            entry
            for at, entry in enumerate(entries)
            if entry.call.effect is Effect.PENDING
            and not any(_is_repeat(later, entry) for later in entries[at + 1 :])
        ]

    @cached_property
    def uncalled(self) -> list[Tool]:
        """The actions that change something, and were not called in this turn."""
        called = {entry.call.name for entry in self.now}
        return [tool for tool in self._tools.values() if tool.name not in called and changes_something(tool)]

    @cached_property
    def request(self) -> Span | None:
        """The user's message, if it asks for a change."""
        return read_request(self.evidence.user)

    def was_retried(self, entry: Entry) -> bool:
        """The same call was made again in this turn, and succeeded."""
        return any(other.happened and _is_repeat(other, entry) for other in self.now)


def changes_something(tool: Tool) -> bool:
    """As declared. Or else a name such as `get_order` marks a look-up, unless its description disagrees."""
    if tool.read_only is not None:
        return not tool.read_only
    words = name_words(tool.name.replace("__", ".").rpartition(".")[2]) or [""]
    if {words[0], "_".join(words[:2])} & _CHANGING:  # `add_to_list` and `check_in`.
        return True
    opening = tool.description.lower().lstrip()
    if words[0] in ("get", "check") and opening:  # `get_ride`, described as "Call a taxi".
        return not opening.startswith(_LOOKING)
    return not {words[0], words[-1], opening.partition(" ")[0].removesuffix("s")}.intersection(_LOOKING)


def _is_repeat(entry: Entry, of: Entry) -> bool:
    return entry.call.name == of.call.name and entry.call.args == of.call.args


def reads_as_refusal(output: object) -> bool:
    """It is a line such as "Event not found.", which is read as a reply would be."""
    if not isinstance(output, str) or not output[:1].isalpha() or "\n" in output.strip():
        return False
    prose = Prose(split_sentences(output[:_LONGEST_REFUSAL])[0].strip())
    return (
        (" " in prose.text or not prose.text.isascii())
        and may_assert(prose, _BAD_NEWS)
        and all(span.chance(Outcome.FAILED) > 0.6 for span in read(prose))
    )
