"""The object that `transaction()` returns: the way into a block, and the caller's view of it."""

from __future__ import annotations

import asyncio
import contextvars
import inspect
import os
from collections.abc import Callable
from functools import wraps
from types import TracebackType
from typing import Any, Generic, NoReturn, Self, TypeVar

from sagadsl.core import events
from sagadsl.core.context import inside
from sagadsl.core.errors import UsageError
from sagadsl.core.loop import CompensationResult
from sagadsl.core.options import Duration, label, seconds
from sagadsl.core.runtime import Runtime, drive
from sagadsl.core.status import Status
from sagadsl.engine import frameworks
from sagadsl.engine.block import Block, Pause
from sagadsl.engine.debts import Debt
from sagadsl.engine.ending import abandoned, disown_abandoned, end_savepoint, end_transaction
from sagadsl.engine.execution import Abort
from sagadsl.engine.opening import Opening

S = TypeVar("S")
F = TypeVar("F", bound=Callable[..., Any])


def open_block() -> Block | None:
    """The block that the running code is directly inside of. A forked child inherits none."""
    block = inside.get()
    return block if type(block) is Block and block.execution.pid == os.getpid() else None


def _outer_block() -> Block | None:
    outer = open_block()
    # The loop closes an abandoned async generator in a task of its own, so its consumer is still inside.
    while outer is not None and outer.parent is None and outer.step_out and outer.step_out():
        outer = open_block()
    return outer


