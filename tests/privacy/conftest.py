import pytest

import sagadsl
from tests.cli.conftest import cli, spawn  # noqa: F401
from tests.privacy import app
from tests.support.scripts import scripts  # noqa: F401


@pytest.fixture(autouse=True)
def fresh_app(monkeypatch):
    monkeypatch.delenv("SAGADSL_KEYS", raising=False)
    app.undone.clear()
    app.faults.clear()


@pytest.fixture
def keyed():
    sagadsl.configure(keys=[app.OLD])
