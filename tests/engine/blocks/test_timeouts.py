"""Timeouts of attempts and of transactions."""

import asyncio
import time

import pytest

from sagadsl import Backoff, CompensationExhausted, CompletionFailed, DeadlineExceeded, Status, saga
from tests.support.trips import TOLERANT, Boom, SoldOut, hang

SHORT = 0.02
LIMIT = 3600


@pytest.fixture
def pass_the_deadline(monkeypatch):
    """Moves the clock of the library and of the event loop past LIMIT."""
    monotonic, skipped = time.monotonic, []
    monkeypatch.setattr(time, "monotonic", lambda: monotonic() + sum(skipped))
    return lambda: skipped.append(LIMIT + 1)


@pytest.fixture
def outlast_the_deadline(pass_the_deadline):
    async def outlast():
        pass_the_deadline()
        await hang()

    return outlast


async def yield_often():
    for _ in range(10):
        await asyncio.sleep(0)


@pytest.mark.parametrize(("undo", "doubts"), [(TOLERANT, []), ({}, ["hotel"])])
async def test_a_step_that_is_cut_off_has_an_unknown_outcome(
    async_trip, ledger, outlast_the_deadline, undo, doubts
):
    trip = async_trip(hotel={"timeout": LIMIT, "undo": undo, "rejects": TimeoutError})
    ledger.after("hotel", outlast_the_deadline)
    with pytest.raises(TimeoutError, match="timeout") as raised:
        async with trip.transaction() as tx:
            await trip.flight()
            await trip.hotel()
    assert type(raised.value) is DeadlineExceeded
    assert ledger.standing == tx.in_doubt == doubts


async def test_a_step_cannot_turn_being_cut_off_into_a_rejection(async_trip, ledger, outlast_the_deadline):
    async def careless():
        try:
            await outlast_the_deadline()
        except asyncio.CancelledError:
            raise SoldOut from None

    ledger.after("hotel", careless)
    with pytest.raises(DeadlineExceeded):
        await async_trip(hotel={"timeout": LIMIT, "undo": TOLERANT}).run_async()
    assert ledger.standing == []


async def test_each_attempt_has_the_whole_timeout(async_trip, ledger, outlast_the_deadline):
    ledger.after("hotel", outlast_the_deadline, outlast_the_deadline, yield_often)
    tx = await async_trip(hotel={"timeout": LIMIT, "max_attempts": 3}).run_async()
    assert (tx.status, ledger.calls.count("hotel")) == (Status.COMPLETED, 3)


async def test_a_compensation_that_is_cut_off_is_retried(async_trip, ledger):
    ledger.before("hotel", SoldOut())
    ledger.before("undo flight", hang, times=2)
    with pytest.raises(CompensationExhausted) as raised:
        await async_trip(flight={"undo": {"timeout": SHORT, "max_attempts": 2}}).run_async()
    assert (raised.value.attempts, type(raised.value.__cause__)) == (2, DeadlineExceeded)


@pytest.mark.parametrize("where", ["step", "block", "run"])
async def test_a_transactions_deadline_cuts_in_and_spares_compensations(
    async_trip, ledger, outlast_the_deadline, where
):
    trip = async_trip(hotel={"undo": TOLERANT, "max_attempts": 5})
    ledger.after("hotel", None if where == "block" else outlast_the_deadline)
    ledger.before("undo hotel", yield_often)
    ledger.before("undo flight", Boom(), times=4)
    with pytest.raises(DeadlineExceeded):
        if where == "run":
            await trip.run_async(timeout=LIMIT)
        async with trip.transaction(timeout=LIMIT):
            await trip.flight()
            await trip.hotel()
            await outlast_the_deadline()
    assert ledger.calls == ["flight", "hotel", "undo hotel", *["undo flight"] * 5]
    assert ledger.standing == [] and asyncio.current_task().cancelling() == 0


@pytest.mark.parametrize(
    ("slow", "undos"), [("hotel", ["hotel", "flight"]), ("car", ["car", "hotel", "flight"])]
)
async def test_the_deadline_is_checked_between_sync_steps_and_at_the_end(
    mode, ledger, pass_the_deadline, slow, undos
):
    trip = ledger.trip(is_async=False)
    ledger.after(slow, pass_the_deadline)
    with pytest.raises(DeadlineExceeded, match="Trip 't' ran past its timeout"):
        async with mode.block(trip.transaction(id="t", timeout=LIMIT)):
            trip.flight()
            trip.hotel()
            trip.car()
    assert (ledger.undos, ledger.standing) == (undos, [])


async def test_the_deadline_ends_the_wait_between_attempts(mode, new_trip, ledger, real_waits):
    ledger.before("flight", Boom())
    trip = new_trip(flight={"max_attempts": None, "backoff": Backoff(600, 600, jitter=False)})
    with pytest.raises((DeadlineExceeded, Boom)):
        await mode.run(trip, timeout=0.1, durable=False)
    assert ledger.calls in ([], ["flight"])


async def test_a_savepoints_timeout_fails_only_the_savepoint(mode, new_trip, ledger, book, pass_the_deadline):
    trip = new_trip(hotel={"undo": TOLERANT})
    ledger.after("hotel", pass_the_deadline)
    async with mode.block(trip.transaction()) as tx:
        await book(trip.flight)
        with pytest.raises(DeadlineExceeded):
            async with mode.block(saga.transaction(timeout=LIMIT)):
                await book(trip.hotel, trip.car)
        await book(trip.car)
    assert (tx.status, ledger.standing) == (Status.COMPLETED, ["flight", "car"])


async def test_a_savepoint_cannot_outlast_the_outer_deadline(mode, new_trip, ledger, book, pass_the_deadline):
    trip = new_trip(hotel={"undo": TOLERANT})
    ledger.after("hotel", pass_the_deadline)
    with pytest.raises(DeadlineExceeded):
        async with (
            mode.block(trip.transaction(timeout=LIMIT)),
            mode.block(saga.transaction(timeout=LIMIT * 9)),
        ):
            await book(trip.hotel, trip.car)
    assert ledger.calls == ["hotel", "undo hotel"]


async def test_run_goes_on_past_its_pivot_whatever_the_deadline(mode, new_trip, ledger, pass_the_deadline):
    trip = new_trip(flight={"pivot": True}, car={"confirm": {}})
    ledger.after("hotel", pass_the_deadline)
    ledger.before("car", Boom(), yield_often if mode.is_async else None)
    tx = await mode.run(trip, timeout=LIMIT)
    assert (tx.status, ledger.calls) == (Status.COMPLETED, ["flight", "hotel", "car", "car", "confirm car"])


async def test_a_block_that_runs_out_of_time_past_its_pivot_waits_for_a_person(
    mode, ledger, pass_the_deadline
):
    trip = ledger.trip(is_async=False, hotel={"pivot": True})
    ledger.after("hotel", pass_the_deadline)
    with pytest.raises(CompletionFailed) as raised:
        async with mode.block(trip.transaction(timeout=LIMIT)):
            trip.flight()
            trip.hotel()
            trip.car()
    assert (type(raised.value.__cause__), ledger.calls) == (DeadlineExceeded, ["flight", "hotel"])
