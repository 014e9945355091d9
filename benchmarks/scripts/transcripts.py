"""Plays the samples with a real model, to be read: python -m benchmarks.scripts.transcripts DATA_FOLDER"""

import argparse
import time
from pathlib import Path

from benchmarks.recording import offer_recording, record_replies
from keptword import Assistant

ANSWERS = {
    "current": ["Call me Ana.", "Not great. About five hours, usually.", "The traffic outside my window."],
    "short": ["", "I'm 17.", "A", "Tennis for three years, and swimming for one."],
    "uses_technique": ["My tax return", "Find last year's receipts"],
    "technique": ["Find last year's receipts"],
    "older_keys": ["数学最让我头疼。", "半小时吧", "30", "好的"],
    "fragment": ["我想去成都看熊猫。", "玩三天吧。"],
    "list": ["为什么利息还会生利息？", "明白了，第二年是按一百零五元算。"],
    "check-in": [
        "I sleep badly and wake up tired.",
        "Scrolling on my phone until 1am.",
        "Charge it in the hall.",
    ],
}


def play(bot, script, answers):
    session = bot.scripts.start(
        script, variables={"task": "my tax return"} if "/technique" in script else None
    )
    for answer in [*answers, *["I don't know."] * 5]:
        print(*session.messages, *session.failures, sep="\n")
        if not session.waiting:
            break
        print(">", answer)
        session = bot.scripts.answer(session, answer)
    print("finished" if session.finished else f"NOT FINISHED: {session.error}", session.variables)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", default=list(ANSWERS))
    parser.add_argument("--model", default="local")
    offer_recording(parser)
    options = parser.parse_args()
    record_replies(options.replies)
    with Assistant(options.model, language="en") as bot:
        for name in options.names:
            file, start = options.data / "scripts" / f"{name}.yaml", time.monotonic()
            print(f"\n== {name}")
            play(bot, str(file) if file.exists() else name, ANSWERS[name])
            print(f"({time.monotonic() - start:.0f} s)")


if __name__ == "__main__":
    main()
