"""The rules of `core`, joined to the user's code by the owner of a transaction.

An attempt always goes the same way, in `carry_out`, whether it is of a step, a compensation or a confirm:

1. Its start is recorded in the history and flushed to the store. If that fails, the code is not called.
2. The user's code is called, inside its span.
3. Its end is recorded. Whoever asked for the attempt commits that, at once or with the next start.
"""

from __future__ import annotations

import math
import time
from asyncio import CancelledError
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

from sagadsl.core import attention, events
from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.runtime import Runtime, ValueOrError
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import SagaDefinition, StepDefinition
from sagadsl.core.errors import RecordedError
from sagadsl.core.events import COMPENSATE, FORWARD, Direction
from sagadsl.core.history import DONE, Call, History
from sagadsl.core.retries import budget
from sagadsl.core.rules import Rules
from sagadsl.core.status import RUNNING
from sagadsl.core.text import bounded, describe
from sagadsl.engine import frameworks
from sagadsl.engine.configuration.settings import Settings
from sagadsl.engine.instances.loaded import LoadedInstances
from sagadsl.engine.instances.tracking import Instances, save_if_possible
from sagadsl.engine.live import attempts
from sagadsl.engine.live.alerts import Reporter
from sagadsl.engine.live.calls import ActiveCall, Bounds
from sagadsl.engine.live.owner import GOING, Owner
from sagadsl.engine.live.patience import Patience
from sagadsl.engine.live.repeats import Repeats
from sagadsl.engine.live.results import Results
from sagadsl.engine.live.retaking import Retaking
from sagadsl.store.base import Store
from sagadsl.store.journal import Journal, new_uid
from sagadsl.store.records import Stored
from sagadsl.telemetry import Observer
from sagadsl.values import codec, errors
from sagadsl.values.refusals import Role

Take = Callable[[Runtime, StepDefinition], Awaitable[BaseException | None]]
# What to call, its timeout, whether it must be sent to a thread, and whether it is async.
_Code = tuple[Callable[[], Any], float | None, bool, bool]
_CUT_OFF: ValueOrError = None, RecordedError("The attempt was interrupted before its outcome was known.")


class Abort(BaseException):
    """Carries `tx.abort()` out of its block, past any `except Exception`."""

    def __init__(self, reason: str, scope: object) -> None:
        super().__init__(reason)
        self.scope = scope


