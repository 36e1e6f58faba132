"""Cancellation, KeyboardInterrupt and SystemExit roll back, and then go on as themselves."""

import asyncio
import contextlib
import gc
import itertools
import os
import signal
import sys
import threading
from functools import partial
from inspect import CO_GENERATOR

import anyio
import pytest

import sagadsl
from sagadsl import CompensableStep, Status, ops, run_compensation, saga
from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.runtime import capture
from sagadsl.core.history import Call, History
from sagadsl.engine.configuration import settings
from tests.support.trips import (
    PATIENCE,
    TOLERANT,
    Boom,
    Gate,
    Ledger,
    SoldOut,
    hang,
    is_waiting,
    some_turns,
    until,
)


@pytest.fixture(params=["block", "savepoint", "run"])
def travel(request):
    async def travel(trip):
        if request.param == "run":
            return await trip.run_async("t")
        async with trip.transaction(id="t"):
            await trip.flight()
            async with saga.transaction() if request.param == "savepoint" else contextlib.nullcontext():
                await trip.hotel()
            await trip.car()

    return travel


def assert_all_undone(ledger):
    assert (ledger.undos, ledger.standing) == (["hotel", "flight"], [])
    assert ops.get("t").status is Status.COMPENSATED


async def test_cancelling_again_does_not_abort_the_rollback(async_trip, ledger, travel):
    in_step, in_undo = Gate(), Gate()
    ledger.after("hotel", in_step.hold)
    ledger.before("undo hotel", in_undo.hold)
    task = asyncio.create_task(travel(async_trip(hotel={"undo": TOLERANT, "max_attempts": 5})))
    await in_step.arrival()
    task.cancel("first")
    await in_undo.arrival()
    for _ in range(3):
        task.cancel("again")
        await asyncio.sleep(0)
    in_undo.open()
    with pytest.raises(asyncio.CancelledError, match="first"):
        await task
    assert task.cancelled() and ledger.calls.count("hotel") == 1
    assert_all_undone(ledger)


async def test_a_cancellation_during_an_ordinary_rollback_comes_out_after_it(async_trip, ledger, travel):
    gate = Gate()
    ledger.before("car", SoldOut())
    ledger.before("undo hotel", gate.hold)
    task = asyncio.create_task(travel(async_trip()))
    await gate.arrival()
    task.cancel()
    await asyncio.sleep(0)
    gate.open()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert_all_undone(ledger)


@pytest.mark.parametrize("aborted", ["savepoint", "transaction"])
async def test_a_cancellation_during_an_abort_is_not_lost(async_trip, ledger, aborted):
    trip = async_trip()

    async def travel():
        async with trip.transaction(id="t") as tx:
            await trip.flight()
            async with saga.transaction() as savepoint:
                await trip.hotel()
                (savepoint if aborted == "savepoint" else tx).abort("no")

    ledger.before("undo hotel", lambda: task.cancel() and some_turns())
    task = asyncio.create_task(travel())
    await asyncio.wait([task])
    assert task.cancelled()
    assert_all_undone(ledger)


async def test_under_anyio_the_rollback_finishes_without_spinning(async_trip, ledger, travel):
    cancellations = []

    async def slow_undo():
        before = task.cancelling()
        for _ in range(200):
            await asyncio.sleep(0)
        cancellations.append(task.cancelling() - before)

    task = asyncio.current_task()
    ledger.before("undo hotel", slow_undo)
    ledger.before("undo flight", slow_undo)
    with anyio.CancelScope() as scope:
        ledger.after("hotel", lambda: scope.cancel() or hang())
        await travel(async_trip(hotel={"undo": TOLERANT}))
    assert scope.cancelled_caught and max(cancellations) < 5
    assert_all_undone(ledger)


