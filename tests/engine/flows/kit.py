"""A saga whose flow each test supplies, and a ledger of what its steps did."""

import threading
from dataclasses import dataclass

import pytest

from sagadsl import Backoff, Rejected, Saga, current, flow, ops, recover, saga, step
from sagadsl.testing.sandbox import isolated

QUICK = Backoff(base=0.001)


class World:
    def __init__(self):
        self.ledger = []
        self.keys = []
        self.faults = {}  # what each name's next attempts raise
        self.body = None  # the flow's code; a test "deploys" by assigning another
        self.gates = {}

    def act(self, name):
        self.keys.append(current().key)
        if name in self.gates:
            self.gates[name]()
        if self.faults.get(name):
            raise self.faults[name].pop(0)
        self.ledger.append(name)
        return name.upper()

    def meet(self, *names):
        """These steps return only once all are in flight."""
        line = threading.Barrier(len(names), timeout=20)
        self.gates |= dict.fromkeys(names, line.wait)


world = World()


@pytest.fixture(autouse=True)
def fresh_world():
    world.__init__()


@pytest.fixture
def no_waiting():
    with isolated():
        yield


class Steps(Saga):
    @step(rejects=LookupError)
    def do(self, name, extra=None):
        return world.act(name)

    @do.compensate(tolerant=True, max_attempts=2, backoff=QUICK)
    def undo(self, name, result=None):
        world.act(f"-{name}")

    @step(effect=False)
    def look(self, name):
        return world.act(name)

    @step(pivot=True)
    def ship(self):
        return world.act("ship")

    @step
    def tell(self, name):
        return world.act(name)


@saga(max_compensation_attempts=2, backoff=QUICK)
@dataclass
class Job(Steps):
    size: int = 1

    @flow
    def main(self):
        return world.body(self)


@saga(max_compensation_attempts=2, backoff=QUICK)
@dataclass
class AsyncJob(Steps):
    @step(rejects=LookupError)
    async def do_async(self, name):
        return world.act(name)

    @do_async.compensate(tolerant=True)
    async def undo_async(self, name, result=None):
        world.act(f"-{name}")

    @flow
    async def main(self):
        return await world.body(self)


def deploy(body):
    world.body = body
    return body


def work():
    """Do what is due, as a worker would, and return the job's record."""
    recover()
    return ops.get("job")


def refuse():
    raise Rejected("refused")
