"""Workers that die, stall, shut down, or have other code than the caller."""

import asyncio
import subprocess
import sys
import threading
import time
import uuid
from datetime import timedelta
from functools import partial

import pytest
from temporalio import activity
from temporalio.worker import Worker

import sagadsl
from examples.trip_booking.providers import running
from examples.trip_booking.trip import Trip
from sagadsl import Rejected, current, register_type, resource, saga, step, temporal
from sagadsl.temporal.heartbeats import Heart
from sagadsl.values import codec
from tests.support.servers import ROOT
from tests.temporal import doomed
from tests.temporal.engines import OnTemporal, soon

LEASE = 2
UNSTICKY = {"max_cached_workflows": 0}  # every task replays the history, and any worker may take the next


@pytest.fixture
def short_lease(sqlite_store):
    """It is also the wait for an activity that a worker took just as it shut down."""
    sagadsl.configure(lease=LEASE)


@pytest.fixture(scope="module")
def running_providers():
    with running() as providers:
        yield providers


@pytest.fixture
def providers(running_providers):
    for provider in running_providers.values():
        provider.reset()
    return running_providers


def workflows_only(on_temporal):
    """One for a whole test: a workflow task that a worker takes as it shuts down is lost for ten seconds."""
    return on_temporal.serving(Trip, no_remote_activities=True)


def activities_only(client, queue, *sagas, **options):
    whole = temporal.worker(client, task_queue=f"unused-{uuid.uuid4()}", sagas=sagas, **options)
    return Worker(**whole.config() | {"task_queue": queue, "workflows": []})


def bookings(providers):
    return {name: [state for _, state in each.report()["bookings"]] for name, each in providers.items()}


@pytest.mark.slow
@pytest.mark.usefixtures("short_lease")
async def test_after_a_sigkill_another_worker_applies_the_rules_for_an_unknown_outcome(
    on_temporal, providers, tmp_path
):
    client, queue = await on_temporal.connect(), on_temporal.queue
    orders = {
        "in doubt": doomed.Order(tmp_path / "a", "charge"),
        "undoing": doomed.Order(tmp_path / "b", "refund"),
        "retried": doomed.Retried(tmp_path / "c", "charge"),
        "resumed": doomed.Resumed(tmp_path / "d", "charge"),
        "too late": doomed.ResumedTooLate(tmp_path / "e", "charge"),
    }
    providers["hotel"].reset(stall="reply")
    command = [sys.executable, "-m", "tests.temporal.doomed", on_temporal.address, queue]
    with subprocess.Popen(command, cwd=ROOT) as process:
        try:
            callers = {
                name: asyncio.create_task(temporal.run(client, instance, task_queue=queue))
                for name, instance in (orders | {"trip": Trip("A. Traveller")}).items()
            }
            await soon(
                lambda: all(o.ledger.exists() and o.hangs_in in o.ledger.read_text() for o in orders.values())
            )
            await asyncio.to_thread(providers["hotel"].wait_for, "stalled")
        finally:
            process.kill()
    providers["hotel"].release()
    async with temporal.worker(client, task_queue=queue, sagas=doomed.SAGAS):
        ends = dict(
            zip(callers, await asyncio.gather(*callers.values(), return_exceptions=True), strict=True)
        )
    assert bookings(providers) == {"flight": ["cancelled"], "hotel": ["cancelled"], "car": []}

    assert {name: (end.status, end.in_doubt) for name, end in ends.items()} == {
        "trip": ("compensated", []),
        "in doubt": ("compensated", ["charge"]),
        "undoing": ("compensated", []),
        "retried": ("completed", []),
        "resumed": ("completed", []),
        "too late": ("compensated", ["charge"]),
    }
    assert ends["trip"].trigger_type == "WorkerLost"
    lines = {name: [line.split() for line in o.ledger.read_text().splitlines()] for name, o in orders.items()}
    assert {name: [f"{what} {n}" for what, n, _ in lines[name][1:]] for name in orders} == {
        "in doubt": ["charge 1", "release 1"],
        "undoing": ["charge 1", "refund 1", "refund 2", "release 1"],
        "retried": ["charge 1", "charge 2"],
        "resumed": ["charge 1", "charge 2"],
        "too late": ["charge 1", "release 1"],
    }
    assert all(
        len({(w, key) for w, _, key in each}) == len({w for w, _, _ in each}) for each in lines.values()
    )


