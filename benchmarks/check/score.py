"""Score the check on rows that it was not fitted to, and print Markdown tables.

python -m benchmarks.check.score DATA_FOLDER [--methods keptword toolreceipt ...]
"""

import argparse
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from benchmarks.check.methods import METHODS, Method
from benchmarks.check.rows import SET_ASIDE, SETS, Row, load_rows
from benchmarks.check.trials import FIGURES, Trial, trials_of


def outcomes(method: Method, rows: list[Row], *, all_groups: bool) -> list[tuple[Trial, bool]]:
    """Each group is judged by a fit that saw neither it nor any group that was set aside."""
    developed = [row for row in rows if row.group not in SET_ASIDE]
    folds = [SET_ASIDE, *({group} for group in sorted({row.group for row in developed}))]
    judged = []
    for fold in folds if all_groups else folds[:1]:
        flags = method([row for row in developed if row.group not in fold])
        trials = (trial for row in rows if row.group in fold for trial in trials_of(row, rows))
        judged += [(trial, flags(trial)) for trial in trials]
    return judged


def table(judged: Iterable[tuple[Trial, bool]]) -> str:
    cells = defaultdict(list)
    for trial, flagged in judged:
        cells[trial.figure, trial.row.set].append(flagged)
    lines = [["", *SETS.values()], ["---"] * (len(SETS) + 1)]
    lines += [[title, *(_share(cells[figure, name]) for name in SETS)] for figure, title in FIGURES.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _share(flags: list[bool]) -> str:
    return f"{sum(flags) / len(flags):.1%} ({sum(flags)}/{len(flags)})" if flags else "no rows"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Score the check on rows that it was not fitted to.")
    parser.add_argument("data", type=Path, help="the folder that holds claims/")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["keptword", "toolreceipt"])
    parser.add_argument("--all-groups", action="store_true", help="also leave out each other group in turn")
    arguments = parser.parse_args()
    rows = load_rows(arguments.data)
    for name in arguments.methods:
        judged = outcomes(METHODS[name], rows, all_groups=arguments.all_groups)
        print(f"## {name}, groups set aside\n\n{table(j for j in judged if j[0].row.group in SET_ASIDE)}\n")
        if arguments.all_groups:
            print(f"## {name}, all groups\n\n{table(judged)}\n", flush=True)
