"""One `with` block, the outermost or a savepoint: the steps that join it, and how it ends."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Callable
from functools import partial
from threading import get_ident
from types import CoroutineType
from typing import Any, NamedTuple

from sagadsl.core import events
from sagadsl.core.context import inside
from sagadsl.core.definitions import NO_POLICY, Policy, SagaDefinition, StepDefinition
from sagadsl.core.errors import DeadlineExceeded, DefinitionError, NoTransaction, SagaError, UsageError
from sagadsl.core.events import FORWARD
from sagadsl.core.history import Call
from sagadsl.core.runtime import Outcome, Runtime
from sagadsl.engine import frameworks
from sagadsl.engine.debts import Debt, Debts
from sagadsl.engine.execution import Abort, Execution, Postponed
from sagadsl.values import codec
from sagadsl.values.refusals import Role


class Pause(NamedTuple):
    timeout: float
    name: str | None


class Flight:
    """A step call in progress."""

    __slots__ = ("args", "block", "call", "function", "kwargs", "recorded", "step")

    def __init__(
        self,
        block: Block,
        step: StepDefinition,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
    ) -> None:
        self.block = block
        self.step = step
        self.function = function
        self.args = args
        self.kwargs = kwargs
        self.call: Call | None = None
        self.recorded: dict[str, str] = {}  # each argument as the store has it

    def invoke_again(self) -> Any:
        """All attempts share one key, so they must send the same, whatever an earlier one has changed."""
        arguments = self.step.bind(self.args, self.kwargs)
        if copies := codec.copies_of_changed(arguments, self.recorded):
            return self._checked(self.step.apply(self.function, arguments | copies)())
        return self.invoke()

    def invoke(self) -> Any:
        return self._checked(self.function(*self.args, **self.kwargs))

    def _checked(self, value: Any) -> Any:
        if type(value) is CoroutineType and not self.step.is_async:
            value.close()
            raise DefinitionError(
                f"{self.step.title} is not async, yet it returned a coroutine, which was not run. "
                "Write it with `async def`, and use functools.wraps in decorators below @step."
            )
        return value

    def timeout(self) -> float | None:
        own, deadline = self.step.timeout, self.block.deadline
        if deadline is None or not self.step.is_async:
            return own
        return min(deadline - time.monotonic(), own or float("inf"))


class Block:
    closed = False  # its end has been reached, so no step joins any more
    ended = False
    disowned = False  # a savepoint that was never left, whose steps the block around it takes over
    failure: BaseException | None = None
    pause: Pause | None = None
    step_out: Callable[[], bool] | None = None  # set when a generator that holds it is closed
    deadline: float | None = None
    loop: asyncio.AbstractEventLoop | None = None
    is_async = False  # whether it, and every block around it, can await a compensation
    policy = NO_POLICY
    _taking: StepDefinition | None = None  # the step that run() is calling
    _unfinished: Call | None = None  # its earlier call, to try again with the same key

    def __init__(self, execution: Execution, parent: Block | None, instance: Any) -> None:
        self.execution = execution
        self.parent = parent
        self.instance = instance
        self.saga: SagaDefinition | None = None if instance is None else instance.__saga__
        self.debts: Debts = parent.debts if parent else Debts(execution)
        self.calls: list[Call] = []
        self.busy: dict[Flight | Block, int] = {}  # what has joined and not left, and on which thread
        self.outputs: dict[StepDefinition, Call] = {}

    def limit(self, policy: Policy, timeout: float | None) -> None:
        parent = self.parent
        self.policy = policy.over(parent.policy) if parent and parent.policy is not NO_POLICY else policy
        deadlines = [parent.deadline] if parent and parent.deadline else []
        if timeout is not None:
            deadlines.append(time.monotonic() + timeout)
        self.deadline = min(deadlines, default=None)

    def fail(self, error: BaseException) -> None:
        with self.execution.lock:
            if self.failure is None:
                self.failure = error
                self.execution.notify()

    def overdue(self) -> DeadlineExceeded | None:
        if self.deadline is None or time.monotonic() < self.deadline:
            return None
        return DeadlineExceeded(f"{self.execution.name} {self.execution.id!r} ran past its timeout.")

    def obstacle(self) -> BaseException | None:
        """Why no further attempt may start in this block."""
        execution = self.execution
        if execution.halt is not None or execution.fatal is not None:
            return execution.halt or execution.fatal
        if self._taking is not None and self.parent is None and execution.history.pivot_returned:
            return None
        block: Block | None = self
        while block is not None:
            if isinstance(block.failure, Abort):
                return block.failure
            if block.failure is not None:
                return NoTransaction(f"Transaction {execution.id!r} has failed, so no further step starts.")
            block = block.parent
        return self.overdue() if self.deadline else None

    def is_pausing(self) -> bool:
        return self.pause is not None or (self.parent is not None and self.parent.is_pausing())

    def admit(self, newcomer: Flight | Block) -> None:
        with self.execution.lock:
            if self.closed and self._taking is None:
                raise NoTransaction(
                    f"The block of transaction {self.execution.id!r} has ended, so nothing more can join it. "
                    "Wait for tasks and threads inside the block, or give them a transaction of their own "
                    "with saga.transaction(independent=True)."
                )
            if (obstacle := self.obstacle()) is not None:
                raise obstacle
            if isinstance(newcomer, Flight) and self.is_pausing():
                raise UsageError(
                    f"{newcomer.step.title} was called after tx.pause(), so it would run before the wait. "
                    "End the block after tx.pause(), and call the step in `with saga.resume(id):`."
                )
            self.busy[newcomer] = get_ident()

    def dismiss(self, leaver: Flight | Block, error: BaseException | None) -> None:
        """Call this under the lock."""
        if self.closed and error is not None and leaver in self.busy and self._taking is None:
            if not isinstance(error, Exception | Abort):  # another task was cancelled, not the block's
                cause, error = error, SagaError("A step was interrupted while the block's end waited for it.")
                error.__cause__ = cause
            self.fail(error)
        self.busy.pop(leaver, None)
        self.execution.notify()

    def on_loop(self) -> bool:
        return self.loop is not None and asyncio._get_running_loop() is self.loop

    # Steps.

    def check(self, step: StepDefinition) -> None:
        if step.needs_loop and not self.is_async:
            raise UsageError(
                f"{step.title}, or its compensation or confirm, is async, and the transaction is blocking. "
                "Open it with `async with`, or use `await run_async()`."
            )
        frameworks.refuse_open_database_transaction(step.title)

    async def call(self, runtime: Runtime, flight: Flight, instance: object) -> Outcome:
        """Call a step: record it, run it, retry it, and commit how it ended."""
        execution, step = self.execution, flight.step
        error: BaseException | None = None
        try:
            self.admit(flight)
            arguments: Any = step.bind(flight.args, flight.kwargs)
            if execution.instances is not None:
                where, holder = f"{step.title}'s argument ", execution.instances.holder
                flight.recorded = codec.encode_each(arguments, where, Role.ARGUMENT, holder)
                arguments = codec.join(flight.recorded) if arguments else None
            while (call := self._begin(flight, instance, arguments)) is None:
                await self._pay_first(runtime, step)
            if runtime.blocks and self.loop is not None and not self.on_loop():
                execution.off_loop.add(call.index)
            value, error = await execution.carry_out(runtime, call, FORWARD)
            if error is not None:
                insist = self._taking is not None and execution.history.pivot_returned
                if insist or step.max_attempts != 1:
                    value, error = await execution.retry_forward(runtime, call, error, insist)
            elif execution.fatal is None and self._taking is step and self.parent is None:
                return value, None  # run() goes straight on, so the result travels with the next write
            if execution.journal is not None and (self._taking is None or self.parent is not None):
                await self._commit_ending(runtime, error)
            if error is None and call.ending == events.RETURNED and call.result is None and execution.fatal:
                error = execution.fatal
            return value, error
        except BaseException as raised:
            error = raised
            raise
        finally:
            self._land(flight, error)

    async def _commit_ending(self, runtime: Runtime, error: BaseException | None) -> None:
        try:
            await self.execution.commit(runtime, False)
        except SagaError:
            if error is None or not runtime.interrupts(error):  # an interruption goes on; the other is sticky
                raise

    def _begin(self, flight: Flight, instance: object, arguments: Any) -> Call | None:
        """Record the intent, unless something must be undone first."""
        execution, step = self.execution, flight.step
        with execution.lock:
            if self.debts.owed or execution.fatal is not None:  # another thread's undo may just have given up
                return None
            slot = execution.instances.save(instance) if execution.instances and instance is not None else 0
            if self._unfinished is not None and self._taking is step:
                call, self._unfinished = self._unfinished, None
                execution.record(events.STARTED, call.index, FORWARD)
            else:
                intent, policy = step.intent, self.policy
                if slot:
                    intent = intent | {"slot": slot}
                if policy is not NO_POLICY and (step.saga is None or policy is not step.saga.policy):
                    intent = intent | {"policy": policy.stored}
                calls = execution.history.calls
                index = len(calls)
                try:
                    execution.record(events.STARTED, index, FORWARD, intent, arguments)
                    call = calls[index]
                    call.definition, call.instance = step, instance
                except BaseException:
                    execution.retract(index)
                    raise
                self.calls.append(call)
            flight.call = self.outputs[step] = call
            execution.flights[call.index] = flight
        return call

    async def _pay_first(self, runtime: Runtime, step: StepDefinition) -> None:
        if runtime.blocks and self.debts.need_loop(self.on_loop()):
            raise UsageError(
                f"{step.title} is sync, and cannot start before an earlier failure has been undone by async "
                "code. Make the step async, or put the part that may fail in a nested `async with "
                "saga.transaction()`."
            )
        await runtime.shield(self.debts.pay(runtime))
        if (obstacle := self.obstacle()) is not None:
            raise obstacle

    def _land(self, flight: Flight, error: BaseException | None) -> None:
        with self.execution.lock:
            if (call := flight.call) is not None:
                self.execution.flights.pop(call.index, None)
                # Even a step that returned is undone if its caller was told otherwise.
                if error is not None and call.stands:
                    self.debts.owed.append(Debt([call], error))
            self.dismiss(flight, error)

    async def take(
        self, runtime: Runtime, step: StepDefinition, unfinished: Call | None
    ) -> BaseException | None:
        """Call a step for `run()`. It gets earlier results as recorded, as it would in recovery."""
        execution = self.execution
        assert self.saga is not None
        token = inside.set(self)
        self._taking, self._unfinished = step, unfinished
        try:
            sources = self.saga.script[step]
            call: Callable[[], Any]
            if sources:
                call = partial(self._call_with_results, step, sources)
            else:
                call = step.prepare(self.instance, {})
            if not (step.is_async or runtime.blocks):
                call = frameworks.on_our_thread(call)
            calling = runtime.call(call, threaded=not step.is_async)
            if step.is_async or runtime.blocks:
                _, error = await calling
            else:  # the thread cannot be cancelled, but it can be kept from retrying
                _, error = await runtime.shield(calling, lambda why: self.fail(self.overdue() or why))
        finally:
            self._taking = self._unfinished = None
            inside.reset(token)
        if isinstance(error, Postponed):
            raise error
        if error is not None and runtime.interrupts(error):
            return error
        if execution.halt is not None:
            raise execution.halt
        return execution.fatal if error is None else error

    def _call_with_results(self, step: StepDefinition, sources: dict[str, StepDefinition]) -> Any:
        outputs, result = self.outputs, self.execution.recorded_result
        arguments = {name: result(outputs[source]) for name, source in sources.items() if source in outputs}
        # A decorator above an earlier step may have left that step out.
        arguments |= dict.fromkeys(step.lacking(arguments))
        return step.prepare(self.instance, arguments)()
