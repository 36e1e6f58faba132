"""Steps that wait for other transactions never keep those from being worked on."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass

import pytest

from sagadsl import Saga, StillRunning, Worker, current, flow, ops, recover, saga, step
from sagadsl.engine.requests import handle
from tests.support.trips import PATIENCE, Crashed, Gate, crash

CRASHES, LOOPS, GATE = [], [], Gate()


@pytest.fixture(autouse=True)
def soon(monkeypatch):
    monkeypatch.setattr(handle, "SPARE_LANE_AFTER", 0.01)
    LOOPS.clear()


@saga
@dataclass
class Nested(Saga):
    depth: int

    @flow
    def main(self):
        flow.sleep("1ms")
        return self.ask() if self.depth else 0

    @step
    def ask(self):
        return Nested(self.depth - 1).submit(current().key).result(PATIENCE) + 1


@saga
@dataclass
class AsyncNested(Saga):
    depth: int

    @step
    async def ask(self):
        LOOPS.append(asyncio.get_running_loop())
        if self.depth:
            await (await AsyncNested(self.depth - 1).submit_async(current().key)).result_async(PATIENCE)


@saga(resume_within="1h")
class Child(Saga):
    @step
    def create(self):
        if CRASHES:
            CRASHES.pop()
            crash()


@saga(resume_within="1h")
class Parent(Saga):
    @step
    def provision(self):
        Child().run(id=current().key, on_duplicate="join", timeout=PATIENCE)


@saga
class Slow(Saga):
    @step
    def work(self):
        GATE.block()


@saga
class Impatient(Saga):
    @step
    def ask(self):
        child = Slow().submit("child")
        while child.status == "queued":
            with suppress(StillRunning):
                child.result("50ms")


def statuses():
    return [record.status for record in ops.find()]


def test_a_step_that_has_the_only_slot_gets_the_result_of_what_it_submits():
    with Worker(concurrency=1, poll=0.01):
        assert Nested(2).submit().result(PATIENCE) == 2


async def test_an_async_worker_runs_that_on_its_own_loop():
    async with Worker(concurrency=1, poll=0.01):
        await (await AsyncNested(2).submit_async()).result_async(PATIENCE)
    assert [asyncio.get_running_loop()] * 3 == LOOPS


def test_one_pass_of_recovery_takes_it_too():
    AsyncNested(1).submit()
    recover()
    assert statuses() == ["completed"] * 2


def test_a_step_that_joins_its_child_after_a_crash_gets_it_finished():
    CRASHES.append(True)
    with suppress(Crashed):
        Parent().run(id="parent")
    assert statuses() == ["running"] * 2
    with Worker(concurrency=1, poll=0.01):
        saga.handle("parent").result(PATIENCE)
    assert statuses() == ["completed"] * 2


def test_recovery_does_not_return_while_a_spare_lane_is_in_a_step():
    parent = Impatient().submit("parent")
    with ThreadPoolExecutor(1) as thread:
        recovered = thread.submit(lambda: sorted(recover().recovered))
        parent.result(PATIENCE)
        GATE.open()
        assert recovered.result(PATIENCE) == ["child", "parent"]
