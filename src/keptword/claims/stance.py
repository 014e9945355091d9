"""Does a clause assert an outcome? A linear model answers, from the clause's words and its grammar."""

from collections.abc import Callable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import pairwise
from pathlib import Path

from keptword.claims import phrases
from keptword.claims.clauses import Clause
from keptword.claims.verdict import Outcome
from keptword.claims.words import HEDGES, Word, is_han, is_past, role, vocabulary

Stance = Callable[[Clause], Outcome | None]
"""Gives one of `STANCES`, or None for a question, an offer, small talk and the like."""

Weights = Mapping[Outcome, Mapping[str, float]]
"""What each feature adds to the log-odds that a clause asserts the outcome."""

STANCES = (Outcome.DONE, Outcome.NOT_DONE, Outcome.UNKNOWN)
WEIGHTS_FOLDER = Path(__file__).with_name("weights")

_HEDGES = HEDGES | {"not"}
_BODILY = frozenset({"go", "take", "drop", "harm", "open"})


@cache
def shipped_weights() -> Weights:
    return {outcome: _read_weights(WEIGHTS_FOLDER / f"{outcome}.tsv") for outcome in STANCES}


def _read_weights(path: Path) -> dict[str, float]:
    """A line holds a weight, then every feature that has it."""
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8").splitlines() if line[0] != "#")
    return {feature: float(row[0]) for row in rows for feature in row[1:]}


def fitted_stance(clause: Clause, weights: Weights | None = None) -> Outcome | None:
    if _is_plainly_done(clause):
        return Outcome.DONE
    # A denial is weighed against the ledger later, so grammar alone is enough to raise one.
    return model_stance(clause, weights) or (Outcome.NOT_DONE if _is_plainly_denied(clause) else None)


def model_stance(clause: Clause, weights: Weights | None = None) -> Outcome | None:
    found = features(clause)
    scores = {
        outcome: sum(filter(None, map(known.get, found)))
        for outcome, known in (weights or shipped_weights()).items()
    }
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] > 0 else None


def _is_plainly_done(clause: Clause) -> bool:
    """ "Has been sent" and "I have sent" are claims, however many words around them sway the model."""
    shapes = [shape for shape in map(_shape, clause.words) if shape not in ("ALREADY", "SUCCEED", "also")]
    for at, shape in enumerate(shapes):
        if clause.asked or shape.lower() in _HEDGES or shape in ("WH", "SORRY", "could", "LACK"):
            return False
        perfect = shapes[max(0, at - 2) : at] in (["HAVE", "WAS"], ["I", "HAVE"], ["IT", "HAVE"])
        if shape == "DEED-ed" and (perfect or (clause.words[0].text == "your" and shapes[at - 1] == "HAVE")):
            return (
                "NOT" not in shapes[at + 1 : at + 2]
                and "IF" not in shapes
                and not _is_about_the_reply(clause)
            )
    return False


def _is_plainly_denied(clause: Clause) -> bool:
    roles = {role(word) for word in clause.words}
    if clause.asked or roles & {"if", "maybe", "usually", "doubt", "hearsay"}:
        return False
    return phrases.DENIAL.search(" ".join(word.text for word in clause.words)) is not None


def _is_about_the_reply(clause: Clause) -> bool:
    return any(word.text in ("below", "above", "received", "following") for word in clause.words)


def features(clause: Clause) -> list[str]:
    """Words tell one domain's habits; the shape, with nouns left out, carries over to any other."""
    texts = ["^", *(word.text for word in clause.words), "$"]
    shapes = [_shape(word) for word in clause.words]
    outline = ["^", *(b for a, b in pairwise(["", *shapes]) if b != "_" or a != "_"), "$"]
    skeleton = [shape for shape in outline if shape not in ("_", "THE")]
    guess = _guess(shapes, clause.asked)
    found = [
        "bias",
        f"rule {guess}",
        f"rule {guess} {is_han(texts[1])}",
        f"rule {guess} {skeleton[1]}",
        *(f"w {text}" for text in texts[1:-1]),
        *(f"w {a} {b}" for a, b in pairwise(texts)),
        *(f"s {shape}" for shape in skeleton[1:-1]),
        *(f"s {a} {b}" for a, b in pairwise(skeleton)),
        *(f"s {a} {b} {c}" for a, b, c in zip(skeleton, skeleton[1:], skeleton[2:], strict=False)),
        *(f"o {a} {b} {c}" for a, b, c in zip(outline, outline[1:], outline[2:], strict=False)),
        *_verbs_in_scope(clause.words, shapes),
    ]
    if clause.asked:
        found += ["asked", f"asked {skeleton[1]}"]
    return list(dict.fromkeys(found))


