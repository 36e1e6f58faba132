"""Long transactions: pause, and resume from a webhook that may be early, repeated or late."""

import asyncio
import contextlib
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import pytest

from sagadsl import CompletionFailed, NotPaused, Status, UsageError, ops, recover, saga, step
from sagadsl.store.location import close_stores
from tests.support.servers import eventually
from tests.support.trips import TOLERANT, Boom, Crashed, crash


@pytest.fixture
def paused(mode, new_trip, book):
    """Book the flight, pause as "t", and end as a process would."""

    async def paused(timeout=3600, **steps):
        trip = new_trip(**steps)
        async with mode.block(trip.transaction(id="t")) as tx:
            await book(trip.flight)
            tx.pause(timeout=timeout)
        assert tx.status is Status.PAUSED
        close_stores()
        time.sleep(0.03 if timeout < 1 else 0)
        return trip

    return paused


async def refusal(mode, id="t", **options):
    with pytest.raises(NotPaused) as raised:
        async with mode.block(saga.resume(id, **options)):
            pytest.fail("the block ran")
    return raised.value.status


async def test_a_paused_transaction_is_ownerless_and_left_alone(mode, paused, ledger):
    await paused(flight={"confirm": {}})
    assert (await mode.recover()).recovered == []
    record = ops.get("t")
    assert (record.status, record.owner, record.attention) == (Status.PAUSED, None, [])
    assert ledger.calls == ["flight"]


async def test_resume_carries_on_to_completion(mode, paused, ledger, book):
    trip = await paused(flight={"confirm": {}})
    async with mode.block(saga.resume("t")) as tx:
        assert type(tx.saga) is type(trip) and tx.saga is not trip
        assert (tx.id, tx.status, tx.results) == ("t", Status.RUNNING, {"flight": "flight booking"})
        await book(tx.saga.hotel)
    assert (tx.status, ledger.calls) == (Status.COMPLETED, ["flight", "hotel", "confirm flight"])


async def test_a_failure_after_resuming_undoes_the_steps_of_every_stage(mode, paused, ledger, book):
    await paused()
    async with mode.block(saga.resume("t")) as tx:
        await book(tx.saga.hotel)
        tx.pause(timeout="2d")
    with pytest.raises(Boom):
        async with mode.block(saga.resume("t")) as tx:
            await book(tx.saga.car)
            raise Boom
    assert (ledger.undos, ledger.standing) == (["car", "hotel", "flight"], [])


async def test_a_step_in_a_thread_is_undone_off_the_loop_after_a_pause_too(ledger):
    async with (trip := ledger.trip(is_async=False)).transaction("t") as tx:
        await asyncio.to_thread(trip.flight)
        tx.pause("1h")
    async with saga.resume("t") as tx:
        tx.abort()
    [undo] = ledger.seen["undo flight"]
    assert undo.thread is not threading.current_thread()


async def test_the_instance_is_rebuilt_as_the_block_left_it(mode):
    @saga
    @dataclass
    class Order:
        items: list

        @step
        def reserve(self):
            self.items.append("reserved")

    order = Order([])
    async with mode.block(order.transaction(id=7)) as tx:
        order.reserve()
        tx.pause(timeout=60)
        order.items.append("set by the block")
    async with mode.block(saga.resume(7)) as tx:
        assert tx.saga == Order(["reserved", "set by the block"])


async def test_a_transaction_of_no_class_pauses_too(mode, new_trip, ledger, book):
    async with mode.block(saga.transaction(id="t")) as tx:
        await book(new_trip().flight)
        tx.pause(timeout=60)
    async with mode.block(saga.resume("t")) as tx:
        assert tx.saga is None
        tx.abort("unpaid")
    assert (tx.status, ledger.standing) == (Status.COMPENSATED, [])


async def test_a_failure_after_pause_rolls_back(mode, new_trip, ledger, book):
    with pytest.raises(Boom):
        async with mode.block(saga.transaction()) as tx:
            await book(new_trip().flight)
            tx.pause(timeout=60)
            raise Boom
    assert (tx.status, ledger.standing) == (Status.COMPENSATED, [])


@pytest.mark.parametrize(("aborted", "status"), [(False, Status.PAUSED), (True, Status.COMPLETED)])
async def test_a_savepoints_pause_shares_its_fate(mode, aborted, status):
    async with mode.block(saga.transaction()) as tx, mode.block(saga.transaction()) as inner:
        inner.pause(timeout=60)
        if aborted:
            inner.abort("no")
    assert tx.status is status


async def test_a_caught_failure_is_undone_before_the_pause(mode, new_trip, ledger, book):
    ledger.after("hotel", Boom())
    async with mode.block(saga.transaction()) as tx:
        with pytest.raises(Boom):
            await book(new_trip(hotel={"undo": TOLERANT}).hotel)
        tx.pause(timeout=60)
    assert (tx.status, ledger.standing) == (Status.PAUSED, [])


def test_a_pause_needs_a_store():
    with pytest.raises(UsageError, match="durable"), saga.transaction(durable=False) as tx:
        tx.pause(timeout=60)


async def test_a_repeated_webhook_is_told_the_status(mode, paused):
    await paused()
    async with mode.block(saga.resume("t")):
        assert await refusal(mode, wait=0) is Status.RUNNING
    assert await refusal(mode) is Status.COMPLETED
    assert await refusal(mode, "unknown", wait=0.01) is None


