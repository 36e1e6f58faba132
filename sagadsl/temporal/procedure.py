"""The procedure of `core` as workflow code: its world is activities, timers and the workflow's memo."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from datetime import timedelta
from typing import Any, cast

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError

from sagadsl.core import actions, attention, events
from sagadsl.core.backoff import Backoff
from sagadsl.core.definitions import SagaDefinition, StepDefinition
from sagadsl.core.errors import Cancelled, RecordedError
from sagadsl.core.events import FORWARD, Direction, Event
from sagadsl.core.history import NO_EFFECT, Call, History
from sagadsl.core.retries import MOST_DEATHS
from sagadsl.core.rules import Rules
from sagadsl.core.runtime import Awaiting, Runtime, ValueOrError
from sagadsl.core.situation import Situation
from sagadsl.core.standing import Account, Standing, parse_outcome
from sagadsl.core.status import Status
from sagadsl.core.text import describe
from sagadsl.temporal import messages
from sagadsl.temporal.failures import CANCELLED, WORKER_LOST, Failure, Withdrawn, reply_in
from sagadsl.temporal.heartbeats import Lifeline, last_heartbeat
from sagadsl.temporal.messages import Action, Order, Reply, Report, Request
from sagadsl.temporal.records import memo_of

REPORT = "sagadsl.report"
# Temporal must never repeat an attempt by itself, nor end one that still sends heartbeats.
ONCE = RetryPolicy(maximum_attempts=1)
FOR_EVER = timedelta(days=3650)
ANOTHER_WORKER = Backoff(base=0.05, cap=10)
ASKS_FOR_LIVE_RESULT = 10


class Deterministic(Awaiting):
    def delay(self, backoff: Backoff, n: int) -> float:
        return backoff.delay(n, workflow.random().random)


class Renew(Exception):
    """The workflow's history has grown long, and a new run must carry on."""


class Reconsider(Exception):
    """A result is lost, or an attempt kills its workers, so the rules must look at the history afresh."""


@dataclass
class Notes:
    """What the workflow knows beside the history."""

    deadline: float | None = None
    cancelled: bool = False
    call_began: float = 0.0
    resume_by: float | None = None  # set while an interrupted step is being resumed
    deaths: int = 0  # attempts in a row whose worker was lost
    decided_at: float | None = None
    patience: list[float] | None = None
    misses: int = 0  # workers in a row that did not make the attempt
    unloadable: str | None = None
    overdue: bool = False
    alerted: list[str] = field(default_factory=list)
    doubts_closed: list[str] = field(default_factory=list)
    revision: int = 0
    answers: list[Event] = field(default_factory=list)  # the closings of doubts
    reading: list[int] = field(default_factory=list)  # the calls whose every attempt had effect=False


