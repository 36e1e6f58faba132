import compileall
import gc
import inspect
import os
import signal
import sys

import pytest
from hypothesis import settings as hypothesis_settings
from hypothesis.internal.conjecture import providers

import sagadsl
from sagadsl.engine.configuration import settings
from sagadsl.store.location import close_stores
from tests.support import servers, systems
from tests.support.modes import Mode
from tests.support.temporal import DevServer

hypothesis_settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
hypothesis_settings.load_profile("seeded")
# Hypothesis also draws the literals of whichever of our modules are imported. Its examples would then depend
# on the tests that had run before, whatever the seed. It has no setting for this.
providers._get_local_constants = providers.Constants


def pytest_configure(config):
    if not (config.option.file_or_dir or config.option.markexpr or config.option.keyword):
        config.option.markexpr = "not slow"
    # A shell starts a background job with Ctrl-C ignored, and the tests' processes would inherit that.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # Without cached bytecode, each of the hundreds of processes that the tests start compiles all it imports.
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    sys.dont_write_bytecode = False
    for folder in ("sagadsl", "examples"):  # for the processes that run with -B
        compileall.compile_dir(servers.ROOT / folder, quiet=2)


def pytest_ignore_collect(collection_path):
    if not systems.WINDOWS:
        return collection_path.name.startswith("test_windows") or None
    chosen = [servers.ROOT / path for path in systems.FOR_WINDOWS]
    is_wanted = any(
        path.is_relative_to(collection_path) or collection_path.is_relative_to(path) for path in chosen
    )
    return not is_wanted or None


def pytest_collection_finish():
    gc.freeze()  # or every full collection, here and in forked children, walks all the imported packages


@pytest.hookimpl(tryfirst=True)
def pytest_pyfunc_call(pyfuncitem):
    if not inspect.iscoroutinefunction(pyfuncitem.obj):
        return None
    arguments = {name: pyfuncitem.funcargs[name] for name in inspect.signature(pyfuncitem.obj).parameters}
    pyfuncitem.funcargs.get("mode", Mode(is_async=True)).drive(pyfuncitem.obj(**arguments))
    return True


@pytest.fixture(params=["blocking", "async"])
def mode(request):
    return Mode(request.param == "async")


@pytest.fixture(autouse=True)
def sqlite_store(tmp_path, monkeypatch):
    """Every test starts with default settings and a SQLite store of its own, also for its subprocesses."""
    path = str(tmp_path / "store.db")
    monkeypatch.setenv("SAGADSL_STORE", path)
    with settings.using(settings.Settings()):
        yield path
    close_stores()


@pytest.fixture(scope="session")
def postgres():
    server = servers.RunningPostgres() if systems.WINDOWS else servers.Postgres()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def pgbouncer(postgres):
    server = servers.PgBouncer(postgres)
    yield server
    server.stop()


@pytest.fixture(scope="session")
def dev_server():
    server = DevServer()
    yield server
    server.stop()


@pytest.fixture(scope="session")
def shared_database(postgres):
    return postgres.new_database()


def _use_store(request, monkeypatch):
    location = request.getfixturevalue("sqlite_store")
    if request.param != "sqlite":
        database = request.getfixturevalue("shared_database")
        request.getfixturevalue("postgres").execute("DROP SCHEMA IF EXISTS sagadsl CASCADE", database)
        location = request.getfixturevalue(request.param).url(database)
        monkeypatch.setenv("SAGADSL_STORE", location)
    sagadsl.configure(store=location)
    return location


@pytest.fixture(params=["sqlite", pytest.param("postgres", marks=pytest.mark.slow)])
def store(request, monkeypatch):
    """The location of an empty store of each kind, configured and in SAGADSL_STORE."""
    return _use_store(request, monkeypatch)


@pytest.fixture(
    params=["sqlite", "postgres", pytest.param("pgbouncer", marks=[pytest.mark.slow, systems.posix_only])]
)
def every_store(request, monkeypatch):
    """Like `store`, and through PgBouncer too."""
    return _use_store(request, monkeypatch)
