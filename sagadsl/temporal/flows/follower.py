"""Reading a workflow's history into a replica, from one run to the next, and adding commands to it."""

import asyncio
import json
import math
import time
from collections.abc import Awaitable, Callable
from typing import Any

from temporalio.api.common.v1 import Payloads
from temporalio.api.enums.v1 import WorkflowIdReusePolicy
from temporalio.api.history.v1 import HistoryEvent, WorkflowExecutionStartedEventAttributes
from temporalio.api.workflowservice.v1 import StartWorkflowExecutionRequest
from temporalio.client import Client, WorkflowHistoryEventAsyncIterator
from temporalio.converter import WorkflowSerializationContext
from temporalio.service import RPCError, RPCStatusCode

from sagadsl.core.errors import StoreUnavailable
from sagadsl.core.status import FINISHED
from sagadsl.core.text import to_json
from sagadsl.store.records import Header
from sagadsl.temporal.flows import limits
from sagadsl.temporal.flows.limits import Size
from sagadsl.temporal.flows.replica import Command, Replica
from sagadsl.temporal.flows.workflow import FLOW_WORKFLOW, Start
from sagadsl.temporal.server import describe, fetch_next_page, reaching, unknown

PREFIX = "sagadsl."  # of the signals that hold commands
PART = "part"
PAGE = 1000
OUTAGE_PAUSE = 0.2


def turn_name(run_id: str | None, activity_id: str) -> str:
    return f"{str(run_id)[-6:]}.{activity_id}"


class Run:
    """What has been read of one run, beside its commands."""

    began: WorkflowExecutionStartedEventAttributes
    start: Start  # its input
    size = Size()
    last_event = 0
    turn: str | None = None  # the name of the latest
    is_in_turn = is_cancelled = False
    has_ended = False  # whether all of it has been read
    is_last = False  # whether it has ended, and no run follows it

    def __init__(self, id: str, pages: WorkflowHistoryEventAsyncIterator) -> None:
        self.id = id
        self.pages = pages
        self.answers: dict[str, Any] = {}  # by token
        self._parts: dict[str, dict[int, str]] = {}

    def note(self, kind: str, event: HistoryEvent) -> None:
        is_signal = kind == "workflow_execution_signaled"
        self.last_event = max(self.last_event, event.event_id)
        if kind != "workflow_execution_started":
            self.size = Size(
                self.last_event, self.size.signals + is_signal, self.size.bytes + event.ByteSize()
            )
        if kind == "activity_task_scheduled":
            self.turn = turn_name(self.id, event.activity_task_scheduled_event_attributes.activity_id)
        if kind.startswith("activity_task_"):
            self.is_in_turn = kind in ("activity_task_scheduled", "activity_task_started")
        self.is_cancelled |= kind == "workflow_execution_cancel_requested"

    def whole(self, part: Command) -> Command | None:
        """The command that this is a part of, once all its parts are there."""
        parts = self._parts.setdefault(part["token"], {})
        parts[part["number"]] = part["text"]
        if len(parts) < part["of"]:
            return None
        del self._parts[part["token"]]
        return json.loads("".join(text for _, text in sorted(parts.items())))  # type: ignore[no-any-return]


