"""The rules of `core` as workflow code, where an attempt is an activity and a wait is a timer."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from datetime import timedelta
from typing import Any, cast

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

from sagadsl.core import attention, events
from sagadsl.core.backoff import Backoff
from sagadsl.core.concurrency.runtime import Awaiting, Runtime, ValueOrError
from sagadsl.core.definitions import SagaDefinition, StepDefinition
from sagadsl.core.errors import Cancelled, RecordedError
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction
from sagadsl.core.history import NO_EFFECT, Call
from sagadsl.core.retries import MOST_DEATHS, is_deadly, key_life, may_repeat_interrupted
from sagadsl.core.rules import Rules
from sagadsl.core.status import Status
from sagadsl.core.text import describe
from sagadsl.temporal import messages
from sagadsl.temporal.failures import CANCELLED, WORKER_LOST, Failure, Withdrawn, reply_in
from sagadsl.temporal.heartbeats import FOR_EVER, Lifeline, last_heartbeat, until
from sagadsl.temporal.messages import Order, Reply, Request
from sagadsl.temporal.supervision import Notes, Supervised, was_left_out

# Temporal must never repeat an attempt by itself, nor end one that still sends heartbeats.
ONCE = RetryPolicy(maximum_attempts=1)
ANOTHER_WORKER = Backoff(base=0.05, cap=10)
ASKS_FOR_LIVE_RESULT = 10


class Deterministic(Awaiting):
    def delay(self, backoff: Backoff, n: int) -> float:
        return backoff.delay(n, workflow.random().random)


class Renew(Exception):
    """The workflow's history has grown long, and a new run must carry on."""


class Reconsider(Exception):
    """The history has changed in the middle of a call's retries, so the rules must look at it afresh."""


