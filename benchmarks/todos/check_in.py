"""The whole loop with a real model: a check-in, a compile, and two messages in chat. It prints what happened.

python -m benchmarks.todos.check_in en
python -m benchmarks.todos.check_in zh
"""

import argparse
import tempfile
import time
from pathlib import Path

from benchmarks.recording import offer_recording, record_replies
from keptword import Assistant

ANSWERS = {
    "en": (
        "I have been sleeping badly all week",
        "I drink coffee late and never get outside",
        "A walk after dinner",
    ),
    "zh": ("这一周都没睡好", "下午喝咖啡，又整天不出门", "晚饭后散步"),
}
MESSAGES = {"en": ("I did the yoga", "I did the walk"), "zh": ("我做完瑜伽了", "我散完步了")}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("language", choices=list(ANSWERS))
    parser.add_argument("--model", default="local")
    parser.add_argument("--mode", default="checked")
    parser.add_argument("--no-chat", action="store_true", help="stop after the compile")
    offer_recording(parser)
    options = parser.parse_args()
    record_replies(options.replies)

    with tempfile.TemporaryDirectory() as folder:
        shared = {"store": Path(folder, "store.db"), "language": options.language, "mode": options.mode}
        scripts, todos = Assistant("none", **shared).scripts, Assistant(options.model, **shared).todos
        session = scripts.start("check-in")
        for answer in ANSWERS[options.language]:
            session = scripts.answer(session, answer)
        start = time.monotonic()
        for item in todos.compile().items:
            print(
                f"{item.title} ({item.effort_estimate}, {item.context}) <- {todos.trace(item).insight.text}"
            )
        print(f"The compile took {time.monotonic() - start:.0f} s.", flush=True)

        bot = Assistant(options.model, actions=todos.toolkit, **shared)
        for message in () if options.no_chat else MESSAGES[options.language]:
            turn = bot.ask(message)
            print(
                f"> {message}\n{[(r.name, r.args, r.status) for r in turn.results]}\n{turn.reply}", flush=True
            )
        print({item.title: item.status for item in todos.items("all")})


if __name__ == "__main__":
    main()
