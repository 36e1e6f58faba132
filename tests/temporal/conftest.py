import pytest

import sagadsl
from tests.support.modes import Mode
from tests.temporal.engines import InTurns, OnTemporal, OwnEngine, OwnWorker

SLOW = pytest.mark.slow


@pytest.fixture
def on_temporal(dev_server):
    return OnTemporal(dev_server.address)


@pytest.fixture
def in_turns(dev_server):
    return InTurns(dev_server.address)


def _engine(request, own):
    if request.param == "postgres":
        postgres, database = map(request.getfixturevalue, ("postgres", "shared_database"))
        postgres.execute("DROP SCHEMA IF EXISTS sagadsl CASCADE", database)
        sagadsl.configure(store=postgres.url(database))
    return own() if request.param in ("sqlite", "postgres") else request.getfixturevalue(request.param)


_ELSEWHERE = [pytest.param("postgres", marks=SLOW), pytest.param("in_turns", marks=SLOW)]


@pytest.fixture(params=["sqlite", "on_temporal", *_ELSEWHERE])
def engine(request):
    """Each store, and Temporal in both of its ways."""
    return _engine(request, OwnEngine)


@pytest.fixture(params=["sqlite", *_ELSEWHERE])
def flow_engine(request):
    return _engine(request, OwnWorker)


@pytest.fixture(params=["sync", "async"])
def kind(request):
    """A decorator that makes a step or a handler sync or async."""
    return Mode(request.param == "async").function
