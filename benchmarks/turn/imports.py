"""CPU seconds to import each framework's main class, in new processes: python -m benchmarks.turn.imports"""

import os
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory

PEERS = {
    "OpenAI Agents SDK": "from agents import Agent",
    "Pydantic AI": "from pydantic_ai import Agent",
    "LangGraph": "from langgraph.graph import StateGraph",
}
CONTESTANTS = {
    "Keptword": "from keptword import Assistant",
    "Keptword, and a first turn": (
        "from keptword import Assistant; from keptword.testing import ScriptedModel; "
        "Assistant(ScriptedModel(plan={'tool_calls': []}, narrate='Hello.')).ask('Hi')"
    ),
    **PEERS,
}
ROUNDS = 7


def seconds_for(statement: str, environment: dict[str, str]) -> float:
    program = f"from time import process_time as now; start = now(); {statement}; print(now() - start)"
    return float(subprocess.check_output([sys.executable, "-c", program], env=environment))


def main() -> None:
    times = {name: [] for name in CONTESTANTS}
    with TemporaryDirectory() as bytecode:  # so that every package is compiled alike, in the first round
        environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
        for _ in range(1 + ROUNDS):
            for name, statement in CONTESTANTS.items():
                times[name].append(seconds_for(statement, environment))
    medians = {name: median(seconds[1:]) for name, seconds in times.items()}
    quickest = min(medians[name] for name in PEERS)
    print("| | CPU s | Against the quickest peer |\n|---|---|---|")
    for name, seconds in medians.items():
        print(f"| {name} | {seconds:.2f} | {seconds / quickest:.2f} |")


if __name__ == "__main__":
    main()
