"""A saga whose calls the tests can watch and steer, and quick ways to leave it unfinished."""

import asyncio
import os
from contextlib import closing
from types import SimpleNamespace

import pytest

from sagadsl import Backoff, Saga, current, ops, saga, step
from sagadsl.core.history import History
from sagadsl.engine.configuration import settings
from sagadsl.store.journal import Journal, new_uid
from sagadsl.store.location import new_store
from tests.support.servers import eventually

WORLD = SimpleNamespace(calls=[], on={})
# A process with a short lease waits only a second for a renewal, and then fails the commit that needed it.
# After this code, it waits for a slow server. Its lease still runs out as soon.
PATIENT = """
from sagadsl.store.postgres.line import Line
execute = Line.execute
Line.execute = lambda line, sql, values, binary, patience: execute(line, sql, values, binary, 30)
"""


@pytest.fixture
def world():
    """`calls` lists what was called; `on[name]` is run inside each call of that name."""
    WORLD.calls, WORLD.on = [], {}
    return WORLD


def call(name):
    WORLD.calls.append(f"{name} {current().id}")
    WORLD.on.get(name, lambda: None)()


def fail():
    raise ConnectionError


def status(id):
    return ops.get(id).status


async def until(mode, condition, timeout=30):
    """`eventually`, without blocking the loop that an async worker runs on."""
    if mode.is_async:
        return await asyncio.to_thread(eventually, condition, timeout)
    return eventually(condition, timeout)


@saga(backoff=Backoff(base=0))
class Order(Saga):
    @step
    def reserve(self):
        call("reserve")
        return "receipt"

    @reserve.compensate
    def release(self, receipt):
        assert receipt == "receipt"
        call("release")

    @step
    def ship(self):
        call("ship")


def copies(store, stored, ids, reference=None):
    """Write the stored transaction again under each id, as owned by `store`."""
    past = []
    for kind, index, direction, facts, value in stored.replay().events:
        if reference and "saga" in facts:
            facts = facts | {"saga": [reference]}
        past.append((kind, index, direction, facts, value))
    for start in range(0, len(ids), 500):
        writes = []
        for id in ids[start : start + 500]:
            journal = Journal(store, new_uid(), id, reference or stored.header.saga, History())
            journal.events.extend(past)
            writes.append(journal.next_write())
        assert not store.apply(writes, True)


def orphans(count, cls=Order, prefix="o", reference=None):
    """Leave transactions whose owner died after `reserve`, as those of the saga `reference` if given."""
    location = settings.active().store or os.environ["SAGADSL_STORE"]
    ids = [f"{prefix}{number:05}" for number in range(count)]
    order = cls()
    with closing(new_store(location)) as owner, order.transaction(store=owner) as model:
        order.reserve()
        copies(owner, owner.load(model.id), ids, reference)
    WORLD.calls.remove(f"reserve {model.id}")
    return ids