async def test_asyncio_timeout_rolls_back_and_raises_its_own_error(async_trip, ledger, travel):
    ledger.before("undo flight", lambda: some_turns())
    with pytest.raises(TimeoutError):
        async with asyncio.timeout(None) as timer:
            ledger.after("hotel", lambda: timer.reschedule(0) or hang())
            await travel(async_trip(hotel={"undo": TOLERANT}))
    assert asyncio.current_task().cancelling() == 0
    assert_all_undone(ledger)


async def test_a_cancellation_goes_on_as_itself_even_if_a_compensation_gives_up(async_trip, ledger, travel):
    ledger.after("hotel", lambda: task.cancel() and hang())
    ledger.before("undo flight", Boom(), times=5)
    task = asyncio.create_task(travel(async_trip()))
    with pytest.raises(asyncio.CancelledError):
        await task
    record = ops.get("t")
    assert (record.status, record.in_doubt) == (Status.COMPENSATION_FAILED, ["hotel"])


async def test_a_stray_cancelled_error_in_a_compensation_is_retried(async_trip, ledger, travel):
    ledger.before("car", SoldOut())
    ledger.before("undo flight", asyncio.CancelledError())
    with pytest.raises(SoldOut):
        await travel(async_trip())
    assert (ledger.undos, ledger.standing) == (["hotel", "flight", "flight"], [])


async def test_cancelling_run_async_waits_for_a_sync_step_and_undoes_it(ledger):
    gate = Gate()
    ledger.before("hotel", gate.block)
    task = asyncio.create_task(ledger.trip(is_async=False).run_async("t"))
    await gate.arrival()
    task.cancel()
    await asyncio.sleep(0)
    gate.open()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert ledger.seen["undo hotel"][0].result == "hotel booking"
    assert_all_undone(ledger)


@pytest.mark.parametrize("leaves_a_trace", [True, False])
async def test_a_step_that_passes_its_cancellation_off_as_a_refusal_is_still_undone(
    async_trip, ledger, travel, leaves_a_trace
):
    if not leaves_a_trace and sys.version_info < (3, 13):
        pytest.skip("This Python's count of cancellations is not exact.")

    async def hide_it():
        task.cancel()
        try:
            await hang()
        except asyncio.CancelledError:
            if leaves_a_trace:
                raise SoldOut from None
        raise SoldOut

    ledger.after("hotel", hide_it)
    task = asyncio.create_task(travel(async_trip(hotel={"undo": TOLERANT})))
    await asyncio.wait([task])
    assert task.cancelled()
    assert_all_undone(ledger)


async def test_cancelling_run_async_ends_the_retries_of_a_sync_step(ledger):
    gate = Gate()
    ledger.before("hotel", gate.block)
    ledger.after("hotel", *[Boom()] * 50)
    trip = ledger.trip(is_async=False, hotel={"max_attempts": None, "undo": TOLERANT})
    task = asyncio.create_task(trip.run_async("t"))
    await gate.arrival()
    task.cancel()
    await some_turns()
    gate.open()
    with pytest.raises(asyncio.CancelledError):
        await task
    assert ledger.calls.count("hotel") == 1
    assert_all_undone(ledger)


@pytest.mark.parametrize("write", range(1, 10))
async def test_a_cancellation_at_any_write_leaves_all_or_nothing(
    async_trip, ledger, travel, write, monkeypatch
):
    store, gate, writes = settings.active().open_store(), Gate(), []
    apply = store.apply

    def slow_apply(batch, flush):
        writes.append(batch[0].position.status)
        if len(writes) == write:
            gate.block()
        return apply(batch, flush)

    monkeypatch.setattr(store, "apply", slow_apply)
    task = asyncio.create_task(travel(async_trip()))
    await until(lambda: gate.reached.is_set() or task.done())
    cancelled = task.cancel()
    await asyncio.sleep(0)
    gate.open()
    await asyncio.wait([task])
    record = ops.get("t")
    assert task.cancelled() is cancelled and record.in_doubt == []
    if "completed" in writes[:write]:
        assert (record.status, ledger.standing) == (Status.COMPLETED, ["flight", "hotel", "car"])
    else:
        assert (record.status, ledger.standing) == (Status.COMPENSATED, [])


