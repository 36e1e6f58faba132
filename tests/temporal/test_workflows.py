"""What is particular to a workflow: cancellation, termination, long histories, size limits, secrets."""

import asyncio
import contextvars
import dataclasses
import functools
import logging
import threading

import pytest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from temporalio.api.common.v1 import Payload, WorkflowExecution
from temporalio.api.workflowservice.v1 import DeleteWorkflowExecutionRequest
from temporalio.converter import DataConverter, PayloadCodec

import sagadsl
from sagadsl import (
    ActionRefused,
    Backoff,
    CompensationExhausted,
    NoTransaction,
    Rejected,
    UnstorableValue,
    current,
    saga,
    step,
    temporal,
)
from tests.temporal.engines import NO_WAIT, soon

pytestmark = pytest.mark.slow


def held_order(calls, go_on, pivot=False):
    @saga
    class Order:
        @step(pivot=pivot)
        async def charge(self):
            calls.append("charge")
            await go_on.wait()
            return "c-1"

        @charge.compensate
        def refund(self, result):
            calls.append(f"refund {result}")

        @step
        def ship(self):
            calls.append("ship")

    return Order


async def test_cancelling_waits_for_the_step_in_flight_and_then_undoes_it(on_temporal):
    Order = held_order(calls := [], go_on := asyncio.Event())
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: calls)
        await on_temporal.handle.cancel()
        go_on.set()
        with pytest.raises(temporal.RolledBack) as caught:
            await caller
    assert (calls, caught.value.trigger_type) == (["charge", "refund c-1"], "CancelledError")
    assert await on_temporal.workflow_status() == "CANCELED"


async def test_a_workflow_cancelled_before_any_worker_saw_it_takes_no_step(on_temporal):
    Order = held_order(calls := [], asyncio.Event())
    caller = await on_temporal.start(Order())
    await on_temporal.handle.cancel()
    async with on_temporal.serving(Order):
        with pytest.raises(temporal.RolledBack):
            await caller
    assert calls == []


async def test_the_wait_for_a_first_worker_counts_towards_the_timeout(on_temporal):
    Order = held_order(calls := [], asyncio.Event())
    caller = await on_temporal.start(Order(), timeout=0.3)
    await asyncio.sleep(0.3)
    async with on_temporal.serving(Order):
        with pytest.raises(temporal.RolledBack, match="DeadlineExceeded"):
            await caller
    assert (calls, await on_temporal.activities()) == ([], [])


async def test_cancelling_ends_a_steps_backoff_but_not_a_compensations(on_temporal):
    calls = []

    @saga(backoff=Backoff(base=0.02))
    class Order:
        @step(max_attempts=2, backoff=Backoff(base="1h", cap="1h", jitter=False))
        def charge(self):
            calls.append("charge")
            raise OSError

        @charge.compensate(tolerant=True)
        def refund(self):
            calls.append("refund")
            if current().attempt < 3:
                raise OSError

    async def backs_off():
        return any(
            e.HasField("timer_started_event_attributes") for e in (await on_temporal.histories())[0].events
        )

    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(backs_off)
        await on_temporal.handle.cancel()
        with pytest.raises(temporal.RolledBack, match="CancelledError"):
            await caller
    assert calls == ["charge", "refund", "refund", "refund"]


async def test_cancelling_undoes_nothing_past_a_pivot(on_temporal):
    Order = held_order(calls := [], go_on := asyncio.Event(), pivot=True)
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: calls)
        await on_temporal.handle.cancel()
        go_on.set()
        assert (await caller).status == "completed"
    assert calls == ["charge", "ship"]


async def test_a_caller_that_leaves_can_come_back_for_the_outcome(on_temporal):
    Order = held_order(calls := [], go_on := asyncio.Event())
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: calls)
        caller.cancel()
        with pytest.raises(asyncio.CancelledError):
            await caller
        with pytest.raises(sagadsl.DuplicateTransaction) as caught:
            await on_temporal.run(Order())
        assert caught.value.status == "running"
        go_on.set()
        outcome = await temporal.wait(on_temporal.client, on_temporal.id)
    assert outcome.results == {"charge": "c-1", "ship": None}
    assert (await temporal.wait(on_temporal.client, on_temporal.id)).results == outcome.results