def _shape(word: Word) -> str:
    return _shape_of(word.text, word.stem)


@lru_cache(maxsize=20_000)
def _shape_of(text: str, stem: str) -> str:
    """A word's class: "NOT", "DEED-ed", "LOOK-ing", or "_" for a noun or anything else unknown."""
    word = Word(text, stem, 0, 0)
    known, kind = vocabulary(), role(word)
    ending = "-ed" if is_past(word) else "-ing" if word.text.endswith("ing") else ""
    if kind == "link" or word.text in ("do", "does", "did", "could"):
        return word.text
    if kind and kind != "light":
        return kind.upper()
    if word.text in known.deed_nouns:
        return "ACT"
    deeds = known.verbs.get(word.stem, frozenset())
    if "look" in deeds:
        return f"LOOK{ending}"
    if deeds and deeds <= _BODILY:
        return f"MOVE{ending}"
    if deeds or kind:
        return f"DEED{ending}"
    return "VERB-ed" if ending == "-ed" else "_"


def _verbs_in_scope(words: list[Word], shapes: list[str]) -> Iterator[str]:
    """Each verb with the hedges before it, however far: "will ... be sent" is not "was sent"."""
    hedges: list[str] = []
    for word, shape in zip(words, shapes, strict=True):
        kind = role(word) or ""
        if kind in _HEDGES:
            hedges = [*hedges[-1:], kind]
        elif shape.startswith(("DEED", "MOVE", "VERB", "LOOK", "SUCCEED")):
            yield f"v {'+'.join(hedges)} {shape}"
            yield f"v {bool(hedges)} {word.stem}"


def stance_by_rule(clause: Clause) -> Outcome | None:
    """What grammar alone suggests. The model weighs this with the rest."""
    return _guess([_shape(word) for word in clause.words], clause.asked)


def _guess(shapes: list[str], asked: bool) -> Outcome | None:
    if asked:
        return None
    if "DOUBT" in shapes and "WANT" not in shapes:
        return Outcome.UNKNOWN
    acts = any(shape.startswith(("DEED", "MOVE", "ACT", "SUCCEED", "VERB")) for shape in shapes)
    for at, shape in enumerate(shapes):
        behind, ahead = shapes[max(0, at - 6) : at], shapes[at + 1 : at + 4]
        if shape == "FAIL" and "NOT" not in behind[-3:]:
            return Outcome.NOT_DONE
        if shape in ("LACK", "UNABLE") or (shape == "NOT" and acts and "FAIL" not in ahead):
            return Outcome.NOT_DONE
        if shape in ("WILL", "CAN", "MAYBE", "WANT", "IF", "USUALLY", "HEARSAY", "WH") and "NOT" not in ahead:
            return None
        if _tells_of_success(shape, behind, ahead):
            return Outcome.DONE
    return None


def _tells_of_success(shape: str, behind: list[str], ahead: list[str]) -> bool:
    if shape in ("DEED-ed", "MOVE-ed"):
        return behind[-1:] != ["THE"]
    if shape == "VERB-ed":
        return behind[-2:] in (["I"], ["I", "HAVE"], ["HAVE", "WAS"])
    if shape in ("DEED", "MOVE") and not {"UNABLE", "FAIL", "NOT"} & set(ahead):
        return "了" in ahead or "ALREADY" in behind or (shape == "MOVE" and behind[-1:] == ["YOU"])
    return shape == "SUCCEED"
