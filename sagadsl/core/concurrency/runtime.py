"""The two ways to drive the library's coroutines.

All logic is written once, as coroutines that wait only through a `Runtime`. Under `Blocking` those
waits block, so the coroutine never suspends and `drive` runs it with no event loop. Under `Awaiting`
they are real awaits. What user code returns or raises crosses as a value, because a coroutine would
turn a raised StopIteration into a RuntimeError.
"""

import asyncio
import contextvars
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Coroutine
from concurrent import futures
from contextlib import nullcontext, suppress
from functools import partial
from typing import Any, Protocol, TypeVar
from weakref import WeakKeyDictionary

from sagadsl.core.backoff import Backoff
from sagadsl.core.concurrency import signals, threads
from sagadsl.core.concurrency.latch import Latch
from sagadsl.core.errors import DeadlineExceeded, SagaError, UsageError

T = TypeVar("T")
ValueOrError = tuple[Any, BaseException | None]  # what was returned, or what was raised
# For each task that `in_own_task` has made, the task that waits for it.
_callers: WeakKeyDictionary[asyncio.Task[Any], asyncio.Task[Any] | None] = WeakKeyDictionary()


class Committable(Protocol):
    def commit(self) -> None: ...

    def commit_async(self) -> Awaitable[None]: ...


class Runtime(ABC):
    blocks: bool

    @abstractmethod
    async def call(
        self, function: Callable[[], Any], timeout: float | None = None, threaded: bool = False
    ) -> ValueOrError:
        """Call user code and await what it returns. `threaded` keeps the call off the event loop."""

    @abstractmethod
    async def sleep(self, seconds: float) -> None: ...

    @abstractmethod
    async def wait(self, latch: Latch, timeout: float | None = None) -> None:
        """Wait until some thread opens the latch, or until the timeout."""

    @abstractmethod
    async def commit(self, journal: Committable) -> None: ...

    @abstractmethod
    async def offload(self, function: Callable[..., T], *args: Any) -> T:
        """Run a blocking call of the library's own."""

    @abstractmethod
    async def shield(
        self, work: Coroutine[Any, Any, T], on_cancel: Callable[[BaseException], None] | None = None
    ) -> T:
        """Finish `work` however often the caller is cancelled, then let the first cancellation go on."""

    def delay(self, backoff: Backoff, n: int) -> float:
        return backoff.delay(n)

    def interrupts(self, error: BaseException) -> bool:
        """Whether the error asks this thread or task to stop, rather than reporting a failure."""
        if isinstance(error, Exception):
            return signals.interrupted_the_library(error)
        return not isinstance(error, asyncio.CancelledError)


def drive(work: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine that was given the blocking runtime."""
    try:
        work.send(None)
    except StopIteration as done:
        return done.value  # type: ignore[no-any-return]
    raise AssertionError("a coroutine suspended under the blocking runtime")


def unwrap(outcome: ValueOrError) -> Any:
    value, error = outcome
    if error is not None:
        raise error
    return value


def first_error(*errors: BaseException | None) -> BaseException | None:
    """Use this in place of `or`. An exception can be false, such as a list of problems that is empty."""
    return next((error for error in errors if error is not None), None)


def capture(function: Callable[[], Any]) -> ValueOrError:
    try:
        return function(), None
    except BaseException as error:
        return None, error


def is_awaitable(value: object) -> bool:
    return hasattr(type(value), "__await__")


async def _captured(work: Awaitable[Any], timeout: float | None = None) -> ValueOrError:
    """Await user code, and return what it returned or raised."""
    timer = None if timeout is None else asyncio.timeout(timeout)
    try:
        if timer is None:
            return await work, None
        async with timer:
            return await work, None
    except GeneratorExit:
        raise
    except BaseException as error:
        if timer is None or not timer.expired() or not isinstance(error, Exception):
            return None, error
        # Whatever a step makes of being cut off, it must not pass for a rejection.
        expired = DeadlineExceeded(f"The attempt was cut off by its timeout, after {timeout:.3g} s.")
        expired.__cause__ = error
        return None, expired


class _Errand:
    """Async code that a blocking caller has the background loop await."""

    _task: asyncio.Task[ValueOrError] | None = None

    def __init__(self, work: Awaitable[Any], timeout: float | None, loop: asyncio.AbstractEventLoop) -> None:
        self._work = work
        self._timeout = timeout
        self._loop = loop
        self._ended = Latch()

    def finish(self) -> ValueOrError:
        """Hand it to the loop and wait for it. If this is called again, the work is still awaited once."""
        self._loop.call_soon_threadsafe(self._begin)
        self._ended.wait()
        assert self._task is not None
        return (None, futures.CancelledError()) if self._task.cancelled() else self._task.result()

    def _begin(self) -> None:
        if self._task is None:
            self._task = asyncio.create_task(_captured(self._work, self._timeout))
            self._task.add_done_callback(lambda task: self._ended.open())


def require_asyncio() -> None:
    """Refuse to be awaited under another event loop, such as trio's."""
    if asyncio._get_running_loop() is None:
        raise UsageError(
            "The async side of sagadsl needs asyncio, and no asyncio event loop is running here. Under trio, "
            "use `with`, run() and recover() in trio.to_thread.run_sync(). With anyio, choose its asyncio "
            "backend."
        )


class Blocking(Runtime):
    blocks = True

    async def call(
        self, function: Callable[[], Any], timeout: float | None = None, threaded: bool = False
    ) -> ValueOrError:
        try:
            value = function()
        except BaseException as error:
            return None, error
        if not is_awaitable(value):
            return value, None
        errand = _Errand(value, timeout, threads.background_loop())
        try:
            return errand.finish()
        except BaseException as interrupt:
            # A signal handler raised this. It did not reach the call, which no other attempt may overlap.
            # It may have come before the loop had the call, so the call is handed over again.
            errand.finish()
            return None, interrupt

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)

    async def wait(self, latch: Latch, timeout: float | None = None) -> None:
        latch.wait(timeout)

    async def commit(self, journal: Committable) -> None:
        journal.commit()

    async def offload(self, function: Callable[..., T], *args: Any) -> T:
        return function(*args)

    async def shield(
        self, work: Coroutine[Any, Any, T], on_cancel: Callable[[BaseException], None] | None = None
    ) -> T:
        return await work


