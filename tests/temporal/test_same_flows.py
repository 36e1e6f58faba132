"""Flows, their messages and their operators. Every test runs on SQLite, PostgreSQL and Temporal."""

import asyncio
import errno
import sys
import threading
import time
from decimal import Decimal

import pytest

import sagadsl
from sagadsl import (
    ActionRefused,
    Cancelled,
    CompensationExhausted,
    CompletionFailed,
    DeadlineExceeded,
    DuplicateTransaction,
    NoMessage,
    NotReceiving,
    Rejected,
    StillRunning,
    UnknownTransaction,
    current,
    flow,
    saga,
    step,
)
from tests.temporal.engines import NO_WAIT, soon


@pytest.fixture
def engine(flow_engine):
    return flow_engine


@pytest.fixture
def alerts():
    sagadsl.configure(on_alert=(found := []).append)
    return found


class Shop:
    """Makes a saga of a flow's code, and notes what its steps do."""

    def __init__(self, main):
        self.calls, self.broken, self.main = [], {}, main
        shop = self

        @saga(backoff=NO_WAIT, max_compensation_attempts=2)
        class Order:
            @flow
            def main(self):
                return shop.main(self)

            @step
            def take(self, what):
                return shop.note(what)

            @take.compensate
            def give_back(self, what):
                shop.note(f"undo {what}")

            @step(pivot=True)
            def ship(self):
                shop.note("ship")

        self.Order = Order

    def note(self, name):
        self.calls.append(name)
        if name in self.broken:
            raise self.broken[name]
        return name


def waits_for_payment(order):
    order.take("stock")
    return flow.receive("paid", timeout="1d")


async def until(engine, condition):
    async def holds():
        return condition(await engine.details())

    await soon(holds)


async def suspended(engine):
    await until(engine, lambda record: record.status == "suspended")


async def test_a_flow_goes_on_after_its_waits_and_takes_each_step_once(engine):
    def main(order):
        taken = flow.parallel(lambda: order.take("a"), lambda: order.take("b"))
        flow.sleep(0.05)
        nothing = flow.receive("other", timeout=0.05, default="nothing")
        return taken, nothing, flow.receive_any("paid", "cancelled", timeout=None), order.take("c")

    shop = Shop(main)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await until(engine, lambda record: record.wait and "paid" in record.wait.names)
        with pytest.raises(StillRunning):
            await engine.result(timeout=0)
        assert await engine.send("paid", Decimal("9.90")) is True
        assert await engine.result() == (("a", "b"), "nothing", ("paid", Decimal("9.90")), "c")
    assert sorted(shop.calls) == ["a", "b", "c"]
    assert await engine.result(timeout=0) == await engine.result()


async def test_run_waits_for_the_flows_result(engine):
    shop = Shop(lambda order: [order.take("a"), flow.sleep(0.01)])
    async with engine.serving(shop.Order):
        outcome = await engine.run(shop.Order())
        assert (outcome.status, outcome.result, outcome.results) == ("completed", ["a", None], {"take": "a"})
        with pytest.raises(DuplicateTransaction) as caught:
            await engine.submit(shop.Order())
    assert caught.value.status == "completed"


async def test_an_async_flow_takes_async_steps_on_the_workers_loop_and_sync_ones_inline(engine):
    loops, undone = [], []

    @saga
    class Order:
        @flow
        async def main(self):
            assert self.inline() == threading.get_ident() or loops
            await flow.parallel_async(self.fetch, self.fetch)
            await flow.sleep_async(0.01)
            await self.hang()

        @step
        def inline(self):
            return threading.get_ident()

        @step
        async def fetch(self):
            loops.append(asyncio.get_running_loop())

        @fetch.compensate
        async def put_back(self):
            undone.append(asyncio.get_running_loop())

        @step(timeout=0.01, effect=False)
        async def hang(self):
            await asyncio.Event().wait()

    async with engine.serving(Order):
        await engine.submit(Order())
        with pytest.raises(DeadlineExceeded):
            await engine.result()
    assert loops == undone == [asyncio.get_running_loop()] * 2