async def test_terminating_undoes_nothing_and_names_what_may_stand(on_temporal):
    Order = held_order(calls := [], go_on := asyncio.Event())
    async with on_temporal.serving(Order):
        caller = await on_temporal.start(Order())
        await soon(lambda: calls)
        await on_temporal.handle.terminate()
        go_on.set()
        with pytest.raises(temporal.Stopped, match="terminated while running") as caught:
            await caller
    assert (caught.value.standing, calls) == (["charge"], ["charge"])
    [record] = await soon(
        lambda: temporal.find(on_temporal.client, attention=True, task_queue=on_temporal.queue)
    )
    assert record.id == on_temporal.id and "terminated" in record.attention
    with pytest.raises(ActionRefused, match="terminated"):
        await on_temporal.act("retry")


async def test_a_parked_workflow_is_seen_without_a_worker_and_only_one_of_two_rivals_moves_it(on_temporal):
    calls, go_on = [], threading.Event()

    @saga(max_compensation_attempts=1)
    class Order:
        @step
        def charge(self):
            pass

        @charge.compensate
        def refund(self):
            calls.append(current().attempt)
            if len(calls) == 1:
                raise OSError("bank is down")
            assert go_on.wait(100)

        @step
        def ship(self):
            raise OSError

    def listed():
        return temporal.find(on_temporal.client, attention=True, task_queue=on_temporal.queue)

    async def listed_as(status):
        return [(record.id, record.status) for record in await listed()] == [(on_temporal.id, status)]

    async with on_temporal.serving(Order, max_cached_workflows=0):
        with pytest.raises(CompensationExhausted):
            await on_temporal.run(Order())
    await on_temporal.handle.cancel()
    await soon(lambda: listed_as("compensation_failed"))
    record = await on_temporal.get()
    assert (record.failed_step, record.error, record.attempts) == ("charge", "OSError: bank is down", 1)
    assert (record.standing, record.attention) == (["charge", "ship"], ["failed", "in_doubt"])
    with pytest.raises(CompensationExhausted):
        await temporal.wait(on_temporal.client, on_temporal.id)

    async with on_temporal.serving(Order):
        rivals = await asyncio.gather(*[on_temporal.act("retry") for _ in range(3)], return_exceptions=True)
        go_on.set()
        assert sorted(type(each).__name__ for each in rivals) == ["ActionRefused", "ActionRefused", "Record"]
        assert (await on_temporal.settled(), calls) == ("compensated", [1, 2])
        assert await on_temporal.workflow_status() == "FAILED"
        await soon(lambda: listed_as("compensated"))
    [history] = await on_temporal.histories()
    assert sum(b"the operator" in event.SerializeToString() for event in history.events) == 1


async def test_a_doubt_outlives_its_workflow(on_temporal):
    @saga
    class Order:
        @step
        def charge(self):
            raise OSError

    async def gone():
        return (await on_temporal.get()).trigger is None

    client = await on_temporal.connect()
    async with temporal.worker(client, task_queue=on_temporal.queue, sagas=[Order]):
        await on_temporal.rolled_back(Order())
        execution = WorkflowExecution(workflow_id=on_temporal.id)
        await client.workflow_service.delete_workflow_execution(
            DeleteWorkflowExecutionRequest(namespace=client.namespace, workflow_execution=execution)
        )
        await soon(gone)
        assert (await on_temporal.get()).in_doubt == ["charge"]
        assert (await on_temporal.act("resolve")).in_doubt == []


async def test_long_retries_go_on_in_new_runs_with_the_same_count_key_and_state(on_temporal):
    seen = []

    @saga(backoff=Backoff(base=0.001, cap=0.002), max_compensation_attempts=None)
    class Order:
        tries = 0

        def __init__(self):
            self.ballast = "x" * 90_000  # The tests' server asks for a new run at 400 kB of history.

        @step
        def reserve(self):
            return "r-1"

        @reserve.compensate
        def release(self, result):
            self.fail_until(8, result)

        @step(max_attempts=None)
        def charge(self, reserve):
            self.fail_until(4, reserve)
            raise Rejected("declined")

        def fail_until(self, last, result):
            self.tries += 1
            seen.append((current().attempt, current().key, result))
            if self.tries < last:
                raise OSError

    async with on_temporal.serving(Order):
        ending = await on_temporal.rolled_back(Order())
    forward, undo = seen[0][1], seen[-1][1]
    assert seen == [(n, key, "r-1") for key in (forward, undo) for n in range(1, 5)]
    assert (ending.trigger_text, ending.in_doubt) == ("declined", ["charge"])
    assert len(await on_temporal.histories()) >= 3


