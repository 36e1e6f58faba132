import logging

import pytest

from sagadsl.engine.live import hand_off
from sagadsl.store import group
from tests.sweep.simulation import Place


@pytest.fixture(autouse=True)
def hurried(monkeypatch):
    """Thousands of cases can neither wait for a store to come back nor keep their warnings."""
    monkeypatch.setattr(group, "RETRY_PAUSE", 0)
    monkeypatch.setattr(hand_off, "RETRY_PAUSE", 0.001)
    monkeypatch.setattr(logging.getLogger("sagadsl"), "disabled", True)


@pytest.fixture
def open_place():
    places = []

    def open_place(location):
        places.append(Place(location))
        return places[-1]

    yield open_place
    for place in places:
        place.onlooker.close()


@pytest.fixture
def place(open_place, sqlite_store):
    return open_place(sqlite_store)
