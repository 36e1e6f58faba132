"""A worker's activities: making an attempt while showing signs of life, and telling people."""

import asyncio
import logging
from collections.abc import Collection, Sequence
from typing import Any

from temporalio import activity
from temporalio.client import Client
from temporalio.common import RawValue
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory

from sagadsl.core import events
from sagadsl.core.attention import LATE_OUTCOME, UNRECORDED, Alert
from sagadsl.core.definitions import SagaDefinition
from sagadsl.core.errors import Unloadable
from sagadsl.core.events import FORWARD, Direction
from sagadsl.core.history import DONE, Call
from sagadsl.core.status import FAILED, Status
from sagadsl.core.text import bounded, type_name
from sagadsl.engine.configuration import settings
from sagadsl.engine.live.alerts import announce
from sagadsl.engine.live.late_outcomes import what_to_look_up
from sagadsl.telemetry import log
from sagadsl.temporal import messages
from sagadsl.temporal.attempts import ActivityAttempt, Live
from sagadsl.temporal.failures import worker_lost
from sagadsl.temporal.heartbeats import Heart
from sagadsl.temporal.messages import Reply, Report, Request
from sagadsl.temporal.records import ANSWERED, DOUBTS_PREFIX, IN_DOUBT_WORKFLOW, STANDING, Record, read
from sagadsl.temporal.supervision import REPORT

MAX_LIVE_RESULTS = 1000
DOUBT_ADVICE = "Check whether it took effect, then call temporal.resolve()."
_CANCELLED = type_name(asyncio.CancelledError())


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
            attempt = ActivityAttempt(settings.active(), self._sagas, id, request, live)
        except Exception as error:
            why = str(error) if isinstance(error, Unloadable) else f"Loading it raised {type_name(error)}."
            log(
                logging.WARNING,
                "saga.unloadable",
                {"saga.name": request["name"], "saga.id": id, "summary": why},
            )
            return Reply(ending=events.WITHDRAWN, unloadable=bounded(why))
        rules = messages.rules_for(attempt.step, request)
        if forward and rules != request["rules"]:
            return Reply(ending=events.WITHDRAWN, rules=rules)
        heart = Heart(self._client, request.get("ticket"))
        reply = await self._attend(
            attempt, heart, None if request["deadline"] is None else request["deadline"] - now
        )
        if reply["ending"] == events.FAILED and rules != request["rules"]:
            reply["rules"] = rules
        if attempt.live is not None:
            self._live[key] = attempt.live
            if len(self._live) > MAX_LIVE_RESULTS:  # their workflows never came back for them
                del self._live[next(iter(self._live))]
        elif reply["ending"] == events.RETURNED:
            self._live.pop(key, None)
        had_effect = attempt.step.effect and reply["ending"] in (events.RETURNED, events.FAILED)
        is_delivered = await heart.deliver(reply)
        if had_effect and not is_delivered:
            # The SDK is about to cancel this activity, and nobody else knows of its effect.
            cause = UNRECORDED if is_delivered is None else LATE_OUTCOME
            await settings.active().awaiting.shield(self._report_late(request, id, cause))
        return reply

    async def _attend(self, attempt: ActivityAttempt, heart: Heart, time_left: float | None) -> Reply:
        if not await heart.begin():
            return Reply(ending=events.WITHDRAWN, unclaimed=True)
        # A thread cannot be stopped, so sync code is waited for, and its result is kept.
        await heart.beat_during(work := asyncio.create_task(attempt.run(time_left)), attempt.is_async)
        work.result()
        reply = attempt.reply
        cut_off = heart.interrupted and reply.get("error", "").startswith(_CANCELLED)
        if reply["ending"] == events.WITHDRAWN and cut_off:
            return Reply(ending=events.WITHDRAWN, unclaimed=True)
        if reply["ending"] == events.FAILED and (cut_off or "error" not in reply):
            reply.update(worker_lost(attempt.request))
        config = settings.active()
        reply["patience"] = [config.alert_after_attempts, config.alert_after]
        return reply

    async def _report_late(self, request: Request, id: str, cause: str) -> None:
        """A step's undo may have come first and found nothing, or a person may have done a handler's work.

        If the server is out of reach, an alert is all that this worker can leave behind.
        """
        call, can_ask = Call.restored(request["call"]), cause == LATE_OUTCOME
        record = await read(self._client, id) if can_ask else None
        direction = Direction(request["direction"])
        if direction is not FORWARD and not (can_ask and _has_come_to_a_person(record)):
            return  # The workflow repeats the handler under the same key, and the two count as one.
        report = Report(
            saga=request["saga"][0],
            name=request["name"],
            status=str(record.status if record else Status.RUNNING),
            alerts=[[cause, call.name, what_to_look_up(request["uid"], [call], direction)]],
            doubts=[call.name] if can_ask else [],
        )
        await self.report(report)

    @activity.defn(name=REPORT)
    async def report(self, report: Any) -> None:
        info, config = activity.info(), settings.active()
        id, status = str(info.workflow_id), Status(report["status"])
        for cause, step, detail in report["alerts"]:
            detail = DOUBT_ADVICE if cause == events.IN_DOUBT else detail
            alert = Alert(id, report["saga"], status, cause, step, detail)
            await announce(config.awaiting, config, None, id, alert)
        if report["doubts"]:
            # If that workflow has closed, a new run takes its place, and must keep its answers.
            earlier = await read(self._client, DOUBTS_PREFIX + id)
            await self._client.start_workflow(
                IN_DOUBT_WORKFLOW,
                id=DOUBTS_PREFIX + id,
                task_queue=info.task_queue,
                memo={
                    "saga.name": report["name"],
                    "saga.status": str(status),
                    "saga.in_doubt": report["doubts"],
                    STANDING: earlier.standing if earlier else [],
                    ANSWERED: earlier.answered if earlier else [],
                },
                start_signal="doubt",
                start_signal_args=[report["doubts"]],
            )


def _has_come_to_a_person(record: Record | None) -> bool:
    return record is None or record.status in FAILED or record.revision > 0