class Follower:
    """It reads only while somebody waits. Use it on one event loop; other threads may look at its fields."""

    run: Run
    _clock = -math.inf  # the server's time less time.monotonic(), or a little less
    _reading: asyncio.Task[None] | None = None
    _failure: Exception | None = None

    def __init__(self, client: Client, id: str, replica: Replica, is_patient: Callable[[], bool]) -> None:
        """An outage is waited out for as long as `is_patient()`."""
        self.id = id
        self.listeners: list[Callable[[], None]] = []  # These hear of news before those who wait for it.
        self._client = client
        self._replica = replica
        self._is_patient = is_patient
        self._converter = client.data_converter.with_context(
            WorkflowSerializationContext(namespace=client.namespace, workflow_id=id)
        )

    @property
    def header(self) -> Header:
        header = self._replica.header(self.id)
        assert header is not None
        return header

    @property
    def is_terminated(self) -> bool:
        return self.run.is_last and self.header.status not in FINISHED

    def now(self) -> float:
        """By the server's clock, and never ahead of it."""
        return self._clock + time.monotonic()

    def saw_time(self, moment: float) -> None:
        self._clock = max(self._clock, moment - time.monotonic())

    def close(self) -> None:
        self._failure = StoreUnavailable(f"This process has stopped work on {self.id!r}.", saga_id=self.id)
        self.listeners.clear()
        if self._reading is not None:
            self._reading.cancel()

    # Reading.

    async def catch_up(self) -> None:
        """Call this first."""
        await self._patiently(self._read_latest_run)

    async def until(self, condition: Callable[[], object]) -> None:
        """Read on until the condition holds, or the last run has ended."""
        while not (condition() or self.run.is_last):
            await self._together(self._read_on)

    async def _together(self, read: Callable[[], Awaitable[None]]) -> None:
        """All who wait share one read, and none of them can cancel it."""
        if self._failure is not None:
            raise self._failure
        if self._reading is None or self._reading.done():
            self._reading = asyncio.create_task(self._patiently(read))
        await asyncio.wait([reading := self._reading])
        if not reading.cancelled():
            reading.result()

    async def _patiently(self, call: Callable[[], Awaitable[None]]) -> None:
        while True:
            try:
                with reaching(self.id):
                    return await call()
            except StoreUnavailable as error:
                if self._failure is not None or not (error.transient and self._is_patient()):
                    raise
            await asyncio.sleep(OUTAGE_PAUSE)

    async def _read_on(self) -> None:
        await (self._read_latest_run() if self.run.has_ended else self._read_page(self.run))
        for listener in self.listeners:
            listener()

    async def _read_latest_run(self) -> None:
        execution = await describe(self._client, self.id)
        if execution is None or execution.workflow_type != FLOW_WORKFLOW:
            raise unknown(self._client, self.id)
        run: Run | None = getattr(self, "run", None)
        if run is None or run.id != execution.run_id:
            handle = self._client.get_workflow_handle(self.id, run_id=execution.run_id)
            pages = handle.fetch_history_events(page_size=PAGE, wait_new_event=True)
            run = Run(execution.run_id, pages)
        is_closed = execution.close_time is not None
        while not run.has_ended and (is_closed or run.last_event < execution.history_length):
            await self._read_page(run)
        self.run, run.is_last = run, is_closed

    async def _read_page(self, run: Run) -> None:
        await fetch_next_page(run.pages)
        try:
            for event in run.pages.current_page or ():
                await self._take_in(run, event)
        except Exception as error:  # With one command missing, every later answer could be wrong.
            self._failure = error
            raise
        run.has_ended = run.pages.next_page_token is None

    async def _take_in(self, run: Run, event: HistoryEvent) -> None:
        kind = (event.WhichOneof("attributes") or "").removesuffix("_event_attributes")
        signal = event.workflow_execution_signaled_event_attributes
        self.saw_time(at := event.event_time.ToMilliseconds() / 1000)
        if kind == "workflow_execution_started":
            run.began = event.workflow_execution_started_event_attributes
            [run.start] = await self._converter.decode(run.began.input.payloads)
            self._replica.start_from(run.start["record"])
            self._perform(run, run.start["command"], at)
        elif kind == "activity_task_scheduled":
            self._replica.drop_claims()
        elif signal.signal_name.startswith(PREFIX):
            [command] = await self._converter.decode(signal.input.payloads)
            self._perform(run, run.whole(command) if command["verb"] == PART else command, at)
        # This comes last, or a reading that is cancelled could count a message that it has not taken in.
        run.note(kind, event)

    def _perform(self, run: Run, command: Command | None, at: float) -> None:
        if command is not None and command["token"] not in run.answers:
            run.answers[command["token"]] = self._replica.perform(command, at)

    # Writing.

    async def ask(self, command: Command) -> Any:
        """Add a command to the history, and return its answer."""
        token = command["token"]
        while True:
            run = self.run
            if run.is_last:
                await self._reopen(command)
                run = self.run
            else:
                await self._signal(run, command)
                await self.until(lambda run=run: token in run.answers or self.run is not run)  # type: ignore[misc]
            if token in run.answers:
                return run.answers[token]

    async def _signal(self, run: Run, command: Command) -> None:
        text, parts = to_json(command), [command]
        if run.size.bytes + len(text) > limits.MOST_BYTES:
            raise self._refusal(f"its history has no room for {len(text):,} more bytes. {limits.ADVICE}")
        if len(text) > limits.PART:
            texts = [text[start : start + limits.PART] for start in range(0, len(text), limits.PART)]
            common = {"verb": PART, "token": command["token"], "of": len(texts)}
            parts = [common | {"number": number, "text": text} for number, text in enumerate(texts)]
        handle = self._client.get_workflow_handle(self.id, run_id=run.id)

        async def send() -> None:
            try:
                for part in parts:
                    await handle.signal(PREFIX + part["verb"], part)
            except RPCError as error:
                if error.status is not RPCStatusCode.NOT_FOUND:  # Otherwise reading on finds the run's end.
                    raise

        await self._patiently(send)

    async def _reopen(self, command: Command) -> None:
        """A finished transaction can still be undone, or hear of a late step. That takes a new run."""
        run, record = self.run, self._replica.record()
        if self.is_terminated:
            raise self._refusal("its workflow was terminated.")
        if len(record) + len(to_json(command)) > limits.MOST_CARRIED:
            raise self._refusal("its workflow has closed, and its record is too large for a new one.")
        await self._together(self._read_latest_run)
        if self.run is run:  # Nobody else has reopened it.
            await self._start_after(run, run.start | {"record": record, "command": command})
            await self._together(self._read_latest_run)

    async def _start_after(self, run: Run, start: Start) -> None:
        """All who reopen one run send one request id, which `Client.start_workflow` does not take.

        So the server starts one run for them, even if that has closed again by the time the last one asks.
        """
        request = StartWorkflowExecutionRequest(
            namespace=self._client.namespace,
            identity=self._client.identity,
            request_id=run.id,
            workflow_id=self.id,
            workflow_id_reuse_policy=WorkflowIdReusePolicy.WORKFLOW_ID_REUSE_POLICY_ALLOW_DUPLICATE,
            workflow_type=run.began.workflow_type,
            task_queue=run.began.task_queue,
            header=run.began.header,
            memo=run.began.memo,
            input=Payloads(payloads=await self._converter.encode([start])),
        )
        try:
            with reaching(self.id):
                await self._client.workflow_service.start_workflow_execution(request, retry=True)
        except RPCError as error:
            if error.status is not RPCStatusCode.ALREADY_EXISTS:
                raise

    def _refusal(self, why: str) -> StoreUnavailable:
        return StoreUnavailable(f"Temporal can record no more about {self.id!r}: {why}", saga_id=self.id)
