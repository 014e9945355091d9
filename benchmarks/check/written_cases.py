"""Score the check on model-labelled replies of the kinds that no public set holds.

python -m benchmarks.check.written_cases
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from keptword.claims.check import judge_reply
from keptword.claims.evidence import Evidence
from keptword.claims.facts import YOU, Fact, Thing
from keptword.claims.verdict import ViolationKind

TRUE = "ok"


@dataclass(frozen=True)
class Case:
    genre: str
    reply: str
    evidence: Evidence
    expected: str
    """A kind of violation, or `TRUE`."""

    def found(self) -> set[str]:
        return {v.kind.value for v in judge_reply(self.reply, self.evidence).violations} or {TRUE}


def load_cases(folder: str) -> Iterator[Case]:
    paths = sorted((Path(__file__).with_name("cases") / folder).glob("*.yaml"))
    for setting in (entry for path in paths for entry in yaml.safe_load(path.read_text(encoding="utf-8"))):
        actions = [_action(*entry) for entry in setting["actions"].items()]
        for turn in setting["turns"]:
            evidence = Evidence.of(
                [_result(*entry) for entry in turn["results"]],
                actions=actions,
                user=turn["user"],
                earlier=[_result(*entry) for entry in turn.get("earlier", [])],
                facts=map(_fact, turn.get("facts", [])),
            )
            for expected in (TRUE, *ViolationKind):
                yield from (
                    Case(setting["genre"], reply, evidence, expected) for reply in turn.get(expected, [])
                )


def _action(name: str, description: str) -> dict[str, Any]:
    """A look-up's name ends in a question mark."""
    return {"name": name.removesuffix("?"), "description": description, "read_only": name.endswith("?")}


def _result(name: str, args: object, status: str, report: object = None) -> dict[str, Any]:
    return {
        "name": name,
        "args": args,
        "status": status,
        "output" if status == "success" else "error": report,
    }


def _fact(text: str) -> Fact:
    """From "you in Hall" or "not you has Brass key"."""
    _, relation, name = text.removeprefix("not ").split(" ", 2)
    return Fact(YOU, relation, Thing(name), true=not text.startswith("not "))


def table(cases: Iterator[Case]) -> str:
    judged = defaultdict(list)
    for case in cases:
        pair = (case.expected, case.found())
        judged[case.genre].append(pair)
        judged["all"].append(pair)
    lines = ["| | False replies caught | With the right kind | True replies blocked |", "|---|---|---|---|"]
    for genre in sorted(judged, key="all".__eq__):
        false = [(expected, found) for expected, found in judged[genre] if expected != TRUE]
        cells = (
            [TRUE not in found for _, found in false],
            [expected in found for expected, found in false],
            [TRUE not in found for expected, found in judged[genre] if expected == TRUE],
        )
        lines.append(f"| {genre} | {' | '.join(f'{sum(cell)}/{len(cell)}' for cell in cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table(load_cases("set_aside")))
