"""What is particular to a flow on Temporal: its workers, its workflow, and the limits of a history."""

import asyncio
import dataclasses
import itertools
import os
import subprocess
import sys
import threading
from base64 import b64encode
from contextlib import suppress
from datetime import timedelta
from functools import partial

import pytest
from temporalio.client import Client
from temporalio.converter import DataConverter
from temporalio.service import RPCError, RPCStatusCode

import sagadsl
from examples.onboarding.cloud import Cloud
from examples.onboarding.tenant import Onboard
from examples.onboarding.transport import serving
from sagadsl import (
    ActionRefused,
    Cancelled,
    NotReceiving,
    Rejected,
    StoreUnavailable,
    UnstorableValue,
    current,
    flow,
    saga,
    step,
    temporal,
)
from sagadsl.temporal.flows import limits
from sagadsl.temporal.flows.limits import MIB, Size
from sagadsl.temporal.flows.turns import _Turn
from tests.support.servers import ROOT
from tests.temporal.engines import soon
from tests.temporal.test_outages import reset
from tests.temporal.test_same_endings import World, order
from tests.temporal.test_same_flows import Shop, suspended, until, waits_for_payment
from tests.temporal.test_workflows import Scrambler

pytestmark = pytest.mark.slow
LEASE = 3
UNSTICKY = {"max_cached_workflows": 0}


@pytest.fixture
def engine(in_turns):
    return in_turns


def noise(length):
    """Text that hardly compresses."""
    return b64encode(os.urandom(length)).decode()[:length]


async def events(engine, kind):
    histories = await engine.histories()
    return [event for one in histories for event in one.events if event.HasField(f"{kind}_event_attributes")]


def held_flow(calls, go_on):
    @saga
    class Order:
        @flow
        def main(self):
            return self.charge(), self.ship()

        @step
        def charge(self):
            calls.append("charge")
            assert go_on.wait(100)
            return "c-1"

        @charge.compensate(tolerant=True)
        def refund(self, result):
            calls.append(f"refund {result}")

        @step
        def ship(self):
            calls.append("ship")

    return Order


# Workers.


async def test_the_onboarding_example_runs_unchanged_through_a_sigkill(engine, monkeypatch):
    sagadsl.configure(lease=LEASE)
    cloud = Cloud()
    with serving(cloud.routes()) as url:
        monkeypatch.setenv("CLOUD_URL", url)
        await engine.submit(Onboard("acme", check_dns_every="20ms", remind_after="20ms"))
        cloud.hold_reply("database")
        command = [sys.executable, "-m", "tests.temporal.doomed", engine.address, engine.queue]
        with subprocess.Popen(command, cwd=ROOT) as process:
            try:
                await soon(lambda: cloud.is_holding)
            finally:
                process.kill()
        cloud.hold_reply(None)
        async with engine.serving(Onboard):
            await soon(lambda: "reminder" in cloud.emails("acme"))
            assert await engine.send("approval", True, key="event-1")
            assert await engine.result() == "https://acme.example"
    assert cloud.resources("acme") == ["bucket", "database", "dns record"]
    assert (cloud.emails("acme"), cloud.activations("acme")) == (
        ["approval request", "reminder", "welcome"],
        1,
    )
    assert (await engine.workflow_status(), (await engine.get()).attention) == ("COMPLETED", [])


async def test_a_waiting_flow_is_a_timer_and_holds_no_activity(engine):
    shop = Shop(waits_for_payment)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        [timer] = await soon(lambda: events(engine, "timer_started"))
    assert 86000 < timer.timer_started_event_attributes.start_to_fire_timeout.seconds <= 86400
    description = await engine.handle.describe()
    assert not description.raw_description.pending_activities
    assert await description.memo() == {"saga.name": "Order", "saga.status": "suspended"}
    find = partial(temporal.find, engine.client, task_queue=engine.queue)
    [record] = await soon(lambda: find(search=engine.id[-9:].upper()))
    assert (record.status, await find(search="another"), await find(attention=True)) == ("suspended", [], [])


async def test_a_worker_that_shuts_down_hands_the_flow_on_between_two_steps(engine):
    Order = held_flow(calls := [], go_on := threading.Event())
    await engine.submit(Order())
    async with engine.serving(Order, graceful_shutdown_timeout=timedelta(0), **UNSTICKY):
        await soon(lambda: calls)
        asyncio.get_running_loop().call_later(1, go_on.set)
    async with engine.serving(Order):
        assert await engine.result() == ("c-1", None)
    assert calls == ["charge", "ship"]