class WorkflowProcedure(Supervised, Rules):
    scripted_saga: SagaDefinition

    def __init__(self, order: Order, lifeline: Lifeline, cancel_requested: Callable[[], bool]) -> None:
        Supervised.__init__(self, order)
        self.scripted_saga = saga = SagaDefinition(object, self.name)
        for name, rules in zip(order["steps"], order["rules"], strict=True):
            saga.steps[name] = messages.stand_in(saga, name, rules)
        self.lifeline = lifeline
        self._cancel_requested = cancel_requested
        self._attempted = False
        self._objection: Failure | None = None  # to going on, from an attempt that returned
        if progress := order.get("progress"):
            self._restore(progress)
        elif order["timeout"] is not None:
            # Not `start_time`, which would leave out the wait for a first worker.
            self.notes.deadline = workflow.info().workflow_start_time.timestamp() + order["timeout"]

    # From one run to the next.

    def continued(self) -> Order:
        self.notes.cancelled = self.cancelled
        self.carry_answers_over()
        order = self.order.copy()
        order["progress"] = self.history.snapshot() | {"notes": asdict(self.notes)}
        return order

    def _restore(self, progress: Mapping[str, Any]) -> None:
        self.history.record(events.RESTORED, facts=progress)
        self.notes = Notes(**progress["notes"])
        reading = self.notes.reading
        for call in self.history.calls:
            call.bind(self.scripted_saga.steps[call.name], None)
            self._revise_intent(call, reads_only=call.index in reading)

    def _revise_intent(self, call: Call, reads_only: bool) -> None:
        """A snapshot has no intents, so the notes carry `reads_only` from one run to the next."""
        call.definition.effect, rules = not reads_only, self.order["rules"][call.index]
        facts = {
            "name": call.name,
            "pivot": rules["pivot"],
            "reads_only": reads_only,
            "compensation": COMPENSATE in rules and rules[COMPENSATE][0],
            "confirm": CONFIRM in rules and rules[CONFIRM][0],
        }
        intent = {key: value for key, value in facts.items() if value}
        self.history.record(events.REVISED, call.index, None, {"intent": intent})
        self.notes.reading = [known.index for known in self.history.calls if known.reads_only]

    def describe(self, error: BaseException) -> str:
        return str(error) if isinstance(error, RecordedError) else describe(error)

    # Going forward.

    @property
    def cancelled(self) -> bool:
        return self.notes.cancelled or self._cancel_requested()

    def obstacle(self) -> Failure | None:
        """Why no further step may start. Once the decision is taken, nothing is in the way."""
        if self.history.status is not Status.RUNNING:
            return None
        if self.cancelled and (self.began_under_0_1 or not self.history.past_pivot):
            return Failure(CANCELLED)
        if (request := self.history.undo_request) is not None:
            return Failure(describe(Cancelled.on_request(self.id, request["reason"])))
        if self.notes.deadline is not None and workflow.time() >= self.notes.deadline:
            return Failure(describe(self.timeout_error()))
        return None

    def checkpoint(self, call: Call, direction: Direction) -> None:
        if obstacle := self.obstacle():
            raise obstacle
        if self._attempted and workflow.info().is_continue_as_new_suggested():
            raise Renew
        self._attempted = True

    def is_retryable(self, call: Call, error: BaseException) -> bool:
        if not (isinstance(error, Failure) and error.retryable) or is_deadly(self.history):
            return False
        if not error.lost or call.reads_only:
            return True
        # 0.1.0 tried it again however old its key was.
        return self._repeats_lost_attempt(has_own_retry=True) or not workflow.patched("key-life")

    def _repeats_lost_attempt(self, has_own_retry: bool) -> bool:
        """An activity may wait long for a worker, so this also sets the time by which it must start."""
        notes, resume_within = self.notes, self.order["resume_within"]
        notes.resume_by = notes.call_began + key_life(resume_within)
        return may_repeat_interrupted(has_own_retry, workflow.time() - notes.call_began, resume_within)

    async def take(self, runtime: Runtime, step: StepDefinition, call: Call | None) -> BaseException | None:
        history, notes = self.history, self.notes
        if call is None:  # It enters the history unattempted, so that every attempt takes the same way.
            intent = {"name": step.name} | ({"pivot": True} if step.pivot else {})
            call = Call(len(history.calls), intent, None, step)
            history.start_call(call)
            self.withdraw(call)
            self._revise_intent(call, reads_only=not step.effect)
            notes.call_began, notes.resume_by = workflow.time(), None
        self._objection = None
        try:
            while True:
                _, error = await self.attempt(runtime, call, FORWARD)
                if error is not None:
                    _, error = await self.retry_forward(runtime, call, error, history.pivot_returned)
                if not self._resumes(error):
                    return error or self._objection
        except Failure as obstacle:
            return obstacle

    def _resumes(self, error: BaseException | None) -> bool:
        """Whether `resume_within` grants the step another attempt, beyond its own budget."""
        lost = isinstance(error, Failure) and error.lost and not is_deadly(self.history)
        is_running = self.history.status is Status.RUNNING
        return lost and is_running and self._repeats_lost_attempt(has_own_retry=False)

    # Attempts.

    async def attempt(
        self, runtime: Runtime, call: Call, direction: Direction, reason: str | None = None
    ) -> ValueOrError:
        """A worker that cannot make the attempt spends none of the budget: another is asked."""
        notes = self.notes
        while True:
            try:
                outcome = await super().attempt(runtime, call, direction, reason)
            except Withdrawn as withdrawn:
                if (ending := self._withdrawn(call, withdrawn.reply)) is None:
                    notes.misses += 1
                    patience = notes.misses if notes.unloadable else 0
                    await self.wait(runtime, call, direction, runtime.delay(ANOTHER_WORKER, patience))
                    continue
                outcome = ending
            notes.misses = 0
            return outcome

    def _withdrawn(self, call: Call, reply: Reply) -> ValueOrError | None:
        """Return how the attempt ends, or None to ask again."""
        self.notes.unloadable = reply.get("unloadable")
        if "elsewhere" in reply and self.notes.misses >= ASKS_FOR_LIVE_RESULT:
            self.history.record(events.RESULT_LOST, call.index)
            self.notes.misses = 0
            raise Reconsider
        if "rules" in reply and self.history.status is Status.COMPLETING and not self.began_under_0_1:
            raise Reconsider  # A deploy may have changed the budget of a step past the pivot.
        if reply.keys() & {"rules", "unloadable", "elsewhere", "unclaimed"}:
            return None
        if "late" in reply:
            return None, self.obstacle() or Failure(WORKER_LOST)
        if "error" in reply:  # A decorator above the step raised, or its arguments cannot be stored.
            return None, Failure(reply["error"])
        # A decorator above the step left it out. That settles nothing about an earlier attempt.
        if call.effect is not NO_EFFECT:
            return None, Failure(call.error or WORKER_LOST)
        self.history.record(events.SKIPPED, call.index, FORWARD)
        # Otherwise it would pass for a step, or even a pivot, that an operator has done by hand.
        self.note_left_out(call)
        self.history.record(events.REVISED, call.index, None, {"pivot": False})
        return None, None

    def _adopt(self, call: Call, direction: Direction, rules: messages.Rules) -> None:
        """A step is judged by the code that runs it, which may be newer or older than the caller's."""
        self.order["rules"][call.index] = rules
        for each in self.order["rules"]:  # The saga has one policy, also in the next run.
            each["saga"] = rules["saga"]
        messages.follow(call.definition, rules)
        # What an earlier attempt may have done still stands, whatever newer code says.
        self._revise_intent(call, reads_only=not (call.definition.effect or call.stands))
        if direction is FORWARD:
            self.history.record(events.REVISED, call.index, None, {"pivot": call.definition.pivot})

    def _request(self, call: Call, direction: Direction) -> Request:
        order, notes, calls = self.order, self.notes, self.history.calls
        others = calls if direction is not FORWARD else calls[: call.index]
        running = self.history.status is Status.RUNNING
        limits = [limit for limit in (notes.deadline, notes.resume_by) if running and limit is not None]
        return Request(
            saga=order["saga"],
            name=self.name,
            uid=order["uid"],
            trace=order["trace"],
            rules=order["rules"][call.index],
            call=call.snapshot(),
            direction=str(direction),
            trigger=self.history.trigger,
            state=order["state"],
            results={earlier.name: earlier.result for earlier in calls[: call.index]},
            left_out=[earlier.name for earlier in calls[: call.index] if was_left_out(earlier)],
            room=messages.MAX_RECORDED - sum(messages.size(c.arguments, c.result) for c in others),
            deadline=notes.deadline if running else None,
            start_by=min(limits, default=None),
            past_pivot=self.history.past_pivot,
            ticket=self.lifeline.new_ticket(),
        )

    async def carry_out(self, runtime: Runtime, call: Call, direction: Direction) -> ValueOrError:
        self.show()  # The history itself is written together with the activity's scheduling.
        request = self._request(call, direction)
        reply: Reply
        try:
            reply = await workflow.execute_activity(
                call.name if direction is FORWARD else request["rules"][direction][0],
                request,
                start_to_close_timeout=FOR_EVER,
                heartbeat_timeout=timedelta(seconds=self.order["lease"]),
                retry_policy=ONCE,
                summary=f"{self.name}.{call.name}: {direction} attempt {call.attempts[direction]}"[:150],
            )
        except ActivityError as error:
            reply = await self._reply_despite(error.cause) or reply_in(error.cause, request)
        self.lifeline.give_up()
        notes = self.notes
        notes.unloadable, notes.patience = None, reply.get("patience", notes.patience)
        self.order["state"] = reply.get("state", self.order["state"])
        if reply["ending"] == events.WITHDRAWN:
            why = {"error": reply["error"]} if "error" in reply else {}
            self.history.record(events.WITHDRAWN, call.index, direction, why)
        if "rules" in reply:
            self._adopt(call, direction, reply["rules"])
        if reply["ending"] == events.WITHDRAWN:
            raise Withdrawn(reply)
        notes.resume_by = None
        notes.deaths = notes.deaths + 1 if reply.get("lost") else 0
        if "arguments" in reply:
            self.history.record(events.REVISED, call.index, value=reply["arguments"])
        if reply["ending"] == events.RETURNED:
            self._record_return(call, direction, reply)
            return reply, None
        failure = Failure(reply["error"], retryable=reply.get("retryable"), lost=reply.get("lost"))
        self.record_failure(call, direction, failure, rejected=reply["ending"] == events.REJECTED)
        if notes.deaths >= MOST_DEATHS and workflow.patched("most-deaths"):  # 0.1.0 had no such limit.
            self._record_deaths()
        return None, failure

    def _record_return(self, call: Call, direction: Direction, reply: Reply) -> None:
        if "error" in reply:
            self._objection = Failure(reply["error"])
        if direction is not FORWARD:
            self.history.record(events.RETURNED, call.index, direction)
        elif "result" in reply:
            self.record_result(call, reply["result"])
        else:
            self.record_unstored_result(call, in_memory=bool(reply.get("live")))

    def _record_deaths(self) -> None:
        """Here a death ends its attempt, which clears the history's count. So they are recorded together."""
        for _ in range(self.notes.deaths):
            self.history.record(events.RELEASED, facts={"dead": "worker"})
        self.notes.deaths = 0
        if self.history.status is not Status.RUNNING:
            raise Reconsider

    async def _reply_despite(self, cause: BaseException | None) -> Reply | None:
        """What an activity that has timed out may still have to say: see `heartbeats`."""
        details = last_heartbeat(cause)
        if details == []:
            return Reply(ending=events.WITHDRAWN, unclaimed=True)
        if details is None or not workflow.patched("lifeline"):
            return None
        if details[1:]:
            return cast(Reply, details[1])
        return cast(Reply | None, await self.lifeline.late_reply(self.order["lease"]))

    # Waiting.

    async def wait(self, runtime: Runtime, call: Call, direction: Direction, seconds: float) -> None:
        notes = self.notes
        causes = [attention.UNLOADABLE] if notes.unloadable else []
        if notes.patience:
            ending_for = None if notes.decided_at is None else workflow.time() - notes.decided_at
            causes += attention.alerts_before_backoff(call, direction, ending_for, *notes.patience)
            notes.overdue = attention.OVERDUE in causes
        self.begin_rest()
        await self.report([(cause, call) for cause in causes])
        if self.history.status is Status.RUNNING and notes.deadline is not None:
            seconds = min(seconds, notes.deadline - workflow.time())
        if seconds > 0:
            await until(lambda: self.is_overtaken or self.obstacle() is not None, seconds)
        self.end_rest()
        if self.is_overtaken:
            raise Reconsider
