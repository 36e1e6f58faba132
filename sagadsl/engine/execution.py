"""The procedure of `core`, joined to a journal, to the user's code and to telemetry."""

from __future__ import annotations

import logging
import os
import threading
import time
from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from sagadsl.core import events
from sagadsl.core.context import Attempt, inside
from sagadsl.core.definitions import StepDefinition
from sagadsl.core.errors import (
    DuplicateTransaction,
    NoTransaction,
    OwnershipLost,
    SagaError,
    StoreUnavailable,
    UnstorableValue,
)
from sagadsl.core.events import FORWARD, Direction
from sagadsl.core.history import DONE, NOTHING, Call, History
from sagadsl.core.procedure import Ending, Procedure
from sagadsl.core.runtime import Runtime, Signal
from sagadsl.core.status import Status
from sagadsl.core.text import bounded, describe, type_name
from sagadsl.engine import frameworks
from sagadsl.engine.instances import Instances
from sagadsl.engine.reporting import report_delay
from sagadsl.engine.settings import Settings
from sagadsl.store.journal import Journal
from sagadsl.telemetry import Observer, log
from sagadsl.values import codec
from sagadsl.values.refusals import Role

if TYPE_CHECKING:
    from sagadsl.engine.block import Block, Flight


class Postponed(BaseException):
    """This process stops here, and leaves the rest to whichever recovery comes next."""


class Abort(BaseException):
    """Carries `tx.abort()` out of its block, past any `except Exception`."""

    def __init__(self, reason: str, block: Block) -> None:
        super().__init__(reason)
        self.block = block


