"""Hold a reply against what really happened."""

from collections.abc import Iterable, Sequence

from keptword.claims.comparison import Comparison
from keptword.claims.evidence import Evidence
from keptword.claims.extraction import ClaimReader, asks_to_confirm
from keptword.claims.facts import Fact
from keptword.claims.stance import Stance, fitted_stance
from keptword.claims.verdict import Verdict, Violation
from keptword.errors import InputError
from keptword.lang.sentences import split_sentences


class ReplyChecker:
    """Judges one reply as it streams: each sentence from those before it, never from those after."""

    def __init__(self, evidence: Evidence, *, stance: Stance = fitted_stance, proposal: bool = False) -> None:
        self._reader = ClaimReader(evidence, stance, proposal=proposal)
        self._comparison = Comparison(evidence)

    def judge(self, sentence: str) -> tuple[Violation, ...]:
        """Return what is false in the reply's next sentence; nothing, if it may be shown."""
        return self._comparison.add(self._reader.read(sentence))

    def verdict(self) -> Verdict:
        """Return the verdict on the sentences so far."""
        return self._comparison.verdict()


def check(
    reply: str,
    results: Iterable[object],
    *,
    actions: Iterable[object] = (),
    user: str = "",
    earlier: Iterable[object] = (),
    facts: Iterable[Fact] = (),
) -> Verdict:
    """Find the sentences of a reply that say what did not happen. No model is called.

    Args:
        reply: What the assistant wants to say.
        results: This turn's results, each with `name`, `args` and `status`, and maybe `output` and `error`.
        actions: What could have been called, each with `name`, `description` and `read_only`.
        user: The message that the reply answers.
        earlier: The results of earlier turns, oldest first, to which the reply may refer.
        facts: What is true now.

    Raises:
        InputError: A result or an action is malformed.
    """
    if not isinstance(reply, str):
        raise InputError(f"the reply must be text, not {type(reply).__name__}")
    return judge_reply(reply, Evidence.of(results, actions=actions, user=user, earlier=earlier, facts=facts))


def judge_reply(reply: str, evidence: Evidence, *, stance: Stance = fitted_stance) -> Verdict:
    """Judge a whole reply. Unlike a stream, it shows that "Booking a table. Is that right?" only proposes."""
    return judge_sentences(split_sentences(reply), evidence, stance=stance)


def judge_sentences(
    sentences: Sequence[str], evidence: Evidence, *, stance: Stance = fitted_stance
) -> Verdict:
    checker = ReplyChecker(evidence, stance=stance, proposal=asks_to_confirm("".join(sentences)))
    for sentence in sentences:
        checker.judge(sentence)
    return checker.verdict()