class Awaiting(Runtime):
    blocks = False

    async def call(
        self, function: Callable[[], Any], timeout: float | None = None, threaded: bool = False
    ) -> ValueOrError:
        if threaded:
            value, error = await self._in_thread(function)
        else:
            value, error = capture(function)
        if error is None and is_awaitable(value):
            return await _captured(value, timeout)
        return value, error

    async def _in_thread(self, function: Callable[[], Any]) -> ValueOrError:
        context = contextvars.copy_context()
        running = _on_this_loop(threads.submit(partial(context.run, capture, function)))
        cancellation = await _outwait(running, None)  # A thread cannot be stopped.
        return running.result() if cancellation is None else (None, cancellation)

    async def sleep(self, seconds: float) -> None:
        await asyncio.sleep(seconds)

    async def wait(self, latch: Latch, timeout: float | None = None) -> None:
        await latch.wait_async(timeout)

    async def commit(self, journal: Committable) -> None:
        await journal.commit_async()

    async def offload(self, function: Callable[..., T], *args: Any) -> T:
        require_asyncio()
        return unwrap(await self._in_thread(lambda: function(*args)))  # type: ignore[no-any-return]

    async def shield(
        self, work: Coroutine[Any, Any, T], on_cancel: Callable[[BaseException], None] | None = None
    ) -> T:
        try:
            require_asyncio()
        except UsageError:
            work.close()
            raise
        task = asyncio.ensure_future(_captured(work))
        cancellation = await _outwait(task, on_cancel)
        if task.cancelled():  # The loop's shutdown cancelled it before it could start.
            work.close()
        if cancellation is not None:
            raise cancellation
        return unwrap(task.result())  # type: ignore[no-any-return]

    def interrupts(self, error: BaseException) -> bool:
        if isinstance(error, asyncio.CancelledError):
            # Awaiting someone else's cancelled future raises this too, and is only a failure.
            return count_cancellations() > 0
        return super().interrupts(error)


async def in_own_task(work: Coroutine[Any, Any, T]) -> T:
    """Await work that calls the user's code, so that this code cannot end the calling task.

    It might cancel its task. And before Python 3.13, a task group whose task has failed leaves the task that
    opened it marked as cancelled for good. A cancellation of the caller does reach the work.
    """
    task = asyncio.create_task(_captured(work))
    _callers[task] = asyncio.current_task()
    try:
        value, error = await task
    except asyncio.CancelledError as cancellation:
        work.close()  # It may never have begun.
        value, error = None, cancellation
    if isinstance(error, asyncio.CancelledError) and not AWAITING.interrupts(error):
        raise SagaError("The application's code has cancelled the task that was working on it.") from error
    return unwrap((value, error))  # type: ignore[no-any-return]


def is_caller_uncancelled() -> bool:
    """Whether this is the work of an `in_own_task` whose caller nobody has cancelled."""
    task = asyncio._get_running_loop() and asyncio.current_task()
    caller = _callers.get(task) if task else None
    return caller is not None and not caller.cancelling()


def count_cancellations() -> int:
    """How many requests to cancel the running task are open."""
    task = asyncio._get_running_loop() and asyncio.current_task()
    return task.cancelling() if task else 0


def cancellation_behind(error: BaseException | None) -> asyncio.CancelledError | None:
    """The CancelledError that was being handled when this error was raised, if there was one.

    Timeouts and task groups cancel their own task, so what lies behind their errors does not count.
    """
    seen = set()
    while error is not None and id(error) not in seen:  # A chain of errors can be a circle.
        if isinstance(error, asyncio.CancelledError):
            return error
        if isinstance(error, TimeoutError | BaseExceptionGroup):
            return None
        seen.add(id(error))
        error = error.__context__
    return None


def _on_this_loop(future: futures.Future[T]) -> asyncio.Future[T]:
    """A future of the running loop's that ends with this one.

    `asyncio.wrap_future` would not do. Under gevent, Python 3.14 takes any thread for the loop's own, and so
    never wakes the loop.
    """
    loop = asyncio.get_running_loop()
    mirror: asyncio.Future[T] = loop.create_future()

    def pass_on_result(done: futures.Future[T]) -> None:
        with suppress(RuntimeError):  # The loop is closed, so nobody waits.
            loop.call_soon_threadsafe(mirror.set_result, done.result())

    future.add_done_callback(pass_on_result)
    return mirror


async def _outwait(
    future: asyncio.Future[Any], on_cancel: Callable[[BaseException], None] | None
) -> BaseException | None:
    """Wait until the future is done, and return the first cancellation that came meanwhile."""
    first = None
    while not future.done():
        # anyio cancels again on every turn of the loop, unless it sees a shield of its own.
        anyio = sys.modules.get("anyio") if first is not None else None
        try:
            with anyio.CancelScope(shield=True) if anyio else nullcontext():
                await asyncio.shield(future)
        except asyncio.CancelledError as cancellation:
            if first is None:
                first = cancellation
                if on_cancel is not None:
                    on_cancel(cancellation)
    return first


BLOCKING = Blocking()
AWAITING = Awaiting()