async def test_the_trip_runs_unchanged_with_each_function_as_an_activity_of_its_name(on_temporal, providers):
    async with on_temporal.serving(Trip, **UNSTICKY):
        outcome = await temporal.run(on_temporal.client, Trip("A. Traveller"), task_queue=on_temporal.queue)
        providers["car"].reset(free=0)
        providers["hotel"].reset(failing_cancellations=2)
        ending = await on_temporal.rolled_back(Trip("B. Traveller"))
    assert bookings(providers) == {"flight": ["booked", "cancelled"], "hotel": ["cancelled"], "car": []}
    assert (list(outcome.results), outcome.saga) == (["flight", "hotel", "car"], Trip("A. Traveller"))
    assert ending.trigger_type.endswith("SoldOut")
    scheduled = await on_temporal.activities()
    names = ["flight", "hotel", "car", *["cancel_hotel"] * 3, "cancel_flight"]
    assert [each.activity_type.name for each in scheduled] == names
    assert {each.retry_policy.maximum_attempts for each in scheduled} == {1}


@pytest.mark.slow
@pytest.mark.usefixtures("short_lease")
async def test_a_sync_step_that_outlasts_the_lease_does_not_look_dead(on_temporal):
    @saga
    class Export:
        @step
        def dump(self):
            time.sleep(LEASE * 1.3)
            return current().attempt

    async with on_temporal.serving(Export):
        assert (await on_temporal.run(Export())).results == {"dump": 1}
        assert (await on_temporal.get()).attention == []


@pytest.mark.slow
@pytest.mark.usefixtures("short_lease")
async def test_a_stalled_worker_starts_no_stale_attempt_and_its_late_step_is_put_in_doubt(
    on_temporal, monkeypatch
):
    deliver = Heart.deliver

    async def deliver_and_be_cancelled(heart, reply):
        """The SDK cancels an activity that has timed out, and may do that while it is being reported."""
        if (is_delivered := await deliver(heart, reply)) is False:
            asyncio.current_task().cancel()
        return is_delivered

    monkeypatch.setattr(Heart, "deliver", deliver_and_be_cancelled)
    alerts, calls, keys, undone = [], [], [], threading.Event()
    sagadsl.configure(on_alert=alerts.append)

    async def last_heartbeat():
        workflow = activity.client().get_workflow_handle(activity.info().workflow_id)
        [pending] = (await workflow.describe()).raw_description.pending_activities
        return pending.last_heartbeat_time

    async def send_a_heartbeat_of_its_own():
        async def has_arrived():
            return await last_heartbeat() != before

        before = await last_heartbeat()
        activity.heartbeat()
        await soon(has_arrived)

    @saga(max_compensation_attempts=1)
    class Order:
        @step
        async def charge(self):
            await send_a_heartbeat_of_its_own()
            calls.append("started")
            keys.append(current().key)
            assert undone.wait(100)  # this blocks the worker's loop, and with it the heartbeats
            calls.append("charged")

        @charge.compensate(tolerant=True)
        def refund(self):
            calls.append("refunded")

    async def stalling():
        """The SDK's threads go on polling, so this worker also swallows the compensation's activity."""
        client = await OnTemporal(on_temporal.address).connect()
        async with activities_only(client, on_temporal.queue, Order, max_concurrent_activities=2):
            await soon(lambda: alerts)  # A worker that is shutting down does not wait for a slow server.

    async def swallowed():
        """The compensation is scheduled again only once its first activity has started and timed out."""
        return [each.activity_type.name for each in await on_temporal.activities()].count("refund") > 1

    caller = await on_temporal.start(Order())
    stalled = asyncio.create_task(asyncio.to_thread(asyncio.run, stalling()))
    try:
        async with workflows_only(on_temporal):
            await soon(swallowed)
            async with activities_only(on_temporal.client, on_temporal.queue, Order):
                with pytest.raises(temporal.RolledBack):
                    await caller
            undone.set()
            await stalled
            assert (await on_temporal.get()).in_doubt == ["charge"]
    finally:
        undone.set()
    assert calls == ["started", "refunded", "charged"]
    assert [(alert.cause, alert.step) for alert in alerts] == [("late_outcome", "charge")]
    assert alerts[0].detail == f"Look up: charge (key {keys[0]})."


@pytest.mark.slow
@pytest.mark.usefixtures("short_lease")
async def test_a_worker_that_shuts_down_keeps_a_sync_result_and_cuts_an_async_step_off(on_temporal):
    started, undone = [], []

    @saga
    class Order:
        @step
        def charge(self):
            started.append("charge")
            while not activity.is_cancelled():
                time.sleep(0.01)
            return "charged"

        @charge.compensate
        def refund(self, result):
            undone.append(result)

        @step
        async def ship(self):
            started.append("ship")
            await asyncio.Event().wait()

    caller = await on_temporal.start(Order())
    worker = partial(activities_only, on_temporal.client, on_temporal.queue, Order)
    async with workflows_only(on_temporal):
        for name in ("charge", "ship"):
            async with worker(graceful_shutdown_timeout=timedelta(0)):
                await soon(lambda name=name: name in started)
        async with worker():
            with pytest.raises(temporal.RolledBack, match="WorkerLost") as caught:
                await caller
    assert (started, undone, caught.value.in_doubt) == (["charge", "ship"], ["charged"], ["ship"])