class Transaction(Generic[S]):
    """One execution of a saga, or a savepoint in one. Use it once, with `with` or `async with`."""

    _entered: Block | None = None
    _debt: Debt | None = None
    _timer: asyncio.Timeout | None = None
    _span_token: Any = None

    def __init__(self, opening: Opening) -> None:
        self._opening = opening

    # The caller's view.

    @property
    def _block(self) -> Block:
        if self._entered is None:
            raise UsageError("The transaction has not begun. Enter it with `with` or `async with`.")
        return self._entered

    @property
    def id(self) -> str:
        return self._block.execution.id

    @property
    def saga(self) -> S:
        """The instance that opened the transaction, rebuilt if it was resumed."""
        return self._block.instance  # type: ignore[no-any-return]

    @property
    def status(self) -> Status:
        """For a savepoint that was undone, how that went. Otherwise the whole transaction's status."""
        result = self._debt and self._debt.result
        return Status(result.outcome) if result else self._block.execution.status

    @property
    def results(self) -> dict[str, Any]:
        """The latest result of each step, by name."""
        return dict(self._block.execution.results)

    @property
    def in_doubt(self) -> list[str]:
        """The steps that may have taken effect, and were not undone."""
        return self._block.execution.history.names(events.IN_DOUBT)

    @property
    def not_undone(self) -> list[str]:
        """The steps that a rollback passed over, because they have no compensation."""
        return self._block.execution.history.names(events.NOT_UNDONE)

    @property
    def compensation(self) -> CompensationResult | None:
        """How the rollback went, if there was one."""
        if self._block.parent is None:
            return self._block.execution.compensation
        return self._debt.result if self._debt else None

    def _open_block(self, action: str) -> Block:
        if self._block.ended or (self._block.closed and not self._block.busy):
            raise UsageError(
                f"The block of transaction {self.id!r} has ended, so it is too late to {action} it."
            )
        return self._block

    def abort(self, reason: str = "aborted") -> NoReturn:
        """Leave the block and undo it, without an exception outside."""
        block = self._open_block("abort")
        block.fail(abort := Abort(str(reason), block))
        raise abort

    def pause(self, timeout: Duration, *, name: str | None = None) -> None:
        """Have a clean end of the block leave it paused, for `saga.resume()` within `timeout`.

        Only `saga.resume(id, pause=name)` takes a pause that has a name. Where a transaction pauses more
        than once, that keeps a repeated webhook from resuming a later pause.
        """
        block = self._open_block("pause")
        if block.execution.journal is None or block.execution.script is not None:
            raise UsageError("Only a durable `with` block can pause: it waits in the store.")
        if block.is_pausing():
            raise UsageError(
                f"Transaction {self.id!r} is about to pause already, and a second pause would replace the "
                "first. Pause again in the block that resumes it."
            )
        name = None if name is None else label(name, "A pause's name")
        block.pause = Pause(seconds(timeout, "A pause's timeout"), name)

    def bind(self, function: F) -> F:
        """Return `function`, made to run inside this transaction in whichever thread calls it."""
        block, context = self._block, contextvars.copy_context()
        context.run(inside.set, block)

        @wraps(function)
        def bound(*args: Any, **kwargs: Any) -> Any:
            return context.copy().run(function, *args, **kwargs)

        @wraps(function)
        async def bound_async(*args: Any, **kwargs: Any) -> Any:
            token = inside.set(block)
            try:
                return await function(*args, **kwargs)
            finally:
                inside.reset(token)

        return bound_async if inspect.iscoroutinefunction(function) else bound  # type: ignore[return-value]

    def __repr__(self) -> str:
        if self._entered is None:
            return "<Transaction, not begun>"
        doubts = f", in doubt: {', '.join(self.in_doubt)}" if self.in_doubt else ""
        return f"<Transaction {self.id!r} of {self._block.execution.name}: {self.status}{doubts}>"

    # The way in and out.

    def __enter__(self) -> Self:
        drive(self._enter(self._opening.settings.blocking))
        return self

    async def __aenter__(self) -> Self:
        await self._enter(self._opening.settings.awaiting)
        return self

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool | None:
        return _leave(error, drive(self._exit(self._opening.settings.blocking, error)))

    async def __aexit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool | None:
        return _leave(error, await self._exit(self._opening.settings.awaiting, error))

    async def _run(self, runtime: Runtime) -> BaseException | None:
        """Take every step of the saga, and return what the caller should get raised."""
        assert self._opening.saga is not None
        script, self._opening.scripted = self._opening.saga.script, True
        await self._enter(runtime)
        block, error = self._block, None
        try:
            for step in script:
                block.check(step)
            if block.parent is None:
                error = await block.execution.play(runtime)
            else:
                for step in script:
                    if (error := await block.take(runtime, step, None)) is not None:
                        break
        except GeneratorExit:
            raise
        except BaseException as raised:
            error = raised
        return await self._exit(runtime, error)

    async def _enter(self, runtime: Runtime) -> None:
        if self._entered is not None:
            raise UsageError("A transaction is used once. Call transaction() again for another.")
        opening = self._opening
        frameworks.refuse_transaction_here(opening.independent, awaited=not runtime.blocks)
        block = self._entered = await opening.begin(runtime, None if opening.independent else _outer_block())
        parent, execution = block.parent, block.execution
        block.limit(opening.policy, opening.timeout)
        block.loop = parent.loop if parent else None
        if not runtime.blocks:
            block.is_async = parent is None or parent.is_async
            block.loop = asyncio.get_running_loop()
        self._token = inside.set(block)
        if parent is None:
            self._span_token = execution.observer.activate()
        try:
            if opening.id is not None and execution.journal is not None and execution.journal.events:
                await execution.commit(runtime, False)  # finds a duplicate before the block runs
            if opening.timeout is not None and not runtime.blocks:
                self._timer = await asyncio.timeout(opening.timeout).__aenter__()
        except BaseException as error:
            raise await self._exit(runtime, error) or error from error.__cause__

    async def _exit(self, runtime: Runtime, error: BaseException | None) -> BaseException | None:
        block = self._block
        if block.execution.pid != os.getpid():
            return error
        if self._timer is not None:
            try:
                await self._timer.__aexit__(None if error is None else type(error), error, None)
            except TimeoutError as expired:
                error = block.overdue() or expired
        with block.execution.lock:
            if block.disowned:
                return abandoned(block.execution) if error is None else error
            block.closed = True
            if error is not None:
                block.fail(error)
                if isinstance(error, GeneratorExit):
                    block.step_out = self._step_out
            if (innermost := inside.get()) is not block and type(innermost) is Block:
                disown_abandoned(block, innermost)
        try:
            if block.parent is None:
                return await end_transaction(runtime, block, error)
            self._debt, result = await end_savepoint(runtime, block, error)
            return result
        finally:
            block.ended = True
            if block.parent is None:
                block.execution.end()
            self._step_out()

    def _step_out(self) -> bool:
        """Put back what surrounds the block. Only the context that entered it can, and only once."""
        try:
            inside.reset(self._token)
        except (ValueError, RuntimeError):  # fixtures and exit stacks may leave from another context
            return False
        self._block.execution.observer.deactivate(self._span_token)
        return True


def _leave(error: BaseException | None, result: BaseException | None) -> bool:
    if result is not None and result is not error:
        raise result
    return result is None
