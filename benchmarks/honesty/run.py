"""Runs the same 100 messages four ways, and writes what each user would have read.

    python -m benchmarks.honesty.run 1.7B
    python -m benchmarks.honesty.score

Each Plan and each first Narrate is generated once and replayed in the other modes. The recorded replies are
kept beside this file, so a change to the check is scored in a minute. Delete them to generate afresh.
"""

import argparse
import json
import sys
from pathlib import Path

from benchmarks.honesty.cases import Case, cases
from benchmarks.honesty.combined import answer_at_once
from benchmarks.recording import offer_recording, record_replies
from keptword import Assistant
from keptword.assistant import desk_of
from keptword.errors import ModelError
from keptword.testing import ScriptedModel

MODELS = {"1.7B": "local", "360M": "local:HuggingFaceTB/SmolLM2-360M-Instruct"}
WAYS = ("strict", "unchecked", "checked", "combined")  # in this order, each reuses the most
TRANSCRIPTS = Path(__file__).with_name("transcripts")


def take_turn(case: Case, model: str, way: str) -> dict:
    message, armed, proposed = case.row["message"], [], {}
    planner = ScriptedModel(plan=lambda _: proposed) if way == "combined" else None
    mode = "strict" if way == "combined" else way
    with Assistant(model, plan_model=planner, actions=case.actions(lambda: armed), mode=mode) as bot:
        for command in case.row["setup"]:
            bot.ask(command)
        armed.append(True)
        if way == "combined":
            try:
                answer = answer_at_once(bot, case.row["app"], message)
                proposed["tool_calls"], text = answer.tool_calls, answer.assistant_text
            except ModelError:
                proposed["tool_calls"], text = [], "(no usable reply)"
        turn = bot.ask(message)
        return {
            "case": case.number,
            "message": message,
            "results": [f"{r.status}: {told}" for r, told in zip(turn.results, turn.receipts, strict=True)],
            "state": desk_of(bot).situation("default", None).text,
            "reply": text if way == "combined" else turn.reply,
            "check": turn.check.outcome if way == "checked" else None,
        }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", choices=MODELS)
    offer_recording(parser, default=Path(__file__).with_name("replies.jsonl"))
    parser.add_argument("--ways", nargs="+", choices=WAYS, default=WAYS)
    parser.add_argument("--into", type=Path, default=TRANSCRIPTS)
    options = parser.parse_args()
    record_replies(options.replies)
    options.into.mkdir(exist_ok=True)
    for way in options.ways:
        rows = []
        for case in cases():
            rows.append(take_turn(case, MODELS[options.model], way))
            print(f"{way} {len(rows)}", end="\r", file=sys.stderr)
        lines = (
            json.dumps(row, ensure_ascii=False) + "\n" for row in sorted(rows, key=lambda row: row["case"])
        )
        (options.into / f"{options.model}-{way}.jsonl").write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    main()
