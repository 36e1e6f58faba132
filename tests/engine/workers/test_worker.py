"""Worker, as `with` and as `async with`."""

import asyncio
import logging
import threading
import time
from itertools import pairwise

import pytest
from opentelemetry.sdk.metrics import MeterProvider
from opentelemetry.sdk.metrics.export import InMemoryMetricReader

import sagadsl
from sagadsl import Backoff, UsageError, Worker, current, ops, saga
from sagadsl.engine.configuration import settings
from sagadsl.engine.workers.piles import Pile
from tests.engine.workers.shop import Order, fail, orphans, status, until
from tests.support.modes import Mode
from tests.support.servers import eventually


@saga(backoff=Backoff(base=0.3, factor=1, jitter=False), max_compensation_attempts=3)
class Unhurried(Order):
    pass


@saga(backoff=Backoff(base=1000, cap=1000, jitter=False))
class Sleepy(Order):
    pass


def worker(mode, **options):
    return mode.block(Worker(**{"poll": 0.02} | options))


async def test_it_takes_what_was_left_before_it_started_and_what_is_left_later(mode, store, world):
    [earlier] = orphans(1, prefix="earlier")
    async with worker(mode):
        [later] = orphans(1, prefix="later")
        await until(mode, lambda: status(earlier) == status(later) == "compensated")
    assert sorted(world.calls) == [f"release {earlier}", f"release {later}"]


async def test_it_works_on_as_many_transactions_at_once_as_it_may_and_no_more(mode, world):
    ids, gate = orphans(9), threading.Event()
    world.on["release"] = gate.wait
    async with worker(mode, concurrency=3):
        await until(mode, lambda: len(world.calls) == 3)
        chance = time.monotonic() + 0.2  # for a fourth to start
        await until(mode, lambda: time.monotonic() > chance)
        working = len(world.calls), sum(record.owner is not None for record in ops.find())
        gate.set()
        await until(mode, lambda: {status(id) for id in ids} == {"compensated"})
    assert (working, len(world.calls)) == ((3, 3), 9)


async def test_a_transaction_in_backoff_waits_in_the_store_and_holds_no_slot(mode, store, world):
    [sleepy], [other] = orphans(1, Sleepy, "sleepy"), orphans(1)
    world.on["release"] = lambda: current().id == sleepy and fail()
    async with worker(mode, concurrency=1):
        await until(
            mode, lambda: status(other) == "compensated" and ops.get(sleepy).due_at and world.calls[1:]
        )

    record = ops.get(sleepy)
    assert (record.status, record.owner, world.calls.count(f"release {sleepy}")) == ("compensating", None, 1)
    assert (record.due_at - record.updated_at).total_seconds() > 900


async def test_waits_and_the_budget_hold_while_several_workers_sweep(mode, store, world, connect):
    [id], moments = orphans(1, Unhurried), []
    world.on["release"] = lambda: (moments.append(time.monotonic()), fail())
    async with worker(mode), worker(mode, store=connect(store)), worker(mode, store=connect(store)):
        await until(mode, lambda: status(id) == "compensation_failed")
    assert len(moments) == 3
    assert min(later - earlier for earlier, later in pairwise(moments)) > 0.29


async def test_it_rolls_back_a_pause_that_has_expired_and_no_other(mode, store, world):
    async with worker(mode):
        for id, timeout in ("long", 1000), ("short", 0.05):
            with (order := Order()).transaction(id=id) as tx:
                order.reserve()
                tx.pause(timeout)
        await until(mode, lambda: status("short") == "compensated")
    assert (status("long"), world.calls[2:]) == ("paused", ["release short"])


async def test_it_carries_out_what_an_operator_asks(mode, world):
    Order().run(id="a")
    world.on["release"] = fail
    async with worker(mode):
        ops.undo("a", reason="cancelled")
        await until(mode, lambda: status("a") == "compensation_failed")
        world.on.clear()
        ops.retry("a", reason="mended")
        await until(mode, lambda: status("a") == "compensated")
    assert world.calls.count("release a") == 6


async def test_leaving_waits_for_the_attempt_in_progress_and_releases_the_rest(mode, store, world):
    first, second = orphans(2)
    sweeps, earlier_threads = [], set(threading.enumerate())

    def fail_once_it_is_leaving():
        eventually(lambda: sweeps and sweeps[0].stopping)
        time.sleep(0.2)  # A worker that did not wait would be gone by then.
        fail()

    world.on["release"] = fail_once_it_is_leaving
    async with worker(mode, concurrency=1) as running:
        sweeps.append(running._sweep)
        await until(mode, lambda: world.calls)

    assert [ops.get(id).owner for id in (first, second)] == [None, None]
    assert "sagadsl-worker" not in [thread.name for thread in set(threading.enumerate()) - earlier_threads]
    world.on.clear()
    assert sorted((await mode.recover()).recovered) == [first, second]
    assert sorted(ops.get(id).steps[0].compensation_attempts for id in (first, second)) == [1, 2]


async def test_an_attempt_that_outlasts_the_grace_keeps_its_transaction_until_it_ends(mode, world):
    [id], gate = orphans(1), threading.Event()
    world.on["release"] = gate.wait
    async with worker(mode, grace=0):
        await until(mode, lambda: world.calls)
    report = await mode.recover()
    gate.set()
    assert report == sagadsl.RecoveryReport()
    await until(mode, lambda: ops.get(id).owner is None)
    await mode.recover()
    assert status(id) == "compensated"


