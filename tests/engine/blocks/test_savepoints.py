"""A transaction inside another."""

import asyncio

import pytest

from sagadsl import CompensationExhausted, Status, UsageError, ops, saga
from tests.support.trips import TOLERANT, Boom, Crashed, SoldOut, crash


@pytest.mark.parametrize("durable", [True, False])
async def test_a_failed_savepoint_undoes_its_own_steps_only(mode, new_trip, ledger, book, durable):
    trip = new_trip()
    async with mode.block(trip.transaction(durable=durable)) as tx:
        await book(trip.flight)
        with pytest.raises(Boom):
            async with mode.block(trip.transaction()) as inner:
                await book(trip.hotel, trip.car)
                raise Boom("no view")
        assert (ledger.undos, inner.status, tx.status) == (["car", "hotel"], "compensated", "running")
        await book(trip.hotel)
    assert (tx.status, ledger.standing) == (Status.COMPLETED, ["flight", "hotel"])
    assert [result.step_name for result in inner.compensation.per_step] == ["car", "hotel"]
    assert inner.id == tx.id and tx.compensation is None
    assert "no view" in ledger.seen["undo car"][0].reason


async def test_a_successful_savepoint_hands_its_steps_outwards(mode, new_trip, ledger, book):
    trip = new_trip()
    async with mode.block(trip.transaction()) as tx:
        await book(trip.flight)
        async with mode.block(saga.transaction()) as middle:
            async with mode.block(saga.transaction()):
                await book(trip.hotel)
            await book(trip.car)
            middle.abort("no")
        assert ledger.undos == ["car", "hotel"]
        async with mode.block(saga.transaction()):
            await book(trip.car)
        tx.abort("no")
    assert (ledger.undos, ledger.standing) == (["car", "hotel", "car", "flight"], [])
    assert len(ops.find()) == 1


async def test_an_uncaught_failure_undoes_everything_once(mode, new_trip, ledger, book):
    trip = new_trip()
    ledger.before("car", error := SoldOut())
    with pytest.raises(SoldOut) as raised:
        async with mode.block(trip.transaction()):
            await book(trip.flight)
            async with mode.block(trip.transaction()):
                await book(trip.hotel, trip.car)
    assert raised.value is error and len(error.__notes__) == 1
    assert ledger.undos == ["hotel", "flight"]


async def test_aborting_the_outer_transaction_leaves_every_block(mode, new_trip, ledger, book):
    trip = new_trip()
    async with mode.block(trip.transaction()) as tx:
        await book(trip.flight)
        async with mode.block(saga.transaction()):
            await book(trip.hotel)
            tx.abort("too dear")
        pytest.fail("the outer block went on")
    assert (tx.status, ledger.undos) == (Status.COMPENSATED, ["hotel", "flight"])
    assert all("too dear" in ledger.seen[call][0].reason for call in ("undo hotel", "undo flight"))


async def test_a_savepoints_abort_reason_reaches_its_compensations_as_given(mode, new_trip, ledger, book):
    async with mode.block(saga.transaction()), mode.block(saga.transaction()) as inner:
        await book(new_trip().hotel)
        inner.abort("too dear")
    assert ledger.seen["undo hotel"][0].reason == "too dear"


async def test_run_inside_a_block_is_a_savepoint(mode, new_trip, ledger):
    trip = new_trip()
    ledger.before("car", SoldOut())
    async with mode.block(saga.transaction()) as tx:
        with pytest.raises(SoldOut):
            await mode.run(trip)
        assert ledger.standing == []
        await mode.run(trip)
        tx.abort("no")
    assert (ledger.undos, ledger.standing) == (["hotel", "flight", "car", "hotel", "flight"], [])


@pytest.mark.parametrize("options", [{"id": "inner"}, {"store": "other.db"}, {"durable": False}])
async def test_a_savepoint_refuses_the_options_of_a_whole_transaction(mode, new_trip, ledger, options):
    async with mode.block(saga.transaction()) as tx:
        with pytest.raises(UsageError, match=f"{next(iter(options))}=.*independent=True"):
            await mode.run(new_trip(), **options)
    assert (tx.status, ledger.calls) == (Status.COMPLETED, [])


async def test_a_saga_that_insists_on_a_store_does_not_nest_in_a_transaction_without(mode, new_trip, ledger):
    with pytest.raises(UsageError, match="durable"):
        async with mode.block(saga.transaction(durable=False)):
            await mode.run(new_trip({"durable": True}))
    assert ledger.calls == []


async def test_an_independent_transaction_keeps_its_own_outcome(mode, new_trip, ledger, book):
    trip = new_trip()
    async with mode.block(trip.transaction(id="outer")) as tx:
        await book(trip.flight)
        async with mode.block(trip.transaction(id="audit", independent=True)):
            await book(trip.hotel)
        await book(trip.car)
        tx.abort("no")
    assert (ledger.undos, ledger.standing) == (["car", "flight"], ["hotel"])
    assert ops.get("audit").status is Status.COMPLETED


async def test_a_savepoint_that_cannot_be_undone_stops_the_whole_transaction(mode, new_trip, ledger, book):
    trip = new_trip()
    ledger.before("undo hotel", Boom(), times=2)
    with pytest.raises(CompensationExhausted):
        async with mode.block(trip.transaction(id="t")):
            await book(trip.flight)
            with pytest.raises(CompensationExhausted):
                async with mode.block(saga.transaction(max_compensation_attempts=2)) as inner:
                    await book(trip.hotel)
                    inner.abort("no")
    assert (ledger.undos, ledger.standing) == (["hotel"] * 2, ["flight", "hotel"])
    assert inner.status is ops.get("t").status is Status.COMPENSATION_FAILED
    ops.retry("t", reason="the hotel is back")
    await mode.recover()
    assert ledger.standing == []


async def test_recovery_does_not_undo_a_savepoint_twice(mode, new_trip, ledger, book):
    trip = new_trip()
    with pytest.raises(Crashed):
        async with mode.block(trip.transaction()):
            await book(trip.flight)
            async with mode.block(saga.transaction()) as inner:
                await book(trip.hotel)
                inner.abort("no")
            async with mode.block(saga.transaction()):
                await book(trip.car)
                crash()
    await mode.recover()
    assert (ledger.undos, ledger.standing) == (["hotel", "car", "flight"], [])


async def test_savepoints_in_tasks_fail_apart(async_trip, ledger):
    trip = async_trip()

    async def leg(step, fails):
        async with saga.transaction():
            await step()
            await trip.flight()
            if fails:
                raise Boom

    async with trip.transaction() as tx:
        legs = leg(trip.hotel, False), leg(trip.car, True), leg(trip.car, True)
        outcomes = await asyncio.gather(*legs, return_exceptions=True)
    assert [type(outcome) for outcome in outcomes] == [type(None), Boom, Boom]
    assert (tx.status, ledger.standing) == (Status.COMPLETED, ["hotel", "flight"])


async def test_a_blocking_savepoint_in_an_async_block_takes_sync_steps_only(async_trip, ledger):
    trip = async_trip(hotel={"is_async": False, "undo": TOLERANT})
    async with trip.transaction():
        await trip.flight()
        with pytest.raises(UsageError, match="async with"), saga.transaction():
            trip.hotel()
            await trip.car()
    assert ledger.calls == ["flight", "hotel", "undo hotel"]
