"""One `with` block, the outermost or a savepoint, and the way of a step through it.

The code in a block finds its scope in the context variable `inside`. A step call or a savepoint is a
*member* of the scope from when it is admitted until it leaves, and the block's end waits for all members.
"""

from __future__ import annotations

import asyncio
import os
import time
import weakref
from collections.abc import Callable, Mapping
from contextvars import Token
from enum import Enum
from threading import get_ident
from typing import Any, Final, NamedTuple, NoReturn

from sagadsl.core import events
from sagadsl.core.context import Place, inside
from sagadsl.core.definitions import NO_POLICY, Policy, StepDefinition
from sagadsl.core.errors import DeadlineExceeded, NoTransaction, SagaError, UsageError
from sagadsl.core.events import FORWARD, NO_FACTS
from sagadsl.core.history import Call
from sagadsl.core.runtime import Runtime, ValueOrError
from sagadsl.core.script import FOR_STEP
from sagadsl.engine import frameworks
from sagadsl.engine.calls import ActiveCall
from sagadsl.engine.owner import GOING
from sagadsl.engine.partial_rollback import FailedPart, PartialRollback
from sagadsl.engine.repeats import link_to_doubt
from sagadsl.engine.runner import Abort, Runner


class Stage(Enum):
    OPEN = "open"
    ENDING = "ending"  # Its end has been reached, so nothing more joins it.
    ENDED = "ended"
    TAKEN_OVER = "taken over"  # It is a savepoint that was never left, and the block around it has its steps.


OPEN: Final = Stage.OPEN


class Pause(NamedTuple):
    timeout: float
    name: str | None


class Terms(NamedTuple):
    """What `run()` or a flow asks of one of its steps, beyond what a block would."""

    insists: bool  # It is past the pivot, so it is retried on the compensation budget.
    unfinished: Call | None  # An earlier call of it is to be tried again, with the same key.
    commits_later: bool  # No block sees its result, so that can travel with the next write.


class _NoBounds:
    """Past its pivot, `run()` goes on whatever has happened to its block."""

    deadline: float | None = None

    def __init__(self, runner: Runner) -> None:
        self._runner = runner

    def obstacle(self) -> BaseException | None:
        return self._runner.reason


