"""The rules of a transaction: what is attempted, retried, undone or confirmed, and in which order.

A subclass supplies the world: how the history is kept safe, how the user's code is reached and how time
passes. Every decision is taken from the history alone, so carrying on after a crash is the same code as
going on live.

A transaction ends in two moves. `decide` records whether it completes or is undone, and `conclude` carries
that out.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from sagadsl.core import events, script
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, first_error
from sagadsl.core.definitions import SagaDefinition, StepDefinition
from sagadsl.core.errors import CompletionFailed, DeadlineExceeded, RecordedError, SagaError
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, NO_FACTS, Direction, FixedFacts
from sagadsl.core.history import UNKNOWN, Call, History
from sagadsl.core.loop import Budget, CompensationResult, Job, retry, walk
from sagadsl.core.retries import budget, is_deadly
from sagadsl.core.status import COMPLETED, RUNNING, Status
from sagadsl.core.text import describe
from sagadsl.core.undo import Fate, awaits_confirm, fate_of

_MOVES = {status: FixedFacts(to=status) for status in Status}
_NO_REASONS: Mapping[Call, str] = {}


def completion_failure(history: History, id: str, name: str, cause: BaseException | None) -> CompletionFailed:
    stuck = history.stuck
    what = "it failed past its pivot, so nothing is undone"
    if stuck:
        what = f"{'the confirm of ' if stuck[1] is CONFIRM else ''}{stuck[0].name} did not succeed"
    failure = CompletionFailed(
        f"{name} {id!r} can neither be completed nor undone: {what}. It waits for an operator.",
        saga_id=id,
        saga_name=name,
        step_name=stuck[0].name if stuck else None,
    )
    failure.__cause__ = cause
    return failure


def _last_recorded_error(call: Call) -> RecordedError:
    return RecordedError(call.error or "The process died during the last attempt.")


class Rules(ABC):
    id: str
    name: str
    history: History
    scripted_saga: SagaDefinition | None = None  # the saga that run() goes through; a block has none
    compensation: CompensationResult | None = None  # of the whole transaction's rollback, or one that gave up
    last_error: BaseException | None = None  # of whatever gave up

    # The world.

    @abstractmethod
    async def carry_out(self, runtime: Runtime, call: Call, direction: Direction) -> ValueOrError:
        """Make the attempt whose start has just been recorded, once that record is safe, and record its end.

        It may raise without recording an end only if the user's code was not called.
        """

    @abstractmethod
    async def wait(self, runtime: Runtime, call: Call, direction: Direction, seconds: float) -> None:
        """Back off between two attempts."""

    @abstractmethod
    async def take(self, runtime: Runtime, step: StepDefinition, call: Call | None) -> BaseException | None:
        """Take one step of the script, as a new call or as another attempt of `call`."""

    @abstractmethod
    def checkpoint(self, call: Call, direction: Direction) -> None:
        """Called before a retry or a handler's attempt. Raises if this process should stop here."""

    def describe(self, error: BaseException) -> str:
        return describe(error)

    def is_retryable(self, call: Call, error: BaseException) -> bool:
        return call.definition.is_retryable(error)

    def was_cut_short(self, error: BaseException) -> bool:
        """Whether the attempt was ended from outside, so that another would be in vain."""
        return False

    def timeout_error(self) -> DeadlineExceeded:
        return DeadlineExceeded(f"{self.name} {self.id!r} ran past its timeout.")

    # A deploy that has changed a step since it was called.

    def follow_new_pivot(self, call: Call) -> None:
        """The pivot may have moved to a step that has run. Otherwise the transaction would pass none."""
        is_undisturbed = call.settled is None and not call.attempts[COMPENSATE]
        if call.definition.pivot and "pivot" not in call.intent and is_undisturbed:
            facts = {"intent": {**call.intent, "pivot": True}, "pivot": True}
            self.history.record(events.REVISED, call.index, None, facts)

    def follow_new_effect(self, call: Call) -> None:
        """Call this before another attempt, which may act although the earlier ones only read."""
        if call.reads_only and call.definition.effect:
            intent = {**call.intent, **call.definition.intent}
            del intent["reads_only"]
            self.history.record(events.REVISED, call.index, None, {"intent": intent})

    # Attempts.

    async def attempt(
        self, runtime: Runtime, call: Call, direction: Direction, reason: str | None = None
    ) -> ValueOrError:
        """Record the start of an attempt and make it. If it could not be made, take the start back."""
        self.checkpoint(call, direction)
        facts = {"reason": reason} if reason and not call.reason else NO_FACTS
        try:
            self.history.record(events.STARTED, call.index, direction, facts)
            return await self.carry_out(runtime, call, direction)
        except BaseException:
            self.withdraw(call)
            raise

    def withdraw(self, call: Call) -> None:
        """Take back an attempt that has started on record only."""
        if (direction := self.history.in_progress.get(call)) is not None:
            self.history.record(events.WITHDRAWN, call.index, direction)

    def record_result(self, call: Call, value: Any, facts: Mapping[str, Any] = NO_FACTS) -> None:
        self.history.record(events.RETURNED, call.index, FORWARD, facts, value)
        if call.settled == events.IN_DOUBT and not facts:  # An operator's retry has answered the question.
            self.history.record(events.DOUBT_CLOSED, call.index)
        if self.history.doubts and not facts:  # It now answers for all the calls that had its key.
            for other in self.history.doubts:
                if other.first_index == call.first_index and other.settled == events.IN_DOUBT:
                    self.history.record(events.DOUBT_CLOSED, other.index)

    def record_unstored_result(self, call: Call, in_memory: bool) -> None:
        """A result that only this process has is good for an undo, but not for the steps after a pivot."""
        usable = in_memory and not self.history.past_pivot
        self.record_result(
            call, None, {"unstored": True, "in_memory": True} if usable else {"unstored": True}
        )

    def record_failure(
        self,
        call: Call,
        direction: Direction,
        error: BaseException,
        rejected: bool,
        value: Any = None,
        findings: Mapping[str, bool] = NO_FACTS,
    ) -> None:
        kind = events.REJECTED if rejected else events.FAILED
        facts: dict[str, Any] = {"error": self.describe(error)}
        facts |= {name: True for name, is_so in findings.items() if is_so}
        # Another process may make the next attempt, and its copy of the error can lack what retry_on reads.
        if value is not None and not rejected and call.definition.retry_on is not None:
            facts["retryable"] = call.definition.is_retryable(error)
        self.history.record(kind, call.index, direction, facts, value)

    async def retry_forward(
        self, runtime: Runtime, call: Call, error: BaseException, insist: bool
    ) -> ValueOrError:
        """Try a step again whose attempt has just failed.

        Past a pivot, `run()` and flows *insist*: any error but a rejection is retried, on the compensation
        budget.
        """
        value = None

        async def attempt(number: int) -> BaseException | None:
            nonlocal value
            value, error = await self.attempt(runtime, call, FORWARD)
            return error

        def worth_retrying(error: BaseException) -> bool:
            if call.ending == events.REJECTED or not isinstance(error, Exception):
                return False
            if runtime.interrupts(error) or self.was_cut_short(error):
                return False
            return insist or self.is_retryable(call, error)

        limit, backoff = budget(call, FORWARD)
        job = Job(
            call.index,
            call.name,
            attempt,
            partial(self.wait, runtime, call, FORWARD),
            lambda: (limit if insist else call.definition.max_attempts, backoff),
            call.spent(FORWARD),
            error,
            worth_retrying,
        )
        result = await retry(runtime, job)
        return value, result.error

    def _budget(self, call: Call, direction: Direction) -> Budget:
        """A call's budget after the decision. One that kills its processes has no more attempts."""
        limit, backoff = budget(call, direction)
        if is_deadly(self.history):
            limit = call.spent(direction)
        return limit, backoff

    async def _walk(
        self, runtime: Runtime, calls: list[Call], direction: Direction, reasons: Mapping[Call, str]
    ) -> CompensationResult:
        """Run the compensations or the confirms of these calls, from last to first."""

        def job(call: Call) -> Job:
            async def attempt(number: int) -> BaseException | None:
                _, error = await self.attempt(runtime, call, direction, reasons.get(call))
                return error

            wait = partial(self.wait, runtime, call, direction)
            own_budget = partial(self._budget, call, direction)
            return Job(call.index, call.name, attempt, wait, own_budget, call.spent(direction))

        result = await walk(runtime, [job(call) for call in calls])
        if failure := result.failure:
            self.give_up(self.history.calls[failure.step_index], direction, failure.error)
        return result

    def give_up(self, call: Call, direction: Direction, error: BaseException | None) -> None:
        self.last_error = _last_recorded_error(call) if error is None else error
        self.history.record(events.GAVE_UP, call.index, direction)

    # Undoing.

    def doubt(self, call: Call) -> None:
        self.history.record(events.IN_DOUBT, call.index, None, {"name": call.name})

    async def undo(
        self, runtime: Runtime, calls: Iterable[Call], reasons: Mapping[Call, str] = _NO_REASONS
    ) -> CompensationResult | None:
        """Undo these calls, given in order of starting, unless an earlier rollback has given up."""
        to_compensate = []
        for call in calls:
            fate = fate_of(call)
            if fate is Fate.COMPENSATE:
                to_compensate.append(call)
            elif fate is Fate.NOT_UNDONE:
                self.history.record(events.NOT_UNDONE, call.index)
            elif fate is Fate.IN_DOUBT:
                self.doubt(call)
        if self.history.stuck is not None:
            return self.compensation
        result = await self._walk(runtime, to_compensate, COMPENSATE, reasons)
        if result.failure or self.history.status is not RUNNING:
            self.compensation = result
        return result

    # The script of run().

    def remaining(self) -> tuple[list[StepDefinition], Call | None]:
        """The steps that `run()` has yet to take, and the unfinished call of the first."""
        if self.scripted_saga is None:
            return [], None
        return script.remaining(self.scripted_saga, self.history)

    async def play(self, runtime: Runtime) -> BaseException | None:
        """Take the remaining steps. Those after a pivot wait until the decision to complete is taken."""
        steps, call = self.remaining()
        history = self.history
        for step in steps:
            if history.status is RUNNING and history.pivot_returned:
                break
            if (error := await self.take(runtime, step, call)) is not None:
                return error
            call = None
        return None

    # The ending.

    def move(self, status: Status, trigger: str | None = None) -> None:
        facts = _MOVES[status] if trigger is None else {"to": status, "trigger": trigger}
        self.history.record(events.STATUS, None, None, facts)

    def decide(self, trigger: str | None, error: BaseException | None = None) -> None:
        """Choose between completing and compensating. `trigger` is why it cannot simply go on."""
        history = self.history
        goes_on = self.scripted_saga is not None and history.pivot_returned
        if trigger is None or goes_on:
            has_more = any(map(awaits_confirm, history.calls)) or (goes_on and self.remaining()[0])
            # A decorator may have left an interrupted step out.
            if self.scripted_saga is not None and not has_more:
                self._doubt_unknown_outcomes()
            self.move(Status.COMPLETING if has_more else COMPLETED)
        elif history.past_pivot and (history.stuck is None or history.stuck[1] is FORWARD):
            # A step has given up already if an earlier try at this decision was interrupted.
            self._fail_completion(trigger, error)
        else:
            self.move(Status.COMPENSATING, trigger)

    async def conclude(self, runtime: Runtime) -> None:
        """Carry out the decision. After an interruption it may be called again, anywhere."""
        history = self.history
        if history.status is Status.COMPENSATING:
            await self.undo(runtime, history.calls)
            self.move(Status.COMPENSATION_FAILED if history.stuck else Status.COMPENSATED)
        elif history.status is Status.COMPLETING:
            error = await self._complete(runtime)
            if error is None:
                self._doubt_unknown_outcomes()  # A decorator above a step may have caught its failure.
                self.move(COMPLETED)
            else:
                self._fail_completion(self.describe(error), error)

    async def _complete(self, runtime: Runtime) -> BaseException | None:
        """Take the steps after the pivot, and then run the confirms. Return the error of what gave up."""
        if self.history.stuck is not None:  # A signal or a crash came between giving up and saying so.
            return first_error(self.last_error, _last_recorded_error(self.history.stuck[0]))
        call = self.remaining()[1]
        # A decorator's call may have been cut off. Once it is in doubt, a repeat of it gets its key.
        self._doubt_unknown_outcomes(apart_from=call)
        if call:
            limit, _ = self._budget(call, FORWARD)
            if limit is not None and call.spent(FORWARD) >= limit:
                self.give_up(call, FORWARD, None)
                return self.last_error
        error = await self.play(runtime)
        if error is not None:
            if self.interrupts(runtime, error):
                raise error
            return error
        unconfirmed = [call for call in reversed(self.history.calls) if awaits_confirm(call)]
        await self._walk(runtime, unconfirmed, CONFIRM, _NO_REASONS)
        return self.last_error if self.history.stuck else None

    def interrupts(self, runtime: Runtime, error: BaseException) -> bool:
        """Whether the error asks the caller to stop, and says nothing about the step that raised it."""
        return runtime.interrupts(error)

    def _fail_completion(self, trigger: str | None, error: BaseException | None) -> None:
        if self.history.stuck is None and (unfinished := self.unfinished_call()):
            self.give_up(unfinished, FORWARD, error)
        self.last_error = first_error(self.last_error, error)
        self._doubt_unknown_outcomes()
        self.move(Status.COMPLETION_FAILED, trigger)

    def unfinished_call(self) -> Call | None:
        """The call from which an operator's retry would go on."""
        return self.remaining()[1]

    def _doubt_unknown_outcomes(self, apart_from: Call | None = None) -> None:
        for call in self.history.calls:
            if call.stands and call.effect is UNKNOWN and call is not apart_from:
                self.doubt(call)

    def error_if_given_up(self, trigger: BaseException | None) -> SagaError | None:
        """The error for a live caller, if something gave up. `trigger` is what started the rollback."""
        if self.history.status is Status.COMPLETION_FAILED:
            return completion_failure(self.history, self.id, self.name, self.last_error)
        if self.compensation is None:
            return None
        return self.compensation.error_if_failed(saga_id=self.id, saga_name=self.name, trigger=trigger)