async def test_a_message_needs_no_worker_and_one_that_is_never_received_is_listed(engine, alerts):
    shop = Shop(waits_for_payment)
    with pytest.raises(UnknownTransaction):
        await engine.send("paid")
    await engine.submit(shop.Order())
    assert [await engine.send("paid", n, key=key) for n, key in enumerate("aab")] == [True, False, True]
    async with engine.serving(shop.Order):
        assert await engine.result() == 0
        await soon(lambda: alerts)
        assert ((await engine.get()).attention, alerts[0].cause) == (["unreceived"], "unreceived")
        assert (await engine.act("resolve", message="b")).attention == []
    assert await engine.send("paid", key="a") is False
    with pytest.raises(NotReceiving) as caught:
        await engine.send("paid")
    assert caught.value.status == "completed"


@pytest.mark.slow
@pytest.mark.parametrize("comes", ["before the deadline", "after it"])
async def test_a_message_wins_if_it_came_in_time_however_late_a_worker_looks(engine, comes):
    shop = Shop(
        lambda order: [flow.receive("paid", timeout=1, default=None), flow.receive("go", timeout=None)]
    )
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await suspended(engine)
    deadline = next(e.details["until"] for e in (await engine.details()).history if e.kind == "waiting")
    await asyncio.sleep(deadline.timestamp() - time.time() + 0.05 if comes == "after it" else 0)
    await engine.send("paid", 5)
    await engine.send("go")
    await asyncio.sleep(deadline.timestamp() - time.time() + 0.05)
    was_in_time = (await engine.details()).messages[0].sent_at <= deadline  # A slow machine may miss it.
    async with engine.serving(shop.Order):
        assert await engine.result() == [5 if was_in_time else None, None]


async def test_a_wait_that_runs_out_undoes_the_flow(engine):
    shop = Shop(lambda order: [order.take("a"), flow.receive("paid", timeout=0.05)])
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        with pytest.raises(NoMessage):
            await engine.result()
    assert shop.calls == ["a", "undo a"]


async def test_a_delay_puts_the_start_off_and_a_timeout_counts_it(engine):
    shop = Shop(waits_for_payment)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order(), delay="1h", timeout=0.3)
        with pytest.raises(DeadlineExceeded):
            await engine.result()
    assert shop.calls == []


async def test_a_caught_failure_is_undone_once_and_raised_again_in_replay(engine):
    def main(order):
        try:
            flow.parallel(lambda: order.take("a"), lambda: order.take("b"), limit=1)
        except OSError as error:
            flow.sleep(0.01)
            return error.errno

    shop = Shop(main)
    shop.broken["b"] = OSError(errno.ENOSPC, "full")
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        assert await engine.result() == errno.ENOSPC
        assert (await engine.act("resolve", step="take#1", outcome="no_effect")).attention == []
    assert shop.calls == ["a", "b", "undo a"]


@pytest.mark.parametrize(
    ("release", "why"),
    [(lambda order: order.take("other"), "does not fit its history"), (lambda order: 1 / 0, "ZeroDivision")],
    ids=["diverges", "bug"],
)
@pytest.mark.slow
@pytest.mark.parametrize("then", ["mended", "undone"])
async def test_a_bad_deploy_is_listed_and_does_nothing(engine, alerts, release, why, then):
    shop = Shop(waits_for_payment)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await suspended(engine)
        assert await engine.stranded() == {}
        shop.main = release
        assert why in (await engine.stranded())[engine.id]
        await engine.send("paid", 5)
        await soon(lambda: alerts)
        record = await engine.get()
        assert (record.attention, shop.calls) == (["unloadable"], ["stock"]) and why in record.unloadable
        if then == "mended":
            shop.main = lambda order: [flow.patched("new") and order.take("new"), waits_for_payment(order)]
            assert await engine.result() == [False, 5]
            assert ((await engine.get()).attention, shop.calls) == ([], ["stock"])
        else:
            await engine.act("undo")
            with pytest.raises(Cancelled):
                await engine.result()
            assert ((await engine.get()).attention, shop.calls) == (["unreceived"], ["stock", "undo stock"])
    assert [alert.cause for alert in alerts].count("unloadable") == 1


