"""Undo requests, repeats and backoffs where they meet hand-offs, pauses, savepoints and threads."""

import asyncio
import threading
from contextlib import suppress
from dataclasses import dataclass

import pytest

from sagadsl import (
    Backoff,
    Cancelled,
    DuplicateTransaction,
    Rejected,
    UsageError,
    flow,
    ops,
    recover,
    saga,
    step,
)
from sagadsl.core.concurrency.runtime import Blocking
from sagadsl.core.history import History
from sagadsl.engine.live.patience import RecoveryPatience
from tests.engine.flows.kit import Job, deploy, refuse, world
from tests.engine.requests.test_step_options import Tools
from tests.engine.requests.test_undo_of_running import Hold, assert_undone, undo


@pytest.mark.parametrize("moment", ["in the attempt", "just before the hand-off"])
def test_a_worker_does_not_put_an_undo_off_for_a_steps_backoff(store, monkeypatch, moment):
    world.faults["reserve"] = [OSError()]
    if moment == "in the attempt":
        world.gates["reserve"] = undo
    else:
        postpone = RecoveryPatience.postpone
        monkeypatch.setattr(RecoveryPatience, "postpone", lambda *args: undo() or postpone(*args))
    Hold().submit("job")
    recover()
    recover()
    assert_undone("release")


def test_a_flow_that_turns_out_unfit_after_the_request_is_undone_and_pages_nobody(store):
    deploy(lambda job: (job.do("a"), undo(), 1 / 0))
    Job().submit("job")
    assert not recover().skipped
    recover()
    assert_undone("a", "-a")


def test_giving_way_loses_no_step_that_ends_on_another_thread_meanwhile(monkeypatch):
    """The slow step is let go while the history is being worked out afresh, or else afterwards."""
    started, may_end, ended = threading.Event(), threading.Event(), threading.Event()
    of, record = History.of.__func__, History.record

    def slowly(cls, past):
        fresh = of(cls, past)
        may_end.set()
        assert ended.wait(20)
        return fresh

    def record_and_tell(history, kind, index=None, *args, **kwargs):
        record(history, kind, index, *args, **kwargs)
        if (kind, index) == ("returned", 0):
            ended.set()

    world.gates["book 1"] = lambda: (started.set(), may_end.wait(20))
    with pytest.raises(Cancelled), (tools := Tools()).transaction("job") as tx:
        (slow := threading.Thread(target=tx.bind(tools.book), args=(1,))).start()
        assert started.wait(20)
        undo()
        with monkeypatch.context() as patch, suppress(Cancelled):
            patch.setattr(History, "of", classmethod(slowly))
            patch.setattr(History, "record", record_and_tell)
            tools.book(2)
        may_end.set()
        slow.join()
    assert_undone("book 1", "cancel 1")


def test_a_repeat_that_joins_a_transaction_around_it_is_refused_and_does_not_hang():
    def repeat():
        with pytest.raises(DuplicateTransaction, match="inside"):
            Job().run("job", on_duplicate="join", independent=True, timeout=5)

    world.gates["a"] = repeat
    deploy(lambda job: job.do("a"))
    assert Job().run("job").status == "completed"


def test_a_call_in_doubt_keeps_its_key_across_a_pause(store):
    world.faults["book 1"] = [TimeoutError()]
    with (tools := Tools()).transaction("job") as tx:
        with suppress(TimeoutError):
            tools.book(1)
        tx.pause("1h")
    with saga.resume("job") as tx:
        tx.saga.book(1)
    assert (len(world.keys), len(set(world.keys)), list(ops.get("job").attention)) == (2, 1, [])


@step(once_per="call_id")
def mail(call_id, to=None):
    return world.act("mail")


def test_a_call_that_could_not_be_undone_still_answers_after_a_pause():
    with saga.transaction("job") as tx:
        with suppress(Rejected), saga.transaction():
            mail(1)
            refuse()
        tx.pause("1h")
    with saga.resume("job"):
        mail(1)
    assert world.ledger == ["mail"]


def test_the_key_of_a_call_in_doubt_never_carries_other_arguments():
    world.faults["book 1"] = [TimeoutError(), Rejected()]
    with (tools := Tools()).transaction():
        for error in TimeoutError, Rejected:
            with pytest.raises(error):
                tools.book(1)
        with pytest.raises(UsageError, match="'hotel'"):
            tools.book(1, "palace")


@step(once_per="call_id")
def rent(call_id, car):
    return world.act("rent")


@rent.compensate(tolerant=True)
def give_back(call_id):
    world.act("give back")


def test_nor_does_it_past_a_pivot_where_a_tolerant_compensation_cannot_run():
    world.faults["rent"] = [TimeoutError()]
    with (job := Job()).transaction():
        job.ship()
        with suppress(TimeoutError):
            rent(1, "small")
        with pytest.raises(UsageError, match="'car'"):
            rent(1, "large")
        rent(1, "small")
    assert (world.ledger, len(set(world.keys))) == (["ship", "rent"], 2)


@dataclass(eq=False, repr=False)
class Address:
    text: str


def test_objects_that_are_stored_alike_are_the_same_arguments():
    with saga.transaction():
        for _ in range(2):
            mail(Address("id"), Address("home"))
        with pytest.raises(UsageError, match="'to'"):
            mail(Address("id"), Address("work"))
    assert world.ledger == ["mail"]


@step(once_per="call_id")
async def hold(call_id):
    return world.act(f"hold {call_id}")


@hold.compensate
async def let_go(call_id):
    world.act(f"let go {call_id}")


@pytest.mark.parametrize("fails", [True, False])
async def test_a_repeat_does_not_rely_on_a_call_that_a_savepoint_beside_it_may_undo(fails):
    is_held, has_asked = asyncio.Event(), asyncio.Event()

    async def first():
        with suppress(Rejected):
            async with saga.transaction():
                await hold(1)
                is_held.set()
                await has_asked.wait()
                await hold(1)
                if fails:
                    refuse()

    async def repeat():
        await is_held.wait()
        has_asked.set()
        return await hold(1)

    async with saga.transaction():
        assert await asyncio.gather(first(), repeat()) == [None, "HOLD 1"]
    assert world.ledger == (["hold 1", "let go 1", "hold 1"] if fails else ["hold 1"])


async def test_savepoints_that_would_wait_for_each_others_calls_are_refused():
    line = asyncio.Barrier(2)

    async def both(own, other):
        async with saga.transaction():
            await hold(own)
            await line.wait()
            await hold(other)

    async with saga.transaction():
        errors = await asyncio.gather(both(1, 2), both(2, 1), return_exceptions=True)
    assert isinstance(errors[0] or errors[1], UsageError)


@saga(backoff=lambda error: 42)
class Throttled:
    @step(max_attempts=2)
    def charge(self):
        world.act("charge")

    @flow
    def main(self):
        with self.transaction():
            self.charge()


@step(max_attempts=2)
def notify():
    world.act("notify")


def test_a_sagas_backoff_function_reaches_its_savepoints_and_the_steps_that_join_it(monkeypatch):
    waits = []
    monkeypatch.setattr(Blocking, "delay", lambda runtime, backoff, n: waits.append(backoff.delay(n)) or 0)
    world.faults = {"charge": [OSError()], "notify": [OSError()]}
    with saga.transaction(backoff=Backoff(7)), (order := Throttled()).transaction():
        order.charge()
        notify()
    world.faults = {"charge": [OSError()]}
    Throttled().submit()
    recover()
    assert waits == [42] * 3
