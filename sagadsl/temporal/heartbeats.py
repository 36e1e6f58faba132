"""An attempt's signs of life.

The first is sent, and answered, before the user's code starts. So an activity that times out without one
has certainly had no effect, and a worker that wakes up with a stale activity never starts it.
"""

import asyncio
from contextlib import suppress
from typing import Any

from temporalio import activity
from temporalio.client import AsyncActivityCancelledError, Client
from temporalio.converter import ActivitySerializationContext
from temporalio.service import RPCError, RPCStatusCode
from temporalio.worker import ActivityInboundInterceptor, ActivityOutboundInterceptor, Interceptor

from sagadsl.core.context import inside

BEGUN = "begun"
BEATS_PER_LEASE = 5


class Heart:
    interrupted = False  # the worker is shutting down, or Temporal has given up on the activity

    def __init__(self, client: Client) -> None:
        info = activity.info()
        assert info.heartbeat_timeout is not None
        self.interval = info.heartbeat_timeout.total_seconds() / BEATS_PER_LEASE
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

    async def still_wanted(self) -> bool | None:
        """Beat, and wait for the server's answer, as the SDK does not. None: shut down without one."""
        while True:
            try:
                with suppress(AsyncActivityCancelledError):  # recorded all the same
                    await self._handle.heartbeat(BEGUN)
                return True
            except RPCError as error:
                if error.status is RPCStatusCode.NOT_FOUND:
                    return False
            except asyncio.CancelledError:
                self.interrupted = True
                continue
            if activity.is_worker_shutdown():
                return None
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(self.interval)

    async def beat_during(self, work: asyncio.Task[None], stoppable: bool) -> None:
        while not work.done():
            try:
                if not (await asyncio.wait([work], timeout=self.interval))[0]:
                    activity.heartbeat(BEGUN)
            except asyncio.CancelledError:
                self.interrupted = True
                if stoppable:
                    work.cancel()
        work.result()


class OwnHeartbeatsOnly(Interceptor):
    """Drops a step's own heartbeats: one without details would erase the proof that the step has begun."""

    def intercept_activity(self, next: ActivityInboundInterceptor) -> ActivityInboundInterceptor:
        return _Inbound(next)


class _Inbound(ActivityInboundInterceptor):
    def init(self, outbound: ActivityOutboundInterceptor) -> None:
        super().init(_Outbound(outbound))


class _Outbound(ActivityOutboundInterceptor):
    def heartbeat(self, *details: Any) -> None:
        if not getattr(inside.get(), "on_temporal", False):
            super().heartbeat(*details)
