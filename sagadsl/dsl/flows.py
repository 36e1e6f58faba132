"""`@flow`, and what a flow's code can do beside calling steps."""

import inspect
from collections.abc import Awaitable, Callable, Generator
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, TypeVar, overload

from sagadsl.core.concurrency.runtime import Runtime, ValueOrError, drive, unwrap
from sagadsl.core.errors import DefinitionError, UsageError
from sagadsl.core.options import UNSET, checked_name
from sagadsl.core.times import Duration, seconds
from sagadsl.dsl import declarations
from sagadsl.dsl.bodies import body_of
from sagadsl.dsl.collect import check_flow
from sagadsl.dsl.declarations import FLOW, WRAPS
from sagadsl.engine.blocks.scope import open_scope
from sagadsl.engine.flows import parallel, waits
from sagadsl.engine.flows.scope import FlowScope

F = TypeVar("F", bound=Callable[[Any], Any])
A = TypeVar("A")
B = TypeVar("B")
C = TypeVar("C")
D = TypeVar("D")
Timeout = Duration | datetime | None
DEFAULT_LIMIT = 32


def _scope(what: str, awaited: bool | None) -> FlowScope:
    scope = open_scope()
    if not isinstance(scope, FlowScope):
        raise UsageError(
            f"flow.{what}() works only in a flow's own code, started with run() or submit(). "
            "It does not work in a step, a compensation or a `with` block."
        )
    scope.require_own_task(f"flow.{what}()")
    if awaited is not None and awaited != scope.branch.is_async:
        fix = f"await flow.{what}_async()" if scope.branch.is_async else f"call flow.{what}()"
        raise UsageError(f"This flow is {'async' if scope.branch.is_async else 'sync'}, so {fix}.")
    return scope


def _runtime(scope: FlowScope) -> Runtime:
    settings = scope.runner.settings
    return settings.awaiting if scope.branch.is_async else settings.blocking


def _end(time: Duration | datetime | None, option: str) -> waits.End:
    if isinstance(time, datetime):
        if time.utcoffset() is None:
            raise UsageError(f"{option} is a datetime without a zone, which is another moment on each host.")
        return time
    length = time.total_seconds() if isinstance(time, timedelta) else time
    if isinstance(length, int | float) and length < 0:
        raise UsageError(
            f"{option} must be a time of zero or more, not {time!r}. A late worker finds less than nothing "
            "left of a deadline, so give the deadline itself, as a datetime with a zone."
        )
    return None if time is None else seconds(time, option, zero=True)


async def _sleep(scope: FlowScope, time: Duration | datetime) -> None:
    if time is None:
        raise UsageError("flow.sleep() needs a time. To wait for a message without end, use flow.receive().")
    await waits.sleep(_runtime(scope), scope, _end(time, "flow.sleep()'s time"))


async def _receive(
    scope: FlowScope, names: tuple[str, ...], timeout: Timeout, default: Any, value_only: bool
) -> Any:
    if not names:
        raise UsageError("flow.receive_any() needs the name of at least one message.")
    checked = [checked_name(name, "A message's name") for name in names]
    message = await waits.receive(_runtime(scope), scope, checked, _end(timeout, "timeout"), default is UNSET)
    if message is None:
        return default
    return message[1] if value_only else message


async def _parallel(scope: FlowScope, functions: tuple[Any, ...], limit: int) -> ValueOrError:
    if type(limit) is not int or limit < 1:
        raise UsageError(f"limit must be a whole number of 1 or more, not {limit!r}.")
    for function in functions:
        if isinstance(function, list | tuple | Generator):
            raise UsageError("flow.parallel takes each function by itself, as in flow.parallel(*functions).")
        if inspect.iscoroutinefunction(function) and not scope.branch.is_async:
            raise UsageError("A branch of flow.parallel is async, so its flow must be async too.")
        if not callable(function):
            if inspect.iscoroutine(function):
                function.close()
            raise UsageError(
                f"flow.parallel takes functions, not a {type(function).__name__}. Pass self.step and not "
                "self.step(); for arguments, use a lambda or functools.partial."
            )
    return await parallel.parallel(_runtime(scope), scope, functions, limit)


def _declare(function: Any = None, /, **options: object) -> Any:
    if function is None or options:
        raise DefinitionError("@flow takes no parentheses. Options go on @saga, or to run() or submit().")
    declarations.inspect_function(function, "@flow", None)
    if not declarations.is_method(function):
        raise DefinitionError(
            f"{function.__qualname__} is marked @flow, so it must be a method of a saga. {WRAPS}"
        )
    check_flow(function, function.__qualname__)
    setattr(function, FLOW, True)
    body_of(function).flows.append(function.__name__)
    return function