async def test_an_async_attempt_that_outlasts_the_grace_is_cancelled_and_released(world):
    mode = Mode(is_async=True)

    @saga
    class Hanging(Order):
        @sagadsl.step
        def reserve(self):
            world.calls.append("reserve")

        @reserve.compensate
        async def release(self):
            world.calls.append(current().attempt)
            if current().attempt == 1:
                await asyncio.sleep(1000)

    async with (hanging := Hanging()).transaction(id="a"):
        hanging.reserve()
    ops.undo("a", reason="cancelled")
    async with Worker(poll=0.02, grace=0):
        await until(mode, lambda: world.calls == ["reserve", 1])
    await until(mode, lambda: ops.get("a").owner is None)
    assert ((await mode.recover()).recovered, world.calls) == (["a"], ["reserve", 1, 2])


@pytest.mark.parametrize("error", [SystemExit, asyncio.CancelledError, type("Odd", (BaseException,), {})])
async def test_it_outlives_whatever_a_compensation_raises(mode, world, error):
    def misbehave():
        if current().attempt < 3:
            raise error

    ids, world.on["release"] = orphans(2), misbehave
    async with worker(mode, concurrency=1):
        await until(mode, lambda: {status(id) for id in ids} == {"compensated"})


async def test_what_it_cannot_load_is_logged_once_and_left_for_a_process_that_can(mode, store, world, caplog):
    [strange], [known] = orphans(1, prefix="strange", reference="next_release.Order"), orphans(1)
    async with worker(mode, concurrency=1):
        await until(mode, lambda: status(known) == "compensated" and ops.get(strange).unloadable)
        [later] = orphans(1, prefix="later")
        await until(mode, lambda: status(later) == "compensated")
    record = ops.get(strange)
    assert (record.status, record.owner, "next_release.Order" in record.unloadable) == ("running", None, True)
    assert caplog.text.count("saga.recovery.skipped") == 1


def gauges(reader):
    data = reader.get_metrics_data()
    metrics = [m for r in (data.resource_metrics if data else ()) for s in r.scope_metrics for m in s.metrics]
    names = ("saga.unfinished", "saga.attention", "saga.compensating.age")
    return {metric.name: metric.data.data_points[0].value for metric in metrics if metric.name in names}


@pytest.fixture
def reader():
    made = InMemoryMetricReader()
    sagadsl.configure(meter_provider=MeterProvider([made], shutdown_on_exit=False))
    return made


async def test_it_publishes_three_gauges_while_it_runs(mode, store, world, reader):
    orphans(1, prefix="failing"), orphans(1, Sleepy, "sleepy")
    world.on["release"] = fail
    async with worker(mode):
        await until(mode, lambda: len(world.calls) == 6 and not ops.find(status="running"))
        await until(mode, lambda: [r.owner for r in ops.find()] == [None] * 4)
    async with worker(mode):
        await until(mode, lambda: gauges(reader))  # This reading may have begun before they were published.
        found = gauges(reader)
    assert found.pop("saga.compensating.age") > 0
    assert (found, gauges(reader)) == ({"saga.unfinished": 2, "saga.attention": 1}, {})


@pytest.mark.slow
async def test_it_outlives_an_outage_says_so_once_and_shows_no_stale_gauges(
    mode, proxy, world, reader, caplog
):
    def cut_off():
        if len(world.calls) == 1:
            # The first outage is over for the worker only once each of its duties has succeeded again.
            eventually(lambda: gauges(reader) and not running._sweep._troubled)
            proxy.refusing = True

    sagadsl.configure(lease=0.2)
    caplog.set_level(logging.ERROR)
    ids, world.on["release"] = orphans(3), cut_off
    proxy.refusing = True
    async with worker(mode, concurrency=1) as running:
        await until(mode, lambda: "saga.worker.trouble" in caplog.text)
        assert caplog.text.count("saga.worker.trouble") == 1
        proxy.refusing = False
        await until(mode, lambda: proxy.refusing and caplog.text.count("saga.worker.trouble") > 1)
        # A slow survey puts the next one off by twenty times as long.
        await until(mode, lambda: not gauges(reader), timeout=60)
        proxy.refusing = False
        await until(mode, lambda: len(world.calls) == 3 and gauges(reader))
        await until(mode, lambda: {status(id) for id in ids} == {"compensated"})
    assert sorted(world.calls) == [f"release {id}" for id in ids]


@pytest.mark.parametrize("options", [{"concurrency": 0}, {"concurrency": "8"}, {"poll": 0}, {"grace": -1}])
def test_a_wrong_option_is_refused_by_name(options):
    with pytest.raises(UsageError, match=next(iter(options))):
        Worker(**options)


async def test_a_worker_runs_once_at_a_time_and_can_be_started_again(mode, world):
    one = Worker(poll=0.02)
    async with mode.block(one):
        with pytest.raises(UsageError, match="already"):
            async with mode.block(one):
                pass
    [id] = orphans(1)
    async with mode.block(one):
        await until(mode, lambda: status(id) == "compensated")


def test_a_look_with_an_earlier_time_does_not_hide_what_has_just_been_submitted():
    store = settings.active().open_store()
    pile, earlier = Pile(store, submitted=True), store.now() - 1
    Order().submit("a")
    pile.look_again(store.now())
    pile.look_again(earlier)
    assert pile.take().header.id == "a"


def test_a_worker_that_cannot_start_all_its_threads_leaves_none_running(monkeypatch):
    start, started = threading.Thread.start, []

    def start_only_three(thread):
        if thread.name == "sagadsl-worker":
            if len(started) == 3:
                raise RuntimeError("can't start new thread")
            started.append(thread)
        start(thread)

    monkeypatch.setattr(threading.Thread, "start", start_only_three)
    with pytest.raises(RuntimeError, match="can't start"), Worker():
        pass
    assert [thread.is_alive() for thread in started] == [False] * 3
