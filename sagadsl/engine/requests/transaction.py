"""The object that `transaction()` returns: the way into a block, and the caller's view of it."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import sys
import time
import weakref
from collections.abc import Callable, Coroutine
from functools import partial, wraps
from types import TracebackType
from typing import TYPE_CHECKING, Any, Generic, NoReturn, Self, TypeVar

from sagadsl.core import events
from sagadsl.core.concurrency import signals, threads
from sagadsl.core.concurrency.runtime import Runtime, drive
from sagadsl.core.context import inside
from sagadsl.core.errors import DuplicateTransaction, SagaError, Unloadable, UsageError
from sagadsl.core.loop import CompensationResult
from sagadsl.core.options import checked_name
from sagadsl.core.status import Status
from sagadsl.core.times import Duration, seconds
from sagadsl.engine import frameworks
from sagadsl.engine.blocks import script
from sagadsl.engine.blocks.binding import place_for_a_call
from sagadsl.engine.blocks.block import OPEN, Pause, Stage
from sagadsl.engine.blocks.ending import end_block, end_unexited
from sagadsl.engine.blocks.scope import Scope, open_scope
from sagadsl.engine.flows import driver
from sagadsl.engine.flows.replay import Unfit
from sagadsl.engine.flows.scope import FlowScope
from sagadsl.engine.live.runner import Abort
from sagadsl.engine.requests import joining
from sagadsl.engine.requests.exit_watch import StackEntry, Watched
from sagadsl.engine.requests.opening import Opening
from sagadsl.engine.requests.result_types import typed_by_main

SPARE_FRAMES = 60
S = TypeVar("S")
F = TypeVar("F", bound=Callable[..., Any])


class Transaction(Generic[S]):
    """One execution of a saga, or a savepoint in one. Use it once, with `with` or `async with`."""

    _entered: Scope | None = None
    _timer: asyncio.Timeout | None = None
    _watch: weakref.ref[Any] | None = None  # see `exit_watch`
    _stack_entry: StackEntry | None = None
    _after_failure: Callable[[BaseException], None] | None = None

    def __init__(self, opening: Opening) -> None:
        self._opening = opening

    # The caller's view.

    @property
    def _scope(self) -> Scope:
        if self._entered is None:
            raise UsageError("The transaction has not begun. Enter it with `with` or `async with`.")
        return self._entered

    @property
    def id(self) -> str:
        return self._scope.runner.id

    @property
    def saga(self) -> S:
        """The instance that opened the transaction, rebuilt if it was resumed."""
        return self._scope.instance  # type: ignore[no-any-return]

    @property
    def status(self) -> Status:
        """For a savepoint that was undone, how that went. Otherwise the whole transaction's status."""
        if self._scope.in_flow and self._scope.parent:  # It must read the same in every replay.
            return Status.COMPENSATED if self._scope.failed_part else self._scope.runner.history.status
        result = self._scope.parent and self.compensation
        return Status(result.outcome) if result else self._scope.runner.status

    @property
    def results(self) -> dict[str, Any]:
        """The latest result of each step, by name. A savepoint's own calls come before those beside it."""
        scope = self._scope
        own = () if scope.parent is None else scope.calls_and_repeats
        return scope.runner.results.by_step(own)

    @typed_by_main
    def result(self) -> Any:
        """What its flow returned, as recorded. Without a flow, None."""
        return self._scope.runner.results.of_flow

    @property
    def in_doubt(self) -> list[str]:
        """The steps that may have taken effect, and were not undone."""
        return self._scope.runner.history.names(events.IN_DOUBT)

    @property
    def not_undone(self) -> list[str]:
        """The steps that a rollback passed over, because they have no compensation."""
        return self._scope.runner.history.names(events.NOT_UNDONE)

    @property
    def compensation(self) -> CompensationResult | None:
        """How the rollback went, if there was one."""
        scope = self._scope
        if scope.parent is None:
            return scope.runner.compensation
        return scope.failed_part.result if scope.failed_part else None

    def _unended_scope(self, action: str) -> Scope:
        scope = self._scope
        if scope.stage is not OPEN and not (scope.stage is Stage.ENDING and scope.members):
            raise UsageError(
                f"The block of transaction {self.id!r} has ended, so it is too late to {action} it."
            )
        return scope

    def abort(self, reason: str = "aborted") -> NoReturn:
        """Leave the block and undo it, without an exception outside."""
        scope = self._unended_scope("abort")
        scope.abort(abort := Abort(str(reason), scope))
        raise abort

    def pause(self, timeout: Duration, *, name: str | None = None) -> None:
        """Have a clean end of the block leave it paused, for `saga.resume()` within `timeout`.

        No step may follow in this block. Only `saga.resume(id, pause=name)` takes a pause that has a name.
        Where a transaction pauses more than once, that keeps a repeated webhook from resuming a later pause.
        """
        scope = self._unended_scope("pause")
        if scope.in_flow:
            raise UsageError("A flow cannot pause. Wait with flow.receive() or flow.sleep().")
        if scope.runner.journal is None or scope.runner.scripted_saga is not None:
            raise UsageError("Only a durable `with` block can pause: it waits in the store.")
        name = None if name is None else checked_name(name, "A pause's name")
        scope.ask_to_pause(Pause(seconds(timeout, "A pause's timeout"), name))

    def bind(self, function: F) -> F:
        """Return `function`, made to run inside this transaction in whichever thread calls it.

        If it is bound inside a savepoint, it runs inside that too.
        """
        scope, context = self._scope, contextvars.copy_context()
        bound_in = open_scope()

        @wraps(function)
        def bound(*args: Any, **kwargs: Any) -> Any:
            own_context = context.copy()
            own_context.run(inside.set, place_for_a_call(scope, bound_in))
            return own_context.run(function, *args, **kwargs)

        @wraps(function)
        async def bound_async(*args: Any, **kwargs: Any) -> Any:
            token = inside.set(place_for_a_call(scope, bound_in))
            try:
                return await function(*args, **kwargs)
            finally:
                inside.reset(token)

        return bound_async if inspect.iscoroutinefunction(function) else bound  # type: ignore[return-value]

    def __repr__(self) -> str:
        if self._entered is None:
            return "<Transaction, not begun>"
        doubts = f", in doubt: {', '.join(self.in_doubt)}" if self.in_doubt else ""
        return f"<Transaction {self.id!r} of {self._scope.runner.name}: {self.status}{doubts}>"

    # `with` and `async with`.

    def __enter__(self) -> Self:
        if self._watch is None and self._entered is None:
            self._stack_entry = StackEntry.made_by(sys._getframe(1))
        drive(self._enter(self._opening.settings.blocking, id(sys._getframe(1))))
        return self

    async def __aenter__(self) -> Self:
        if self._watch is None and self._entered is None:
            self._stack_entry = StackEntry.made_by(sys._getframe(1))
        await self._enter(self._opening.settings.awaiting, id(sys._getframe(1)))
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool | None:
        if kind is GeneratorExit and signals.has_interrupted_a_store():
            self._exit_in_another_thread(error)
            return False
        return _to_with_statement(error, drive(self._exit(self._opening.settings.blocking, error)))

    def _exit_in_another_thread(self, error: BaseException | None) -> None:
        """The garbage collector is closing a generator, on a thread that may hold what a rollback needs."""
        with self._scope.runner.lock:
            self._scope.begin_ending(error)  # Nobody else may take it for deserted, and end it too.
        self._watch = None
        context, runtime = contextvars.copy_context(), self._opening.settings.blocking
        threads.submit(lambda: context.run(drive, self._exit(runtime, error)))

    def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> Coroutine[Any, Any, bool | None]:
        exiting = self._exit_async(error)
        if self._watch is not None:  # From here on, the statement holds this coroutine instead.
            self._watch = weakref.ref(exiting, self._was_not_exited)
        return exiting

    async def _exit_async(self, error: BaseException | None) -> bool | None:
        return _to_with_statement(error, await self._exit(self._opening.settings.awaiting, error))

    if not TYPE_CHECKING:
        __exit__, __aexit__ = Watched(__exit__), Watched(__aexit__)

    def _watch_exit(self, exit: object) -> None:
        if self._entered is None:
            self._watch = weakref.ref(exit, self._was_not_exited)

    def _was_dropped_by_its_stack(self) -> bool:
        return self._stack_entry is not None and self._stack_entry.has_dropped(self)

    def _was_not_exited(self, watch: object = None) -> None:
        """The `with` statement is over, and a signal handler's exception has kept its block from ending."""
        self._watch = None
        if self._entered is not None:
            end_unexited(self._entered)

    # The way in and out.

    async def _run(self, runtime: Runtime) -> BaseException | None:
        """Take every step of the saga, and return what the caller should get raised."""
        try:
            await self._enter(runtime, id(sys._getframe()))
            return await self._exit(runtime, await self._play(runtime))
        except GeneratorExit:
            raise
        except BaseException as raised:
            error = await self._exit(runtime, raised)
        if isinstance(error, Unfit):  # It has been sent a message that this process cannot read.
            return Unloadable(f"{error} The transaction is left to recovery.")
        root = self._entered
        is_duplicate = isinstance(error, DuplicateTransaction)
        if is_duplicate and self._opening.joins and root and error is root.runner.reason:
            root.runner.show_instead(await joining.wait_for_first(runtime, root, self._opening.timeout))
            return None
        return error

    async def _play(self, runtime: Runtime) -> BaseException | None:
        scope, saga = self._scope, self._opening.saga
        assert saga is not None
        try:
            if isinstance(scope, FlowScope) and scope.parent is None:
                return await driver.play(runtime, scope)
            for step in saga.script:
                scope.check(step)
            if scope.parent is None:
                scope.runner.follow_script(saga, partial(script.take, scope))
                return await scope.runner.play(runtime)
            for step in saga.script:  # This is a savepoint. Recovery knows only the script of the outermost.
                if (error := await script.take(scope, runtime, step)) is not None:
                    return error
            return None
        except SagaError as error:
            return error

    async def _enter(self, runtime: Runtime, opener: int) -> None:
        if self._entered is not None:
            raise UsageError("A transaction is used once. Call transaction() again for another.")
        _require_room_on_the_stack()
        opening = self._opening
        frameworks.refuse_transaction_here(opening.independent, awaited=not runtime.blocks)
        frameworks.keep_block_to_its_request()
        if runtime.blocks:
            self._after_failure = frameworks.database_cleanup()
        if not runtime.blocks and inside.get() is None:
            await frameworks.refuse_database_transaction_around_the_loop("An async transaction")
        if opening.is_flow:
            driver.refuse_to_block_on(opening.saga, runtime)
        try:
            if inside.get() is not None:
                # A block in an exit stack has no `with` statement to watch. If a signal handler has kept it
                # from ending, it is ended here, before this transaction can become its savepoint.
                while (outer := open_scope()) is not None and outer.is_deserted():
                    end_unexited(outer)
            scope = self._entered = await opening.make_scope(runtime)
            scope.step_in(opener, weakref.ref(self))
            began = time.monotonic()  # The wait for a lock counts towards the timeout.
            await opening.begin(runtime, scope)
            if opening.timeout is not None and not (runtime.blocks or opening.is_flow):
                self._timer = await asyncio.timeout(began + opening.timeout - time.monotonic()).__aenter__()
        except BaseException as error:
            result = await self._exit(runtime, error)
            raise (error if result is None else result) from error.__cause__

    async def _exit(self, runtime: Runtime, error: BaseException | None) -> BaseException | None:
        """End the block, and return what its caller gets. If this is interrupted, it may be called again."""
        scope = self._entered
        if scope is not None:
            timer, self._timer = self._timer, None
            if timer is not None:
                try:
                    await timer.__aexit__(None if error is None else type(error), error, None)
                except TimeoutError as expired:
                    error = scope.overdue() or expired
            if error is not None and self._after_failure is not None:
                self._after_failure(error)
            error = await end_block(runtime, scope, error)
        self._watch = None
        return error


def _require_room_on_the_stack() -> None:
    """A rollback goes deeper than a step, so near the recursion limit a step could run and not be undone."""
    try:
        sys._getframe(sys.getrecursionlimit() - SPARE_FRAMES)
    except ValueError:  # The stack is not that deep.
        return
    raise RecursionError(
        f"A transaction needs {SPARE_FRAMES} frames below the recursion limit for its rollback, so this "
        "one did not start. Open it further out, or raise the limit with sys.setrecursionlimit()."
    )


def _to_with_statement(error: BaseException | None, result: BaseException | None) -> bool:
    if result is not None and result is not error:
        raise result
    return result is None