@pytest.mark.parametrize("kind", [KeyboardInterrupt, SystemExit])
async def test_an_interrupt_rolls_back_and_goes_on_as_itself(mode, new_trip, ledger, kind):
    ledger.after("hotel", interrupt := kind())
    with pytest.raises(kind) as raised:
        await mode.run(new_trip(hotel={"undo": TOLERANT, "max_attempts": 5, "rejects": BaseException}), "t")
    assert raised.value is interrupt and ledger.calls.count("hotel") == 1
    assert_all_undone(ledger)


def test_closing_a_generator_inside_its_block_rolls_back(ledger):
    def stream(trip):
        with trip.transaction(id="t"):
            yield trip.flight(), trip.hotel()

    with contextlib.closing(stream(ledger.trip(is_async=False))) as bookings:
        next(bookings)
    assert_all_undone(ledger)


async def test_closing_an_async_generator_inside_its_block_rolls_back(async_trip, ledger):
    async def stream(trip):
        async with trip.transaction(id="t"):
            yield await trip.flight(), await trip.hotel()

    async with contextlib.aclosing(stream(async_trip())) as bookings:
        await anext(bookings)
    assert_all_undone(ledger)
    assert (await async_trip().run_async()).status is Status.COMPLETED


def test_a_real_sigint_in_the_block_rolls_back(ledger):
    trip, earlier = ledger.trip(is_async=False), signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt), trip.transaction(id="t"):
            trip.flight()
            trip.hotel()
            signal.raise_signal(signal.SIGINT)
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert_all_undone(ledger)


