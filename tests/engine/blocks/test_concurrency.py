"""Steps that run at the same time, in tasks and threads."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sagadsl import (
    Backoff,
    CompensationExhausted,
    NoTransaction,
    SagaError,
    Status,
    ops,
    register_type,
    saga,
    step,
)
from tests.support.servers import eventually
from tests.support.trips import PATIENCE, TOLERANT, Boom, Gate, SoldOut, hang, is_waiting, until


def open_soon(gate):
    """Open the gate once the running task has gone on to wait at the block's end."""
    asyncio.get_running_loop().call_later(0.01, gate.open)


async def test_under_gather_a_slow_step_is_waited_for_and_then_undone(async_trip, ledger):
    trip, slow = async_trip(), Gate()
    ledger.before("hotel", slow.hold)
    ledger.before("car", slow.arrival)
    ledger.after("car", Boom())
    with pytest.raises(Boom):
        async with trip.transaction() as tx:
            await trip.flight()
            try:
                await asyncio.gather(trip.hotel(), trip.car())
            finally:
                open_soon(slow)
    assert (ledger.undos, ledger.standing, tx.in_doubt) == (["hotel", "flight"], ["car"], ["car"])
    assert ledger.seen["undo hotel"][0].result == "hotel booking"


async def test_concurrent_steps_are_undone_one_at_a_time_in_reverse_order_of_starting(async_trip, ledger):
    trip, slow = async_trip(), Gate()
    ledger.before("flight", slow.hold)
    ledger.after("car", slow.open)
    for name in ("flight", "hotel", "car"):
        ledger.after(f"undo {name}", lambda: asyncio.sleep(0.002, ledger.calls.append("done")))
    async with trip.transaction() as tx:
        await asyncio.gather(trip.flight(), trip.hotel(), trip.car())
        assert ledger.standing[-1] == "flight"
        tx.abort("no")
    assert ledger.calls[3:] == ["undo car", "done", "undo hotel", "done", "undo flight", "done"]


@pytest.mark.parametrize(("undo", "doubts"), [(TOLERANT, []), ({}, ["hotel"])])
async def test_a_step_that_its_task_group_cancels_has_an_unknown_outcome(async_trip, ledger, undo, doubts):
    trip, slow = async_trip(hotel={"undo": undo}), Gate()
    ledger.after("hotel", slow.hold)

    async def car():
        await slow.arrival()
        raise SoldOut

    with pytest.raises(ExceptionGroup) as raised:
        async with trip.transaction() as tx, asyncio.TaskGroup() as group:
            await trip.flight()
            group.create_task(trip.hotel())
            group.create_task(car())
    assert raised.group_contains(SoldOut)
    assert ledger.standing == tx.in_doubt == doubts


@pytest.mark.parametrize("where", ["child", "body"])
async def test_abort_passes_through_a_task_group(async_trip, ledger, where):
    trip = async_trip()

    async def give_up():
        tx.abort("no")

    async with trip.transaction() as tx, asyncio.TaskGroup() as group:
        await trip.flight()
        group.create_task(hang())
        await (group.create_task(give_up()) if where == "child" else give_up())
    assert (tx.status, ledger.standing) == (Status.COMPENSATED, [])


@pytest.mark.parametrize("error", [None, SoldOut(), Boom()], ids=["returns", "is rejected", "fails"])
@pytest.mark.parametrize("nested", [False, True], ids=["step", "savepoint"])
async def test_the_blocks_end_waits_for_work_in_flight_and_shares_its_fate(async_trip, ledger, error, nested):
    trip, slow = async_trip(hotel={"undo": TOLERANT}), Gate()

    async def hotel_answers():
        await slow.hold()
        if error:
            raise error

    async def straggler():
        if not nested:
            await trip.hotel()
        else:
            async with saga.transaction():
                await trip.hotel()
                await trip.car()

    async def travel():
        async with trip.transaction(id="t"):
            await trip.flight()
            tasks.append(asyncio.create_task(straggler()))
            await slow.arrival()
            open_soon(slow)

    tasks = []
    ledger.before("hotel", hotel_answers)
    [outcome] = await asyncio.gather(travel(), return_exceptions=True)
    await asyncio.gather(*tasks, return_exceptions=True)
    assert outcome is error
    assert ledger.standing == ([] if error else ["flight", "hotel", "car"][: 2 + nested])
    assert ops.get("t").status is (Status.COMPENSATED if error else Status.COMPLETED)