class Scope(Place):
    stage = OPEN
    failure: BaseException | None = None  # why the block is to be undone
    pause: Pause | None = None
    deadline: float | None = None
    loop: asyncio.AbstractEventLoop | None = None
    can_await = False  # whether it, and every block around it, can await a compensation
    policy = NO_POLICY
    was_closed_as_generator = False
    failed_part: FailedPart | None = None  # of a savepoint that has failed
    is_around_a_scripted_step = False  # whether a decorator above a step of `run()` opened this savepoint
    branch_facts: Mapping[str, str] = NO_FACTS  # what its calls record about their branch of a flow
    repeated_calls: Mapping[str, Call] = NO_FACTS  # earlier ones whose results it was given, by name
    opener = 0  # the id() of the frame that entered it
    around: object = None  # what `inside` held before
    _transaction: weakref.ref[Any] | None = None
    _token: Token[object] | None = None
    _span_token: Any = None

    def __init__(self, runner: Runner, parent: Scope | None, instance: Any) -> None:
        self.runner = runner
        self.settings = runner.settings
        self.parent = parent
        self.instance = instance
        self.partial_rollback: PartialRollback = (
            parent.partial_rollback if parent else PartialRollback(runner)
        )
        self.calls: list[Call] = []
        self.members: dict[ActiveCall | Scope, int] = {}  # each with the thread that it began on

    # Coming in and going out.

    def set_limits(self, policy: Policy, timeout: float | None, awaited: bool) -> None:
        self.policy = policy
        if timeout is not None:
            self.deadline = time.monotonic() + timeout
        if awaited:
            self.can_await, self.loop = True, asyncio.get_running_loop()
        if (parent := self.parent) is not None:
            self.policy = policy if parent.policy is NO_POLICY else policy.over(parent.policy)
            self.deadline = min(filter(None, (self.deadline, parent.deadline)), default=None)
            self.can_await, self.loop = awaited and parent.can_await, self.loop or parent.loop

    def set_up_for_recovery(self, policy: Policy, timeout: float | None) -> None:
        """Only a flow or `run()` takes steps in this block, sync or async under either runtime."""
        self.set_limits(policy, timeout, awaited=False)
        self.stage, self.can_await = OPEN if self.in_flow else Stage.ENDING, True

    def step_in(self, opener: int, transaction: weakref.ref[Any]) -> None:
        """Make this the block that the running code is inside of."""
        self.opener, self._transaction, self.around = opener, transaction, inside.get()
        try:
            self._token = inside.set(self)
        except BaseException:  # A signal handler has raised before the token could be kept.
            inside.set(self.around)
            raise
        if self.parent is None:
            self._span_token = self.runner.observer.activate()

    def step_out(self) -> bool:
        """Put back what surrounds the block. Only the context that entered it can, and only once."""
        if self._token is None:
            return False
        try:
            inside.reset(self._token)
        except (ValueError, RuntimeError):  # Fixtures and exit stacks may leave from another context.
            return False
        self._token = None
        if self._span_token is not None:
            self.runner.observer.deactivate(self._span_token)
        return True

    @property
    def root(self) -> Scope:
        return self if self.parent is None else self.parent.root

    def new_savepoint(self, instance: Any) -> Scope:
        return Scope(self.runner, self, instance)

    async def may_undo_now(self, runtime: Runtime) -> bool:
        """Whether a savepoint's end may undo its failed parts. In a flow, that may have to wait."""
        return True

    def may_pass_failed_parts(self, runtime: Runtime) -> bool:
        """Whether a step may start although parts wait to be undone. Call this under the lock."""
        return False

    def note_interruption(self, runtime: Runtime, error: BaseException) -> None:
        """The error may have cut the library's work short. A block can go on from that, and a flow cannot."""

    def refuse_sync_step(self, why: str) -> NoReturn:
        raise UsageError(f"{why}, or put the part that may fail in a nested `async with saga.transaction()`.")

    def join_parent(self, terms: Terms | None) -> None:
        assert self.parent is not None
        self.is_around_a_scripted_step = terms is not None
        with self.runner.lock:
            self.parent.admit(self, terms)

    def hand_over(self) -> bool:
        """Give a savepoint's steps to the block around it and return True, or have them undone if it failed.

        This may be called again, with a failure that has come since.
        """
        assert self.parent is not None
        with self.runner.lock:
            if self.failure is None:
                self.parent.adopt(self)
            elif self in self.parent.members:  # Otherwise it was never admitted.
                self.failed_part = FailedPart(self.calls, self.failure, is_savepoint=True)
                self.leave_to_be_undone(self.failed_part)
            return self.failed_part is None

    def leave_to_be_undone(self, part: FailedPart) -> None:
        self.partial_rollback.add(part)

    def leave_failed_step(self, part: FailedPart) -> None:
        """For a step that has failed in this process. A flow treats that apart from its savepoints."""
        self.partial_rollback.add(part)

    def abandon(self, error: BaseException) -> None:
        """Fail a block whose ending cannot be run. The block around it, if any, fails with it."""
        with self.runner.lock:
            self.root.fail(error)
            self.stage = Stage.ENDED if self.parent is None else Stage.TAKEN_OVER

    def move_to(self, stage: Stage) -> None:
        self.stage = stage

    def begin_ending(self, error: BaseException | None) -> Stage:
        """Return the stage that it was at. Call this under the lock."""
        stage = self.stage
        if stage is OPEN or stage is Stage.ENDING:
            self.stage = Stage.ENDING
            if error is not None:
                self.fail(error)
                self.was_closed_as_generator = isinstance(error, GeneratorExit)
        return stage

    def is_deserted(self) -> bool:
        """Whether it is open, although whoever entered it can no longer leave it."""
        if self.stage is not OPEN or self._transaction is None:
            return False
        transaction = self._transaction()
        return transaction is None or transaction._was_dropped_by_its_stack()

    def lift_deadline(self) -> None:
        self.deadline = None

    def fail(self, error: BaseException) -> None:
        with self.runner.lock:
            if self.failure is None:
                self.failure = error
                self.runner.notify()

    def abort(self, abort: Abort) -> None:
        self.fail(abort)

    def ask_to_pause(self, pause: Pause) -> None:
        if self._is_pausing():
            raise UsageError(
                f"Transaction {self.runner.id!r} is about to pause already, and a second pause would replace "
                "the first. Pause again in the block that resumes it."
            )
        self.pause = pause

    def adopt(self, savepoint: Scope) -> None:
        """Take over the steps of a savepoint, which from now on share this block's fate."""
        self.calls += savepoint.calls
        self.repeated_calls = {**self.repeated_calls, **savepoint.repeated_calls}
        self.pause = savepoint.pause or self.pause

    def adopt_call(self, call: Call) -> None:
        """Take over a step from before this process had the transaction."""
        self.calls.append(call)

    def note_repeat(self, call: Call) -> None:
        self.repeated_calls = {**self.repeated_calls, call.name: call}

    def _is_pausing(self) -> bool:
        return self.pause is not None or (self.parent is not None and self.parent._is_pausing())

    def on_loop(self) -> bool:
        """Whether the running thread is that of the block's event loop."""
        return self.loop is not None and asyncio._get_running_loop() is self.loop

    # Members.

    def overdue(self) -> DeadlineExceeded | None:
        if self.deadline is None or time.monotonic() < self.deadline:
            return None
        return self.runner.timeout_error()

    def obstacle(self) -> BaseException | None:
        """Why no further attempt may start in this block."""
        if self.runner.phase is not GOING:
            return self.runner.reason
        scope: Scope | None = self
        while scope is not None:
            if scope.failure is not None:
                if isinstance(scope.failure, Abort):
                    return scope.failure
                return NoTransaction(f"Transaction {self.runner.id!r} has failed, so no further step starts.")
            scope = scope.parent
        return None if self.deadline is None else self.overdue()

    def refusal_of_savepoints(self) -> BaseException | None:
        return self.obstacle()

    def require_open(self) -> None:
        if self.stage is not OPEN:
            raise NoTransaction(
                f"The block of transaction {self.runner.id!r} has ended, so nothing more can join it. "
                "Wait for tasks and threads inside the block, or give them a transaction of their own "
                "with saga.transaction(independent=True)."
            )

    def admit(self, member: ActiveCall | Scope, terms: Terms | None) -> None:
        """Make it a member, or raise if nothing may join now. Call this under the lock.

        `run()` takes the steps after its pivot while its block is ending, so a call with terms is let in
        then.
        """
        if terms is None:
            self.require_open()
        if isinstance(member, Scope):
            if (obstacle := self.refusal_of_savepoints()) is not None:
                raise obstacle
        elif (self.pause or self.parent) and self._is_pausing():
            raise UsageError(
                "A step was called after tx.pause(), so it would run before the wait. "
                "End the block after tx.pause(), and call the step in `with saga.resume(id):`."
            )
        self.members[member] = get_ident()

    def dismiss(
        self, member: ActiveCall | Scope, error: BaseException | None, is_awaited: bool = False
    ) -> None:
        """Let a member leave. Call this under the lock.

        If the block's code is over, nobody is left to catch the member's error, so it fails the block.
        """
        if error is not None and self.stage is not OPEN and member in self.members and not is_awaited:
            if not isinstance(error, Exception | Abort):  # Another task was cancelled, not the block's.
                cause, error = error, SagaError("A step was interrupted while the block's end waited for it.")
                error.__cause__ = cause
            self.fail(error)
        self.members.pop(member, None)
        self.runner.notify()

    # The way of a step.

    def check(self, step: StepDefinition) -> None:
        if self.runner.pid != os.getpid():
            raise NoTransaction(
                f"{step.title} was called in a block that belongs to the process that this one was forked "
                "from. Open a transaction in this process."
            )
        if step.needs_loop and not self.can_await:
            raise UsageError(
                f"{step.title}, or its compensation or confirm, is async, and the transaction is blocking. "
                "Open it with `async with`, or use `await run_async()`."
            )
        frameworks.refuse_open_database_transaction(step.title)

    async def run_step(
        self,
        runtime: Runtime,
        step: StepDefinition,
        instance: object,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        kwargs: dict[str, Any],
        terms: Terms | None = None,
    ) -> ValueOrError:
        """Record a step's intent, make its attempts, and commit how it ended before its caller hears."""
        runner = self.runner
        unfinished = None if terms is None else terms.unfinished
        insists = terms is not None and terms.insists
        may_retry = insists or step.max_attempts != 1
        active = ActiveCall(
            _NoBounds(runner) if insists and not (self.parent or self.in_flow) else self,
            step,
            function,
            args,
            kwargs,
        )
        if runner.taking is not None and runner.taking is not step:
            active.add_facts({FOR_STEP: runner.taking.name})
        if (retaking := runner.retaking) is not None:
            earlier = retaking.earlier_call(step, instance, args, kwargs)
            if earlier is None or earlier is retaking.unfinished:
                unfinished = earlier
            elif earlier.settled == events.IN_DOUBT:
                active.add_facts(link_to_doubt(earlier))
            else:
                self.note_repeat(earlier)
                return runner.recorded_result(earlier), None
        try:
            with runner.lock:
                self.admit(active, terms)
            if unfinished is not None and runner.journal is not None:
                active.keep_defaults_of(unfinished)
            arguments = active.arguments_to_record(runner.instances.holder, may_retry)
            while (call := self._start(runtime, active, instance, arguments, unfinished)) is None:
                await self._undo_failed_parts(runtime, step)
            value, error = await runner.carry_out(runtime, call, FORWARD)
            if error is not None and may_retry:
                value, error = await runner.retry_forward(runtime, call, error, insists)
            if runner.journal is not None and not (terms is not None and terms.commits_later):
                await self._commit_outcome(runtime, error)
            if runner.phase is not GOING and error is None and call.result is None:
                error = runner.reason  # Its result could not be recorded.
            self._finish(active, error, terms)
            return value, error
        except BaseException as raised:
            if active.call is not None:
                runner.withdraw(active.call)
            self._finish(active, raised, terms)
            raise

    def _start(
        self, runtime: Runtime, active: ActiveCall, instance: object, arguments: Any, call: Call | None
    ) -> Call | None:
        """Record the intent of a new call or of another attempt, unless something must be undone first."""
        runner, step = self.runner, active.step
        with runner.lock:
            if (obstacle := active.bounds.obstacle()) is not None:
                raise obstacle
            if self.partial_rollback.waiting and not self.may_pass_failed_parts(runtime):
                return None
            slot = 0 if instance is None else runner.instances.save(instance)
            runner.save_root_beside(instance)
            is_new = call is None
            if call is None:
                has_more_facts = slot or active.facts or self.branch_facts or step.once_per
                if has_more_facts or self.policy is not step.usual_policy:
                    intent = self._intent(active, slot, arguments)
                else:
                    intent = step.intent
                call = Call(len(runner.history.calls), intent, arguments, step, instance)
            # All this comes before the record, so that whatever is recorded can also be taken back.
            runner.take_on(call, active)
            self.calls.append(call)
            if (self.loop or self.can_await) and runtime.blocks and not self.on_loop():
                runner.keep_off_loop(call)
            if is_new:
                runner.history.start_call(call)
            else:
                runner.follow_new_effect(call)
                runner.history.record(events.STARTED, call.index, FORWARD)
        return call

    def _intent(self, active: ActiveCall, slot: int, arguments: Any) -> dict[str, Any]:
        step = active.step
        intent = {**step.intent, **self.branch_facts, **active.facts} | ({"slot": slot} if slot else {})
        if step.once_per:
            intent |= self.runner.repeats.links(step, arguments)
        is_special = self.policy is not NO_POLICY and self.policy is not step.usual_policy
        return intent | {"policy": self.policy.stored} if is_special else intent

    async def _undo_failed_parts(self, runtime: Runtime, step: StepDefinition) -> None:
        if runtime.blocks and self.partial_rollback.needs_loop(self.on_loop()):
            self.refuse_sync_step(
                f"{step.title} is sync, and cannot start before an earlier failure has been undone by async "
                "code. Make the step async"
            )
        await runtime.shield(self.partial_rollback.run(runtime))

    async def _commit_outcome(self, runtime: Runtime, error: BaseException | None) -> None:
        try:
            await self.runner.commit(runtime)
        except SagaError:
            # Let a cancellation propagate. The store's error is remembered, and the block's end raises it.
            if error is None or not runtime.interrupts(error):
                raise

    def _finish(self, active: ActiveCall, error: BaseException | None, terms: Terms | None) -> None:
        """Dismiss the call, and have it undone if it failed.

        This may be called again if it is interrupted.
        """
        with self.runner.lock:
            if (call := active.call) is not None:
                # Even a step that returned is undone if its caller is told otherwise.
                if error is not None and call.stands:
                    self.leave_failed_step(FailedPart([call], error))
                self.runner.let_go(call)
            self.dismiss(active, error, is_awaited=terms is not None)


def open_scope() -> Scope | None:
    """The block that the running code is directly inside of. A forked child inherits none."""
    return scope_of(inside.get())


def scope_of(place: object) -> Scope | None:
    scope: Scope | None = place if isinstance(place, Scope) else getattr(place, "scope", None)
    return scope if scope is not None and scope.runner.pid == os.getpid() else None
