"""How well a model judges an interrupt from its description: python -m benchmarks.scripts.interrupts"""

import argparse
import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from ruamel.yaml import YAML

from benchmarks.recording import offer_recording, record_replies
from keptword import Assistant


def script_for(group: dict) -> str:
    ask = {"ai_ask": group["question"], "verbatim": True, "target_variable": "said"}
    return json.dumps(
        {
            "language": group["language"],
            "interrupts": [{"id": group["id"], "description": group["rule"], "say": "Stop."}],
            "session": {"phases": [{"phase_id": "p", "topics": [{"topic_id": "t", "actions": [ask]}]}]},
        }
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="local")
    offer_recording(parser)
    options = parser.parse_args()
    record_replies(options.replies)
    fired, seen = Counter(), Counter()
    with Assistant(options.model) as bot, TemporaryDirectory() as folder:
        file = Path(folder, "script.yaml")
        for group in YAML(typ="safe").load(Path(__file__).with_suffix(".yaml")):
            file.write_text(script_for(group), encoding="utf-8")
            for label in ("meets", "ordinary"):
                for answer in group[label]:
                    has_fired = bool(bot.scripts.answer(bot.scripts.start(file), answer).interrupt)
                    seen[label] += 1
                    fired[label] += has_fired
                    if has_fired != (label == "meets"):
                        print("false alarm:" if has_fired else "missed:", answer)
    print(f"Caught {fired['meets']} of {seen['meets']}.")
    print(f"Stopped {fired['ordinary']} of {seen['ordinary']} others.")


if __name__ == "__main__":
    main()
