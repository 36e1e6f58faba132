"""The library's own engine and Temporal behind one face, so that one test body serves both."""

import asyncio
import inspect
import time
import uuid
from contextlib import asynccontextmanager, suppress
from datetime import timedelta
from types import SimpleNamespace

import pytest
from temporalio.client import Client, Interceptor, OutboundInterceptor, WorkflowExecutionStatus
from temporalio.converter import DataConverter
from temporalio.worker import Replayer

import sagadsl
from sagadsl import Backoff, ops, saga, temporal
from sagadsl.core.status import ACTIVE
from sagadsl.core.text import type_name
from sagadsl.engine.configuration import settings
from sagadsl.engine.recovery.check import check_unfinished

NO_WAIT = Backoff(base=0)
WHO = {"reason": "looked into", "actor": "the operator"}


async def soon(condition, timeout=60):
    """Wait until `condition()`, which may be async, is true, and return it."""
    deadline = time.monotonic() + timeout
    while True:
        value = condition()
        if value := (await value if inspect.isawaitable(value) else value):
            return value
        assert time.monotonic() < deadline, f"still false after {timeout} s: {condition}"
        await asyncio.sleep(0.02)


class OwnEngine:
    """It uses the configured store."""

    id = "order-1"

    @asynccontextmanager
    async def serving(self, *sagas):
        yield

    async def run(self, instance, **options):
        return await instance.run_async(self.id, **options)

    async def rolled_back(self, instance, **options):
        with pytest.raises(Exception) as caught:
            await self.run(instance, **options)
        record = ops.get(self.id)
        assert record.status == "compensated"
        return SimpleNamespace(
            trigger_type=type_name(caught.value),
            trigger_text=str(caught.value),
            in_doubt=record.in_doubt,
            not_undone=record.not_undone,
        )

    async def get(self):
        return ops.get(self.id)

    details = get

    async def standing(self):
        return [step.name for step in ops.get(self.id).steps if step.stands]

    async def act(self, verb, **options):
        return getattr(ops, verb)(self.id, **options, **WHO)

    async def settled(self):
        """Let whatever is left be done, and return the status."""

        async def recovered():
            await sagadsl.recover_async()
            return ops.get(self.id).status not in ACTIVE

        await soon(recovered)
        return ops.get(self.id).status


class OwnWorker(OwnEngine):
    """Whatever is submitted goes to a worker."""

    def serving(self, *sagas):
        return sagadsl.Worker(poll=0.05)

    async def submit(self, instance, **options):
        await instance.submit_async(self.id, **options)

    async def result(self, timeout=60):
        return await saga.handle(self.id).result_async(timeout)

    async def send(self, *message, **options):
        return await saga.send_async(self.id, *message, **options)

    async def stranded(self):
        found = check_unfinished(settings.active(), settings.active().open_store())
        return {header.id: why for header, why in await asyncio.to_thread(list, found) if why}


class OnTemporal:
    client = None
    converter = DataConverter.default
    interceptors = ()

    def __init__(self, address):
        self.address = address
        self.id = self.queue = f"test-{uuid.uuid4().hex}"

    async def connect(self):
        self.client = self.client or await Client.connect(
            self.address, data_converter=self.converter, interceptors=self.interceptors
        )
        return self.client

    @asynccontextmanager
    async def serving(self, *sagas, **options):
        """Afterwards the history is replayed, so every test is also a test of determinism."""
        async with temporal.worker(await self.connect(), task_queue=self.queue, sagas=sagas, **options):
            yield
        await self.replay()

    @property
    def handle(self):
        return self.client.get_workflow_handle(self.id)

    async def histories(self):
        """Of every run of the workflow, first to last."""
        found, run_id = [], None
        while run_id != "":
            found.insert(0, await self.client.get_workflow_handle(self.id, run_id=run_id).fetch_history())
            run_id = found[0].events[0].workflow_execution_started_event_attributes.continued_execution_run_id
        return found

    async def replay(self):
        replayer = Replayer(workflows=temporal.WORKFLOWS, data_converter=self.converter)
        for history in await self.histories():
            await replayer.replay_workflow(history)

    async def activities(self):
        return [
            event.activity_task_scheduled_event_attributes
            for history in await self.histories()
            for event in history.events
            if event.HasField("activity_task_scheduled_event_attributes")
        ]

    async def workflow_status(self):
        return WorkflowExecutionStatus((await self.handle.describe()).status).name

    async def run(self, instance, **options):
        return await temporal.run(
            await self.connect(), instance, id=self.id, task_queue=self.queue, **options
        )

    async def start(self, instance, **options):
        """Return the task of a caller, once its workflow exists."""

        async def exists():
            with suppress(sagadsl.UnknownTransaction):
                return await self.get()

        await self.connect()
        caller = asyncio.create_task(self.run(instance, **options))
        await soon(exists)
        return caller

    async def rolled_back(self, instance, **options):
        with pytest.raises(temporal.RolledBack) as caught:
            await self.run(instance, **options)
        assert caught.value.status == "compensated"
        return caught.value

    async def get(self):
        return await temporal.get(self.client, self.id)

    async def standing(self):
        return (await self.get()).standing

    async def act(self, verb, **options):
        return await getattr(temporal, verb)(self.client, self.id, **options, **WHO)

    async def settled(self):
        with suppress(
            temporal.RolledBack, temporal.Stopped, sagadsl.CompensationExhausted, sagadsl.CompletionFailed
        ):
            await temporal.wait(self.client, self.id)
        return (await self.get()).status


class ShortWorkflowTasks(Interceptor):
    """A workflow task that a worker takes with it as it ends is otherwise lost for ten seconds."""

    def intercept_client(self, next):
        class Outbound(OutboundInterceptor):
            async def start_workflow(self, input):
                input.task_timeout = timedelta(seconds=3)
                return await super().start_workflow(input)

        return Outbound(next)


class InTurns(OnTemporal):
    """Everything is submitted to Temporal, so that even a saga without a flow runs in turns."""

    interceptors = (ShortWorkflowTasks(),)

    def serving(self, *sagas, **options):
        return super().serving(*sagas, sticky_queue_schedule_to_start_timeout=timedelta(seconds=1), **options)

    async def submit(self, instance, **options):
        await temporal.submit(await self.connect(), instance, self.id, task_queue=self.queue, **options)

    async def run(self, instance, **options):
        if instance.__saga__.flow is not None:
            return await super().run(instance, **options)
        await self.submit(instance, **options)
        return await temporal.wait(self.client, self.id)

    async def result(self, timeout=60):
        return await temporal.Handle(self.client, self.id).result(timeout)

    async def send(self, *message, **options):
        return await temporal.send(await self.connect(), self.id, *message, **options)

    async def details(self):
        return (await self.get()).details

    async def stranded(self):
        listed = self.client.list_workflows
        await soon(lambda: anext(listed(f"WorkflowId = '{self.id}'"), None))
        return await temporal.check(self.client, task_queue=self.queue)