async def test_a_straggler_that_is_cancelled_fails_the_transaction_without_cancelling_it(async_trip, ledger):
    trip, slow = async_trip(hotel={"undo": TOLERANT}), Gate()
    ledger.after("hotel", slow.hold)
    with pytest.raises(SagaError, match="interrupted"):
        async with trip.transaction():
            await trip.flight()
            task = asyncio.create_task(trip.hotel())
            await slow.arrival()
            asyncio.get_running_loop().call_soon(task.cancel)
    assert (ledger.undos, ledger.standing) == (["hotel", "flight"], [])


@pytest.mark.parametrize("aborted", [False, True])
async def test_a_step_that_comes_after_the_blocks_end_is_refused(async_trip, ledger, aborted):
    trip, late = async_trip(), Gate()

    async def latecomer():
        await late.hold()
        await trip.hotel()

    async with trip.transaction() as tx:
        await trip.flight()
        task = asyncio.create_task(latecomer())
        if aborted:
            tx.abort("no")
    late.open()
    with pytest.raises(NoTransaction, match="has ended"):
        await task
    assert "hotel" not in ledger.calls


@pytest.mark.parametrize("ending", ["success", "abort", "pause"])
async def test_a_task_that_outlives_a_transaction_may_open_one_only_after_success(async_trip, ledger, ending):
    trip, late = async_trip(), Gate()

    async def follow_up():
        await late.hold()
        return await trip.run_async()

    async with trip.transaction() as tx:
        task = asyncio.create_task(follow_up())
        if ending == "abort":
            tx.abort("no")
        elif ending == "pause":
            tx.pause("1d")
    late.open()
    if ending != "success":
        with pytest.raises(NoTransaction, match="independent=True"):
            await task
        assert ledger.calls == []
    else:
        assert (await task).id != tx.id and len(ledger.standing) == 3


async def test_nor_may_one_that_outlives_a_savepoint_which_has_failed(async_trip, ledger):
    trip, late = async_trip(), Gate()

    async def follow_up():
        await late.hold()
        return await trip.run_async()

    async with trip.transaction(), trip.transaction() as savepoint:
        task = asyncio.create_task(follow_up())
        savepoint.abort("no")
    late.open()
    with pytest.raises(NoTransaction, match="independent=True"):
        await task
    assert ledger.calls == []


async def test_a_failure_ends_the_retries_of_a_step_in_flight(async_trip, ledger, real_waits):
    trip = async_trip(
        hotel={"max_attempts": None, "backoff": Backoff(600, 600, jitter=False), "undo": TOLERANT}
    )
    ledger.after("hotel", Boom())
    ledger.before("car", lambda: until(lambda: "hotel" in ledger.standing))
    with pytest.raises(KeyError):
        async with trip.transaction():
            task = asyncio.create_task(trip.hotel())
            await trip.car()
            raise KeyError
    await asyncio.gather(task, return_exceptions=True)
    assert (ledger.calls.count("hotel"), ledger.standing) == (1, [])


def test_bind_carries_the_transaction_into_a_thread_pool(ledger):
    trip, together = ledger.trip(is_async=False), threading.Barrier(4, timeout=PATIENCE)
    ledger.before("hotel", together.wait, times=4)
    with ThreadPoolExecutor(4) as pool, trip.transaction() as tx:
        with pytest.raises(NoTransaction, match=r"tx\.bind"):
            pool.submit(trip.hotel).result()
        hotel = tx.bind(trip.hotel)
        assert list(pool.map(lambda _: hotel(), range(4))) == ["hotel booking"] * 4
        with pytest.raises(NoTransaction):
            pool.submit(trip.hotel).result()
        tx.abort("no")
    assert (ledger.undos, ledger.standing) == (["hotel"] * 4, [])
    with pytest.raises(NoTransaction, match="has ended"):
        hotel()


