"""Try, then confirm or cancel."""

import asyncio

import pytest

from sagadsl import CompletionFailed, Status, ops, saga, step
from tests.support.trips import TOLERANT, Boom, Crashed, SoldOut, crash, some_turns

HELD = {"confirm": {}}


def confirms(ledger):
    return [call.removeprefix("confirm ") for call in ledger.calls if call.startswith("confirm ")]


@pytest.mark.parametrize("durable", [True, False])
async def test_confirms_run_in_forward_order_at_the_end(mode, new_trip, ledger, book, durable):
    trip = new_trip(flight=HELD, car=HELD)
    async with mode.block(trip.transaction(durable=durable)) as tx:
        async with mode.block(saga.transaction()):
            await book(trip.car)
        await book(trip.hotel, trip.flight)
        assert confirms(ledger) == []
    assert (confirms(ledger), tx.status) == (["car", "flight"], Status.COMPLETED)
    assert ledger.seen["confirm car"][0].result == "car booking"


async def test_the_decision_is_in_the_store_before_the_first_confirm(mode, new_trip, ledger):
    statuses = []
    ledger.before("confirm flight", lambda: statuses.append(ops.get("t").status))
    await mode.run(new_trip(flight=HELD), "t")
    assert statuses == [Status.COMPLETING]


async def test_a_rollback_confirms_nothing(mode, new_trip, ledger):
    ledger.before("car", SoldOut())
    with pytest.raises(SoldOut):
        await mode.run(new_trip(flight=HELD, hotel=HELD))
    assert (confirms(ledger), ledger.standing) == ([], [])


async def test_only_steps_that_returned_and_still_stand_are_confirmed(mode, new_trip, ledger, book):
    trip = new_trip(flight=HELD, hotel=HELD | {"undo": TOLERANT}, car=HELD)
    ledger.before("hotel", SoldOut(), Boom())
    ledger.after("car", Boom())
    async with mode.block(trip.transaction()) as tx:
        async with mode.block(saga.transaction()) as inner:
            await book(trip.flight)
            inner.abort("no")
        for failing in (trip.hotel, trip.hotel, trip.car):
            with pytest.raises((SoldOut, Boom)):
                await book(failing)
        await book(trip.flight)
    assert (confirms(ledger), tx.in_doubt) == (["flight"], ["car"])
    assert ledger.seen["confirm flight"][0].step_key == ledger.seen["flight"][1].key


@pytest.mark.parametrize(("options", "budget"), [({}, 5), ({"max_attempts": 2}, 2)])
async def test_a_confirm_that_gives_up_stops_the_rest_and_undoes_nothing(
    mode, new_trip, ledger, options, budget
):
    ledger.before("confirm hotel", error := SoldOut(), times=budget)
    with pytest.raises(CompletionFailed, match="the confirm of hotel") as raised:
        await mode.run(new_trip(flight=HELD, hotel={"confirm": options}, car=HELD), "t")
    assert raised.value.__cause__ is error
    assert (confirms(ledger), ledger.undos) == (["flight", *["hotel"] * budget], [])
    ops.retry("t", reason="the hotel is back")
    assert (await mode.recover()).recovered == ["t"]
    assert confirms(ledger)[1 + budget :] == ["hotel", "car"]


async def test_recovery_finishes_the_confirms_of_a_crashed_block(mode, new_trip, ledger, book):
    trip = new_trip(flight=HELD, hotel=HELD, car=HELD)
    ledger.after("confirm hotel", crash)
    with pytest.raises(Crashed):
        async with mode.block(trip.transaction(id="t")):
            await book(trip.flight, trip.hotel, trip.car)
    assert (await mode.recover()).recovered == ["t"]
    assert (confirms(ledger), ledger.undos) == (["flight", "hotel", "hotel", "car"], [])
    assert len({seen.key for seen in ledger.seen["confirm hotel"]}) == 1


async def test_an_interrupt_among_the_confirms_undoes_nothing(mode, new_trip, ledger):
    ledger.before("confirm hotel", KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        await mode.run(new_trip(flight=HELD, hotel=HELD), "t")
    assert (confirms(ledger), ledger.undos) == (["flight", "hotel", "hotel"], [])
    assert ops.get("t").status is Status.COMPLETED


async def test_a_cancellation_waits_for_the_confirms(async_trip, ledger):
    ledger.before("confirm flight", lambda: task.cancel() and some_turns())
    task = asyncio.create_task(async_trip(flight=HELD, car=HELD).run_async("t"))
    with pytest.raises(asyncio.CancelledError):
        await task
    assert (confirms(ledger), ops.get("t").status) == (["flight", "car"], Status.COMPLETED)


async def test_step_confirm_pairs_with_the_step_above_and_is_filled_by_name(mode):
    captured = []

    @step
    @mode.function
    def authorise(amount):
        return "auth-1"

    @step.compensate
    def void(): ...

    @step.confirm
    @mode.function
    def capture(authorisation, amount):
        captured.append((authorisation, amount))

    async with mode.block(saga.transaction()):
        await mode.result(authorise(5))
    assert captured == [("auth-1", 5)]
