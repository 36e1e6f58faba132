"""An activity's signs of life.

The first is sent, and answered, before the user's code starts. So an activity that times out without one
has certainly had no effect, and a worker that wakes up with a stale activity never starts it.

Temporal also times an activity out if it was the server that was away. So the workflow waits for one more
lease, in which a worker that is alive says so by an update. From then on its signs of life and its reply go
that way. `Heart` is the worker's end of this, and `Lifeline` is the workflow's.
"""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any, TypedDict
from uuid import uuid4

from temporalio import activity, workflow
from temporalio.client import AsyncActivityCancelledError, Client, WorkflowUpdateFailedError
from temporalio.converter import ActivitySerializationContext
from temporalio.exceptions import ApplicationError, TimeoutType
from temporalio.exceptions import TimeoutError as TimedOut
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import ActivityInboundInterceptor, ActivityOutboundInterceptor, Interceptor

from sagadsl.core.context import inside
from sagadsl.temporal.server import update

ALIVE = "sagadsl.alive"  # the update's name
BEGUN = "begun"
BEATS_PER_LEASE = 5
FOR_EVER = timedelta(days=3650)  # the time limit of an activity, which only its heartbeats really bound


class Sign(TypedDict):
    """From a worker whose activity has timed out."""

    ticket: str | None
    patience: float  # how long to wait for the next
    reply: Any  # the activity's, once it has ended


class Heart:
    interrupted = False  # the worker is shutting down, or the workflow has given up on the activity
    _timed_out_at: float | None = None
    _next_sign = 0.0

    def __init__(self, client: Client, ticket: str | None) -> None:
        info = activity.info()
        assert info.heartbeat_timeout is not None
        self._lease = info.heartbeat_timeout.total_seconds()
        self._interval = self._lease / BEATS_PER_LEASE
        self._ticket = ticket
        self._workflow = client.get_workflow_handle(str(info.workflow_id), run_id=info.workflow_run_id)
        self._handle = client.get_async_activity_handle(task_token=info.task_token).with_context(
            ActivitySerializationContext(
                namespace=client.namespace,
                activity_id=info.activity_id,
                activity_type=info.activity_type,
                activity_task_queue=info.task_queue,
                workflow_id=info.workflow_id,
                workflow_type=info.workflow_type,
                is_local=False,
            )
        )

    @property
    def has_timed_out(self) -> bool:
        return self._timed_out_at is not None

    async def begin(self) -> bool:
        """Return whether the activity is still wanted."""
        return bool(await self._beat()) and not self.interrupted

    async def beat_during(self, work: asyncio.Future[Any], stoppable: bool) -> None:
        is_cancelled = False
        while not work.done():
            try:
                if self._timed_out_at is not None and not self.interrupted:
                    await self._go_on_by_updates()
                if self.interrupted and stoppable and not is_cancelled:
                    is_cancelled = work.cancel()
                has_ended, _ = await asyncio.wait([work], timeout=self._interval)
                if not has_ended and self._timed_out_at is None:
                    activity.heartbeat(BEGUN)
            except asyncio.CancelledError:
                self._note_cancellation()

    async def deliver(self, reply: Any) -> bool | None:
        """Return whether the workflow will get the reply, even if the activity's own ending is lost."""
        if self._timed_out_at is None and (is_recorded := await self._beat(reply)) is not False:
            return is_recorded
        return await self._sign(reply, self._lease)

    def _note_cancellation(self) -> None:
        why = activity.cancellation_details()
        if why is not None and (why.not_found or why.timed_out) and self._timed_out_at is None:
            self._timed_out_at = time.monotonic()
        else:
            self.interrupted = True

    async def _go_on_by_updates(self) -> None:
        assert self._timed_out_at is not None
        now = time.monotonic()
        if activity.is_worker_shutdown():  # The SDK cancels an activity only once.
            self.interrupted = True
        elif now >= self._next_sign:
            # Each update stays in the history, so they grow rarer.
            patience = max(self._lease, (now - self._timed_out_at) / 4)
            self._next_sign = now + patience / BEATS_PER_LEASE
            if not await self._sign(None, patience):
                self.interrupted = True

    # These two wait for the server's answer, as the SDK's heartbeats do not. They return whether the activity
    # is still wanted, or None if the worker has shut down without an answer.

    async def _beat(self, *details: Any) -> bool | None:
        while True:
            try:
                with suppress(AsyncActivityCancelledError):  # recorded all the same
                    await self._handle.heartbeat(BEGUN, *details)
                return True
            except RPCError as error:
                if error.status is RPCStatusCode.NOT_FOUND:
                    return False
            except asyncio.CancelledError:
                self._note_cancellation()
                continue
            if not await self._pause():
                return None

    async def _sign(self, reply: Any, patience: float) -> bool | None:
        sign, id = Sign(ticket=self._ticket, patience=patience, reply=reply), uuid4().hex
        while True:
            try:
                async with asyncio.timeout(self._lease):
                    await update(self._workflow, ALIVE, sign, id)
                return True
            except WorkflowUpdateFailedError:
                return False
            except (RPCError, TimeoutError) as error:
                if isinstance(error, RPCError) and error.status is RPCStatusCode.NOT_FOUND:
                    return False
            except asyncio.CancelledError:
                self._note_cancellation()
                continue
            if not await self._pause():
                return None

    async def _pause(self) -> bool:
        """Return whether to ask again."""
        if activity.is_worker_shutdown():
            return False
        try:
            await asyncio.sleep(self._interval)
        except asyncio.CancelledError:
            self._note_cancellation()
        return True


def last_heartbeat(cause: BaseException | None) -> list[Any] | None:
    """If an activity has failed for want of heartbeats: nothing, BEGUN, or BEGUN and its reply."""
    if isinstance(cause, TimedOut) and cause.type is TimeoutType.HEARTBEAT:
        return list(cause.last_heartbeat_details)
    return None


async def until(condition: Callable[[], bool], seconds: float | None) -> None:
    """In workflow code, wait until the condition holds or the time is up."""
    with suppress(TimeoutError):
        await workflow.wait_condition(condition, timeout=seconds)


class Lifeline:
    """This is workflow code. A ticket stands for the one activity that the workflow waits for."""

    def __init__(self) -> None:
        self._tickets = 0
        self._awaited: str | None = None
        self._sign: Sign | None = None

    def new_ticket(self) -> str:
        self._tickets += 1
        self._awaited, self._sign = str(self._tickets), None
        return self._awaited

    def require_awaited(self, sign: Sign) -> None:
        if self._awaited is None or sign["ticket"] != self._awaited:
            raise ApplicationError("The workflow has gone on without this activity.", type="TooLate")

    def hear(self, sign: Sign) -> None:
        self._sign = sign

    async def late_reply(self, patience: float) -> Any:
        """Wait for as long as the worker of an activity that has timed out shows life. None if it stops."""
        while True:
            await until(lambda: self._sign is not None, patience)
            sign, self._sign = self._sign, None
            if sign is None or sign["reply"] is not None:
                self._awaited = None
                return sign and sign["reply"]
            patience = sign["patience"]

    def give_up(self) -> None:
        self._awaited = None


class OwnHeartbeatsOnly(Interceptor):
    """Drops a step's own heartbeats: one without details would erase the proof that the step has begun."""

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Inbound(next)


class _Inbound(ActivityInboundInterceptor):
    def init(self, outbound: ActivityOutboundInterceptor) -> None:
        super().init(_Outbound(outbound))


class _Outbound(ActivityOutboundInterceptor):
    def heartbeat(self, *details: Any) -> None:
        if inside.get() is None:
            super().heartbeat(*details)