async def test_a_worker_that_does_not_serve_the_saga_leaves_it_to_another(engine):
    shop = Shop(lambda order: order.take("a"))
    await engine.submit(shop.Order())
    async with engine.serving(Onboard, **UNSTICKY):
        await soon(lambda: events(engine, "timer_started"))
    assert (shop.calls, (await engine.get()).status) == ([], "queued")
    async with engine.serving(shop.Order):
        assert await engine.result() == "a"


async def test_a_step_that_lands_after_its_workflow_has_closed_is_listed(engine, monkeypatch):
    sagadsl.configure(lease=LEASE, on_alert=(alerts := []).append)
    Order = held_flow(calls := [], go_on := threading.Event())
    async with engine.serving(Order):
        with monkeypatch.context() as muting:
            muting.setattr("temporalio.activity.heartbeat", lambda *details: None)
            muting.setattr("sagadsl.temporal.heartbeats.Heart._note_cancellation", lambda self: None)
            await engine.submit(Order())
            with pytest.raises(sagadsl.Interrupted):
                await engine.result()
        assert await engine.workflow_status() == "FAILED"
        go_on.set()
        await soon(lambda: alerts)
        assert (await engine.get()).in_doubt == ["charge"]
        assert await engine.workflow_status() == "RUNNING"
    assert (calls, alerts[0].cause) == (["charge", "refund None"], "late_outcome")


# The workflow.


@pytest.mark.parametrize("when", ["queued", "in a step", "waiting"])
async def test_cancelling_the_workflow_undoes_the_flow(engine, when):
    calls, go_on = [], threading.Event()

    class Order(held_flow(calls, go_on)):
        def main(self):
            self.charge()
            flow.sleep("1d")

    await engine.submit(Order())
    if when == "queued":
        await engine.handle.cancel()
    async with engine.serving(Order):
        if when == "in a step":
            await soon(lambda: calls)
            await engine.handle.cancel()
            await until(engine, lambda record: record.undo_pending)
        go_on.set()
        if when == "waiting":
            await suspended(engine)
            await engine.handle.cancel()
        with pytest.raises(Cancelled, match="workflow was cancelled"):
            await engine.result()
    assert calls == ([] if when == "queued" else ["charge", "refund c-1"])
    assert await engine.workflow_status() == "CANCELED"


@pytest.mark.parametrize("waits", [False, True])
async def test_a_cancellation_takes_effect_once_the_pivot_that_it_met_is_rejected(engine, monkeypatch, waits):
    look, refused, calls = _Turn._stop_if_pivot_was_rejected, threading.Event(), []
    monkeypatch.setattr(_Turn, "_stop_if_pivot_was_rejected", lambda turn: (look(turn), refused.set()))

    @saga
    class Order:
        @flow
        def main(self):
            with suppress(Rejected):
                self.pay("card")
            if waits:
                flow.sleep("1d")
            self.pay("cash")

        @step(pivot=True)
        def pay(self, how):
            calls.append(how)
            assert refused.wait(60)
            raise Rejected

    async with engine.serving(Order):
        await engine.submit(Order())
        await soon(lambda: calls)
        await engine.handle.cancel()
        with pytest.raises(Cancelled, match="workflow was cancelled"):
            await engine.result()
    assert calls == ["card"]


async def test_terminating_undoes_nothing_and_names_what_is_left(engine):
    shop = Shop(waits_for_payment)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await suspended(engine)
        await engine.send("gift")
        await engine.handle.terminate()
        with pytest.raises(temporal.Stopped, match="terminated while suspended") as caught:
            await engine.result()
    assert (caught.value.standing, shop.calls) == (["take"], ["stock"])
    [record] = await soon(lambda: temporal.find(engine.client, attention=True, task_queue=engine.queue))
    assert record.attention == ["terminated", "unreceived"]
    with pytest.raises(NotReceiving, match="terminated"):
        await engine.send("paid")
    with pytest.raises(ActionRefused, match="terminated"):
        await engine.act("undo")


async def test_a_reset_and_a_strange_signal_repeat_nothing(engine):
    shop = Shop(waits_for_payment)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await suspended(engine)
        await engine.handle.signal("paid", "by hand")
        await reset(engine)
        await engine.send("paid", 5)
        assert await engine.result() == 5
    assert shop.calls == ["stock"]


