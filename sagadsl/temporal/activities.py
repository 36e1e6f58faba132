"""A worker's activities: making an attempt while showing signs of life, and telling people."""

import asyncio
import logging
import time
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from temporalio import activity
from temporalio.client import AsyncActivityCancelledError, Client
from temporalio.common import RawValue
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.service import RPCError, RPCStatusCode

from sagadsl.core import events
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import Unloadable
from sagadsl.core.events import FORWARD
from sagadsl.core.history import DONE
from sagadsl.core.status import FINISHED, Status
from sagadsl.core.text import bounded, type_name
from sagadsl.engine import settings
from sagadsl.engine.alerts import Alert, announce
from sagadsl.telemetry import log
from sagadsl.temporal import messages
from sagadsl.temporal.attempts import Live, Visit
from sagadsl.temporal.messages import Reply, Report, Request
from sagadsl.temporal.procedure import REPORT, WORKER_LOST
from sagadsl.temporal.records import DOUBTS_PREFIX, IN_DOUBT_WORKFLOW

BEATS_PER_LEASE = 5
MAX_LIVE_RESULTS = 1000
DOUBT_ADVICE = "Check whether it took effect, then call temporal.resolve()."


class Activities:
    def __init__(self, client: Client, sagas: Collection[SagaDefinition]) -> None:
        self._client = client
        self._sagas = sagas
        self._live: dict[tuple[str, int], Live] = {}

    @activity.defn(dynamic=True)
    async def attempt(self, args: Sequence[RawValue]) -> Any:
        """Dynamic, so that each function goes by its own name, which two sagas may share."""
        request = activity.payload_converter().from_payload(args[0].payload) if args else None
        if not (isinstance(request, dict) and "rules" in request):
            name = activity.info().activity_type
            raise ApplicationError(f"This worker has no activity {name!r}.", type="NotFoundError")
        reply = await self._answer(request)  # type: ignore[arg-type]
        if reply["ending"] == events.RETURNED:
            return reply
        config = settings.active()
        reply["patience"] = [config.alert_after_attempts, config.alert_after]
        # No payload codec covers a failure's message or stack, so the error's text goes in the details.
        raise ApplicationError(
            "Not attempted by this worker"
            if reply["ending"] == events.WITHDRAWN
            else reply["ending"].title(),
            reply,
            type=reply.get("error", "Withdrawn").partition(": ")[0],
            non_retryable=True,
            category=ApplicationErrorCategory.UNSPECIFIED
            if reply["ending"] == events.FAILED
            else ApplicationErrorCategory.BENIGN,
        )

    async def _answer(self, request: Request) -> Reply:
        info, call, forward = activity.info(), request["call"], request["direction"] == FORWARD
        id, now, key = str(info.workflow_id), info.started_time.timestamp(), (request["uid"], call["index"])
        if request["start_by"] is not None and now >= request["start_by"]:
            return Reply(ending=events.WITHDRAWN, late=True)
        live = None if forward else self._live.get(key)
        if not forward and call["effect"] == DONE and call["result"] is None and live is None:
            return Reply(ending=events.WITHDRAWN, elsewhere=True)
        try:
            visit = Visit(settings.active(), self._sagas, id, request, live)
        except Exception as error:
            why = str(error) if isinstance(error, Unloadable) else f"Loading it raised {type_name(error)}."
            log(
                logging.WARNING,
                "saga.unloadable",
                {"saga.name": request["name"], "saga.id": id, "summary": why},
            )
            return Reply(ending=events.WITHDRAWN, unloadable=bounded(why))
        if forward and (rules := messages.rules_of(visit.step)) != request["rules"]:
            return Reply(ending=events.WITHDRAWN, rules=rules)
        await self._attend(visit, None if request["deadline"] is None else request["deadline"] - now)
        if visit.live is not None:
            self._live[key] = visit.live
            if len(self._live) > MAX_LIVE_RESULTS:  # their workflows never came back for them
                del self._live[next(iter(self._live))]
        elif visit.reply["ending"] == events.RETURNED:
            self._live.pop(key, None)
        return visit.reply

    async def _attend(self, visit: Visit, time_left: float | None) -> None:
        """Send heartbeats until the user's code has ended. Sync code runs in a thread meanwhile."""
        lease = activity.info().heartbeat_timeout
        assert lease is not None
        beat, began, interrupted = lease.total_seconds() / BEATS_PER_LEASE, time.monotonic(), False
        work = asyncio.create_task(visit.run(time_left))
        while not work.done():
            try:
                if not (await asyncio.wait([work], timeout=beat))[0]:
                    activity.heartbeat()
            except asyncio.CancelledError:  # the worker is shutting down, or Temporal has given up on it
                interrupted = True
                if visit.is_async:  # a thread cannot be stopped, and its result must not be lost
                    work.cancel()
        work.result()
        reply = visit.reply
        if reply["ending"] == events.FAILED and (
            "error" not in reply or (interrupted and "CancelledError" in reply["error"].partition(": ")[0])
        ):
            reply.update(error=WORKER_LOST, lost=True, retryable=visit.step.retry_on is None)
        if reply["ending"] == events.WITHDRAWN and interrupted and visit.is_async:
            visit.reply = Reply(ending=events.WITHDRAWN, unloadable="The worker was shutting down.")
        had_effect = visit.direction is FORWARD and reply["ending"] in (events.RETURNED, events.FAILED)
        if had_effect and time.monotonic() - began > beat and await self._given_up_on(beat):
            # Its undo may have come first, and found nothing to undo.
            alert = ["late_outcome", visit.step.name, DOUBT_ADVICE]
            await self.report(
                Report(saga=visit.saga.name, status=Status.RUNNING, alerts=[alert], doubts=[visit.step.name])
            )

    async def _given_up_on(self, pause: float) -> bool:
        """Ask the server itself, since a heartbeat's answer comes too late or, behind a partition, never."""
        handle = self._client.get_async_activity_handle(task_token=activity.info().task_token)
        while True:
            try:
                await handle.heartbeat()
                return False
            except AsyncActivityCancelledError:
                return False
            except RPCError as error:
                if error.status is RPCStatusCode.NOT_FOUND:
                    return True
            except asyncio.CancelledError:  # the same news, or the worker's shutdown, by another way
                continue
            if activity.is_worker_shutdown():
                return False
            with suppress(asyncio.CancelledError):
                await asyncio.sleep(pause)

    @activity.defn(name=REPORT)
    async def report(self, report: Any) -> None:
        info, config = activity.info(), settings.active()
        id, status = str(info.workflow_id), Status(report["status"])
        if report["doubts"]:
            await self._client.start_workflow(
                IN_DOUBT_WORKFLOW,
                id=DOUBTS_PREFIX + id,
                task_queue=info.task_queue,
                memo={
                    "saga.name": report["saga"],
                    "saga.status": str(status if status in FINISHED else Status.COMPENSATED),
                    "saga.in_doubt": report["doubts"],
                },
                start_signal="doubt",
                start_signal_args=[report["doubts"]],
            )
        for cause, step, detail in report["alerts"]:
            detail = DOUBT_ADVICE if cause == events.IN_DOUBT else detail
            alert = Alert(id, report["saga"], status, cause, step, detail)
            await announce(config.awaiting, config, None, id, alert)