@pytest.mark.parametrize("first", ["recovery", "webhook"])
async def test_a_late_webhook_loses_to_the_timeout(mode, paused, ledger, first):
    await paused(timeout=0.01)
    if first == "webhook":
        assert await refusal(mode) is Status.COMPENSATING
    assert (await mode.recover()).recovered == ["t"]
    assert await refusal(mode) is Status.COMPENSATED
    assert (ledger.undos, ledger.seen["undo flight"][0].reason) == (["flight"], "the pause timed out")


async def test_a_timeout_past_a_pivot_waits_for_a_person(mode, paused, ledger):
    await paused(timeout=0.01, flight={"pivot": True})
    assert (await mode.recover()).failed == ["t"]
    assert (await refusal(mode), ledger.undos) == (Status.COMPLETION_FAILED, [])


async def test_a_pivot_still_binds_after_resuming(mode, paused, ledger):
    await paused(flight={"pivot": True})
    with pytest.raises(CompletionFailed):
        async with mode.block(saga.resume("t")):
            raise Boom
    assert ledger.undos == []


async def test_a_crash_after_resuming_rolls_back(mode, paused, ledger, book):
    await paused()
    with pytest.raises(Crashed):
        async with mode.block(saga.resume("t")) as tx:
            await book(tx.saga.hotel)
            crash()
    await mode.recover()
    assert (ledger.undos, ledger.standing) == (["hotel", "flight"], [])


@pytest.mark.parametrize("mode", ["async"], indirect=True)
async def test_blocking_code_cannot_take_a_pause_with_async_compensations(mode, paused):
    await paused()
    with pytest.raises(UsageError, match="async with"), saga.resume("t"):
        pass
    assert ops.get("t").status is Status.PAUSED


def webhook(mode, id, wait):
    async def handle():
        try:
            async with mode.block(saga.resume(id, wait=wait)) as tx:
                tx.saga.hotel()
        except NotPaused as refused:
            return refused.status
        return "resumed"

    return mode.drive(handle())


def test_of_early_webhooks_exactly_one_resumes(mode, ledger, store):
    trip = ledger.trip(is_async=False)
    with ThreadPoolExecutor(4) as pool:
        answers = [pool.submit(webhook, mode, "t", 30) for _ in range(2)]
        with trip.transaction(id="t") as tx:
            trip.flight()
            answers += [pool.submit(webhook, mode, "t", 30) for _ in range(2)]
            eventually(lambda: all(answer.running() or answer.done() for answer in answers))
            tx.pause(timeout=60)
    answers = [answer.result() for answer in answers]
    assert answers.count("resumed") == 1 and set(answers) <= {"resumed", "running", "completed"}
    assert ledger.calls == ["flight", "hotel"]


def test_of_a_webhook_and_the_timeout_exactly_one_wins(mode, ledger):
    trip = ledger.trip(is_async=False)
    with ThreadPoolExecutor(2) as pool:
        for n in range(1, 13):
            with trip.transaction(id=n) as tx:
                trip.flight()
                tx.pause(timeout=n / 2000)
            answer, _ = pool.submit(webhook, mode, n, 0), pool.submit(recover).result()
            resumed = answer.result() == "resumed"
            recover()
            assert ledger.calls == ["flight", "hotel" if resumed else "undo flight"]
            ledger.calls.clear()


@pytest.mark.parametrize("first", [None, "payment"])
async def test_a_repeated_webhook_cannot_resume_a_later_pause_that_has_a_name(mode, first):
    async with mode.block(saga.transaction(id="t")) as tx:
        tx.pause(timeout=60, name=first)
    assert await refusal(mode, pause="delivery") is Status.PAUSED
    async with mode.block(saga.resume("t", pause=first)) as tx:
        tx.pause(timeout=60, name="delivery")
    revision = ops.get("t").revision
    assert await refusal(mode, pause=first) is Status.PAUSED
    assert ops.get("t").revision == revision
    async with mode.block(saga.resume("t", pause="delivery")) as tx:
        pass
    assert tx.status is Status.COMPLETED


@pytest.mark.parametrize("where", ["block", "savepoint around the step", "savepoint around the pause"])
async def test_a_step_after_the_pause_is_refused(mode, new_trip, ledger, book, where):
    trip = new_trip()

    def savepoint(around):
        return mode.block(saga.transaction() if where.endswith(around) else contextlib.nullcontext())

    with pytest.raises(UsageError, match=r"after tx.pause\(\)"):
        async with mode.block(trip.transaction()) as tx:
            await book(trip.flight)
            async with savepoint("pause") as inner:
                (inner or tx).pause("3d")
            async with savepoint("step"):
                await book(trip.hotel)
    assert (tx.status, ledger.calls) == (Status.COMPENSATED, ["flight", "undo flight"])


def test_a_second_pause_cannot_replace_the_first():
    with saga.transaction(id="t") as tx:
        tx.pause("3d", name="approval")
        with pytest.raises(UsageError, match="about to pause already"):
            tx.pause("1d", name="delivery")
    with saga.resume("t", pause="approval") as tx:
        assert tx.status is Status.RUNNING
