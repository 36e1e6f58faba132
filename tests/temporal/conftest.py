import pytest

from tests.support.modes import Mode
from tests.temporal.engines import OnTemporal, OwnEngine


@pytest.fixture
def on_temporal(dev_server):
    return OnTemporal(dev_server.address)


@pytest.fixture(params=["own", "temporal"])
def engine(request):
    return OwnEngine() if request.param == "own" else request.getfixturevalue("on_temporal")


@pytest.fixture(params=["sync", "async"])
def kind(request):
    """A decorator that makes a step or a handler sync or async."""
    return Mode(request.param == "async").function
