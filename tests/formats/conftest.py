import os
import shutil
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing
from pathlib import Path

import pytest

import sagadsl
from tests.cli.conftest import cli, spawn  # noqa: F401
from tests.engine.configuration.machine import machine  # noqa: F401
from tests.formats.dumps import pg_dump
from tests.formats.v1 import app
from tests.support.servers import ROOT

V1 = Path(__file__).with_name("v1")
RELEASE = "ea94317"  # the commit of 0.1.0


class Sqlite:
    is_postgres = False

    def __init__(self, path):
        self.location = str(path)

    def restore(self):
        shutil.copyfile(V1 / "store.db", self.location)

    def execute(self, script):
        with closing(sqlite3.connect(self.location)) as connection:
            connection.executescript(script)

    def dump(self):
        with closing(sqlite3.connect(self.location)) as connection:
            assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
            return [*connection.execute("PRAGMA user_version"), *connection.iterdump()]


class Database:
    is_postgres = True

    def __init__(self, postgres, way_in=None, name=None):
        self.server, self.name = postgres, name or postgres.new_database()
        self.location = (way_in or postgres).url(self.name)

    def restore(self):
        self.server.execute((V1 / "store.sql").read_text().encode(), self.name)

    def execute(self, script):
        self.server.execute(f"SET search_path = sagadsl; {script}", self.name)

    def dump(self):
        return pg_dump(self.server.url(self.name), "--exclude-table-data=*.saga_leases")


def use(place, monkeypatch):
    app.requests.clear()
    monkeypatch.setenv("SAGADSL_STORE", place.location)
    sagadsl.configure(store=place.location)
    return place


@pytest.fixture(
    params=["sqlite", *(pytest.param(kind, marks=pytest.mark.slow) for kind in ("postgres", "pgbouncer"))]
)
def place(request, sqlite_store, monkeypatch):
    """A file or a new database that holds no store yet, configured and in SAGADSL_STORE."""
    if request.param == "sqlite":
        return use(Sqlite(sqlite_store), monkeypatch)
    postgres = request.getfixturevalue("postgres")
    return use(Database(postgres, request.getfixturevalue(request.param)), monkeypatch)


@pytest.fixture
def frozen(place):
    """The configured store is a copy of the frozen one of format 1."""
    place.restore()
    return place


@pytest.fixture
def frozen_database(postgres, monkeypatch):
    database = use(Database(postgres), monkeypatch)
    database.restore()
    return database


@pytest.fixture(scope="session")
def release_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE, "sagadsl", "tests"], cwd=ROOT, capture_output=True)
    if archive.returncode:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop(f"release 0.1.0 (commit {RELEASE}) is not in this checkout's history: fetch all of it")
    subprocess.run(["tar", "-x"], cwd=folder, input=archive.stdout, check=True)
    return folder


class Release:
    """Runs code under release 0.1.0, with the frozen stores' application imported."""

    def __init__(self, folder):
        self.folder = folder
        self.started = []

    def start(self, code):
        preamble = (
            "import os, sys, sagadsl; from sagadsl import *; from tests.formats.v1 import app, write\n"
            f"assert sagadsl.__file__.startswith({str(self.folder)!r})\n"
        )
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        command = [sys.executable, "-u", "-c", preamble + textwrap.dedent(code)]
        self.started.append(subprocess.Popen(command, cwd=self.folder, text=True, **pipes))
        return self.started[-1]

    def run(self, code):
        process = self.start(code)
        printed, _ = process.communicate()
        assert process.returncode == 0
        return printed


@pytest.fixture
def release(release_folder):
    made = Release(release_folder)
    yield made
    for process in made.started:
        with process:
            process.kill()