def test_what_is_bound_or_called_inside_a_savepoint_fails_with_it(ledger):
    trip = ledger.trip(is_async=False)
    with ThreadPoolExecutor(1) as pool, trip.transaction() as tx:
        car = tx.bind(trip.car)
        with saga.transaction() as savepoint:
            hotel = tx.bind(trip.hotel)
            pool.submit(hotel).result()
            car()
            savepoint.abort()
        with pytest.raises(NoTransaction):
            pool.submit(hotel).result()
    assert (tx.status, ledger.undos, ledger.standing) == (Status.COMPLETED, ["car", "hotel"], [])


def test_what_is_bound_inside_a_savepoint_outlasts_its_success(ledger):
    trip, between = ledger.trip(is_async=False), Gate()
    with ThreadPoolExecutor(1) as pool, trip.transaction() as tx:
        with saga.transaction():
            both = pool.submit(tx.bind(lambda: [trip.hotel(), between.block(), trip.car()]))
            between.reached.wait(PATIENCE)
        between.open()
        both.result()
        tx.abort()
    assert (ledger.undos, ledger.standing) == (["car", "hotel"], [])


def test_a_failing_block_waits_for_a_step_in_a_thread(ledger):
    trip, slow = ledger.trip(is_async=False), Gate()
    ledger.before("hotel", slow.block)
    with ThreadPoolExecutor() as pool, pytest.raises(Boom), trip.transaction() as tx:
        trip.flight()
        pool.submit(tx.bind(trip.hotel))
        slow.reached.wait(PATIENCE)
        pool.submit(
            lambda block: eventually(lambda: is_waiting(block)) and slow.open(), threading.current_thread()
        )
        raise Boom
    assert (ledger.undos, ledger.standing, tx.in_doubt) == (["hotel", "flight"], [], [])


def test_savepoints_in_threads_fail_apart(ledger):
    trip = ledger.trip(is_async=False)

    def leg(n):
        with saga.transaction() as savepoint:
            (trip.car if n % 2 else trip.hotel)()
            if n % 2:
                savepoint.abort("odd")

    with ThreadPoolExecutor(4) as pool, trip.transaction() as tx:
        list(pool.map(tx.bind(leg), range(20)))
    assert (tx.status, ledger.standing, ledger.undos) == (Status.COMPLETED, ["hotel"] * 10, ["car"] * 10)


async def test_a_step_sent_to_a_thread_is_undone_off_the_loop_too(ledger):
    trip = ledger.trip(is_async=False)
    async with trip.transaction() as tx:
        await asyncio.to_thread(trip.flight)
        await asyncio.get_running_loop().run_in_executor(None, tx.bind(trip.hotel))
        tx.abort("no")
    assert ledger.undos == ["hotel", "flight"]
    assert threading.current_thread() not in [seen.thread for [seen] in ledger.seen.values()]


def test_a_pivot_that_was_on_its_way_does_not_start_once_an_undo_has_given_up(ledger):
    trip, encoding = ledger.trip(is_async=False), Gate()

    class Parcel:
        pass

    register_type(Parcel, dump=lambda parcel: encoding.block(), load=lambda _: Parcel())

    @step(pivot=True)
    def ship(parcel):
        ledger.do("ship")

    ledger.before("undo flight", Boom(), times=5)
    with pytest.raises(CompensationExhausted), ThreadPoolExecutor() as pool, trip.transaction() as tx:
        shipping = pool.submit(tx.bind(ship), Parcel())
        assert encoding.reached.wait(PATIENCE)
        try:
            with saga.transaction() as inner:
                trip.flight()
                inner.abort()
        finally:
            encoding.open()
    assert isinstance(shipping.exception(), CompensationExhausted) and "ship" not in ledger.calls