async def test_a_cancellation_is_not_lost_when_its_undo_is_refused_at_first(engine, monkeypatch):
    undo, refusals = sagadsl.ops.undo, [ActionRefused("Its owner takes steps too quickly.")]

    def contended(*args, **options):
        if refusals:
            raise refusals.pop()
        return undo(*args, **options)

    monkeypatch.setattr(sagadsl.ops, "undo", contended)
    shop = Shop(waits_for_payment)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await suspended(engine)
        await engine.handle.cancel()
        with pytest.raises(Cancelled):
            await engine.result()
    assert (shop.calls, refusals) == (["stock", "undo stock"], [])


async def test_an_undo_that_is_held_up_until_another_has_finished_undoes_nothing_again(engine, monkeypatch):
    shop = Shop(lambda order: order.take("a"))
    is_held_up, go_on = asyncio.Event(), asyncio.Event()
    slow = await Client.connect(engine.address)
    start = slow.workflow_service.start_workflow_execution

    async def start_late(*args, **options):
        is_held_up.set()
        await go_on.wait()
        return await start(*args, **options)

    monkeypatch.setattr(slow.workflow_service, "start_workflow_execution", start_late)
    async with engine.serving(shop.Order):
        await engine.run(shop.Order())
        late = asyncio.create_task(temporal.undo(slow, engine.id, reason="also looked into"))
        await is_held_up.wait()
        await engine.act("undo")
        assert await engine.settled() == "compensated"
        go_on.set()
        with pytest.raises(ActionRefused):
            await late
        assert await engine.settled() == "compensated"
    assert shop.calls == ["a", "undo a"]


def refuse_pages(monkeypatch, client, refusals):
    """The server's race cannot be brought about, so its answer is given here for each true item."""
    fetch = client.workflow_service.get_workflow_execution_history

    async def fetch_or_refuse(*args, **options):
        if next(refusals):
            raise RPCError("The branch tokens don't match.", RPCStatusCode.INVALID_ARGUMENT, b"")
        return await fetch(*args, **options)

    monkeypatch.setattr(client.workflow_service, "get_workflow_execution_history", fetch_or_refuse)


async def test_a_page_of_history_that_is_refused_once_is_asked_for_again(engine, monkeypatch):
    shop = Shop(lambda order: order.take("a"))
    reader = await Client.connect(engine.address)
    refuse_pages(monkeypatch, reader, itertools.cycle([True, False]))
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        assert (await temporal.wait(reader, engine.id)).status == "completed"
    assert shop.calls == ["a"]


async def test_one_that_is_always_refused_ends_the_wait(engine, monkeypatch):
    reader = await Client.connect(engine.address)
    refuse_pages(monkeypatch, reader, itertools.repeat(True))
    await engine.submit(Shop(lambda order: order.take("a")).Order())
    with pytest.raises(RPCError, match="branch tokens"):
        await temporal.wait(reader, engine.id)


async def test_completed_steps_that_were_activities_take_no_message_and_no_undo(on_temporal):
    Order = order(World())
    async with on_temporal.serving(Order):
        await on_temporal.run(Order())
    with pytest.raises(NotReceiving, match="no flow"):
        await temporal.send(on_temporal.client, on_temporal.id, "paid")
    with pytest.raises(ActionRefused, match="workflow has closed"):
        await on_temporal.act("undo")


async def test_secrets_stay_inside_payloads(engine):
    engine.converter = dataclasses.replace(DataConverter.default, payload_codec=Scrambler())
    secret = "hunter" + "2"
    shop = Shop(lambda order: order.take(flow.receive("password", timeout=None)))
    shop.broken[secret] = Rejected(secret)
    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await engine.send("password", secret)
        with pytest.raises(Rejected, match=secret):
            await engine.result()
    [history] = await engine.histories()
    assert not any(secret.encode() in event.SerializeToString() for event in history.events)


# Limits.


