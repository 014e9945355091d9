"""Holds what a step says to what the session's `do` steps really did."""

from collections.abc import Sequence

from keptword.claims.check import ReplyChecker
from keptword.claims.evidence import Evidence
from keptword.lang.sentences import split_sentences
from keptword.scripts.actions.built_in import Round
from keptword.turns.briefs import Brief


def withhold_false(round: Round, deeds: Sequence[Brief]) -> None:
    """Put the receipt in place of each sentence that the deeds contradict, whoever wrote it.

    A script does much that no action stands for, such as noting an answer, so only a sentence about
    one of the assistant's actions is held to them, or one that fits any while the latest fell short.
    """
    actions = round.desk.repertoire.actions
    tools = round.desk.repertoire.described(round.language)
    latest = {deed.name: deed for deed in deeds}
    doubted = {*actions, *latest, *([None] if deeds[-1].status != "success" else [])}
    evidence, withheld = Evidence.of(deeds, actions=tools), []
    for index, message in enumerate(round.outcome.messages):
        checker, kept = ReplyChecker(evidence), list[str]()
        for sentence in split_sentences(message):
            if false := [found for found in checker.judge(sentence) if found.action in doubted]:
                withheld.append(
                    {"sentence": false[0].sentence, "kind": false[0].kind, "reason": false[0].reason}
                )
                sentence = sentence.replace(
                    sentence.strip(), latest.get(false[0].action or "", deeds[-1]).receipt
                )
                if sentence.strip() in "".join(kept):
                    continue
            kept.append(sentence)
        round.outcome.messages[index] = "".join(kept).rstrip()
    if withheld:
        round.report(withheld=withheld)
