"""How loading, a round and resuming grow with a script's length: python -m benchmarks.scripts.scale"""

import statistics
import tempfile
import time
from pathlib import Path

from keptword import Assistant

_PER_TOPIC = 10


def script_of(actions):
    """Every action asks, reads the previous answer, and sets a variable of its own."""
    lines = ["session:", "  phases:", "    - topics:"]
    for number in range(actions):
        if number % _PER_TOPIC == 0:
            lines += [f"        - topic_id: t{number}", "          actions:"]
        lines += [
            "            - action_type: ai_ask",
            f"              action_id: a{number}",
            f"              condition: '{{{{v{number - 1}}}}} != stop'",
            f"              config: {{content: 'After {{{{v{number - 1}}}}}?', target_variable: v{number}}}",
        ]
    return "\n".join(lines)


def timed(work):
    start = time.process_time()
    return work(), (time.process_time() - start) * 1000


def measure(actions, folder):
    file, store = folder / f"{actions}.yaml", folder / f"{actions}.db"
    file.write_text(script_of(actions))
    with Assistant("none", store=store) as bot:
        script, loading = timed(lambda: bot.scripts.load(file))
        id = bot.scripts.start(script).id
        answers = [timed(lambda: bot.scripts.answer(id, "go on").id)[1] for _ in range(actions - 1)]
    with Assistant("none", store=store) as bot:
        _, resuming = timed(lambda: bot.scripts.resume(id))
    return loading, statistics.median(answers[:50]), statistics.median(answers[-50:]), resuming


def main():
    print("actions   load ms   first answers ms   last answers ms   resume in a new process ms")
    with tempfile.TemporaryDirectory() as folder:
        measure(10, Path(folder))  # imports and caches
        for actions in (200, 2000):
            print("{:7} {:9.0f} {:18.1f} {:17.1f} {:28.0f}".format(actions, *measure(actions, Path(folder))))


if __name__ == "__main__":
    main()
