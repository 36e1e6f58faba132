"""A server that is frozen for longer than the lease, callers that give up waiting, and a reset."""

import asyncio
import os
import signal
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from datetime import timedelta

import pytest
from temporalio import activity
from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest
from temporalio.client import AsyncActivityHandle, Client, Interceptor, OutboundInterceptor
from temporalio.service import RPCError, RPCStatusCode

import sagadsl
from sagadsl import CompensationExhausted, Rejected, StoreUnavailable, step, temporal
from tests.temporal.engines import InTurns, OnTemporal, soon
from tests.temporal.test_same_endings import World, order
from tests.temporal.test_workflows import held_order

pytestmark = pytest.mark.slow
LEASE = 4  # A live worker must be heard within this, and it tries only five times in each.


@contextmanager
def frozen(server):
    server.process.send_signal(signal.SIGSTOP)
    os.waitid(os.P_PID, server.process.pid, os.WSTOPPED)  # Its threads stop one by one.
    try:
        yield
    finally:
        server.process.send_signal(signal.SIGCONT)


class Impatient(Interceptor):
    """The SDK gives a call 30 seconds."""

    def intercept_client(self, next):
        class Outbound(OutboundInterceptor):
            async def describe_workflow(self, input):
                input.rpc_timeout = timedelta(seconds=0.2)
                return await super().describe_workflow(input)

        return Outbound(next)


async def test_a_frozen_server_is_unavailable(on_temporal, dev_server):
    client = await Client.connect(on_temporal.address, interceptors=[Impatient()])
    with frozen(dev_server):
        for call in (temporal.get(client, "any"), temporal.wait(client, "any")):
            with pytest.raises(StoreUnavailable, match="cannot be reached"):
                await call


@asynccontextmanager
async def in_its_step(engine):
    """Gives the event on which the step ends. Afterwards the transaction must have completed."""
    Order = held_order(calls := [], go_on := asyncio.Event())
    async with engine.serving(Order):
        caller = await engine.start(Order())
        await soon(lambda: calls)
        yield go_on
        go_on.set()
        assert (await caller).results == {"charge": "c-1", "ship": None}
    assert calls == ["charge", "ship"]


async def test_an_outage_undoes_no_step_whose_worker_is_alive(dev_server):
    """In each of the two ways, one step ends during the outage and one well after it."""
    sagadsl.configure(lease=LEASE, on_alert=(alerts := []).append)
    async with AsyncExitStack() as stack:
        engines = [way(dev_server.address) for way in (OnTemporal, InTurns) * 2]
        ends = [await stack.enter_async_context(in_its_step(engine)) for engine in engines]
        with frozen(dev_server):
            for end in ends[:2]:
                end.set()
            await asyncio.sleep(LEASE + 0.5)
        await asyncio.sleep(LEASE * 1.5)
    assert alerts == []


async def test_a_worker_that_shuts_down_before_it_could_tell_of_its_step_alerts(on_temporal, monkeypatch):
    sagadsl.configure(on_alert=(alerts := []).append)
    Order, refused = held_order(calls := [], go_on := asyncio.Event()), asyncio.Event()

    async def unreachable(self, *details):
        refused.set()
        raise RPCError("connection refused", RPCStatusCode.UNAVAILABLE, b"")

    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: calls)
        monkeypatch.setattr(AsyncActivityHandle, "heartbeat", unreachable)
        go_on.set()
        await refused.wait()
        caller.cancel()
    assert [(alert.cause, alert.step) for alert in alerts] == [("unrecorded", "charge")]
    assert alerts[0].detail.startswith("Look up: charge (key ")


async def test_a_worker_that_is_heard_from_just_after_its_timeout_keeps_its_step(
    on_temporal, in_turns, monkeypatch
):
    """Whether a thawed server first sees the heartbeat or its timer is a race, so here the timer wins."""
    sagadsl.configure(lease=LEASE)
    beat, muted = activity.heartbeat, {on_temporal.id, in_turns.id}
    monkeypatch.setattr(
        "temporalio.activity.heartbeat",
        lambda *details: activity.info().workflow_id in muted or beat(*details),
    )

    async def time_out(engine):
        async def has(attributes):
            return any(event.HasField(attributes) for event in (await engine.histories())[0].events)

        async with in_its_step(engine):
            await soon(lambda: has("activity_task_timed_out_event_attributes"))
            muted.remove(engine.id)
            await soon(lambda: has("workflow_execution_update_completed_event_attributes"))
            await asyncio.sleep(LEASE * 1.2)

    await asyncio.gather(time_out(on_temporal), time_out(in_turns))


async def test_callers_that_have_given_up_waiting_lock_no_operator_out(on_temporal):
    go_on = asyncio.Event()

    class Order(order(World(charge=OSError(), release=OSError()))):
        @step
        async def reserve(self): ...

        @reserve.compensate
        async def release(self):
            await go_on.wait()

    async def doubts():
        return (await on_temporal.get()).in_doubt

    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(doubts)
        waits = [asyncio.wait_for(temporal.wait(on_temporal.client, on_temporal.id), 1) for _ in range(12)]
        assert {type(error) for error in await asyncio.gather(*waits, return_exceptions=True)} == {
            TimeoutError
        }
        assert (await on_temporal.act("resolve", step="charge")).in_doubt == []
        go_on.set()
        with pytest.raises(temporal.RolledBack):
            await caller


async def reset(engine):
    """Back to the end of its first workflow task."""
    [history], client = await engine.histories(), engine.client
    event = next(e for e in history.events if e.HasField("workflow_task_completed_event_attributes"))
    await client.workflow_service.reset_workflow_execution(
        ResetWorkflowExecutionRequest(
            namespace=client.namespace,
            workflow_execution=WorkflowExecution(workflow_id=engine.id),
            workflow_task_finish_event_id=event.event_id,
            request_id=engine.id,
        )
    )


async def test_a_workflow_that_completes_after_a_reset_is_not_listed(on_temporal):
    Order = order(world := World(ship=Rejected(), refund=OSError()))

    async def is_over_in_the_list():
        runs = on_temporal.client.list_workflows(f"WorkflowId = '{on_temporal.id}'")
        return {run.status.name async for run in runs} == {"TERMINATED", "COMPLETED"}

    async with on_temporal.serving(Order):
        with pytest.raises(CompensationExhausted):
            await on_temporal.run(Order())
        world.broken.clear()
        await reset(on_temporal)
        await soon(is_over_in_the_list)
    assert (await on_temporal.get()).status == "completed"
    assert await temporal.find(on_temporal.client, task_queue=on_temporal.queue) == []
