"""Waiting for a transaction to end. No wait uses an update, of which a workflow takes only ten at a time."""

import asyncio
import math
import time
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from temporalio.client import Client

from sagadsl.core.concurrency.runtime import AWAITING, unwrap
from sagadsl.core.context import refuse_in_flow
from sagadsl.core.errors import RecordedError, Unloadable
from sagadsl.core.loop import exhausted_error
from sagadsl.core.options import checked_name
from sagadsl.core.rules import completion_failure
from sagadsl.core.status import ACTIVE, FAILED, OVER, UNDECIDED, Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine.configuration import settings
from sagadsl.engine.instances.members import ROOT
from sagadsl.engine.live.outcomes import outcome_of, recorded_results
from sagadsl.engine.requests.handle import still_running
from sagadsl.temporal.flows.store import WorkflowStore, following
from sagadsl.temporal.messages import Values
from sagadsl.temporal.outcomes import Outcome, RolledBack, as_its_cause, error_for
from sagadsl.temporal.records import Record, flow_record, get, has_turns, read, situation
from sagadsl.temporal.server import reaching, unknown, unreachable

T = TypeVar("T")
# These are in seconds.
STATUS_PATIENCE = 30.0  # for the server to tell a handle its status
FIRST_PAUSE, LONGEST_PAUSE = 0.01, 1.0  # between looks at a memo
LAST_WORDS = 15.0  # for a worker to send its alerts and close the workflow, once a flow is over


class Handle:
    """A submitted transaction. `temporal.Handle(client, id)` makes one in any process."""

    def __init__(self, client: Client, id: str) -> None:
        self.id = checked_name(id, "A transaction's id")
        self._client = client

    def __repr__(self) -> str:
        return f"<Handle {self.id!r} on Temporal>"

    @property
    def status(self) -> Status:
        """As Temporal has it now. Like a store's handle this blocks, and `await temporal.get()` does not."""

        def read_status() -> Status:
            return asyncio.run(asyncio.wait_for(get(self._client, self.id), STATUS_PATIENCE)).status

        # The library's pool could be full of flows that wait for the very loop which this call blocks.
        with ThreadPoolExecutor(1, "sagadsl-status") as thread, suppress(TimeoutError):
            return thread.submit(read_status).result()
        raise unreachable(self.id)

    async def result(self, timeout: Duration | None = None) -> Any:
        """Wait for the end. Return the flow's result, or each step's by name, or raise what ended it."""
        refuse_in_flow("Handle.result()")
        limit = None if timeout is None else seconds(timeout, "timeout", zero=True)
        try:
            outcome = await _at_most(limit, wait(self._client, self.id)) or await self._outcome_now()
        except RolledBack as ending:
            raise as_its_cause(ending) from ending.__cause__
        return outcome.result

    result_async = result

    async def _outcome_now(self) -> Outcome[Any]:
        if await has_turns(self._client, self.id):
            async with following(self._client, self.id) as store:
                self._require_over(await AWAITING.offload(flow_record, store))
            return await AWAITING.offload(_outcome_of_flow, store)
        self._require_over(record := await get(self._client, self.id))
        return await outcome_of_steps(self._client, record)

    def _require_over(self, record: Record) -> None:
        if record.status not in OVER and not record.terminated:
            raise still_running(self.id, record.status, record.unloadable)


async def _at_most(limit: float | None, work: Awaitable[T]) -> T | None:
    with suppress(TimeoutError):
        async with asyncio.timeout(limit):
            return await work
    return None


async def wait(client: Client, id: str) -> Outcome[Any]:
    """Wait for a transaction that has been started, and return or raise as `run` would."""
    refuse_in_flow("temporal.wait")
    id = checked_name(id, "A transaction's id")
    if await has_turns(client, id):
        return await wait_for_flow(client, id, None)
    return await outcome_of_steps(client, await wait_for_steps(client, id, None))


# A workflow whose attempts are activities.


async def wait_for_steps(client: Client, id: str, hand_off_after: float | None) -> Record:
    """A parked workflow has no result to wait on, so this looks at the memo, ever more rarely."""
    began, leave_at = time.monotonic(), math.inf
    while True:
        record, now = await read(client, id), time.monotonic()
        if record is None:
            raise unknown(client, id)
        if not record.open or record.status in FAILED or (now >= leave_at and record.status in ACTIVE):
            return record
        if hand_off_after is not None and record.status is not Status.RUNNING:
            leave_at = min(leave_at, now + hand_off_after)
        await asyncio.sleep(max(FIRST_PAUSE, min((now - began) / 10, LONGEST_PAUSE, leave_at - now)))


async def outcome_of_steps(client: Client, record: Record) -> Outcome[Any]:
    handle = client.get_workflow_handle(record.id)
    with reaching(record.id):
        if record.status is Status.COMPLETED:
            return Outcome(record, await handle.result())
        if record.status is Status.COMPLETING and record.open:
            return Outcome(record, await handle.query("values"))
    if record.status is Status.COMPENSATION_FAILED and record.open:
        cause, trigger = RecordedError(str(record.error)), RecordedError(str(record.trigger))
        raise exhausted_error(
            record.id, record.saga, str(record.failed_step), record.attempts or 0, cause, trigger
        )
    if record.status is Status.COMPLETION_FAILED and record.open:
        error = RecordedError(record.error or record.trigger or "")
        raise completion_failure(situation(record).history, record.id, record.saga, error)
    raise error_for(record)


# A workflow of turns.


async def wait_for_flow(client: Client, id: str, hand_off_after: float | None) -> Outcome[Any]:
    async with following(client, id) as store:
        if hand_off_after is not None:
            await store.follower.until(lambda: store.follower.header.status not in UNDECIDED)
            await _at_most(hand_off_after, _until_over(store))
        if hand_off_after is None or store.follower.header.status in UNDECIDED:
            await _until_over(store)
    return await AWAITING.offload(_outcome_of_flow, store)


async def _until_over(store: WorkflowStore) -> None:
    follower = store.follower

    def is_over() -> bool:
        return follower.header.status in OVER

    def is_parked() -> bool:
        causes = store.causes([follower.header.uid], settings.active().alert_after)
        return bool(causes) and not follower.run.is_in_turn

    while True:
        await follower.until(is_over)
        await _at_most(LAST_WORDS, follower.until(lambda: not is_over() or is_parked()))
        if is_over() or follower.run.is_last:  # Otherwise an operator has set it going again.
            return


def _outcome_of_flow(store: WorkflowStore) -> Outcome[Any]:
    record, [stored] = flow_record(store), store.load_many([store.follower.header])
    history = stored.replay()
    if record.terminated or record.status in (Status.RESOLVED, Status.COMPENSATING):
        raise error_for(record)
    if record.status is Status.COMPENSATED:
        cause = None
        with suppress(Unloadable):  # This process need not have the classes of the error's arguments.
            _, cause = outcome_of(record.id, history)
        raise error_for(record, cause)
    if record.status in FAILED:
        unwrap(outcome_of(record.id, history))
    state = stored.states[ROOT]
    values = Values(saga=state.saga, results=recorded_results(history), state=state.text)
    if "flow" in history.opening:
        values["result"] = history.outcome or "null"
    return Outcome(record, values)
