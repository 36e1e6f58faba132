"""The activity in which a worker runs the library's own recovery on one workflow's store."""

import asyncio
from collections.abc import Collection
from contextlib import closing, suppress
from dataclasses import replace
from itertools import takewhile
from typing import Any

from temporalio import activity
from temporalio.client import Client

from sagadsl import ops
from sagadsl.core.attention import UNLOADABLE, overdue_at
from sagadsl.core.concurrency import signals
from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.definitions import SAGAS, SagaDefinition
from sagadsl.core.errors import ActionRefused, StoreUnavailable, Unloadable
from sagadsl.core.events import CLAIMED
from sagadsl.core.operators.verbs import PAST_PIVOT, UNDO
from sagadsl.core.status import FINISHED, OVER, UNDECIDED, Status
from sagadsl.engine.configuration import settings
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.frameworks.temporal import TURN
from sagadsl.engine.live.hand_off import retry_releases
from sagadsl.engine.recovery.takeover import Takeover
from sagadsl.engine.workers.passes import Quarantine, Sweep
from sagadsl.engine.workers.worker import SURVEY
from sagadsl.store.records import Header
from sagadsl.temporal.flows import limits, loops
from sagadsl.temporal.flows.follower import turn_name
from sagadsl.temporal.flows.store import WorkflowStore, following
from sagadsl.temporal.flows.workflow import TurnReply
from sagadsl.temporal.heartbeats import Heart
from sagadsl.temporal.refusals import unserved

CANCELLED = "The workflow was cancelled."
TOO_LARGE = f"It has grown too large. {limits.LIMIT}. {limits.ADVICE}"
EXITED = (
    "Its flow called sys.exit(). That is taken for a bug, so nothing is undone. Mend the code, or undo it."
)
FULL = (
    f"Temporal can hold no more of its history, so nothing more runs. {limits.LIMIT}. Settle its steps by "
    "hand, and resolve it with force."
)


class Turns:
    def __init__(self, client: Client, sagas: Collection[SagaDefinition]) -> None:
        self.sagas = sagas
        self.quarantine = Quarantine()
        self._client = client
        self._derived: tuple[Settings, Settings] | None = None

    def settings_for_async_flows(self) -> Settings:
        """These are made only when the process's have changed, since each has telemetry of its own."""
        active = settings.active()
        if self._derived is None or self._derived[0] is not active:
            at_home = loops.AwaitingAtHome(asyncio.get_running_loop(), active.awaiting)
            self._derived = active, replace(active, awaiting=at_home)
        return self._derived[1]

    @activity.defn(name=TURN)
    async def turn(self) -> Any:
        heart = Heart(self._client, activity.info().activity_id)
        await heart.beat_during(work := asyncio.create_task(self._take_turn(heart)), stoppable=True)
        reply = work.result()
        if heart.has_timed_out:
            await heart.deliver(reply)
        return reply

    async def _take_turn(self, heart: Heart) -> TurnReply:
        info = activity.info()
        name = turn_name(info.workflow_run_id, info.activity_id)
        async with following(
            self._client, str(info.workflow_id), name, lambda: not heart.interrupted
        ) as store:
            store.follower.saw_time(info.started_time.timestamp())
            with closing(_Turn(self, store, name)) as turn:
                return await turn.take()