async def test_values_too_big_for_a_payload_are_refused_and_the_steps_undone(on_temporal):
    undone = []

    @saga
    class Order:
        @step
        def first(self):
            self.notes = '"' * 100_000
            return "x" * 500_000

        @first.compensate
        def undo_first(self, result):
            undone.append((len(result), len(self.notes)))

        @step
        def second(self):
            return "x" * 3_000_000

        @second.compensate
        def undo_second(self, result):
            undone.append(len(result))

    async with on_temporal.serving(Order):
        big = Order()
        big.notes = "x" * 1_100_000
        with pytest.raises(UnstorableValue, match="1 MiB"):
            await on_temporal.run(big)
        ending = await on_temporal.rolled_back(Order())
    assert "The result of Order.second does not fit" in ending.trigger_text
    assert undone == [3_000_000, (500_000, 100_000)]


class Scrambler(PayloadCodec):
    async def encode(self, payloads):
        return [Payload(metadata={"encoding": b"x"}, data=p.SerializeToString()[::-1]) for p in payloads]

    async def decode(self, payloads):
        return [Payload.FromString(p.data[::-1]) for p in payloads]


async def test_secrets_stay_inside_payloads_and_every_attempt_has_a_span(on_temporal, caplog):
    caplog.set_level(logging.DEBUG, "sagadsl")
    caplog.set_level(logging.INFO, "temporalio")
    spans, provider = InMemorySpanExporter(), TracerProvider()
    provider.add_span_processor(SimpleSpanProcessor(spans))
    sagadsl.configure(tracer_provider=provider)
    on_temporal.converter = dataclasses.replace(DataConverter.default, payload_codec=Scrambler())
    secret = "hunter" + "2"

    @saga(backoff=NO_WAIT, max_compensation_attempts=2)
    class Order:
        @step
        def charge(self):
            self.token = secret
            return secret

        @charge.compensate
        async def refund(self):
            if current().attempt < 3:
                raise OSError(secret)

        @step
        def ship(self):
            raise Rejected(secret)

    async with on_temporal.serving(Order, max_cached_workflows=0):
        with pytest.raises(CompensationExhausted):
            await on_temporal.run(Order())
        await on_temporal.act("retry")
        with pytest.raises(temporal.RolledBack, match=secret):
            await temporal.wait(on_temporal.client, on_temporal.id)

    [history], finished = await on_temporal.histories(), spans.get_finished_spans()
    assert not any(secret.encode() in event.SerializeToString() for event in history.events)
    assert secret not in caplog.text + "".join(span.to_json() for span in finished)
    assert [(s.name, s.attributes.get("saga.attempt"), s.attributes["saga.outcome"]) for s in finished] == [
        ("step charge", 1, "completed"),
        ("step ship", 1, "rejected"),
        ("compensate charge", 1, "failed"),
        ("compensate charge", 2, "failed"),
        ("saga Order", None, "compensation_failed"),
        ("compensate charge", 3, "compensated"),
    ]
    assert {span.parent.span_id for span in finished if span.parent} == {finished[4].context.span_id}
    assert {(s.context.trace_id, s.attributes["saga.id"]) for s in finished} == {
        (finished[4].context.trace_id, on_temporal.id)
    }


async def test_a_decorator_that_leaves_a_retry_out_does_not_hide_the_first_attempt(on_temporal):
    calls = []

    def once(function):
        return functools.wraps(function)(lambda self: calls or function(self))

    @saga
    class Order:
        @once
        @step(max_attempts=3, backoff=NO_WAIT)
        def charge(self):
            calls.append("charge")
            raise OSError("no answer")

    async with on_temporal.serving(Order):
        ending = await on_temporal.rolled_back(Order())
    assert (calls, ending.in_doubt, ending.trigger_text) == (["charge"], ["charge"], "no answer")


async def test_a_step_that_its_decorator_walks_away_from_is_waited_for_or_never_starts(on_temporal):
    calls, put_off = [], []

    def deferred(function):
        def wrapper(self):
            put_off.append(functools.partial(contextvars.copy_context().run, function, self))

        return functools.wraps(function)(wrapper)

    def impatient(function):
        async def wrapper(self):
            put_off.append(asyncio.ensure_future(function(self)))
            await asyncio.sleep(0)
            raise TimeoutError

        return functools.wraps(function)(wrapper)

    @saga
    class Order:
        @deferred
        @step
        def reserve(self):
            calls.append("reserve")

        @impatient
        @step
        async def charge(self):
            await asyncio.sleep(0.1)
            return "c-1"

        @charge.compensate(tolerant=True)
        def refund(self, result):
            calls.append(f"refund {result}")

    async with on_temporal.serving(Order):
        assert (await on_temporal.rolled_back(Order())).trigger_type == "TimeoutError"
    with pytest.raises(NoTransaction, match="had returned"):
        put_off[0]()
    assert calls == ["refund c-1"]
