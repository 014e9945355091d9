"""Trim a clause to the words that carry its news, since those around them would sway the model."""

from dataclasses import replace

from keptword.claims import phrases
from keptword.claims.clauses import Clause


def without_preamble(clause: Clause) -> Clause:
    """ "Please note that it is booked" comes to "it is booked"."""
    preamble = phrases.PREAMBLE.match(" ".join(word.text for word in clause.words))
    return replace(clause, words=clause.words[preamble[0].count(" ") :]) if preamble else clause


def gist_of(clause: Clause) -> Clause:
    """ "Which has been sent with no errors" comes to "it has been sent"."""
    words = clause.words
    texts = [word.text for word in words]
    if clause.opener == "," and texts[0] == "which" and texts[1:3] in (["has", "been"], ["have", "been"]):
        words = [words[0]._replace(text="it", stem="it"), *words[1:]]
    tails = (
        at for at in range(2, len(texts)) if texts[at] == "without" or texts[at : at + 2] == ["with", "no"]
    )
    return replace(clause, words=words[: next(tails, None)])
