import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.server.serving import client_of, say, serve_command


def test_serve_prints_its_address_shares_the_store_and_stops_on_ctrl_c(cli):
    options = ["--world", "lighthouse", "--conversation", "night", "--user", "ben"]
    with serve_command(*options) as (process, url), client_of(url) as client:
        assert url.startswith("http://127.0.0.1:")
        assert "script-src 'self';" in client.get("/").headers["Content-Security-Policy"]
        assert say(client, "/go boathouse").json()["conversation_id"] == "night"
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
    assert "You are in the Boathouse." in cli("chat", *options).out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--host", "0.0.0.0"], "needs --auth"),
        (["--auth", "--user", "ana"], "Leave out --user"),
        (["--script", "missing.yaml"], "missing.yaml: no such file"),
        (["--script", "deep.yaml"], "deep.yaml"),
        (["--world", "lighthous"], 'Did you mean "lighthouse"'),
    ],
)
def test_serve_refuses_to_start_with_the_reason(cli, arguments, message):
    Path("deep.yaml").write_text("[" * 1000)
    ran = cli("serve", "--port", 0, *arguments)
    assert (ran.status, ran.out, message in ran.err) == (2, "", True)


def test_a_port_that_is_taken_is_named(cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        ran = cli("serve", "--port", taken.getsockname()[1])
    assert (ran.status, "already in use. Choose another with --port." in ran.err) == (2, True)


def test_other_commands_load_no_server_library():
    program = """
import sys
from keptword.cli.app import app
for command in ("todo", "token list"):
    app([*command.split(), "--json"], standalone_mode=False)
print({"fastapi", "starlette", "uvicorn"} & set(sys.modules))
"""
    ran = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert ran.stdout.splitlines()[-1] == "set()"
