import pytest

from tests.engine.workers.shop import world  # noqa: F401
from tests.store.conftest import connect, database, proxy  # noqa: F401
from tests.support.scripts import scripts  # noqa: F401


@pytest.fixture(autouse=True)
def short_naps(monkeypatch):
    """Most of these tests' time would go to a worker's idle sleeps."""
    monkeypatch.setattr("sagadsl.engine.workers.worker.NAP", 0.02)
    monkeypatch.setattr("sagadsl.engine.workers.worker.SURVEY", 0.2)