async def test_an_undo_waits_for_the_step_in_flight(engine):
    calls, go_on = [], threading.Event()

    @saga
    class Order:
        @flow
        def main(self):
            self.charge()
            self.charge()

        @step
        def charge(self):
            calls.append("charge")
            assert go_on.wait(100)

        @charge.compensate
        def refund(self):
            calls.append(f"refund, as it was {current().reason.rpartition(': ')[2]}")

    async with engine.serving(Order):
        await engine.submit(Order())
        await soon(lambda: calls)
        await engine.act("undo")
        go_on.set()
        with pytest.raises(Cancelled):
            await engine.result()
    assert calls == ["charge", "refund, as it was looked into"]


async def test_a_message_that_an_undo_keeps_from_reaching_a_step_is_listed(engine, alerts):
    has_it, go_on = threading.Event(), threading.Event()

    def body(order):
        flow.receive("paid", timeout=None)
        has_it.set()
        assert go_on.wait(60)
        order.take("payment")

    shop = Shop(body)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await engine.send("paid")
        await soon(has_it.is_set)
        await engine.act("undo")
        go_on.set()
        await soon(lambda: alerts)
        await until(engine, lambda record: record.status == "compensated")
        record = await engine.details()
        assert (shop.calls, record.attention, record.messages[0].state) == ([], ["unreceived"], "unreceived")
        await engine.act("resolve", message="paid")
        assert (await engine.details()).attention == []


async def test_a_completed_flow_can_be_undone_once(engine):
    shop = Shop(lambda order: order.take("a"))
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await engine.result()
        await engine.act("undo")
        await until(engine, lambda record: record.status == "compensated")
        with pytest.raises(ActionRefused, match="it is compensated"):
            await engine.act("undo")
    assert shop.calls == ["a", "undo a"]
    assert [entry.actor for entry in (await engine.details()).history if entry.actor] == ["the operator"]


async def test_past_the_pivot_an_operator_sends_the_flow_on_from_its_failed_step(engine, alerts):
    shop = Shop(lambda order: [order.ship(), order.take("a"), flow.sleep(0.01), order.take("b")][-1])
    shop.broken["a"] = Rejected()
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        with pytest.raises(CompletionFailed, match="take did not succeed"):
            await engine.result()
        await soon(lambda: alerts)
        with pytest.raises(ActionRefused):
            await engine.act("undo")
        await engine.act("skip", step="take")
        assert await engine.result() == "b"
    assert (shop.calls, [alert.cause for alert in alerts]) == (["ship", "a", "b"], ["failed"])


async def test_a_rollback_that_gives_up_takes_no_message_and_waits_for_a_retry(engine):
    shop = Shop(lambda order: [order.take("a"), order.take("b")])
    shop.broken |= {"b": Rejected("sold out"), "undo a": OSError()}
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        with pytest.raises(CompensationExhausted):
            await engine.result()
        with pytest.raises(NotReceiving):
            await engine.send("paid")
        shop.broken.clear()
        await engine.act("retry")
        with pytest.raises(Rejected, match="sold out"):
            await engine.result()
    assert shop.calls == ["a", "b", *["undo a"] * 3]


@pytest.mark.slow
async def test_on_temporal_a_flow_that_exits_is_listed_as_a_bug(in_turns):
    shop = Shop(lambda order: [order.take("a"), sys.exit(2)])
    async with in_turns.serving(shop.Order):
        await in_turns.submit(shop.Order())
        await until(in_turns, lambda record: "sys.exit()" in (record.unloadable or ""))
        await in_turns.act("undo")
        assert await in_turns.settled() == "compensated"
    assert shop.calls == ["a", "undo a"]


@pytest.mark.parametrize("is_async", [False, True], ids=["sync", "async"])
async def test_a_worker_outlives_a_step_that_exits(engine, is_async):
    calls = []

    @saga
    class Job:
        @step
        def reserve(self):
            calls.append("reserve")

        @reserve.compensate
        def release(self):
            calls.append("release")

        @step
        def run_script(self):
            calls.append("exit")
            sys.exit(2)

        def work(self):
            self.reserve()
            self.run_script()

    class Blocking(Job):
        @flow
        def main(self):
            self.work()

    class Awaiting(Job):
        @flow
        async def main(self):
            self.work()

    Exiting = Awaiting if is_async else Blocking
    async with engine.serving(Exiting):
        await engine.submit(Exiting())
        await soon(lambda: "release" in calls)
    assert calls == ["reserve", "exit", "release"]