class _Flow:
    """Makes a method its saga's flow: ordinary code that goes on after a crash, and can wait for days."""

    if TYPE_CHECKING:

        def __call__(self, function: F, /) -> F: ...

    else:
        __call__ = staticmethod(_declare)

    def sleep(self, time: Duration | datetime) -> None:
        """Wait for a length of time, or until a datetime with a zone, by the store's clock."""
        drive(_sleep(_scope("sleep", False), time))

    async def sleep_async(self, time: Duration | datetime) -> None:
        await _sleep(_scope("sleep", True), time)

    def receive(self, name: str, *, timeout: Timeout, default: Any = UNSET) -> Any:
        """Return the value of the oldest unreceived message of this name.

        When the time is up, return `default`, or without one raise NoMessage.
        """
        return drive(_receive(_scope("receive", False), (name,), timeout, default, value_only=True))

    async def receive_async(self, name: str, *, timeout: Timeout, default: Any = UNSET) -> Any:
        return await _receive(_scope("receive", True), (name,), timeout, default, value_only=True)

    @overload
    def receive_any(self, *names: str, timeout: Timeout) -> tuple[str, Any]: ...
    @overload
    def receive_any(self, *names: str, timeout: Timeout, default: D) -> tuple[str, Any] | D: ...
    def receive_any(self, *names: str, timeout: Timeout, default: Any = UNSET) -> Any:
        """Like `receive`, for whichever of these comes first. Return its name and its value."""
        return drive(_receive(_scope("receive_any", False), names, timeout, default, value_only=False))

    @overload
    async def receive_any_async(self, *names: str, timeout: Timeout) -> tuple[str, Any]: ...
    @overload
    async def receive_any_async(self, *names: str, timeout: Timeout, default: D) -> tuple[str, Any] | D: ...
    async def receive_any_async(self, *names: str, timeout: Timeout, default: Any = UNSET) -> Any:
        return await _receive(_scope("receive_any", True), names, timeout, default, value_only=False)

    def patched(self, name: str) -> bool:
        """False when replaying past a point that was recorded without this patch, and True otherwise."""
        return waits.patched(_scope("patched", None), checked_name(name, "A patch's name"))

    @overload
    def parallel(self, a: Callable[[], A], b: Callable[[], B], /, *, limit: int = ...) -> tuple[A, B]: ...
    @overload
    def parallel(
        self, a: Callable[[], A], b: Callable[[], B], c: Callable[[], C], /, *, limit: int = ...
    ) -> tuple[A, B, C]: ...
    @overload
    def parallel(
        self,
        a: Callable[[], A],
        b: Callable[[], B],
        c: Callable[[], C],
        d: Callable[[], D],
        /,
        *,
        limit: int = ...,
    ) -> tuple[A, B, C, D]: ...
    @overload
    def parallel(self, *functions: Callable[[], A], limit: int = ...) -> tuple[A, ...]: ...
    def parallel(self, *functions: Any, limit: int = DEFAULT_LIMIT) -> Any:
        """Run each function as a branch, at most `limit` at once, and return their results in order.

        If one fails, all are undone and its error is raised.
        """
        scope = _scope("parallel", False)
        return tuple(unwrap(drive(_parallel(scope, functions, limit))))

    @overload
    async def parallel_async(
        self, a: Callable[[], Awaitable[A]], b: Callable[[], Awaitable[B]], /, *, limit: int = ...
    ) -> tuple[A, B]: ...
    @overload
    async def parallel_async(
        self,
        a: Callable[[], Awaitable[A]],
        b: Callable[[], Awaitable[B]],
        c: Callable[[], Awaitable[C]],
        /,
        *,
        limit: int = ...,
    ) -> tuple[A, B, C]: ...
    @overload
    async def parallel_async(
        self,
        a: Callable[[], Awaitable[A]],
        b: Callable[[], Awaitable[B]],
        c: Callable[[], Awaitable[C]],
        d: Callable[[], Awaitable[D]],
        /,
        *,
        limit: int = ...,
    ) -> tuple[A, B, C, D]: ...
    @overload
    async def parallel_async(
        self, *functions: Callable[[], Awaitable[A]], limit: int = ...
    ) -> tuple[A, ...]: ...
    @overload
    async def parallel_async(self, *functions: Callable[[], Any], limit: int = ...) -> tuple[Any, ...]: ...
    async def parallel_async(self, *functions: Any, limit: int = DEFAULT_LIMIT) -> Any:
        scope = _scope("parallel", True)
        return tuple(unwrap(await _parallel(scope, functions, limit)))


flow = _Flow()
