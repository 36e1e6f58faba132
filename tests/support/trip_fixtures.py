from dataclasses import replace
from functools import partial

import pytest

from sagadsl.core.concurrency.runtime import Awaiting, Blocking
from sagadsl.engine.configuration import settings
from tests.support.trips import Ledger


@pytest.fixture
def ledger():
    ledger = Ledger()
    yield ledger
    assert ledger.objections == []


@pytest.fixture
def new_trip(ledger, mode):
    return partial(ledger.trip, mode.is_async)


@pytest.fixture
def async_trip(ledger):
    return partial(ledger.trip, True)


@pytest.fixture
def book(mode):
    """Call these steps, one after the other."""

    async def book(*steps):
        for step in steps:
            await mode.result(step())

    return book


@pytest.fixture(autouse=True)
def waits(sqlite_store, request):
    """The waits that backoff asks for. They are skipped, unless the test also takes `real_waits`."""
    asked = []

    class Hurried:
        def delay(self, backoff, n):
            asked.append(backoff.delay(n))
            return asked[-1] if "real_waits" in request.fixturenames else 0.0

    class HurriedBlocking(Hurried, Blocking):
        pass

    class HurriedAwaiting(Hurried, Awaiting):
        pass

    with settings.using(replace(settings.active(), blocking=HurriedBlocking(), awaiting=HurriedAwaiting())):
        yield asked


@pytest.fixture
def real_waits():
    pass
