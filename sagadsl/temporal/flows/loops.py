"""An event loop for the code of an async flow.

Such a flow runs its sync steps inline, and their commits block its loop. The worker's loop must be free to
make those commits, so the flow gets a loop of its own. Async steps and handlers still run on the worker's,
to which the application's clients are bound.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from typing import Any, TypeVar

from sagadsl.core.concurrency import threads
from sagadsl.core.concurrency.runtime import AWAITING, Awaiting, Runtime, ValueOrError, is_awaitable, unwrap
from sagadsl.core.context import Attempt, Place, inside
from sagadsl.core.events import FORWARD
from sagadsl.engine.live.attempts import call_async_step

T = TypeVar("T")


@contextmanager
def new_loop() -> Iterator[asyncio.AbstractEventLoop]:
    loop = asyncio.new_event_loop()

    def run() -> None:
        with asyncio.Runner(loop_factory=lambda: loop):
            loop.run_forever()

    threads.start(run, "sagadsl-flow")
    try:
        yield loop
    finally:
        loop.call_soon_threadsafe(loop.stop)


async def on_loop(loop: asyncio.AbstractEventLoop, work: Awaitable[T]) -> T:
    """Await something on another loop. A cancellation is passed on, and the work's end is waited for."""
    ended: futures.Future[ValueOrError] = futures.Future()
    tasks: list[asyncio.Task[ValueOrError]] = []

    def start() -> None:
        tasks.append(task := asyncio.create_task(AWAITING.call(lambda: work)))
        task.add_done_callback(end)

    def end(task: asyncio.Task[ValueOrError]) -> None:
        ended.set_result((None, asyncio.CancelledError()) if task.cancelled() else task.result())

    loop.call_soon_threadsafe(start)
    outcome = asyncio.wrap_future(ended)
    while not outcome.done():
        try:
            await asyncio.wait([outcome])
        except asyncio.CancelledError:
            loop.call_soon_threadsafe(lambda: tasks[0].cancel())
    return unwrap(outcome.result())  # type: ignore[no-any-return]


async def _await_users_code(work: Awaitable[Any]) -> Any:
    """Only the task that awaits a step can tell whether that has hidden a cancellation."""
    attempt = inside.get()
    if isinstance(attempt, Attempt) and attempt.direction is FORWARD:
        return unwrap(await call_async_step(AWAITING, attempt.call.definition, lambda: work, None))
    return await work


class AwaitingAtHome(Awaiting):
    """Awaits the user's code on the worker's loop, unless it is the flow's own."""

    def __init__(self, home: asyncio.AbstractEventLoop, usual: Runtime) -> None:
        self._home = home
        self._usual = usual  # In a test, this is where `inject` strikes.

    async def call(
        self, function: Callable[[], Any], timeout: float | None = None, threaded: bool = False
    ) -> ValueOrError:
        def call_and_send_home() -> Any:
            value = function()
            return on_loop(self._home, _await_users_code(value)) if is_awaitable(value) else value

        is_flows_own = isinstance(inside.get(), Place)
        return await self._usual.call(function if is_flows_own else call_and_send_home, timeout, threaded)
