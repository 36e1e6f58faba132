"""The life of one `with` block, the outermost or a savepoint: its stage, its limits, and why it failed.

A step call or a savepoint is a *member* of the block from when it is admitted until it leaves, and the
block's end waits for all members. Every block is a `Scope`, which adds the way of a step through it.
"""

from __future__ import annotations

import asyncio
import time
import weakref
from collections.abc import Mapping
from contextvars import Token
from enum import Enum
from threading import get_ident
from typing import Any, Final, NamedTuple, Self

from sagadsl.core.concurrency.runtime import Runtime
from sagadsl.core.context import Place, inside
from sagadsl.core.definitions import NO_POLICY, Policy
from sagadsl.core.errors import DeadlineExceeded, NoTransaction, SagaError, UsageError
from sagadsl.core.events import NO_FACTS
from sagadsl.core.history import Call
from sagadsl.engine.blocks.partial_rollback import FailedPart, PartialRollback
from sagadsl.engine.live.calls import ActiveCall
from sagadsl.engine.live.owner import GOING
from sagadsl.engine.live.runner import Abort, Runner


class Stage(Enum):
    OPEN = "open"
    ENDING = "ending"  # Its code is over. Only run() and flows may still take steps in it: see `admit`.
    ENDED = "ended"
    TAKEN_OVER = "taken over"  # It is a savepoint that was never left, and the block around it has its steps.


OPEN: Final = Stage.OPEN


class Pause(NamedTuple):
    timeout: float
    name: str | None


class Block(Place):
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
    repeated_calls: Mapping[str, Call] = NO_FACTS  # earlier ones whose results it was given, by name
    opener = 0  # the id() of the frame that entered it
    around: object = None  # what `inside` held before
    _transaction: weakref.ref[Any] | None = None
    _token: Token[object] | None = None
    _span_token: Any = None

    def __init__(self, runner: Runner, parent: Self | None, instance: Any) -> None:
        self.runner = runner
        self.settings = runner.settings
        self.parent = parent
        self.instance = instance
        self.partial_rollback: PartialRollback = (
            parent.partial_rollback if parent else PartialRollback(runner)
        )
        self.calls: list[Call] = []
        self.members: dict[ActiveCall | Self, int] = {}  # each with the thread that it began on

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
    def root(self) -> Self:
        return self if self.parent is None else self.parent.root

    def is_inside(self, other: Block) -> bool:
        """Whether it is a savepoint of the other, at any depth."""
        return self.parent is not None and (self.parent is other or self.parent.is_inside(other))

    def new_savepoint(self, instance: Any) -> Self:
        return type(self)(self.runner, self, instance)

    async def may_undo_now(self, runtime: Runtime) -> bool:
        """Whether a savepoint's end may undo its failed parts. In a flow, that may have to wait."""
        return True

    def note_interruption(self, runtime: Runtime, error: BaseException) -> None:
        """The error may have cut the library's work short. A block can go on from that, and a flow cannot."""

    def join_parent(self: Self, is_around_a_scripted_step: bool) -> None:
        assert self.parent is not None
        self.is_around_a_scripted_step = is_around_a_scripted_step
        with self.runner.lock:
            self.parent.admit(self, may_be_late=is_around_a_scripted_step)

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

    def adopt(self, savepoint: Block) -> None:
        """Take over the steps of a savepoint, which from now on share this block's fate."""
        self.calls += savepoint.calls
        self.repeated_calls = {**self.repeated_calls, **savepoint.repeated_calls}
        self.pause = savepoint.pause or self.pause

    def adopt_call(self, call: Call) -> None:
        """Take over a step from before this process had the transaction."""
        self.calls.append(call)

    def note_repeat(self, call: Call) -> None:
        self.repeated_calls = {**self.repeated_calls, call.name: call}

    @property
    def calls_and_repeats(self) -> tuple[Call, ...]:
        """Of two with one name, the later counts."""
        return (*self.repeated_calls.values(), *self.calls)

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
        block: Block | None = self
        while block is not None:
            if block.failure is not None:
                if isinstance(block.failure, Abort):
                    return block.failure
                return NoTransaction(f"Transaction {self.runner.id!r} has failed, so no further step starts.")
            block = block.parent
        return None if self.deadline is None else self.overdue()

    def refusal_of_savepoints(self) -> BaseException | None:
        return self.obstacle()

    def require_open(self) -> None:
        if self.stage is not OPEN:
            raise NoTransaction(
                f"The block of transaction {self.runner.id!r} has ended, so nothing more can join it. "
                "Wait for tasks and threads inside the block, or give them a transaction of their own "
                "with saga.transaction(independent=True). If this is a later request under uvicorn, start "
                "that with --reset-contextvars."
            )

    def admit(self, member: ActiveCall | Self, may_be_late: bool) -> None:
        """Make it a member, or raise if nothing may join now. Call this under the lock.

        `run()` takes the steps after its pivot while its block is ending, so its steps may be late. So may
        those of a flow, which refuses a step of any other thread or task by itself.
        """
        if not may_be_late:
            self.require_open()
        if isinstance(member, Block):
            if (obstacle := self.refusal_of_savepoints()) is not None:
                raise obstacle
        elif (self.pause or self.parent) and self._is_pausing():
            raise UsageError(
                "A step was called after tx.pause(), so it would run before the wait. "
                "End the block after tx.pause(), and call the step in `with saga.resume(id):`."
            )
        self.members[member] = get_ident()

    def dismiss(
        self, member: ActiveCall | Self, error: BaseException | None, is_awaited: bool = False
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
