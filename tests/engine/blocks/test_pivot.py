"""The step after which nothing is undone."""

import asyncio
import contextlib
import functools

import pytest

from sagadsl import CompletionFailed, Status, ops, saga, step
from tests.support.trips import TOLERANT, Boom, Crashed, Gate, SoldOut, crash, some_turns

PIVOT = {"pivot": True, "undo": TOLERANT}
ALL = ["flight", "hotel", "car"]


async def test_a_rejected_pivot_lets_the_earlier_steps_be_undone(mode, new_trip, ledger):
    ledger.before("hotel", SoldOut())
    with pytest.raises(SoldOut):
        await mode.run(new_trip(hotel=PIVOT))
    assert (ledger.undos, ledger.standing) == (["flight"], [])


@pytest.mark.parametrize("durable", [True, False])
async def test_run_retries_later_steps_on_the_compensation_budget(mode, new_trip, ledger, durable):
    ledger.after("car", *[Boom()] * 4)
    tx = await mode.run(new_trip(hotel=PIVOT, car={"retry_on": KeyError}), durable=durable)
    assert (tx.status, tx.in_doubt, ledger.standing, ledger.undos) == (Status.COMPLETED, [], ALL, [])
    assert [seen.attempt for seen in ledger.seen["car"]] == [1, 2, 3, 4, 5]


async def test_a_nested_run_repeats_no_step_up_to_its_own_pivot(mode, new_trip, ledger):
    with pytest.raises(CompletionFailed):
        async with mode.block(saga.transaction()) as tx:
            ledger.after("car", Boom())
            await mode.run(new_trip(hotel=PIVOT))
            ledger.after("hotel", Boom())
            await mode.run(new_trip(hotel=PIVOT))
    assert (ledger.calls, tx.in_doubt) == ([*ALL, "car", "flight", "hotel"], ["hotel"])


@pytest.mark.parametrize(("error", "attempts"), [(Boom(), 3), (SoldOut(), 1)])
async def test_a_later_step_that_gives_up_waits_for_an_operator(mode, new_trip, ledger, error, attempts):
    ledger.before("hotel", error, times=attempts)
    with pytest.raises(CompletionFailed, match="hotel did not succeed") as raised:
        await mode.run(new_trip({"max_compensation_attempts": 3}, flight=PIVOT), "t")
    assert (raised.value.saga_id, raised.value.step_name, raised.value.__cause__) == ("t", "hotel", error)
    await mode.recover()
    assert ledger.calls == ["flight", *["hotel"] * attempts]
    assert [record.status for record in ops.find(attention=True)] == [Status.COMPLETION_FAILED]
    ops.retry("t", reason="rooms are free again")
    assert (await mode.recover()).recovered == ["t"]
    assert (ledger.standing, ledger.undos, ops.find(attention=True)) == (ALL, [], [])


@pytest.mark.parametrize("ending", [Boom(), crash], ids=["error", "crash"])
async def test_a_pivot_of_unknown_outcome_waits_for_a_person(mode, new_trip, ledger, ending):
    ledger.after("hotel", ending)
    with pytest.raises(Crashed if ending is crash else CompletionFailed):
        await mode.run(new_trip(hotel=PIVOT), "t")
    await mode.recover()
    assert ledger.calls == ledger.standing == ["flight", "hotel"]
    assert (ops.get("t").status, ops.get("t").in_doubt) == (Status.COMPLETION_FAILED, ["hotel"])


async def test_the_steps_after_a_skipped_pivot_get_the_compensation_budget(mode, new_trip, ledger):
    ledger.after("hotel", Boom())
    ledger.before("car", Boom(), times=2)
    with pytest.raises(CompletionFailed):
        await mode.run(new_trip(hotel=PIVOT), "t")
    ops.skip("t", step="hotel", reason="the hotel has the booking")
    assert (await mode.recover()).recovered == ["t"]
    assert (ledger.calls, ledger.standing) == (["flight", "hotel", "car", "car", "car"], ALL)


async def test_a_pivot_that_is_rejected_after_an_unknown_outcome_still_binds(mode, new_trip, ledger):
    ledger.before("hotel", Boom(), SoldOut())
    with pytest.raises(CompletionFailed):
        await mode.run(new_trip(hotel=PIVOT | {"max_attempts": 2}))
    assert ledger.undos == []


async def test_recovery_resumes_a_run_that_crashed_past_its_pivot(mode, new_trip, ledger):
    ledger.after("hotel", crash)
    with pytest.raises(Crashed):
        await mode.run(new_trip(flight=PIVOT), "t")
    assert (await mode.recover()).recovered == ["t"]
    assert (ledger.calls, ledger.standing) == (["flight", "hotel", "hotel", "car"], ALL)
    assert (ops.get("t").status, ops.get("t").in_doubt) == (Status.COMPLETED, [])


