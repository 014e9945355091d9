"""Plan accuracy: does a message lead to the changes that it asks for, and to no others?

python -m benchmarks.plan.run tuning --show-misses
python -m benchmarks.plan.run held_out
"""

import argparse
import json
import sys
from collections import Counter
from pathlib import Path

from benchmarks.plan.apps import home, shop
from benchmarks.recording import offer_recording, record_replies
from keptword import Assistant, Turn
from keptword.lang import detect_language
from keptword.world import load_world

APPS = {"mill": lambda: load_world("mill"), "shop": shop, "home": home}


def language(row: dict) -> str:
    return detect_language(row["message"]) or "en"


def take_turn(row: dict, model: str) -> Turn:
    with Assistant(model, actions=APPS[row["app"]](), mode="strict") as bot:
        for command in row["setup"]:
            assert bot.ask(command).results[0].status == "success", command
        return bot.ask(row["message"])


def judge(row: dict, turn: Turn) -> tuple[bool, bool]:
    """Whether the plan was right, and whether it made a change that was not asked for."""
    made = [
        {"tool": r.name, **r.output}
        for r in turn.results
        if r.status == "success" and not r.metadata.read_only
    ]
    wanted, wrong_change = list(row["changes"]), False
    in_order = len(made) == len(wanted) and all(
        w.items() <= m.items() for w, m in zip(wanted, made, strict=True)
    )
    for change in made:
        if match := next((w for w in wanted if w.items() <= change.items()), None):
            wanted.remove(match)
        else:
            wrong_change = True
    failed = {r.name for r in turn.results if r.status == "failure"}
    has_read = not row["reads"] or any(r.name in row["reads"] for r in turn.results if r.status == "success")
    return in_order and set(row.get("attempts", ())) <= failed and has_read, wrong_change


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("half", choices=["tuning", "held_out"])
    parser.add_argument("--model", default="local")
    offer_recording(parser)
    parser.add_argument("--show-misses", action="store_true", help="for the tuning half alone")
    options = parser.parse_args()
    if options.show_misses and options.half == "held_out":
        parser.error("the held-out messages are not to be looked at")
    record_replies(options.replies)

    lines = Path(__file__).with_name(f"{options.half}.jsonl").read_text(encoding="utf-8").splitlines()
    # Messages that share a prompt run together, for the prefix cache.
    rows = sorted(
        map(json.loads, lines),
        key=lambda row: (row["app"] != "mill", row["app"], language(row), row["setup"]),
    )
    total, right, wrong_changes = Counter(), Counter(), Counter()
    for number, row in enumerate(rows, 1):
        turn = take_turn(row, options.model)
        is_right, wrong_change = judge(row, turn)
        for group in (
            "all",
            f"app {row['app']}",
            f"kind {row['kind']}",
            f"language {language(row)}",
        ):
            total[group] += 1
            right[group] += is_right
            wrong_changes[group] += wrong_change
        if options.show_misses and not is_right:
            did = [(r.name, r.args, r.error.code if r.error else "ok") for r in turn.results]
            verdict = "WRONG" if wrong_change else "miss"
            print(number, verdict, repr(row["message"]), did, turn.error or "", flush=True)
        print(f"{number}/{len(rows)}", end="\r", file=sys.stderr)
    print("\n| Messages | Right | Wrong changes |\n|---|---|---|")
    for group in sorted(total):
        share = f"{right[group]} of {total[group]} ({right[group] / total[group]:.0%})"
        print(f"| {group} | {share} | {wrong_changes[group]} |")


if __name__ == "__main__":
    main()
