import json
import signal
import subprocess
import sys
import time
from datetime import timedelta

from keptword.store.database import Store
from keptword.worker.queue import install_queue
from tests.postgres import execute
from tests.todos.life import MONDAY, Life
from tests.worker.fleet import Fleet


def test_each_person_is_compiled_once_though_a_worker_is_killed_and_the_database_crashes(postgres, tmp_path):
    fleet = Fleet(postgres, tmp_path, people=24)
    assert fleet.run(step=timedelta(hours=8)) == {}
    assert [len(fleet.journal.of(mishap)) for mishap in ("death", "crash")] == [1, 1]


def test_a_queue_of_another_release_is_replaced_and_an_application_s_own_is_left_alone(postgres):
    def jobs_after(change):
        execute(url, change)
        install_queue(store)
        return execute(url, "SELECT count(*) FROM keptword_queue.procrastinate_jobs")[0][0]

    store = Store(url := postgres.new_database())
    assert jobs_after("CREATE TABLE procrastinate_jobs AS SELECT 'theirs'") == 0
    queue_one = "INSERT INTO procrastinate_jobs (queue_name, task_name) VALUES ('keptword', 'any')"
    assert jobs_after(f"SET search_path = keptword_queue; {queue_one}") == 1
    assert jobs_after("COMMENT ON SCHEMA keptword_queue IS 'older'") == 0
    assert execute(url, "SELECT * FROM procrastinate_jobs") == [("theirs",)]
    store.close()


def test_the_command_sets_up_its_queue_works_and_stops_when_told(postgres, monkeypatch):
    url = postgres.new_database() + "&options=-c%20work_mem%3D8MB"  # libpq reads no "+" as a space
    Life(url, now="2020-01-06T09:00:00").todos.add("Long overdue")
    monkeypatch.setenv("KEPTWORD_NOW", MONDAY)
    command = [sys.executable, "-m", "keptword", "worker", "--store", url, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as worker:
        try:
            ready = worker.stdout.readline()
            while worker.poll() is None and execute(url, "SELECT status FROM todo_items") != [("expired",)]:
                time.sleep(0.1)
        finally:
            worker.send_signal(signal.SIGTERM)
        assert (worker.communicate(), worker.returncode) == (("", ""), 0)
    assert json.loads(ready) == {"store": Store(url).name}
    assert postgres.password not in ready
    assert execute(url, "SELECT count(*) FROM keptword_queue.procrastinate_workers") == [(0,)]