@pytest.mark.slow
@pytest.mark.usefixtures("short_lease")
async def test_a_worker_that_lacks_the_saga_spends_no_attempt_and_leaves_it_to_another(on_temporal):
    alerts = []
    sagadsl.configure(on_alert=alerts.append)

    @saga
    class Order:
        @step
        def charge(self):
            return current().attempt

    @activity.defn
    async def something_else():
        pass

    async def unloadable(why):
        return why in ((await on_temporal.get()).unloadable or "")

    caller = await on_temporal.start(Order())
    client, queue = on_temporal.client, on_temporal.queue
    async with workflows_only(on_temporal):
        async with activities_only(client, queue, Trip):
            await soon(lambda: unloadable("does not serve Order"))
        async with Worker(client, task_queue=queue, activities=[something_else]):
            await soon(lambda: unloadable("not made by sagadsl"))
        async with activities_only(client, queue, Order):
            assert (await caller).results == {"charge": 1}
    assert [alert.cause for alert in alerts] == ["unloadable"]
    assert (await on_temporal.get()).attention == []


@pytest.mark.slow
async def test_a_compensation_waits_for_a_worker_that_has_its_resource(on_temporal):
    undone = []

    class Bank:
        """Stands for a resource that only some workers have."""

        present = True

    def load(name):
        return codec.decode('{"$resource":"%s"}' % ("bank here" if Bank.present else "bank elsewhere"))

    resource("bank here", object())
    register_type(Bank, dump=lambda bank: "bank", load=load)

    @saga(max_compensation_attempts=1)
    class Order:
        @step
        def charge(self):
            return Bank()

        @charge.compensate
        def refund(self, bank):
            undone.append(current().attempt)

        @step
        def ship(self):
            Bank.present = False
            raise Rejected

    async def waits():
        record = await on_temporal.get()
        return record if record.unloadable else None

    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        record = await soon(waits)
        assert (record.status, record.attention, undone) == ("compensating", ["unloadable"], [])
        assert "Unknown resource 'bank elsewhere'" in record.unloadable
        Bank.present = True
        with pytest.raises(temporal.RolledBack):
            await caller
    assert undone == [1]


@pytest.mark.slow
async def test_a_step_is_judged_by_the_workers_code_when_the_callers_is_older(on_temporal):
    undone = []

    @saga(name=f"Old {on_temporal.id}")
    class Old:
        @step
        def pay(self):
            pass

        @step(pivot=True)
        def ship(self):
            pass

    caller = await on_temporal.start(Old())

    @saga(name=f"Old {on_temporal.id}")
    class Old:  # the worker's release, under the same name in the same place
        @step(aliases="pay")
        def charge(self):
            return "c-1"

        @charge.compensate
        def refund(self, result):
            undone.append(result)

        @step
        def ship(self, charge):
            raise OSError(charge)

    async with on_temporal.serving(Old):
        with pytest.raises(temporal.RolledBack, match="OSError: c-1"):
            await caller
    assert undone == ["c-1"]


@pytest.mark.slow
@pytest.mark.usefixtures("short_lease")
async def test_a_result_that_only_a_departed_worker_held_leaves_the_step_in_doubt(on_temporal, monkeypatch):
    monkeypatch.setattr("sagadsl.temporal.procedure.ASKS_FOR_LIVE_RESULT", 2)
    calls = []

    @saga
    class Order:
        @step
        def connect(self):
            calls.append("connect")
            while not activity.is_worker_shutdown():
                time.sleep(0.01)
            return threading.Lock()

        @connect.compensate
        def disconnect(self, connection):
            calls.append("disconnect")

    caller = await on_temporal.start(Order())
    async with workflows_only(on_temporal):
        async with activities_only(on_temporal.client, on_temporal.queue, Order):
            await soon(lambda: calls)
        async with activities_only(on_temporal.client, on_temporal.queue, Order):
            with pytest.raises(temporal.RolledBack, match="UnstorableValue") as caught:
                await caller
    assert (calls, caught.value.in_doubt) == (["connect"], ["connect"])


@pytest.mark.slow
async def test_two_sagas_may_share_the_names_of_their_steps(on_temporal):
    undone = []

    def define(name):
        @saga(name=name + on_temporal.id)
        class Order:
            @step
            def charge(self):
                raise OSError

            @charge.compensate(tolerant=True)
            def refund(self):
                undone.append(name)

        return Order

    first, second = define("first"), define("second")
    async with on_temporal.serving(first, second):
        await on_temporal.rolled_back(second())
    assert undone == ["second"]
