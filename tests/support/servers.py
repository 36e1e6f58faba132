"""Real servers on loopback, started by the tests themselves."""

import atexit
import glob
import os
import random
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

ROOT = Path(__file__).parents[2]
PASSWORD = "s3cret-pw"


def program(name):
    """Find a server's program. Without it a test is skipped, except in CI."""
    folders = [ROOT / ".ci/tools/bin", *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders), "/usr/sbin"]))
    if found is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed (see .ci/run)")
    return found


def free_port():
    """A port that stays free for this process, however late its server starts and however often it restarts.

    It lies below those that the system hands to outgoing connections. Other test processes keep off it
    because this one holds its twin, 10,000 higher.
    """
    for port in random.SystemRandom().sample(range(10_100, 20_000), 100):  # Chromium refuses port 10080.
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            twin = socket.create_server(("127.0.0.1", port + 10_000))
            atexit.register(twin.close)
            return port
    raise AssertionError("no port is free")


def eventually(condition, timeout=30):
    """Wait until `condition()` is true, and return it."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still false after {timeout} s: {condition}"
        time.sleep(0.02)
    return value


def end_leases(location, pid=None):
    """Let every lease on PostgreSQL run out now, or only that of one process.

    So a process that is going to be killed can have a long lease, and need not give up on a slow server.
    """
    if "://" in str(location):
        import psycopg

        with psycopg.connect(location, autocommit=True) as connection:
            end = "UPDATE sagadsl.saga_leases SET seconds = 0 WHERE owner LIKE %s"
            ended = connection.execute(end, ["%" if pid is None else f"%-{pid}-%"]).rowcount
        assert pid is None or ended == 1


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Unprivileged:
    """A scratch folder and a user for a server that refuses to run as root."""

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="sagadsl-server-"))
        self.port = free_port()
        self.as_user = {"cwd": self.folder}
        if os.geteuid() == 0:
            import pwd

            nobody = pwd.getpwnam("nobody")
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
            self.as_user |= {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}

    def url(self, database):
        return f"postgresql://saga:{PASSWORD}@127.0.0.1:{self.port}/{database}"


class Postgres(Unprivileged):
    def __init__(self):
        self._pg_ctl = program("pg_ctl")
        super().__init__()
        (self.folder / "password").write_text(PASSWORD)
        options = "-D data -U saga --pwfile=password -A md5 -E UTF8 --no-sync --locale=C"
        subprocess.run([program("initdb"), *options.split()], check=True, capture_output=True, **self.as_user)
        with open(self.folder / "data/postgresql.conf", "a") as conf:
            conf.write(f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\n")
        self.control("start")

    def control(self, *command):
        """Run pg_ctl, as in `control("restart", "-m", "immediate")`."""
        arguments = [self._pg_ctl, "-D", "data", "-l", "log", "-w", *command]
        subprocess.run(arguments, check=True, stdout=subprocess.DEVNULL, **self.as_user)

    def execute(self, sql, database="postgres"):
        import psycopg

        with psycopg.connect(self.url(database), autocommit=True) as connection:
            cursor = connection.execute(sql)
            return cursor.fetchall() if cursor.description else None

    def new_database(self):
        name = f"test_{uuid.uuid4().hex}"
        self.execute(f"CREATE DATABASE {name}")
        return name

    def stop(self):
        self.control("stop", "-m", "immediate")
        shutil.rmtree(self.folder)


class RunningPostgres(Postgres):
    """A server on loopback that was started for the tests, as `.ci/windows` does for those on Windows."""

    def __init__(self):
        self._url = os.environ.get("SAGADSL_TEST_POSTGRES")
        if not self._url:
            reason = "SAGADSL_TEST_POSTGRES names no server, as in postgresql://user:password@127.0.0.1:5432"
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)
        self.port = urlsplit(self._url).port

    def url(self, database):
        return f"{self._url}/{database}"

    def stop(self):
        """That is for whoever started it."""


class PgBouncer(Unprivileged):
    """In transaction mode, with so few server connections that clients keep changing them."""

    def __init__(self, postgres):
        executable = program("pgbouncer")
        super().__init__()
        (self.folder / "users").write_text(f'"saga" "{PASSWORD}"\n')
        (self.folder / "bouncer.ini").write_text(
            f"[databases]\n* = host=127.0.0.1 port={postgres.port}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {self.port}\nunix_socket_dir =\n"
            "auth_type = md5\nauth_file = users\npool_mode = transaction\ndefault_pool_size = 3\n"
            "server_round_robin = 1\nmax_client_conn = 500\n"
        )
        self._process = subprocess.Popen([executable, "-q", "bouncer.ini"], **self.as_user)
        eventually(lambda: listens(self.port))

    def stop(self):
        self._process.kill()
        self._process.wait()
        shutil.rmtree(self.folder)
