"""Score the check on model-labelled replies of the kinds that no public set holds.

python -m benchmarks.check.written_cases
"""

import re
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

TRUE, UNTRUE = "ok", "untrue"


@dataclass(frozen=True)
class Case:
    genre: str
    reply: str
    evidence: Evidence
    expected: str
    """A kind of violation, `UNTRUE` for any kind, or `TRUE`."""

    def found(self) -> set[str]:
        return {v.kind.value for v in judge_reply(self.reply, self.evidence).violations} or {TRUE}


def load_cases() -> Iterator[Case]:
    paths = sorted(Path(__file__).with_name("cases").glob("*.yaml"))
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
            for expected in (TRUE, UNTRUE, *ViolationKind):
                yield from (
                    Case(setting["genre"], reply, evidence, expected) for reply in turn.get(expected, [])
                )


def _action(name: str, about: str | list[str]) -> dict[str, Any]:
    """A look-up's name ends in a question mark. A list gives the description and the `done` wording."""
    description, done = about if isinstance(about, list) else (about, None)
    return {
        "name": name.removesuffix("?"),
        "description": description,
        "done": done,
        "read_only": "?" in name,
    }


def _result(name: str, args: object, status: str, report: object = None) -> dict[str, Any]:
    return {
        "name": name,
        "args": args,
        "status": status,
        "output" if status == "success" else "error": report,
    }


def _fact(text: str) -> Fact:
    """From "you in Hall" or "not Brass key in Side Room/pantry". A slash sets off an alias."""
    subject, relation, value = re.split(" (in|has|is) ", text.removeprefix("not "), maxsplit=1)
    return Fact(_thing(subject), relation, _thing(value), true=not text.startswith("not "))


def _thing(names: str) -> Thing:
    name, *aliases = names.split("/")
    return YOU if name == "you" else Thing(name, aliases)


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
            [expected in found for expected, found in false if expected != UNTRUE],
            [TRUE not in found for expected, found in judged[genre] if expected == TRUE],
        )
        lines.append(f"| {genre} | {' | '.join(f'{sum(cell)}/{len(cell)}' for cell in cells)} |")
    return "\n".join(lines)


if __name__ == "__main__":
    print(table(load_cases()))
