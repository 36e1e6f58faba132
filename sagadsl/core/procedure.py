"""The rules of a transaction: what is attempted, retried, undone or confirmed, and in which order.

A subclass supplies the world: how events are kept and how user code is reached. Every decision is
taken from the history alone, so carrying on after a crash is the same code as going on live.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from sagadsl.core import events
from sagadsl.core.backoff import DEFAULT_BACKOFF, Backoff
from sagadsl.core.definitions import NO_POLICY, Policy, SagaDefinition, StepDefinition
from sagadsl.core.errors import CompletionFailed, RecordedError, SagaError
from sagadsl.core.events import COMPENSATE, CONFIRM, FORWARD, Direction
from sagadsl.core.history import DONE, NOTHING, UNKNOWN, Call, History
from sagadsl.core.loop import DEFAULT_MAX_COMPENSATION_ATTEMPTS, CompensationResult, Job, retry, walk
from sagadsl.core.options import UNSET
from sagadsl.core.runtime import Outcome, Runtime
from sagadsl.core.status import Status
from sagadsl.core.text import describe

Ending = tuple[Any, BaseException | None, bool]  # an outcome, and whether it is a rejection


class Procedure(ABC):
    id: str
    name: str
    history: History
    script: SagaDefinition | None = None  # the saga that run() goes through; a block has none
    trigger: BaseException | None = None
    compensation: CompensationResult | None = None  # of the latest rollback
    last_error: BaseException | None = None  # of whatever gave up

    # The world.

    @abstractmethod
    def record(
        self,
        kind: str,
        index: int | None = None,
        direction: Direction | None = None,
        data: Mapping[str, Any] = NOTHING,
        value: Any = None,
    ) -> None:
        """Apply an event to the history, and keep it for the next commit."""

    @abstractmethod
    async def commit(self, runtime: Runtime, flush: bool) -> None: ...

    @abstractmethod
    async def perform(self, runtime: Runtime, call: Call, direction: Direction) -> Ending:
        """Run the user's code once."""

    @abstractmethod
    def keep(self, call: Call, direction: Direction, value: Any) -> None:
        """Record that an attempt returned."""

    @abstractmethod
    async def take(self, runtime: Runtime, step: StepDefinition, call: Call | None) -> BaseException | None:
        """Take one step of the script, as a new call or as another attempt of `call`."""

    async def wait(self, runtime: Runtime, call: Call, direction: Direction, seconds: float) -> None:
        await runtime.sleep(seconds)

    def checkpoint(self, call: Call, direction: Direction) -> None:  # noqa: B027
        """Called before a retry or a handler's attempt. Raises if this process should stop here."""

    def describe(self, error: BaseException) -> str:
        return describe(error)

    def is_retryable(self, call: Call, error: BaseException) -> bool:
        return call.definition.is_retryable(error)

    def is_time_limit(self, error: BaseException) -> bool:
        """Whether the error says that the job around the transaction is out of time."""
        return False

    # Attempts.

    async def carry_out(self, runtime: Runtime, call: Call, direction: Direction) -> Outcome:
        """Make the attempt whose start has just been recorded, once that record is safe."""
        try:
            await self.commit(runtime, True)
        except BaseException:
            self.record(events.WITHDRAWN, call.index, direction)
            raise
        value, error, rejected = await self.perform(runtime, call, direction)
        if error is None:
            self.keep(call, direction, value)
        else:
            kind = events.REJECTED if rejected else events.FAILED
            self.record(kind, call.index, direction, {"error": self.describe(error)})
        return value, error

    async def attempt(self, runtime: Runtime, call: Call, direction: Direction) -> Outcome:
        self.checkpoint(call, direction)
        data = {"reason": call.reason} if call.reason and not call.attempts[direction] else NOTHING
        self.record(events.STARTED, call.index, direction, data)
        return await self.carry_out(runtime, call, direction)

    async def retry_forward(
        self, runtime: Runtime, call: Call, error: BaseException, insist: bool
    ) -> Outcome:
        """Go on with a step whose attempt has just failed. Past a pivot, `run()` insists."""
        value = None

        async def attempt(number: int) -> BaseException | None:
            nonlocal value
            value, error = await self.attempt(runtime, call, FORWARD)
            return error

        def worth_retrying(error: BaseException) -> bool:
            if (
                call.ending == events.REJECTED
                or not isinstance(error, Exception)
                or self.is_time_limit(error)
            ):
                return False
            return insist or self.is_retryable(call, error)

        job = self._job(runtime, call, FORWARD)
        job.attempt, job.error, job.worth_retrying = attempt, error, worth_retrying
        if not insist:
            job.max_attempts = call.definition.max_attempts
        result = await retry(runtime, job)
        return value, result.error

    def budget(self, call: Call, direction: Direction) -> tuple[int | None, Backoff]:
        """The narrowest setting wins: the function's, the transaction's, the saga's, the default."""
        step = call.definition
        handler = None if direction is FORWARD else step.handler(direction)
        policy = (
            (handler.policy if handler else Policy(backoff=step.backoff))
            .over(Policy.load(call.intent.get("policy")))
            .over(step.saga.policy if step.saga else NO_POLICY)
        )
        limit = DEFAULT_MAX_COMPENSATION_ATTEMPTS if policy.max_attempts is UNSET else policy.max_attempts
        return limit, policy.backoff or DEFAULT_BACKOFF

    def _job(self, runtime: Runtime, call: Call, direction: Direction) -> Job:
        async def attempt(number: int) -> BaseException | None:
            _, error = await self.attempt(runtime, call, direction)
            return error

        wait = partial(self.wait, runtime, call, direction)
        return Job(call.index, call.name, attempt, wait, *self.budget(call, direction), call.spent(direction))

    async def _walk(self, runtime: Runtime, calls: list[Call], direction: Direction) -> CompensationResult:
        result = await walk(runtime, [self._job(runtime, call, direction) for call in calls])
        if failure := result.failure:
            self._give_up(self.history.calls[failure.step_index], direction, failure.error)
        return result

    def _give_up(self, call: Call, direction: Direction, error: BaseException | None) -> None:
        if error is None:
            error = RecordedError(call.error or "The process died during the last attempt.")
        self.last_error = error
        self.record(events.GAVE_UP, call.index, direction)

    # Which steps are undone.

    def doubt(self, call: Call) -> None:
        self.record(events.IN_DOUBT, call.index, None, {"name": call.name})

    def _triage(self, calls: Iterable[Call]) -> list[Call]:
        """Return the calls to compensate, and settle those that cannot be."""
        owed = []
        for call in calls:
            if not call.stands:
                continue
            compensation = call.definition.compensation
            if compensation and (call.effect is DONE or compensation.tolerant):
                owed.append(call)
            elif call.effect is DONE:
                self.record(events.NOT_UNDONE, call.index)
            else:
                self.doubt(call)
        return owed

    async def undo(self, runtime: Runtime, calls: Iterable[Call]) -> None:
        """Undo these calls, given in order of starting, unless an earlier walk has stopped."""
        owed = self._triage(calls)
        if self.history.stuck is None:
            self.compensation = await self._walk(runtime, owed, COMPENSATE)

    # The script of run().

    def remaining(self) -> tuple[list[StepDefinition], Call | None]:
        """The script's steps that are still to take, and the unfinished call of the first, if any."""
        history = self.history
        if self.script is None or (history.status is not Status.RUNNING and not history.past_pivot):
            return [], None
        steps = list(self.script.script)
        # A decorator above a step may have called steps that are not the script's.
        calls = [call for call in history.calls if call.definition in self.script.script]
        if not calls:
            return steps, None
        # The code may have changed since. No step is taken twice, and none after the pivot is left out.
        pivot = next((call.definition for call in calls if call in history.pivots), calls[-1].definition)
        taken = {call.definition for call in calls}
        rest = [step for step in steps[steps.index(pivot) + 1 :] if step not in taken]
        last = calls[-1]
        if last.effect is DONE or last.ending == events.SKIPPED:
            return rest, None
        return [last.definition, *rest], last

    async def play(self, runtime: Runtime) -> BaseException | None:
        """Take the remaining steps. Those after a pivot wait until the decision to complete is taken."""
        steps, call = self.remaining()
        history = self.history
        for step in steps:
            if history.pivots and history.status is Status.RUNNING and history.pivot_returned:
                break
            if (error := await self.take(runtime, step, call)) is not None:
                return error
            call = None
        return None

    # The ending.

    def move(self, status: Status, trigger: str | None = None) -> None:
        data = {"to": status} if trigger is None else {"to": status, "trigger": trigger}
        self.record(events.STATUS, None, None, data)

    def _unconfirmed(self) -> list[Call]:
        return [
            call
            for call in self.history.calls
            if call.stands and call.definition.confirm and call.effect is DONE and not call.confirmed
        ]

    def decide(self, trigger: str | None) -> None:
        """Choose between completing and compensating. `trigger` is why it cannot simply go on."""
        history = self.history
        goes_on = self.script is not None and history.pivot_returned
        if trigger is None or goes_on:
            more = self._unconfirmed() or (goes_on and self.remaining()[0])
            self.move(Status.COMPLETING if more else Status.COMPLETED)
        elif history.stuck is None and history.past_pivot:
            self._fail_completion(trigger, self.trigger)
        else:
            self.move(Status.COMPENSATING, trigger)

    def _fail_completion(self, trigger: str | None, error: BaseException | None) -> None:
        history = self.history
        if history.stuck is None and (unfinished := self.remaining()[1]):
            self._give_up(unfinished, FORWARD, error)
        self.last_error = self.last_error or error
        self._doubt_unknown_outcomes()
        self.move(Status.COMPLETION_FAILED, trigger)

    def _doubt_unknown_outcomes(self) -> None:
        for call in self.history.calls:
            if call.stands and call.effect is UNKNOWN:
                self.doubt(call)

    async def conclude(self, runtime: Runtime) -> None:
        """Carry out the decision. After an interruption it may be called again, anywhere."""
        history = self.history
        if history.status is Status.COMPENSATING:
            await self.undo(runtime, history.calls)
            self.move(Status.COMPENSATION_FAILED if history.stuck else Status.COMPENSATED)
        elif history.status is Status.COMPLETING:
            error = await self._complete(runtime)
            if error is None:
                self._doubt_unknown_outcomes()  # a decorator above a step may have caught its failure
                self.move(Status.COMPLETED)
            else:
                self._fail_completion(self.describe(error), error)

    async def _complete(self, runtime: Runtime) -> BaseException | None:
        if call := self.remaining()[1]:
            limit, _ = self.budget(call, FORWARD)
            if limit is not None and call.spent(FORWARD) >= limit:
                self._give_up(call, FORWARD, None)
                return self.last_error
        error = await self.play(runtime)
        if error is not None:
            if runtime.interrupts(error):
                raise error
            return error
        await self._walk(runtime, self._unconfirmed()[::-1], CONFIRM)
        return self.last_error if self.history.stuck else None

    def completion_failure(self, cause: BaseException | None) -> CompletionFailed:
        stuck = self.history.stuck
        what = "it failed past its pivot, so nothing is undone"
        if stuck:
            what = f"{'the confirm of ' if stuck[1] is CONFIRM else ''}{stuck[0].name} did not succeed"
        failure = CompletionFailed(
            f"{self.name} {self.id!r} can neither be completed nor undone: {what}. It waits for an operator.",
            saga_id=self.id,
            saga_name=self.name,
            step_name=stuck[0].name if stuck else None,
        )
        failure.__cause__ = cause
        return failure

    def verdict(self) -> SagaError | None:
        """The error for a live caller, if something gave up."""
        if self.history.status is Status.COMPLETION_FAILED:
            return self.completion_failure(self.last_error)
        try:
            if self.compensation:
                self.compensation.raise_if_failed(saga_id=self.id, saga_name=self.name, trigger=self.trigger)
        except SagaError as exhausted:
            return exhausted
        return None
