"""A throwaway PostgreSQL server on loopback, for tests and benchmarks."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import psycopg

from keptword.store.database import Store

MISSING = "PostgreSQL's server is not installed (Debian: apt-get install postgresql; conda-forge: postgresql)"

# Only processes are killed here, never the machine, so nothing needs to reach the disk itself.
_SETTINGS = {
    "listen_addresses": "127.0.0.1",
    "unix_socket_directories": "",
    "fsync": "off",
    "full_page_writes": "off",
    "autovacuum": "off",
    "jit": "off",
    "shared_buffers": "64MB",
}


def programs():
    """The folder of the server's programs, or None. Debian keeps it off the PATH."""
    on_path = [Path(found).resolve()] if (found := shutil.which("initdb")) else []
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda one: float(one.parts[-3]))
    return next((initdb.parent for initdb in on_path + debian[::-1]), None)


class Postgres:
    def __enter__(self):
        self._folder = Path(tempfile.mkdtemp(prefix="keptword-postgres-"))
        self._process, self._databases, self.password = None, 0, secrets.token_hex(8)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self._port = probe.getsockname()[1]
        self._as_owner = {"cwd": self._folder}
        (self._folder / "password").write_text(self.password)
        if hasattr(os, "geteuid") and os.geteuid() == 0:  # PostgreSQL refuses to run as root
            self._as_owner["user"] = "nobody"
            for path in (self._folder, self._folder / "password"):
                shutil.chown(path, "nobody")
        try:
            self._create()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *exception):
        self.crash()
        shutil.rmtree(self._folder)

    def url(self, database):
        return f"postgresql://keptword:{self.password}@127.0.0.1:{self._port}/{database}?sslmode=disable"

    def new_database(self, *, empty=False):
        """The URL of a new database, which is a store unless it is to be `empty`."""
        self._databases += 1
        name, template = f"store_{self._databases}", "template0" if empty else "blank"
        execute(self.url("postgres"), f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def start(self):
        settings = [f"--{name}={value}" for name, value in (_SETTINGS | {"port": self._port}).items()]
        with (self._folder / "log").open("ab") as log:
            command = [programs() / "postgres", "-D", "data", *settings]
            self._process = subprocess.Popen(command, stdout=log, stderr=log, **self._as_owner)
        while self._process.poll() is None:
            try:
                return psycopg.connect(self.url("postgres")).close()
            except psycopg.OperationalError:
                time.sleep(0.02)
        raise RuntimeError(f"PostgreSQL did not start:\n{(self._folder / 'log').read_text()}")

    def crash(self):
        """Stop with no checkpoint and no goodbyes, so that the next start has to recover."""
        if self._process is not None:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def _create(self):
        options = ["--username=keptword", "--pwfile=password", "--auth=password", "--no-sync"]
        command = [programs() / "initdb", "data", "--encoding=UTF8", "--no-locale", *options]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL, **self._as_owner)
        self.start()
        execute(self.url("postgres"), "CREATE DATABASE blank")
        Store(self.url("blank")).close()


def execute(url, statements):
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(statements)
        return cursor.fetchall() if cursor.description else None