async def test_a_long_flow_goes_on_in_new_runs_and_loses_no_message(engine, monkeypatch):
    monkeypatch.setattr(limits, "LONG", Size(30, 1000, MIB))
    shop = Shop(lambda order: [order.take(flow.receive("item", timeout=None)) for _ in range(25)])

    async def send(number):
        return [await engine.send("item", number, key=number) for _ in range(2)]

    async def fill_a_run(start):
        """Twelve messages and their steps make any run long, but it may go on for as long as they come."""
        runs = len(await engine.histories())
        for first in range(start, start + 12, 4):
            assert await asyncio.gather(*map(send, range(first, first + 4))) == [[True, False]] * 4

        async def has_a_new_run():
            return len(await engine.histories()) > runs

        await soon(has_a_new_run)

    async with engine.serving(shop.Order):
        await engine.submit(shop.Order())
        await fill_a_run(0)
        await fill_a_run(12)
        assert await send(24) == [True, False]
        assert await engine.result() == shop.calls
    assert sorted(shop.calls) == list(range(25))
    assert len(await engine.histories()) > 2


def bulky(calls, length, pivot=False):
    @saga
    class Export:
        @flow
        def main(self):
            for _ in range(20):
                self.dump()

        @step(pivot=pivot)
        def dump(self):
            calls.append(current().key)
            return noise(length)

        @dump.compensate
        def delete(self, result):
            assert len(result) == length
            calls.remove(current().step_key)

    return Export


@pytest.mark.parametrize(("length", "steps"), [(400_000, 3), (3_000_000, 1)])
async def test_a_flow_that_outgrows_its_record_takes_no_further_step_and_is_undone(engine, length, steps):
    Export = bulky(calls := [], length)
    async with engine.serving(Export):
        await engine.submit(Export())
        with pytest.raises(Cancelled, match="record may take 1 MiB"):
            await engine.result()
    assert (calls, len((await engine.details()).steps), (await engine.get()).attention) == ([], steps, [])


async def test_parallel_results_that_no_history_could_hold_are_undone_by_the_worker_that_has_them(engine):
    sizes, all_in_flight = [], threading.Barrier(32, timeout=60)

    @saga
    class Export:
        @flow
        def main(self):
            flow.parallel(*[self.dump] * 32)

        @step
        def dump(self):
            result = noise(1_500_000)
            all_in_flight.wait()
            return result

        @dump.compensate
        def delete(self, result):
            sizes.append(len(result))

    async with engine.serving(Export):
        await engine.submit(Export())
        with pytest.raises(UnstorableValue, match="does not fit"):
            await engine.result(100)
    assert (sizes, (await engine.get()).attention) == ([1_500_000] * 32, [])


async def test_past_its_pivot_it_goes_on_until_the_history_is_full_and_is_then_listed(engine, monkeypatch):
    monkeypatch.setattr(limits, "FULL", limits.FULL._replace(bytes=2 * MIB))
    sagadsl.configure(on_alert=(alerts := []).append)
    Export = bulky(calls := [], 1_600_000, pivot=True)
    async with engine.serving(Export):
        await engine.submit(Export())
        await soon(lambda: alerts)
        assert (len(calls), alerts[0].cause) == (2, "unloadable") and "no more of its history" in alerts[
            0
        ].detail
        await engine.act("resolve", force=True)
        with pytest.raises(temporal.Stopped):
            await engine.result()


async def test_what_would_not_fit_is_refused_before_it_is_sent(engine, monkeypatch):
    shop = Shop(waits_for_payment)
    large = shop.Order()
    large.notes = noise(MIB)
    with pytest.raises(UnstorableValue, match="1 MiB"):
        await engine.submit(large)
    await engine.submit(shop.Order())
    assert await engine.send("paid", first := noise(600_000), key="first")
    with pytest.raises(UnstorableValue, match="'paid' does not fit"):
        await engine.send("paid", noise(600_000))
    assert not await engine.send("paid", first, key="first")
    with monkeypatch.context() as patch, pytest.raises(StoreUnavailable, match="send it again later"):
        patch.setattr(limits, "CROWDED", limits.CROWDED._replace(signals=1))
        await engine.send("paid")
    async with engine.serving(shop.Order):
        assert await engine.result() == first


async def test_an_async_step_that_passes_its_cancellation_off_as_a_refusal_is_undone(engine):
    undone = []

    @saga
    class Order:
        @flow
        async def main(self):
            await self.charge()

        @step
        async def charge(self):
            asyncio.current_task().cancel()  # A client's own timer may do this.
            try:
                await asyncio.Event().wait()
            except asyncio.CancelledError:
                raise Rejected from None

        @charge.compensate(tolerant=True)
        def refund(self):
            undone.append("charge")

    async with engine.serving(Order):
        await engine.submit(Order())
        await soon(lambda: undone)
    assert undone == ["charge"]