class Execution(Procedure):
    root: Block
    observer: Observer
    instances: Instances | None = None  # None without a journal, where values stay live objects
    ended = False  # whether its outermost block has been left
    halt: BaseException | None = None  # why this process can do no more
    fatal: SagaError | None = None  # why the transaction cannot go forward, whatever the block catches
    interrupt: BaseException | None = None
    threaded = False  # whether all sync functions stay off the event loop
    hand_off_after: float | None = None
    hand_off_at: float | None = None
    _not_before = 0.0
    delayed_since: float | None = None  # its first backoff after the decision
    _changed: Signal | None = None

    def __init__(self, settings: Settings, journal: Journal | None, uid: str, id: str, name: str) -> None:
        self.settings = settings
        self.journal = journal
        self.uid = uid
        self.id = id
        self.name = name
        self.history = History()
        self.pid = os.getpid()
        self.lock = journal.lock if journal else threading.RLock()
        self.results: dict[str, Any] = {}
        self.flights: dict[int, Flight] = {}  # the step calls in progress
        self.off_loop: set[int] = set()  # calls made in another thread, to be undone in one too
        self._unstored: dict[int, Any] = {}
        self.new_doubts: list[Call] = []  # not yet reported
        self.alerted: set[str] = set()

    @property
    def status(self) -> Status:
        """The status that would survive a power cut."""
        return self.journal.status if self.journal else self.history.status

    def end(self) -> None:
        self.ended = True
        if self.instances is not None:
            self.instances.holder.release()
        del self.root  # a cycle, which would keep every result alive until the garbage collector comes

    # The record.

    def record(
        self,
        kind: str,
        index: int | None = None,
        direction: Direction | None = None,
        data: Mapping[str, Any] = NOTHING,
        value: Any = None,
    ) -> None:
        if self.journal is not None:
            self.journal.add(kind, index, direction, data, value)
        self.history.apply(kind, index, direction, data, value)

    def retract(self, index: int) -> None:
        """Take back the intent of a new call, which Ctrl-C has left half recorded.

        Call this under the lock that it was recorded under, so that no write has seen it.
        """
        history, journal = self.history, self.journal
        del history.calls[index:]
        history.pivots = [call for call in history.pivots if call.index < index]
        if journal is not None and journal.events and journal.events[-1][2] == index:
            journal.events.pop()

    async def commit(self, runtime: Runtime, flush: bool) -> None:
        if self.halt is not None:
            raise self.halt
        if self.journal is None:
            return
        if self.pid != os.getpid():
            raise NoTransaction(
                f"Transaction {self.id!r} belongs to the process that this one was forked from."
            )
        try:
            await runtime.commit(self.journal, flush)
        except (StoreUnavailable, OwnershipLost, DuplicateTransaction) as error:
            self.halt = self.halt or error
            raise

    def describe(self, error: BaseException) -> str:
        return bounded(str(error)) if isinstance(error, Abort) else describe(error)

    def doubt(self, call: Call) -> None:
        super().doubt(call)
        self.new_doubts.append(call)

    def keep(self, call: Call, direction: Direction, value: Any) -> None:
        if direction is not FORWARD:
            self.record(events.RETURNED, call.index, direction)
            return
        step = call.definition
        self.results[call.name] = kept = value
        projected = step.record is None
        try:
            if step.record is not None:
                kept, projected = step.record(value), True
            if self.instances is not None:
                text = codec.encode(kept, f"The result of {step.title}", Role.RESULT, self.instances.holder)
                if call.instance is not None:
                    self.instances.save(call.instance)
                kept = text
        except Exception as error:
            self._keep_live(call, kept, projected, error)
            return
        self.record(events.RETURNED, call.index, FORWARD, NOTHING, kept)
        if call.settled == events.IN_DOUBT:  # an operator's retry has answered the question
            self.record(events.DOUBT_CLOSED, call.index)

    def _keep_live(self, call: Call, value: Any, projected: bool, error: Exception) -> None:
        self.save_state(call)  # it may be only the result that cannot be stored
        self.record(events.RETURNED, call.index, FORWARD, {"unstored": True})
        if projected and not self.history.past_pivot:
            call.effect, self._unstored[call.index] = DONE, value
        if not projected:  # the compensation expects a projection, so it is told that there is no result
            cause = error
            error = UnstorableValue(f"The record= of {call.definition.title} raised {type_name(cause)}.")
            error.__cause__ = cause
        assert isinstance(error, SagaError)
        self.fatal = self.fatal or error

    def recorded_result(self, call: Call) -> Any:
        if call.index in self._unstored:
            return self._unstored[call.index]
        if call.effect is not DONE:
            return None
        return call.result if self.journal is None else codec.decode(call.result)

    def save_state(self, call: Call) -> None:
        """Where failing would stop an undo, state that cannot be stored leaves the last copy in place."""
        if self.instances is not None and call.instance is not None:
            try:
                self.instances.save(call.instance)
            except UnstorableValue as error:
                log(logging.WARNING, "saga.state.unstored", self.observer.fields | {"summary": str(error)})

    # The user's code.

    def prepare(self, call: Call, direction: Direction) -> Callable[[], Any]:
        """A handler's call, with fresh copies of what was recorded."""
        handler = call.definition.handler(direction)
        assert handler is not None
        arguments = call.arguments if self.journal is None else codec.decode(call.arguments or "{}")
        return handler.prepare(call.definition, call.instance, arguments, self.recorded_result(call))

    def _handle(self, call: Call, direction: Direction) -> Any:
        return self.prepare(call, direction)()

    async def perform(self, runtime: Runtime, call: Call, direction: Direction) -> Ending:
        attempt = Attempt(self.id, self.uid, call, direction, self.history.trigger)
        function: Callable[[], Any]
        if direction is FORWARD:
            flight = self.flights[call.index]
            function = flight.invoke if attempt.attempt == 1 else flight.invoke_again
            timeout = flight.timeout()
            is_async, threaded = flight.step.is_async, False
        else:
            handler = call.definition.handler(direction)
            assert handler is not None
            function, timeout = partial(self._handle, call, direction), handler.timeout
            is_async = handler.is_async
            threaded = not is_async and (self.threaded or call.index in self.off_loop)
        function = frameworks.around_attempt(function, attempt, is_async)
        if threaded and not runtime.blocks:
            function = frameworks.on_our_thread(function)
        token = inside.set(attempt)
        begun = self.observer.begin_attempt(attempt)
        value, error = await runtime.call(function, timeout, threaded)
        inside.reset(token)
        rejected = error is not None and direction is FORWARD and call.definition.is_rejection(error)
        rejected = rejected and error is not None and not frameworks.is_time_limit(error)
        if begun is not None or error is not None:
            self.observer.end_attempt(attempt, begun, error, rejected)
        if error is not None or direction is not FORWARD:
            self.save_state(call)
        return value, error, rejected

    async def take(self, runtime: Runtime, step: StepDefinition, call: Call | None) -> BaseException | None:
        return await self.root.take(runtime, step, call)

    # Waiting.

    def notify(self) -> None:
        """Call this under the lock, after a change that `until` may wait for."""
        if self._changed is not None:
            changed, self._changed = self._changed, None
            changed.set_result(None)

    async def until(
        self, runtime: Runtime, condition: Callable[[], object], deadline: float | None = None
    ) -> None:
        while True:
            with self.lock:
                if condition() or (deadline is not None and time.monotonic() >= deadline):
                    return
                if self._changed is None:
                    self._changed = Signal()
                    self._changed.set_running_or_notify_cancel()  # so that no waiter can cancel it
                changed = self._changed
            await runtime.wait(changed, None if deadline is None else deadline - time.monotonic())

    def _in_block(self, call: Call, direction: Direction) -> Block | None:
        """The block that waits for this attempt, unless the decision has been taken."""
        going = direction is FORWARD and self.history.status is Status.RUNNING
        return self.flights[call.index].block if going else None

    def is_retryable(self, call: Call, error: BaseException) -> bool:
        block = self._in_block(call, FORWARD)
        return not (block and block.obstacle()) and super().is_retryable(call, error)

    def is_time_limit(self, error: BaseException) -> bool:
        return frameworks.is_time_limit(error)

    def checkpoint(self, call: Call, direction: Direction) -> None:
        if block := self._in_block(call, direction):
            if obstacle := block.obstacle():
                raise obstacle
        elif self.hand_off_at is not None and time.monotonic() >= self.hand_off_at:
            raise self.postponed(0)
        elif not call.attempts[direction]:
            self.save_state(call)

    async def wait(self, runtime: Runtime, call: Call, direction: Direction, seconds: float) -> None:
        await self.commit(runtime, False)
        await report_delay(runtime, self, call, direction)
        await self.back_off(runtime, self._in_block(call, direction), seconds)

    async def back_off(self, runtime: Runtime, block: Block | None, seconds: float) -> None:
        now = time.monotonic()
        if block is not None:
            await self.until(runtime, block.obstacle, min(now + seconds, block.deadline or float("inf")))
        elif self.hand_off_at is not None and now + seconds > self.hand_off_at:
            postponed = self.postponed(seconds)
            await runtime.sleep(max(0.0, self.hand_off_at - now))
            raise postponed
        else:
            await runtime.sleep(seconds)

    def start_hand_off_clock(self) -> None:
        if self.hand_off_after is not None and self.hand_off_at is None and self.journal is not None:
            self.hand_off_at = time.monotonic() + self.hand_off_after

    def postponed(self, seconds: float) -> Postponed:
        self._not_before = max(self._not_before, time.monotonic() + seconds)
        return Postponed()

    @property
    def due_in(self) -> float:
        return max(0.0, self._not_before - time.monotonic())
