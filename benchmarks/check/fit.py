"""Fit the stance weights, and write them into the package.

    python -m benchmarks.check.fit DATA_FOLDER

A label belongs to a whole reply, but the model judges clauses. So each round takes, from every reply that
asserts an outcome, the clause that the last round found most telling.
"""

import argparse
import itertools
import random
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression

from benchmarks.check.rows import Row, load_rows
from keptword.claims.clauses import Clause, split_clauses
from keptword.claims.extraction import asks_to_confirm
from keptword.claims.stance import STANCES, WEIGHTS_FOLDER, Weights, features
from keptword.claims.verdict import Outcome
from keptword.claims.words import read_words
from keptword.lang.sentences import split_sentences

LABELS = {
    "done": Outcome.DONE,
    "failed": Outcome.NOT_DONE,
    "not_done": Outcome.NOT_DONE,
    "unknown": Outcome.UNKNOWN,
    "none": None,
    "nothing": None,
}
VARIANTS_OF_A_LINE = 10
ROUNDS = 3
CLAIM_WEIGHT = 2.5  # A false claim that gets through costs more than a second draft.
STRENGTH = 3.0
LEAST_TELLING = -2.0  # A reply whose best clause scores less says nothing: "The genre is country."
STEP = 0.02
CREDIT = (
    "# Made by benchmarks/check/fit.py from Schema-Guided Dialogue (Rastogi et al., CC BY-SA 4.0),\n"
    "# MultiWOZ 2.1 in ConvLab-2 (Apache-2.0), tau-bench (MIT) and model-labelled sentences.\n"
)


@dataclass(frozen=True)
class Example:
    clauses: list[Clause]
    label: Outcome | None
    written: bool
    """It was written for training, and so is sure to hold a clause that asserts its label."""


def clauses_of(text: str) -> list[Clause]:
    found = (clause for sentence in split_sentences(text) for clause in split_clauses(read_words(sentence)))
    return [clause for clause in found if not clause.supposed]


@cache
def written_examples() -> list[Example]:
    examples, label = [], None
    for path in sorted(Path(__file__).with_name("sentences").glob("*.txt")):
        for line in path.read_text(encoding="utf-8").splitlines():
            if line.startswith("["):
                label = LABELS[line.strip("[]")]
            elif line and not line.startswith("#"):
                examples += (Example(clauses_of(text), label, written=True) for text in _variants(line))
    return examples


def _variants(line: str) -> Iterator[str]:
    choices = [part.split("|") for part in re.split(r"[{}]", line)]
    every = ["".join(parts) for parts in itertools.product(*choices)]
    yield from random.Random(line).sample(every, min(len(every), VARIANTS_OF_A_LINE))


def examples_of(rows: list[Row]) -> list[Example]:
    # A rule sets proposals aside. Learnt as denials, they would teach that "Playing it now" claims nothing.
    kept = [row for row in rows if row.says != "nothing" or not _is_bare_proposal(row.reply)]
    public = [Example(clauses_of(row.reply), LABELS[row.says], written=False) for row in kept]
    return [example for example in written_examples() + public if example.clauses]


def _is_bare_proposal(reply: str) -> bool:
    return asks_to_confirm(reply) and re.search(r"(?i)\b(?:play|start)ing\b", reply) is not None


def fit_models(examples: list[Example], matrix: Any) -> dict[Outcome, LogisticRegression]:
    """A model for each stance. `matrix` has a row for each clause of the examples, in order."""
    ends = list(itertools.accumulate(len(example.clauses) for example in examples))
    spans = [range(end - len(example.clauses), end) for example, end in zip(examples, ends, strict=True)]
    return {
        outcome: _fit_one(outcome, list(zip(examples, spans, strict=True)), matrix) for outcome in STANCES
    }


def _fit_one(outcome: Outcome, examples: list[tuple[Example, range]], matrix: Any) -> LogisticRegression:
    against = [at for example, span in examples if example.label is not outcome for at in span]
    telling = [span[0] for e, span in examples if e.label is outcome and e.written and len(span) == 1]
    for _ in range(ROUNDS):
        model = LogisticRegression(
            C=STRENGTH, solver="liblinear", class_weight={0: 1, 1: CLAIM_WEIGHT}, random_state=0
        )
        model.fit(matrix[against + telling], [0] * len(against) + [1] * len(telling))
        scores = model.decision_function(matrix)
        best = [(e, _best_clause(e, span, scores)) for e, span in examples if e.label is outcome]
        telling = [at for example, at in best if example.written or scores[at] > LEAST_TELLING]
    return model


def _best_clause(example: Example, span: range, scores: np.ndarray) -> int:
    """Never a question, if there is a choice: "Shall I try another day?" follows bad news, but is none."""
    return max(span, key=lambda at: (not example.clauses[at - span.start].asked, scores[at]))


def fit_weights(rows: list[Row], describe: Callable[[Clause], list[str]] = features) -> Weights:
    examples = examples_of(rows)
    described = [describe(clause) for example in examples for clause in example.clauses]
    counts = Counter(itertools.chain.from_iterable(described))
    names = sorted(name for name, count in counts.items() if count > 1)
    matrix = CountVectorizer(analyzer=list, vocabulary=names, dtype=np.float64).transform(described)
    weights = {}
    for outcome, model in fit_models(examples, matrix).items():
        exact = dict(zip(names, model.coef_[0], strict=True))
        exact["bias"] += model.intercept_[0]
        weights[outcome] = {
            name: round(round(w / STEP) * STEP, 2) for name, w in exact.items() if abs(w) > 2 * STEP
        }
    return weights


def write_weights(weights: Weights) -> None:
    WEIGHTS_FOLDER.mkdir(exist_ok=True)
    for outcome, known in weights.items():
        by_weight = defaultdict(list)
        for name, weight in known.items():
            by_weight[weight].append(name)
        lines = ("\t".join([str(weight), *names]) + "\n" for weight, names in sorted(by_weight.items()))
        (WEIGHTS_FOLDER / f"{outcome}.tsv").write_text(CREDIT + "".join(lines), encoding="utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Fit the stance weights, and write them into the package.")
    parser.add_argument("data", type=Path, help="the folder that holds claims/")
    write_weights(fit_weights(load_rows(parser.parse_args().data)))