async def test_a_first_interrupt_during_a_rollback_comes_out_after_it(mode, new_trip, ledger):
    ledger.before("car", SoldOut())
    ledger.before("undo hotel", KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        await mode.run(new_trip(), "t")
    assert (ledger.undos, ledger.standing) == (["hotel", "hotel", "flight"], [])


@pytest.mark.parametrize("nested", [False, True])
async def test_a_second_interrupt_leaves_the_rest_to_recovery(mode, new_trip, ledger, book, nested):
    trip = new_trip()
    ledger.before("undo hotel", KeyboardInterrupt())
    with pytest.raises(KeyboardInterrupt):
        async with mode.block(trip.transaction(id="t")):
            await book(trip.flight)
            async with mode.block(saga.transaction() if nested else contextlib.nullcontext()):
                await book(trip.hotel)
                raise KeyboardInterrupt
    assert ledger.standing == ["flight", "hotel"]
    assert (await mode.recover()).recovered == ["t"]
    assert (ledger.undos, ledger.standing) == (["hotel", "hotel", "flight"], [])


@pytest.mark.filterwarnings("ignore:coroutine .* was never awaited")
def test_an_interrupt_inside_the_library_never_hangs_or_forgets():
    """Python can deliver Ctrl-C at the start of any function, so this tries each in turn."""
    library = os.path.dirname(sagadsl.__file__)

    def travel(ledger, calls_left):
        def trace(frame, event, argument):
            nonlocal calls_left
            code = frame.f_code
            if ledger.calls and code.co_filename.startswith(library) and not code.co_flags & CO_GENERATOR:
                calls_left -= 1
                if calls_left == 0:
                    raise KeyboardInterrupt

        trip, earlier = ledger.trip(is_async=False, flight={"undo": TOLERANT}), sys.gettrace()
        with trip.transaction(durable=False) as tx:
            try:
                sys.settrace(trace)
                trip.flight()
                with saga.transaction():
                    pass
            finally:
                sys.settrace(earlier)
        return tx.status

    def watch(function, outcome):
        outcome.append(capture(function))

    for position in itertools.count(1):
        ledger, outcome = Ledger(), []
        thread = threading.Thread(
            target=watch, args=(partial(travel, ledger, position), outcome), daemon=True
        )
        thread.start()
        thread.join(PATIENCE)
        assert outcome, f"it hangs when interrupted at call {position}"
        if outcome == [(Status.COMPLETED, None)]:
            break
        assert (type(outcome[0][1]), ledger.standing) == (KeyboardInterrupt, [])
    assert position > 10
    del outcome
    gc.collect()  # so that the dropped coroutines warn here, and not in a later test


@pytest.mark.parametrize(("event", "function"), [("call", Call.__init__), ("return", History.start_call)])
def test_an_interrupt_while_an_intent_is_recorded_leaves_the_step_untaken(ledger, event, function):
    def interrupt(frame, happening, argument):
        if happening == event and frame.f_code is function.__code__:
            raise KeyboardInterrupt

    trip = ledger.trip(is_async=False, hotel={"pivot": True})
    with pytest.raises(KeyboardInterrupt), trip.transaction(id="t"):
        trip.flight()
        try:
            sys.setprofile(interrupt)
            trip.hotel()
        finally:
            sys.setprofile(None)
    record = ops.get("t")
    assert (record.status, [step.name for step in record.steps if step.attempts]) == (
        Status.COMPENSATED,
        ["flight"],
    )
    assert ledger.calls == ["flight", "undo flight"]


@pytest.mark.parametrize("is_handed_over", [False, True])
def test_an_interrupt_as_an_async_undo_is_handed_to_its_loop_waits_for_it(monkeypatch, is_handed_over):
    loop, ended = threads.background_loop(), []
    hand_over, second_try = loop.call_soon_threadsafe, threading.Event()

    def again(*args, **kwargs):
        hand_over(*args, **kwargs)
        second_try.set()

    def interrupted(*args):
        monkeypatch.setattr(loop, "call_soon_threadsafe", again)
        if is_handed_over:
            hand_over(*args)
        raise KeyboardInterrupt

    async def undo(attempt):
        await until(second_try.is_set)
        ended.append(attempt)

    monkeypatch.setattr(loop, "call_soon_threadsafe", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run_compensation([CompensableStep(0, "flight", undo)])
    assert ended == [1]


def test_blocking_code_that_is_interrupted_waits_for_the_async_undo_in_progress():
    waiting, ended = threading.main_thread(), []
    interrupted = threading.Event()

    def on_signal(number, frame):
        if not interrupted.is_set():
            interrupted.set()
            raise KeyboardInterrupt

    async def undo(attempt):
        await until(lambda: is_waiting(waiting))
        # A signal that comes just before a thread blocks on a lock does not wake it, so this sends more.
        await until(lambda: interrupted.is_set() or signal.pthread_kill(waiting.ident, signal.SIGINT))
        await until(lambda: is_waiting(waiting))
        ended.append(attempt)

    earlier = signal.signal(signal.SIGINT, on_signal)
    try:
        with pytest.raises(KeyboardInterrupt):
            run_compensation([CompensableStep(0, "flight", undo)])
    finally:
        signal.signal(signal.SIGINT, earlier)
    assert ended == [1]


@pytest.mark.parametrize(("hangs", "standing"), [(False, []), (True, ["flight", "hotel"])])
def test_without_a_store_a_rollback_gets_time_to_outlast_a_shutdown(ledger, monkeypatch, hangs, standing):
    trip, gate = ledger.trip(is_async=True), Gate()
    ledger.before("undo hotel", gate.hold, times=1 + hangs)
    if hangs:
        monkeypatch.setattr("sagadsl.engine.blocks.ending.SHUTDOWN_GRACE", 0.05)
    ledger.before("car", SoldOut())

    async def main():
        request = asyncio.create_task(trip.run_async(durable=False))
        await gate.arrival()
        return request

    assert asyncio.run(main()).cancelled()
    assert ledger.standing == standing