class Runner(Owner, Rules):
    instances: Instances
    observer: Observer
    results: Results
    taking: StepDefinition | None = None  # the step of its script whose decorators are running
    retaking: Retaking | None = None  # if they have run before
    _blamed: Call | None = None  # the call whose error has left the flow
    _has_flow_raised = False  # whether an error has left its flow, although nothing had stopped that
    _call_step: Take | None = None  # `take` of blocks/script.py, which is on a floor above
    _reporter: Reporter | None = None
    _repeats: Repeats | None = None

    def __init__(
        self, settings: Settings, uid: str, id: str, name: str, history: History, patience: Patience
    ) -> None:
        """Use `new` or `loaded`."""
        Owner.__init__(self, settings, uid, id, history, patience)
        self.name = name
        self.active: dict[Call, ActiveCall] = {}
        self._off_loop: set[Call] = set()  # These block, so their handlers must stay off an event loop.

    @classmethod
    def new(
        cls,
        settings: Settings,
        store: Store | None,
        id: str | None,
        name: str,
        instance: Any,
        hand_off_after: float | None,
    ) -> Runner:
        uid, history = new_uid(), History()
        self = cls(settings, uid, id or uid, name, history, Patience(hand_off_after if store else None))
        self.instances = Instances(history, instance, store is not None, self.pid)
        self.results = Results(are_stored=store is not None)
        self.observer = Observer(settings.telemetry, name, self.id)
        if store is not None:
            saga = name if instance is None else instance.__saga__.reference[0]
            self.journal = Journal(store, uid, self.id, saga, history)
        return self

    @classmethod
    def loaded(cls, settings: Settings, store: Store, stored: Stored, patience: Patience) -> Runner:
        """Its first commit claims the transaction. Until then nothing is written, observed or held."""
        header, history = stored.header, stored.replay()
        name = str(history.opening.get("name", header.saga))
        self = cls(settings, header.uid, header.id, name, history, patience)
        self.instances = LoadedInstances(history, stored.states, self.pid)
        self.results = Results(are_stored=True)
        self.observer = Observer.joining(settings.telemetry, name, self.id, None)  # It begins no span.
        self.journal = Journal.going_on(store, stored, history)
        self._reporter = Reporter(settings, self.journal, self.id, name, history, len(history.doubts))
        history.record(events.CLAIMED, facts={"by": store.owner})
        return self

    def show_instead(self, history: History) -> None:
        """This request has turned out to repeat a completed transaction, so its caller sees that one."""
        self.history, self.journal = history, None
        self.results = Results.of_completed(self.id, history)

    def observe_anew(self, new_trace: bool) -> None:
        """Begin the span of a loaded transaction, once it has been claimed."""
        earlier = [self.history.opening.get("trace"), self.history.latest_trace]
        self.observer = Observer(self.settings.telemetry, self.name, self.id, earlier, new_trace)

    def follow_script(self, saga: SagaDefinition, call_step: Take) -> None:
        """Make this a `run()`, which takes each step of the saga's script through `call_step`."""
        self.scripted_saga, self._call_step = saga, call_step

    def close(self) -> None:
        """Give up the instances and resources that an open transaction holds in this process."""
        self.instances.release()
        # This makes a reference cycle, which would keep every result until the garbage collector comes.
        self._call_step = None

    @property
    def keeps_errors(self) -> bool:
        """Whether errors are stored as values, for a replay or a handle to raise again."""
        return "flow" in self.history.opening or "submitted" in self.history.opening

    @property
    def _may_be_joined(self) -> bool:
        return "run" in self.history.opening and self.id != self.uid

    @property
    def repeats(self) -> Repeats:
        with self.lock:
            if self._repeats is None:
                self._repeats = Repeats(self.history, self.journal is not None)
            return self._repeats

    @property
    def reporter(self) -> Reporter:
        if self._reporter is None:
            self._reporter = Reporter(self.settings, self.journal, self.id, self.name, self.history, 0)
        return self._reporter

    def add_active(self, call: Call, active: ActiveCall) -> None:
        """A caller waits for this call from now on."""
        active.stand_for(call)
        self.active[call] = active

    def remove_active(self, call: Call) -> None:
        self.active.pop(call, None)

    # One attempt.

    async def carry_out(self, runtime: Runtime, call: Call, direction: Direction) -> ValueOrError:
        if self.journal is not None:
            await self.commit(runtime)
            if self.history.undo_request is not None and direction is not COMPENSATE:
                assert self.reason is not None
                raise self.reason
        attempt = Attempt(self.id, self.uid, call, direction, self.history.trigger)
        if direction is FORWARD:
            function, timeout, threaded, is_async = self._step_for(attempt)
        else:
            function, timeout, threaded, is_async = self._handler_for(runtime, attempt)
        if is_async and runtime.blocks:
            threads.background_loop()  # If that cannot be started, no attempt is used up.
        around, watch = attempt._made_in, None
        outcome = None  # until the user's code may have been called
        try:
            inside.set(attempt)
            watch = self.observer.begin_attempt(attempt)
            outcome = _CUT_OFF
            if direction is FORWARD and is_async:
                outcome = await attempts.call_async_step(runtime, call.definition, function, timeout)
            else:
                outcome = await runtime.call(function, timeout, threaded)
            inside.set(around)
            if direction is not FORWARD and outcome[1] is None:
                outcome = outcome[0], self._refusal_if_mixed_meanwhile(call)
            self._end_attempt(runtime, attempt, watch, outcome)
            return outcome
        except BaseException:
            # A signal handler has raised in the lines above. What is known of the attempt must not be lost.
            if inside.get() is attempt:
                inside.set(around)
            if outcome is not None:
                self._end_attempt_at_any_cost(runtime, attempt, watch, outcome)
            raise

    def withdraw(self, call: Call) -> None:
        with self.lock:  # Giving way to an operator withdraws attempts too, from another thread.
            super().withdraw(call)

    def _step_for(self, attempt: Attempt) -> _Code:
        active, is_async = self.active[attempt.call], attempt.call.definition.is_async
        invoke = active.invoke if attempt.attempt == 1 else active.invoke_again
        timeout = active.timeout() if is_async else None
        return frameworks.around_attempt(invoke, attempt, is_async), timeout, False, is_async

    def _handler_for(self, runtime: Runtime, attempt: Attempt) -> _Code:
        call = attempt.call
        handler = call.definition.handler(attempt.direction)
        assert handler is not None
        function = frameworks.around_attempt(partial(self._call_handler, attempt), attempt, handler.is_async)
        threaded = not (handler.is_async or runtime.blocks) and call in self._off_loop
        if threaded:
            function = frameworks.on_our_thread(function)
        return function, handler.timeout, threaded, handler.is_async

    def _call_handler(self, attempt: Attempt) -> Any:
        with self.lock:
            instance = self.instances.for_handler(attempt.call.instance)
        return self.prepare_handler(attempt.call, attempt.direction, instance)()

    def _refusal_if_mixed_meanwhile(self, call: Call) -> BaseException | None:
        """While a handler ran, another transaction may have put its own values where that one read them."""
        with self.lock:
            save_if_possible(partial(self.instances.save_shared, call.instance), self.observer)
        return self.instances.refusal_if_mixed(call.instance)

    def prepare_handler(self, call: Call, direction: Direction, instance: object) -> Callable[[], Any]:
        """The call of a compensation or a confirm, with fresh copies of what was recorded."""
        handler = call.definition.handler(direction)
        assert handler is not None
        arguments = call.arguments if self.journal is None else codec.decode(call.arguments or "{}")
        return handler.prepare(call.definition, instance, arguments, self.results.recorded(call))

    def keep_off_loop(self, call: Call) -> None:
        self._off_loop.add(call)

    def _end_attempt(self, runtime: Runtime, attempt: Attempt, watch: Any, outcome: ValueOrError) -> None:
        """This may be called again if it is interrupted."""
        call, direction = attempt.call, attempt.direction
        value, error = outcome
        rejected = error is not None and attempts.is_rejection(attempt, error)
        if watch is not None or error is not None:
            self.observer.end_attempt(
                attempt, watch, error, rejected, error is not None and self.history.past_pivot
            )
        if call not in self.history.in_progress:
            return
        if direction is FORWARD:
            if left_overs := self.active[call].left_overs:
                left_overs.remember_new_values()
            if error is None:
                self._record_return(attempt, value)
            else:
                self._record_step_failure(runtime, attempt, error, rejected)
            return
        self._save_state_if_possible(call)
        if error is None:
            self.history.record(events.RETURNED, call.index, direction)
        else:
            self.record_failure(call, direction, error, rejected)

    def _record_step_failure(
        self, runtime: Runtime, attempt: Attempt, error: BaseException, rejected: bool
    ) -> None:
        call, left_overs = attempt.call, self.active[attempt.call].left_overs
        self._save_state_if_possible(call)
        # A stored error also tells recovery that the attempt has failed, and was not cut off.
        is_kept = self.keeps_errors or call.was_retried_by_operator
        value = self._failure_as_value(runtime, error) if is_kept else None
        findings = {
            # It is atomic, so it has had no effect. Unlike a rejection, it may be retried.
            "rolled_back": attempt.receipt is not None and attempt.receipt.was_rolled_back,
            "overwrote": call.has_left_overs and left_overs is not None and left_overs.are_overwritten,
        }
        self.record_failure(call, FORWARD, error, rejected, value, findings)

    def _end_attempt_at_any_cost(
        self, runtime: Runtime, attempt: Attempt, watch: Any, outcome: ValueOrError
    ) -> None:
        """An attempt that is left in progress would be withdrawn, as if its code had never been called."""
        try:
            self._end_attempt(runtime, attempt, watch, outcome)
        except BaseException as error:
            if attempt.call in self.history.in_progress:
                self.record_failure(attempt.call, attempt.direction, error, rejected=False)
            raise

    def _failure_as_value(self, runtime: Runtime, error: BaseException) -> str | None:
        """A step that has awaited somebody else's cancelled future has only failed, so that is stored too."""
        is_only_a_failure = isinstance(error, CancelledError) and not runtime.interrupts(error)
        return self._error_as_value(RecordedError(describe(error)) if is_only_a_failure else error)

    def _error_as_value(self, error: BaseException) -> str | None:
        """The error as it is stored. An interruption is not stored, so its step counts as cut off."""
        if error is _CUT_OFF[1] or self.interrupts(self.settings.blocking, error):
            return None
        # An error's attributes are stored only for those who have asked to get errors back.
        is_whole = self.keeps_errors or "joinable" in self.history.opening
        return errors.encode(error, is_whole) if isinstance(error, Exception) else None

    def _record_return(self, attempt: Attempt, value: Any) -> None:
        call = attempt.call
        self.results.add(call, value)
        try:
            recorded = attempts.result_to_record(attempt, value, self._encode_result)
        except attempts.Unstored as unstored:
            self.results.keep_unstored(call, unstored.result)
            self.stop(unstored.failure)
            self._save_state_if_possible(call)  # It may be only the result that cannot be stored.
            self.record_unstored_result(call, unstored.is_in_memory)
        else:
            self.record_result(call, recorded)

    def _encode_result(self, call: Call, value: Any) -> Any:
        """The instance's state is saved with it, since a compensation may need both."""
        if self.journal is None:
            return value
        text = codec.encode(value, call.definition.result_name, Role.RESULT, self.instances.holder)
        self.journal.store.reserve_room_for_result(text, call.definition.result_name)
        self._save_state(call)
        return text

    def _save_state_if_possible(self, call: Call) -> None:
        save_if_possible(partial(self._save_state, call), self.observer)

    def _save_state(self, call: Call) -> None:
        with self.lock:
            self.instances.save_around_step(call.instance, self.observer)

    # The outcome of a flow or of a submitted run().

    def note_end_of_flow(self, error: BaseException | None) -> None:
        self._has_flow_raised = error is not None and self.phase is GOING

    def blame(self, call: Call) -> None:
        """This call's error has left the flow, so an operator's retry goes on from it.

        A `finally` clause may have taken the pivot since. To go back before that would take it again.
        """
        pivot = next((pivot for pivot in self.history.pivots if pivot.may_have_acted), call)
        if call.index >= pivot.index:
            self._blamed = call

    def unfinished_call(self) -> Call | None:
        blamed = self._blamed
        return blamed if blamed is not None and blamed.effect is not DONE else super().unfinished_call()

    def decide(self, trigger: str | None, error: BaseException | None = None) -> None:
        with self.lock:
            self.instances.save_at_the_end(self.observer, has_succeeded=trigger is None)
        if trigger is not None and not (self._has_flow_raised or self.history.past_pivot):
            for event in attention.unused_messages(self.history):
                self.history.record(*event)
        if self.history.opening and (self.keeps_errors or (error is not None and self._may_be_joined)):
            if trigger is None and self.results.recorded_of_flow is not None:
                self.history.record(events.OUTCOME, value=self.results.recorded_of_flow)
            elif error is not None and (value := self._error_as_value(error)) is not None:
                self.history.record(events.OUTCOME, facts={"failed": True}, value=value)
        super().decide(trigger, error)

    # What the rules ask about.

    def describe(self, error: BaseException) -> str:
        return bounded(str(error)) if isinstance(error, Abort) else describe(error)

    def was_cut_short(self, error: BaseException) -> bool:
        return frameworks.was_cut_short(error)

    def interrupts(self, runtime: Runtime, error: BaseException) -> bool:
        return runtime.interrupts(error) or frameworks.is_time_limit(error)

    def is_retryable(self, call: Call, error: BaseException) -> bool:
        bounds = self._bounds(call, FORWARD)
        return not (bounds and bounds.obstacle()) and super().is_retryable(call, error)

    async def take(self, runtime: Runtime, step: StepDefinition, call: Call | None) -> BaseException | None:
        """The user's decorators lie between this and `Scope.run_step`, so that finds `call` in `retaking`."""
        assert self._call_step is not None
        self.stop_here_if_asked()
        try:
            self.taking = step
            if call is not None or self.history.status is not RUNNING:
                retaking = Retaking(self.history, self.instances.holder, step, call)
                self.retaking = retaking if retaking.has_anything_to_repeat else None
            return await self._call_step(runtime, step)
        finally:
            self.taking = self.retaking = None

    def _bounds(self, call: Call, direction: Direction) -> Bounds | None:
        """The limits of the block that waits for this attempt. After the decision there are none."""
        is_going_forward = direction is FORWARD and self.history.status is RUNNING
        return self.active[call].bounds if is_going_forward else None

    def checkpoint(self, call: Call, direction: Direction) -> None:
        bounds = self._bounds(call, direction)
        if self.patience.has_run_out(bounds is not None) and not self.results.has_the_only_copy_for_an_undo():
            raise self._postpone(0)
        if bounds is not None:
            if (obstacle := bounds.obstacle()) is not None:
                raise obstacle
        elif not call.attempts[direction]:
            self._save_state_if_possible(call)

    # Waiting.

    async def wait(self, runtime: Runtime, call: Call, direction: Direction, seconds: float) -> None:
        await self.commit(runtime)
        await self.reporter.before_backoff(runtime, self.observer, call, direction)
        bounds, now = self._bounds(call, direction), time.monotonic()
        if bounds is not None and bounds.obstacle():  # No attempt will follow, so nobody is to wait for one.
            return
        limit = call.definition.max_attempts if bounds else budget(call, direction)[0]
        stay = self.patience.time_to_stay(seconds, bounds is not None, endless=limit is None)
        if stay < seconds:
            postponed = self._postpone(seconds)
            await runtime.sleep(stay)
            raise postponed
        if bounds is None:
            await runtime.sleep(seconds)
        else:
            await self.rest(runtime, bounds.obstacle, min(now + seconds, bounds.deadline or math.inf))
