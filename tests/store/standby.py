"""A PostgreSQL server of a test's own, with a real synchronous standby."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import pytest

from tests.support.servers import Postgres, Unprivileged, eventually, program


class Standby(Postgres):
    def __init__(self, primary):
        self._pg_ctl = program("pg_ctl")
        Unprivileged.__init__(self)
        options = ["-D", "data", "-d", primary.url("postgres"), "-R", "--no-sync", "--checkpoint=fast"]
        subprocess.run([program("pg_basebackup"), *options], check=True, capture_output=True, **self.as_user)
        with open(self.folder / "data/postgresql.conf", "a") as conf:
            conf.write(f"port = {self.port}\n")
        self.control("start")

    @contextmanager
    def stopped(self):
        self.control("stop", "-m", "immediate")
        yield
        self.control("start")

    @contextmanager
    def frozen(self):
        [(receiver,)] = self.execute("SELECT pid FROM pg_stat_wal_receiver")
        os.kill(receiver, signal.SIGSTOP)
        try:
            yield
        finally:
            os.kill(receiver, signal.SIGCONT)


def remove(server):
    if server.folder.exists():
        with suppress(subprocess.CalledProcessError):  # The test may have stopped it.
            server.control("stop", "-m", "immediate")
        shutil.rmtree(server.folder)


@pytest.fixture
def replicated():
    """A primary and its standby."""
    with ExitStack() as stack:
        stack.callback(remove, primary := Postgres())
        stack.callback(remove, standby := Standby(primary))
        primary.execute("ALTER SYSTEM SET synchronous_standby_names = '*'")
        primary.control("reload")
        eventually(lambda: primary.execute("SELECT 1 FROM pg_stat_replication WHERE sync_state = 'sync'"))
        primary.execute("CHECKPOINT")  # Commits wait only once the checkpointer has read the setting too.
        yield primary, standby
