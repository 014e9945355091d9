import json
import subprocess
import sys
from pathlib import Path

import pytest
import typer

from keptword.cli.app import app


def every_command(group=None, path=()):
    for name, command in (group or typer.main.get_command(app)).commands.items():
        if getattr(command, "commands", None):
            yield from every_command(command, (*path, name))
        else:
            yield (*path, name)


@pytest.mark.parametrize("command", list(every_command()), ids=" ".join)
def test_every_command_has_json_and_an_example(cli, command):
    shown = " ".join(cli(*command, "--help").out.split())
    assert ("--json" in shown, f"keptword {command[0]}" in shown.partition("Example")[2]) == (True, True)


def test_help_loads_no_heavy_library():
    heavy = {"sqlalchemy", "pydantic", "numpy", "httpx2"}
    program = f"import sys, keptword.cli.app; print({heavy} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout == "set()\n"


def test_the_ledger_lists_one_persons_results_oldest_first(cli):
    cli("chat", "--world", "mill", stdin="/go vault\n/go pantry\n/look")

    def listed(*options):
        return [
            (r["metadata"]["name"], r["status"]) for r in json.loads(cli("ledger", "--json", *options).out)
        ]

    assert listed() == [("move", "failure"), ("move", "success"), ("look", "success")]
    assert listed("--action", "move", "--last", 1) == [("move", "success")]
    assert listed("--user", "ben") == []
    assert "ActionFailed [locked]" in cli("ledger", "--status", "failure").out


def test_doctor_names_what_is_wrong_and_changes_nothing(cli, server, tmp_path):
    server.answers = [(200, {"data": [{"id": "a"}, {"id": "b"}]}, {})] * 2
    assert cli("doctor", "--model", "openai:a").status == 0
    assert not (tmp_path / "cli.db").exists()
    Path("notes.txt").write_text("my notes\n" * 200)
    ran = cli("doctor", "--model", "openai:c", "--store", "notes.txt", "--json")
    assert (ran.status, [check["ok"] for check in json.loads(ran.out)["checks"]]) == (1, [True, False, False])
    assert 'has no model \\"c\\". It lists: a, b' in ran.out