class WorkflowProcedure(Rules):
    script: SagaDefinition

    def __init__(self, order: Order, cancel_requested: Callable[[], bool]) -> None:
        self.order = order
        self.id, self.name = workflow.info().workflow_id, order["name"]
        self.history = History()
        self.history.record(events.BEGAN, facts={"run": True})
        self.script = saga = SagaDefinition(object, self.name)
        for name, rules in zip(order["steps"], order["rules"], strict=True):
            saga.steps[name] = messages.stand_in(saga, name, rules)
        self.notes = Notes()
        self.lifeline = Lifeline()
        self._cancel_requested = cancel_requested
        self._gist = dict(workflow.memo())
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
        # The next run's history begins afresh, so the answers that still hold come before all of it.
        account, calls = Account(self.history, self.doubts, self.notes.answers), self.history.calls
        self.notes.answers = [
            _answer(call, account.stated_outcome(call), seen=0)
            for call in calls
            if account.stated_outcome(call) or account.verdict(call).standing is Standing.BY_HAND
        ]
        order = self.order.copy()
        order["progress"] = self.history.snapshot() | {"notes": asdict(self.notes)}
        return order

    def _restore(self, progress: Mapping[str, Any]) -> None:
        self.history.record(events.RESTORED, facts=progress)
        self.notes = Notes(**progress["notes"])
        reading = self.notes.reading
        for call in self.history.calls:
            call.bind(self.script.steps[call.name], None)
            self._set_reads_only(call, call.index in reading)

    def _set_reads_only(self, call: Call, reads_only: bool) -> None:
        """A snapshot has no intents, so the notes carry this from one run to the next."""
        call.definition.effect = not reads_only
        intent = {key: value for key, value in call.intent.items() if key != "reads_only"}
        call.intent = intent | {"reads_only": True} if reads_only else intent
        self.notes.reading = [known.index for known in self.history.calls if known.reads_only]

    # The record.

    @property
    def doubts(self) -> dict[int, str]:
        """The calls that are flagged for a person."""
        calls = [call for call in self.history.calls if call.settled == events.IN_DOUBT]
        return {call.index: call.name for call in calls if call.name not in self.notes.doubts_closed}

    def show(self) -> None:
        """Bring the memo up to date. It can be read without a worker, and outlasts a termination."""
        history, notes, doubts = self.history, self.notes, self.doubts
        memo = memo_of(
            self.name, history, doubts, notes.unloadable, notes.overdue, notes.revision, notes.answers
        )
        # Each change of the memo is in the history and must replay, whatever a later release says of what
        # stands. So whether there is a change is decided by this list, which stays as it is.
        unsettled = [
            call.name
            for call in history.calls
            if call.stands or call.settled == events.NOT_UNDONE or call.index in doubts
        ]
        gist = memo | {"saga.standing": unsettled or None}
        if _changes(self._gist, gist):
            workflow.upsert_memo(_changes(workflow.memo(), memo) or {"saga.status": memo["saga.status"]})
        self._gist = gist

    def _record_return(self, call: Call, direction: Direction, value: Reply) -> None:
        if "error" in value:
            self._objection = Failure(value["error"])
        if direction is not FORWARD:
            self.history.record(events.RETURNED, call.index, direction)
        elif "result" in value:
            self.record_result(call, value["result"])
        else:
            self.record_unstored_result(call, in_memory=bool(value.get("live")))

    def describe(self, error: BaseException) -> str:
        return str(error) if isinstance(error, RecordedError) else describe(error)

    # Operators.

    def plan(self, action: Action) -> actions.Plan:
        """The operator's process has chosen the step, and asked for force where that is needed."""
        signature = {"actor": action["actor"], "reason": action["reason"]}
        verb = messages.VERBS[action["kind"]]
        outcome = parse_outcome(action.get("outcome"))
        pinned = actions.Action(
            verb, signature, action["step"], action["new_key"], force=True, outcome=outcome, is_pinned=True
        )
        history, answers = self.history, self.notes.answers
        return actions.plan(pinned, Situation(self.id, history.status, history, self.doubts, notes=answers))

    def act(self, action: Action) -> None:
        history, notes, plan, doubts = self.history, self.notes, self.plan(action), self.doubts
        notes.revision += 1
        if plan.note is not None:
            notes.doubts_closed += [doubts[index] for index in plan.closes]
            notes.answers.append(plan.note)
            return
        if history.stuck and history.stuck[1] is FORWARD and action["kind"] == events.RETRIED:
            # A new attempt is a new question.
            notes.doubts_closed = [name for name in notes.doubts_closed if name != history.stuck[0].name]
        for event in plan.events:
            history.record(*event)
        notes.decided_at = workflow.time()
        # Under 0.1.0 an action closed no doubt and renewed no alert, and its histories must still replay.
        # Each action has a patch of its own, so that one under 0.1.0 does not settle it for those after it.
        if workflow.patched(f"action-{notes.revision}"):
            notes.doubts_closed += [doubts[index] for index in plan.closes]
            repeated = attention.changes(plan.events).alerts_to_repeat
            notes.alerted = [cause for cause in notes.alerted if cause not in repeated]

    # Going forward.

    @property
    def cancelled(self) -> bool:
        return self.notes.cancelled or self._cancel_requested()

    def obstacle(self) -> Failure | None:
        """Why no further step may start. Once the decision is taken, nothing is in the way."""
        if self.history.status is not Status.RUNNING:
            return None
        if self.cancelled:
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
        return isinstance(error, Failure) and error.retryable and self.history.deaths < MOST_DEATHS

    async def take(self, runtime: Runtime, step: StepDefinition, call: Call | None) -> BaseException | None:
        history, notes = self.history, self.notes
        if call is None:  # it enters the history unattempted, so that every attempt takes the same way
            intent = {"name": step.name} | ({"pivot": True} if step.pivot else {})
            call = Call(len(history.calls), intent, None, step)
            history.start_call(call)
            self.withdraw(call)
            self._set_reads_only(call, not step.effect)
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
        window = self.order["resume_within"]
        lost = isinstance(error, Failure) and error.lost and self.history.deaths < MOST_DEATHS
        if window is None or not lost or self.history.status is not Status.RUNNING:
            return False
        self.notes.resume_by = self.notes.call_began + window
        return workflow.time() <= self.notes.resume_by

    # Attempts.

    async def attempt(
        self, runtime: Runtime, call: Call, direction: Direction, reason: str | None = None
    ) -> ValueOrError:
        """A worker that cannot make the attempt spends none of the budget: another is asked."""
        notes = self.notes
        while True:
            try:
                outcome = await super().attempt(runtime, call, direction)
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
        if "rules" in reply:
            self._adopt(call, reply["rules"])
        if "elsewhere" in reply and self.notes.misses >= ASKS_FOR_LIVE_RESULT:
            self.history.record(events.RESULT_LOST, call.index)
            self.notes.misses = 0
            raise Reconsider
        if reply.keys() & {"rules", "unloadable", "elsewhere", "unclaimed"}:
            return None
        if "late" in reply:
            return None, self.obstacle() or Failure(WORKER_LOST)
        if "error" in reply:  # a decorator above the step raised, or its arguments cannot be stored
            return None, Failure(reply["error"])
        # A decorator above the step left it out. That settles nothing about an earlier attempt.
        if call.effect is not NO_EFFECT:
            return None, Failure(call.error or WORKER_LOST)
        self.history.record(events.SKIPPED, call.index, FORWARD)
        # Otherwise it would pass for a step, or even a pivot, that an operator has done by hand.
        self.notes.answers.append(_answer(call, Standing.NO_EFFECT, seen=len(self.history.events)))
        self.history.record(events.REVISED, call.index, None, {"pivot": False})
        return None, None

    def _adopt(self, call: Call, rules: messages.Rules) -> None:
        """A step is judged by the code that runs it, which may be newer or older than the caller's."""
        self.order["rules"][call.index] = rules
        messages.follow(call.definition, rules)
        # What an earlier attempt may have done still stands, whatever newer code says.
        self._set_reads_only(call, not (call.definition.effect or call.stands))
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
            left_out=[earlier.name for earlier in calls[: call.index] if _was_left_out(earlier)],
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
            raise Withdrawn(reply)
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

    # Waiting, and telling people.

    async def wait(self, runtime: Runtime, call: Call, direction: Direction, seconds: float) -> None:
        notes = self.notes
        causes = [attention.UNLOADABLE] if notes.unloadable else []
        if notes.patience:
            ending_for = None if notes.decided_at is None else workflow.time() - notes.decided_at
            causes += attention.alerts_before_backoff(call, direction, ending_for, *notes.patience)
            notes.overdue = attention.OVERDUE in causes
        await self.report([(cause, call) for cause in causes])
        if self.history.status is Status.RUNNING and notes.deadline is not None:
            seconds = min(seconds, notes.deadline - workflow.time())
        if seconds > 0:
            with suppress(TimeoutError):
                await workflow.wait_condition(lambda: self.obstacle() is not None, timeout=seconds)

    async def report(self, causes: list[tuple[str, Call | None]], closing: bool = False) -> None:
        """Alert once on each cause, and then show the news."""
        history, notes, doubts = self.history, self.notes, self.doubts
        causes = [*causes, *attention.alerts_for(history, [history.calls[index] for index in doubts])]
        report = Report(
            saga=self.name,
            status=str(history.status),
            alerts=[
                [cause, call and call.name, notes.unloadable if cause == attention.UNLOADABLE else ""]
                for cause, call in causes
                if cause not in notes.alerted
            ],
            doubts=list(doubts.values()) if closing else [],
        )
        notes.alerted += [alert[0] for alert in report["alerts"]]
        if report["alerts"] or report["doubts"]:
            await workflow.execute_local_activity(REPORT, report, start_to_close_timeout=timedelta(minutes=2))
        self.show()


def _changes(shown: Mapping[str, Any], memo: Mapping[str, Any]) -> dict[str, Any]:
    keys = sorted(key for key in {**shown, **memo} if key.startswith("saga."))
    return {key: memo.get(key) for key in keys if memo.get(key) != shown.get(key)}


def _answer(call: Call, outcome: str | None, seen: int) -> Event:
    return events.DOUBT_CLOSED, call.index, None, {"actor": "", "outcome": outcome, "seen": seen}, None


def _was_left_out(call: Call) -> bool:
    """A step that an operator has skipped has an error, or may have had an effect."""
    return call.ending == events.SKIPPED and call.error is None and call.effect is NO_EFFECT
