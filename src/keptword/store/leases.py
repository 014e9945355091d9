"""Gives one holder at a time the right to write under a name, across threads and processes."""

import asyncio
import functools
import json
import os
import secrets
import socket
import time
from collections.abc import AsyncIterator, Iterator
from contextlib import AbstractContextManager, asynccontextmanager, contextmanager, suppress
from pathlib import Path

import psutil
from sqlalchemy import Connection, bindparam, select

from keptword.errors import ConversationBusy, StoreError
from keptword.store.database import Store, Write, insert_if_absent
from keptword.store.tables import leases

LEASE_SECONDS = 30.0
_FIRST_PAUSE, _LONGEST_PAUSE = 0.005, 0.2

_named = (leases.c.user_id == bindparam("user")) & (leases.c.name == bindparam("lease"))
_ours = _named & (leases.c.token == bindparam("held_token"))
_FIND = select(leases).where(_named)
_UPDATE = leases.update().where(_ours)
_DELETE = leases.delete().where(_ours)


class Lease:
    """A held lease. Its writes are fenced: once another holder has taken over, they are refused."""

    def __init__(self, store: Store, user: str, name: str) -> None:
        self._store = store
        self._key = {"user": user, "lease": name, "held_token": secrets.token_hex(8)}
        self._waiting: list[Write] = []
        self.held = False

    def read(self) -> AbstractContextManager[Connection]:
        return self._store.read()

    @contextmanager
    def write(self, *, release: bool = False) -> Iterator[Connection]:
        """A transaction that renews the lease, or releases it, and carries the waiting writes."""
        with self._store.write() as connection:
            if release:
                fence = connection.execute(_DELETE, self._key)
            else:
                fence = connection.execute(_UPDATE, {**self._key, "expires_at": time.time() + LEASE_SECONDS})
            if not fence.rowcount:
                self.held = False
                raise ConversationBusy("this turn paused for so long that another took over its conversation")
            for write in self._waiting:
                write(connection)
            yield connection
        self._waiting.clear()
        self.held = not release

    def write_soon(self, write: Write) -> None:
        if self.held:
            self._waiting.append(write)
        else:
            self._store.write_soon(write)

    def try_acquire(self, then: Write) -> bool:
        """Take the lease if it is free, and make the write `then` in the same transaction."""
        user, name, token = self._key.values()
        claim = {
            "token": token,
            "holder": _this_process(os.getpid()),
            "expires_at": time.time() + LEASE_SECONDS,
        }
        with self._store.write() as connection:
            new = insert_if_absent(connection, leases)
            if not connection.execute(new, {"user_id": user, "name": name, **claim}).rowcount:
                current = connection.execute(_FIND.with_for_update(), self._key).first()
                if current is None or (current.expires_at > time.time() and not _has_died(current.holder)):
                    return False
                connection.execute(_UPDATE, {**self._key, "held_token": current.token, **claim})
            then(connection)
        self.held = True
        return True


@asynccontextmanager
async def hold(
    store: Store, user: str, name: str, *, first: Write, wait: bool = True
) -> AsyncIterator[Lease]:
    """Hold a lease for the length of the block. `first` is written as the lease is taken."""
    lease = Lease(store, user, name)
    pause = _FIRST_PAUSE
    while not lease.try_acquire(first):
        if not wait:
            raise ConversationBusy("another turn is running in this conversation. Try again when it ends.")
        await asyncio.sleep(pause)
        pause = min(pause * 2, _LONGEST_PAUSE)

    timer: asyncio.TimerHandle

    def renew() -> None:
        nonlocal timer
        timer = loop.call_later(LEASE_SECONDS / 3, renew)
        with suppress(StoreError, ConversationBusy), lease.write():  # the holder's next write reports it
            pass

    loop = asyncio.get_running_loop()
    timer = loop.call_later(LEASE_SECONDS / 3, renew)
    try:
        yield lease
    finally:
        timer.cancel()
        if lease.held:
            with suppress(StoreError, ConversationBusy), lease.write(release=True):  # else it expires
                pass


@functools.cache
def _machine() -> str:
    """Names the space in which process ids mean the same. Containers can share a host name."""
    with suppress(OSError):
        boot = Path("/proc/sys/kernel/random/boot_id").read_text().strip()
        return f"{boot}/{Path('/proc/self/ns/pid').readlink()}"
    return socket.gethostname()


@functools.cache
def _this_process(pid: int) -> str:
    return json.dumps([_machine(), pid, _start_time(psutil.Process(pid))])


def _start_time(process: psutil.Process) -> float:
    """Tells a process from a later one with its id. Counted from boot, so setting the clock is harmless."""
    return process.create_time() - psutil.boot_time()


def _has_died(holder: str) -> bool:
    machine, pid, started = json.loads(holder)
    if machine != _machine():
        return False
    try:
        process = psutil.Process(pid)
        return process.status() == psutil.STATUS_ZOMBIE or bool(abs(_start_time(process) - started) > 2)
    except psutil.NoSuchProcess:
        return not psutil.pid_exists(pid)  # another user's process may only be hidden
    except psutil.Error:
        return False