class _Turn(Sweep):
    """One pass of recovery. What it leaves for later, the workflow's timer brings back."""

    store: WorkflowStore
    _stuck_at: int | None = None  # the version of the log that this worker could not carry on from
    _has_heard_cancellation = False
    _cancellation_awaits_pivot = False  # whether it met a pivot that may yet be rejected

    def __init__(self, worker: Turns, store: WorkflowStore, name: str) -> None:
        super().__init__(store, worker.quarantine)
        self._worker = worker
        self._name = name
        self._follower = store.follower
        self._runtime = self.settings.awaiting
        self._size_before = self._follower.run.size

    async def take(self) -> TurnReply:
        self._follower.listeners.append(self._stop_if_due)
        self._stop_if_due()
        if self._follower.run.turn == self._name:
            await self._runtime.offload(self.begin_pass)
            if self._follower.run.is_cancelled:
                await self._undo_on_cancellation()
            duties = self._undo_on_cancellation(), self._leave(), self._keep_announcing()
            watchers = [asyncio.create_task(duty) for duty in duties]
            try:
                await self._work()
            except SystemExit as error:  # It would stop the event loop, which serves every workflow.
                signals.pass_on(error)
                # An exit in a step or a handler is a failed attempt. Any other is from the flow's own code.
                if not await self._runtime.offload(self._has_made_an_attempt):
                    await self.skipped(self._runtime, self._follower.header, EXITED, True)
            finally:
                for watcher in watchers:
                    watcher.cancel()
                await asyncio.gather(*watchers, return_exceptions=True)
                await self._runtime.offload(retry_releases, self.store)
            await self.announce(self._runtime)
        self._follower.close()  # The reply must be about one moment of the history.
        return await self._runtime.offload(self._reply)

    def _has_made_an_attempt(self) -> bool:
        """Whether anything has happened to a step since the transaction was last claimed."""
        [stored] = self.store.load_many([self._follower.header])
        since_claim = takewhile(lambda event: event[0] != CLAIMED, reversed(stored.outline().events))
        return any(index is not None for _, index, *_ in since_claim)

    async def _keep_announcing(self) -> None:
        """As under any worker, a handler that hangs must not put off the alert that it is overdue."""
        while True:
            await asyncio.sleep(SURVEY)
            await self._runtime.shield(self.announce(self._runtime))

    # Reasons to hand on between two steps, or to undo.

    def _stop_if_due(self) -> None:
        run = self._follower.run
        is_long = run.size.since(self._size_before).reaches(limits.LONG) or run.size.reaches(limits.FULL)
        if is_long or run.turn != self._name:
            self.stop()
        if self._cancellation_awaits_pivot:
            self._stop_if_pivot_was_rejected()

    def _stop_if_pivot_was_rejected(self) -> None:
        """The cancellation then counts as news again, so the next turn comes at once and acts on it."""
        [stored] = self.store.load_many([self._follower.header])
        history = stored.outline()
        self._cancellation_awaits_pivot = history.past_pivot and not history.pivot_returned
        if not history.past_pivot:
            self._has_heard_cancellation = False
            self.stop()

    async def _leave(self) -> None:
        await activity.wait_for_worker_shutdown()
        self.stop()

    async def _undo_on_cancellation(self) -> None:
        await self._follower.until(lambda: self._follower.run.is_cancelled)
        if self._follower.run.is_cancelled and not self._has_heard_cancellation:
            obstacle = await self._runtime.offload(self._undo, CANCELLED)
            self._has_heard_cancellation, self._cancellation_awaits_pivot = True, obstacle == PAST_PIVOT
            self._stop_if_due()

    def _undo(self, reason: str) -> str | None:
        """Nobody would hear of a refusal, so this asks until an undo no longer fits. Return why not."""
        id, store = self._follower.id, self.store
        while (record := ops.get(id, store=store)).status in UNDECIDED and not record.obstacle(UNDO):
            with suppress(ActionRefused):  # The revision keeps it from landing after the completion.
                ops.undo(id, reason=reason, actor="Temporal", revision=record.revision, store=store)
            self.begin_pass()
        return record.obstacle(UNDO)

    # The work.

    async def _work(self) -> None:
        runtime, header = self._runtime, self._follower.header
        if header.status in OVER:
            return
        if self._follower.run.size.reaches(limits.FULL):
            if len(await runtime.offload(self.store.record)) > limits.MOST_CARRIED:
                await self.skipped(runtime, header, FULL, True)
            return
        if not await runtime.offload(self.store.has_room_for, 0):
            await runtime.offload(self._undo, TOO_LARGE)
        saga = None
        with suppress(Unloadable):  # Recovery meets this too, and knows what to do about it.
            saga = SAGAS.find(self._follower.run.start["saga"])
        if saga is not None and saga not in self._worker.sagas:
            if header.due is not None and header.due <= self.store.now():
                await self.skipped(runtime, header, unserved(saga), header.status is not Status.QUEUED)
        elif saga is not None and saga.flow is not None and saga.flow.is_async:
            self.settings = self._worker.settings_for_async_flows()
            with loops.new_loop() as loop:
                await loops.on_loop(loop, self.lane(self.settings.awaiting))
        else:
            await self.lane(runtime)

    def postponed(self, takeover: Takeover) -> None:
        """The header says when it is due again."""

    async def skipped(self, runtime: Runtime, header: Header, cause: str, unloadable: bool) -> None:
        self._stuck_at = header.version
        known = await runtime.offload(self.store.causes, [header.uid], self.settings.alert_after)
        is_news = (UNLOADABLE, cause) not in [(one.cause, one.detail) for one in known]
        with suppress(StoreUnavailable):
            await self.flag(runtime, header, cause, unloadable and is_news)

    # What the workflow does next.

    def _reply(self) -> TurnReply:
        run, header = self._follower.run, self._follower.header
        causes = sorted({one.cause for one in self.store.causes([header.uid], self.settings.alert_after)})
        reply = TurnReply(
            heard=run.size.signals + self._has_heard_cancellation,
            memo={"saga.status": str(header.status), "saga.attention": causes or None},
            due=self._due(header),
            got_nowhere=header.owner is not None or header.version == self._stuck_at,
        )
        if header.status in FINISHED and not causes:
            reply["ending"] = str(header.status)
        elif run.size.reaches(limits.LONG) and len(record := self.store.record()) <= limits.MOST_CARRIED:
            reply["record"] = record
        elif run.size.reaches(limits.FULL) and UNLOADABLE in causes:  # Even turns would now add too much.
            reply["due"], reply["got_nowhere"] = None, False
        return reply

    def _due(self, header: Header) -> float | None:
        """A long backoff must not put off the alert that a rollback is overdue."""
        alert_at = overdue_at(header.status, header.since, self.settings.alert_after)
        if header.due is not None and alert_at is not None and alert_at > self.store.now():
            return min(header.due, alert_at)
        return header.due
