import signal
import time

import psutil

from keptword.store.database import Store
from tests.server.serving import client_of, say, serve_command
from tests.store.exports import rows_of
from tests.todos.life import MONDAY, Life


def test_on_sqlite_the_server_does_the_background_work_and_stops_when_one_of_its_processes_dies(monkeypatch):
    Life("cli.db", now="2020-01-06T09:00:00").todos.add("Long overdue")
    monkeypatch.setenv("KEPTWORD_NOW", MONDAY)
    with serve_command("--workers", "2") as (server, _):
        while rows_of(Store("cli.db"))["todo_items"][0]["status"] != "expired":
            time.sleep(0.1)
        [companion] = psutil.Process(server.pid).children()
        companion.kill()
        assert server.wait(60) == 1


def test_two_processes_share_one_conversation_on_postgres_and_stop_together(postgres):
    options = ["--workers", "2", "--world", "mill", "--store", postgres.new_database()]
    with serve_command(*options) as (server, url):
        first = psutil.Process(server.pid)
        [second], moves = first.children(), []
        for resting, place in ((second, "pantry"), (first, "hall")):
            resting.suspend()
            try:
                with client_of(url) as client:
                    moves += say(client, f"/go {place}").json()["applied_actions"]
            finally:
                resting.resume()
        assert [move["result"]["from_area_id"] for move in moves] == ["hall", "side_room"]
        server.send_signal(signal.SIGTERM)
        assert (server.wait(60), second.is_running()) == (143, False)


def test_processes_cannot_share_a_store_in_memory(cli):
    ran = cli("serve", "--port", 0, "--workers", 2, "--store", ":memory:")
    assert (ran.status, ran.err.count("cannot share a store in memory")) == (2, 1)