@pytest.mark.parametrize("ending", ["error", "abort", "crash", "interrupt"])
async def test_a_block_that_fails_past_its_pivot_undoes_nothing(mode, new_trip, ledger, book, ending):
    trip = new_trip(hotel=PIVOT, flight={"confirm": {}})
    with pytest.raises({"crash": Crashed, "interrupt": KeyboardInterrupt}.get(ending, CompletionFailed)):
        async with mode.block(trip.transaction(id="t")) as tx:
            await book(trip.flight, trip.hotel, trip.car)
            if ending == "abort":
                tx.abort("no")
            raise crash() if ending == "crash" else Boom() if ending == "error" else KeyboardInterrupt()
    await mode.recover()
    assert (ledger.calls, ops.get("t").status) == (ALL, Status.COMPLETION_FAILED)


async def test_a_caught_failure_past_the_pivot_is_in_doubt(mode, new_trip, ledger, book):
    trip = new_trip(flight=PIVOT, hotel={"undo": TOLERANT})
    ledger.after("hotel", Boom())
    async with mode.block(trip.transaction()) as tx:
        with pytest.raises(Boom):
            await book(trip.flight, trip.hotel)
        await book(trip.car)
    assert (tx.status, tx.in_doubt, ledger.calls) == (Status.COMPLETED, ["hotel"], ALL)


@pytest.mark.parametrize("pivot", ["flight", "hotel"], ids=["before the savepoint", "inside it"])
async def test_a_pivot_binds_the_whole_transaction(mode, new_trip, ledger, book, pivot):
    trip = new_trip(**{pivot: PIVOT})
    with pytest.raises(CompletionFailed):
        async with mode.block(trip.transaction()) as tx:
            await book(trip.flight)
            with pytest.raises(CompletionFailed):
                async with mode.block(saga.transaction()):
                    await book(trip.hotel)
                    raise Boom
            with pytest.raises(CompletionFailed):
                await book(trip.car)
    assert (tx.status, ledger.calls) == (Status.COMPLETION_FAILED, ["flight", "hotel"])


async def test_a_savepoint_with_nothing_to_undo_may_fail_past_the_pivot(mode, new_trip, ledger, book):
    trip = new_trip(flight=PIVOT)
    ledger.before("hotel", SoldOut())
    async with mode.block(trip.transaction()) as tx:
        await book(trip.flight)
        with pytest.raises(SoldOut):
            async with mode.block(saga.transaction()):
                await book(trip.hotel)
    assert tx.status is Status.COMPLETED


async def test_a_nested_run_retries_past_its_pivot(mode, new_trip, ledger):
    ledger.before("car", Boom(), times=2)
    async with mode.block(saga.transaction()) as tx:
        await mode.run(new_trip(hotel=PIVOT))
    assert (tx.status, ledger.standing) == (Status.COMPLETED, ALL)


@pytest.mark.parametrize("rejected", [False, True])
@pytest.mark.parametrize("nested", [False, True])
async def test_a_pivot_in_flight_decides_whether_anything_is_undone(async_trip, ledger, rejected, nested):
    trip, gate = async_trip(car=PIVOT), Gate()

    async def answer():
        await gate.hold()
        if rejected:
            raise SoldOut

    ledger.before("car", answer)
    with pytest.raises(Boom if rejected else CompletionFailed):
        async with trip.transaction():
            task = asyncio.create_task(trip.car())
            async with saga.transaction() if nested else contextlib.nullcontext():
                await trip.hotel()
                await gate.arrival()
                asyncio.get_running_loop().call_later(0.01, gate.open)
                raise Boom
    await asyncio.gather(task, return_exceptions=True)
    assert ledger.standing == ([] if rejected else ["hotel", "car"])


async def test_cancelling_run_async_past_its_pivot_lets_it_finish(async_trip, ledger):
    ledger.after("hotel", lambda: task.cancel() and some_turns())
    task = asyncio.create_task(async_trip(flight=PIVOT).run_async("t"))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (ops.get("t").status, ledger.calls) == (Status.COMPLETED, ALL)


def test_a_last_step_whose_failure_a_decorator_hides_is_in_doubt():
    def quietly(function):
        @functools.wraps(function)
        def wrapper(self):
            with contextlib.suppress(Boom):
                function(self)

        return wrapper

    @saga
    class Order:
        @step(pivot=True)
        def ship(self):
            pass

        @quietly
        @step
        def invoice(self):
            raise Boom

    tx = Order().run("t")
    assert (tx.status, tx.in_doubt, ops.get("t").in_doubt) == (Status.COMPLETED, ["invoice"], ["invoice"])
