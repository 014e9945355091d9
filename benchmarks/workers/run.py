"""Two workers compile for people in twelve zones through one day, while one is killed and PostgreSQL crashes.

python -m benchmarks.workers.run [--people 2000]
"""

import argparse
import resource
import sys
import tempfile
import time
from datetime import timedelta

from tests.postgres import Postgres
from tests.worker.fleet import Fleet


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=2000)
    people, start = parser.parse_args().people, time.monotonic()
    with tempfile.TemporaryDirectory() as folder, Postgres() as postgres:
        fleet = Fleet(postgres, folder, people)
        faults = fleet.run(step=timedelta(hours=1))
        calls, deaths, crashes = (len(fleet.journal.of(kind)) for kind in ("call", "death", "crash"))
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    print(f"people: {people}; workers killed: {deaths}; crashes of PostgreSQL: {crashes}")
    print(f"model calls: {calls}; faults: {dict(faults) or 'none'}")
    print(f"seconds: {time.monotonic() - start:.0f}")
    print(f"CPU seconds of the workers and PostgreSQL: {used.ru_utime + used.ru_stime:.0f}")
    sys.exit(bool(faults) or not (deaths and crashes))


if __name__ == "__main__":
    main()
