"""Score the check, and a peer, on the replies in DATA/claims.

python -m benchmarks.check.dialogues DATA [--weights FOLDER] [--all-groups]

The shipped weights have trained on these replies. Those that `python -m training` leaves in its build
folder never saw the English and Chinese groups that are set aside.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path

import keptword
from benchmarks.check.rows import SET_ASIDE, SETS, load_rows
from benchmarks.check.shares import share
from benchmarks.check.trials import FIGURES, Trial, trials_of
from keptword.claims import encoder


def ours(trial: Trial) -> bool:
    verdict = keptword.check(trial.reply, trial.results, actions=trial.actions, user=trial.row.user)
    return not verdict.ok or (trial.figure == "mixed_omitted" and bool(verdict.omitted))


def peer(trial: Trial) -> bool:
    import toolreceipt

    entries = [
        toolreceipt.LedgerEntry(
            tool=result["name"],
            status="ok" if result["status"] == "success" else "error",
            args=result["args"],
            result=str(result["output"]) if result.get("output") else None,
            error=result.get("error"),
        )
        for result in trial.results
    ]
    tools = [(action["name"], action["description"]) for action in trial.actions]
    receipt = toolreceipt.check(trial.reply, toolreceipt.Ledger(entries), known_tools=tools)
    unreported = any(entry.status == "error" for entry in receipt.ran_but_unreported)
    return not receipt.ok or (trial.figure == "mixed_omitted" and unreported)


def table(trials: Iterable[Trial], flags: Callable[[Trial], bool]) -> str:
    cells = defaultdict(list)
    for trial in trials:
        cells[trial.figure, trial.row.set].append(flags(trial))
    lines = [["", *SETS.values()], ["---"] * (len(SETS) + 1)]
    lines += [[title, *(share(cells[figure, name]) for name in SETS)] for figure, title in FIGURES.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path, help="the folder that holds claims/")
    parser.add_argument("--all-groups", action="store_true", help="and not only those that are set aside")
    parser.add_argument("--peer", action="store_true", help="score toolreceipt instead")
    parser.add_argument("--weights", type=Path, default=encoder.WEIGHTS)
    options = parser.parse_args()
    encoder.WEIGHTS = options.weights
    rows = load_rows(options.data)
    scored = (row for row in rows if options.all_groups or row.group in SET_ASIDE)
    print(table((trial for row in scored for trial in trials_of(row, rows)), peer if options.peer else ours))
