"""A generator that is abandoned inside a block, whose context its consumer shares."""

import asyncio
import contextlib
import contextvars

import pytest

from sagadsl import NoTransaction, Status, ops, saga, step
from sagadsl.engine.configuration import settings
from tests.support.servers import eventually
from tests.support.trips import PATIENCE, Gate


async def stream(trip, **options):
    async with trip.transaction(**options):
        yield await trip.flight()


def close_as_the_loop_does(generator):
    return asyncio.ensure_future(generator.aclose())


async def test_the_consumer_can_open_transactions_afterwards(async_trip, ledger):
    await anext(bookings := stream(async_trip(), id="t"))
    await close_as_the_loop_does(bookings)
    assert (ops.get("t").status, ledger.standing) == (Status.COMPENSATED, [])
    with pytest.raises(NoTransaction):
        await async_trip().hotel()
    assert (await async_trip().run_async("next")).status is Status.COMPLETED


async def test_a_task_that_outlives_the_generators_transaction_is_still_refused(async_trip, ledger):
    async def late():
        await closing
        await async_trip().run_async()

    await anext(bookings := stream(async_trip()))
    task, closing = asyncio.create_task(late()), close_as_the_loop_does(bookings)
    with pytest.raises(NoTransaction):
        await task
    assert ledger.calls == ["flight", "undo flight"]


async def test_a_transaction_that_joined_before_the_close_is_told_that_it_fails(async_trip, ledger):
    trip = async_trip()
    await anext(bookings := stream(trip))
    with pytest.raises(NoTransaction, match="aclosing"):
        async with saga.transaction():
            await trip.hotel()
            closing = close_as_the_loop_does(bookings)
            await asyncio.sleep(0)
    await closing
    assert ledger.standing == []


async def test_a_block_does_not_wait_for_a_savepoint_that_its_own_task_left_open(async_trip, ledger):
    trip, undo = async_trip(), Gate()
    bookings = stream(trip)

    async def travel():
        async with trip.transaction():
            await trip.hotel()
            await anext(bookings)

    ledger.before("undo flight", undo.hold)
    task = asyncio.create_task(travel())
    await undo.arrival()
    await close_as_the_loop_does(bookings)  # in the middle of the rollback, which it must not repeat
    undo.open()
    with pytest.raises(NoTransaction, match="aclosing"):
        await asyncio.wait_for(task, PATIENCE)
    assert (ledger.undos, ledger.standing) == (["flight", "hotel"], [])


async def test_a_block_does_not_complete_when_its_step_was_undone_with_the_generators(async_trip, ledger):
    trip = async_trip()
    with pytest.raises(NoTransaction, match="aclosing"):
        async with trip.transaction() as tx:
            await trip.car()
            await anext(bookings := stream(trip))
            await trip.hotel()
            await close_as_the_loop_does(bookings)
    assert (tx.status, ledger.standing) == (Status.COMPENSATED, [])


async def test_a_savepoint_that_is_closed_in_time_leaves_the_block_to_go_on(async_trip, ledger):
    trip = async_trip()
    async with trip.transaction() as tx:
        async with contextlib.aclosing(stream(trip)) as bookings:
            await anext(bookings)
        await trip.hotel()
    assert (tx.status, ledger.standing) == (Status.COMPLETED, ["hotel"])


def test_one_that_is_collected_in_the_middle_of_a_write_is_undone_beside_it(monkeypatch):
    undone = []

    @step
    def reserve(): ...

    @reserve.compensate
    def release():
        undone.append(True)

    def rows():
        with saga.transaction("abandoned"):
            yield reserve()

    garbage = [rows()]
    contextvars.copy_context().run(next, garbage[0])
    store = settings.active().open_store()
    monkeypatch.setattr(store, "apply", lambda *args, apply=store.apply: (garbage.clear(), apply(*args))[1])
    with saga.transaction("other"):
        reserve()
    eventually(lambda: ops.get("abandoned").status is Status.COMPENSATED)
    assert (ops.get("other").status, undone) == (Status.COMPLETED, [True])
