"""How well `ai_ask` extracts values: python -m benchmarks.scripts.extraction DATA_FOLDER

Each row is one real session: its question, word for word, and its answer. What is scored is the
session's variables after that one answer.
"""

import argparse
import json
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.recording import offer_recording, record_replies
from keptword import Assistant
from keptword.scripts.values import as_text

# Prompts and rules were tuned on these. The other domains were never looked at.
TUNED_ON = {"Hotels", "Movies", "RideSharing", "Travel", "Weather"}


def extract(bot, row, folder):
    outputs = [{"get": variable["name"], "define": variable["define"]} for variable in row["variables"]]
    script = folder / "ask.yaml"
    script.write_text(json.dumps([{"ai_ask": row["question"], "verbatim": True, "output": outputs}]))
    session = bot.scripts.answer(bot.scripts.start(script), row["answer"])
    calls = sum(len(result.metadata.resources["model_calls"]) for result in session.results)
    return session, calls


def score(row, variables, tally):
    wrong = []
    for name, expected in row["expected"].items():
        value = variables.get(name)
        if expected is None:
            is_right = value is None
            tally["null"] += 1
            tally["invented"] += not is_right
        else:
            is_right = as_text(value).casefold() in {accepted.casefold() for accepted in row["accept"][name]}
        tally["fields"] += 1
        tally["right"] += is_right
        wrong += [] if is_right else [f"{name}={value!r}, not {expected!r}"]
    return wrong


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--model", default="local")
    parser.add_argument("--tuning", action="store_true", help="use the tuning domains, and show each mistake")
    parser.add_argument("--rows", type=int, help="only the first so many")
    parser.add_argument("--seconds", type=float, default=float("inf"), help="stop after so long")
    offer_recording(parser)
    options = parser.parse_args()
    record_replies(options.replies)
    rows = map(json.loads, (options.data / "slots.jsonl").read_text(encoding="utf-8").splitlines())
    rows = [row for row in rows if (row["domain"] in TUNED_ON) == options.tuning][: options.rows]

    tally, start = Counter(), time.monotonic()
    with Assistant(options.model) as bot, tempfile.TemporaryDirectory() as folder:
        for row in rows:
            if time.monotonic() - start > options.seconds:
                break
            session, calls = extract(bot, row, Path(folder))
            tally.update(rows=1, calls=calls)
            if (wrong := score(row, session.variables, tally)) and options.tuning:
                print(
                    row["question"],
                    "|",
                    row["answer"],
                    "|",
                    "; ".join(wrong),
                    session.error or "",
                    flush=True,
                )
    print(f"{tally['rows']} of {len(rows)} rows, {tally['calls']} model calls")
    print(f"right: {tally['right']} of {tally['fields']} fields ({tally['right'] / tally['fields']:.1%})")
    invented, nulls = tally["invented"], tally["null"]
    print(f"invented: {invented} of {nulls} nulls ({invented / (nulls or 1):.1%})")


if __name__ == "__main__":
    main()
