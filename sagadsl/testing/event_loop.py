"""The event loop on which `verify` runs async code.

A client at module level, such as SQLAlchemy's async engine, keeps connections that work only on the loop
that opened them. So every case of every `verify` in a process runs on one loop.
"""

import asyncio
import atexit
import os
from collections.abc import Coroutine
from concurrent.futures import ThreadPoolExecutor
from contextvars import Context
from functools import cache
from typing import Any, TypeVar

T = TypeVar("T")
_COMPLAINTS = ("attached to a different loop", "bound to a different event loop", "Event loop is closed")


@cache
def _runner(pid: int) -> asyncio.Runner:
    """A forked child cannot use its parent's loop, so there is one for each process id."""
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    atexit.register(runner.get_loop().close)
    return runner


class SharedLoop:
    """One case's use of the loop. Closing it ends the tasks and threads that the case left running."""

    def __init__(self) -> None:
        self._threads: ThreadPoolExecutor | None = None

    def run(self, coroutine: Coroutine[Any, Any, T], context: Context) -> T:
        runner = _runner(os.getpid())
        if self._threads is None:
            self._threads = ThreadPoolExecutor()
            runner.get_loop().set_default_executor(self._threads)
        return runner.run(coroutine, context=context)

    def close(self) -> None:
        if self._threads is not None:
            _runner(os.getpid()).run(_end_leftovers(self._threads))


async def _end_leftovers(threads: ThreadPoolExecutor) -> None:
    while tasks := asyncio.all_tasks() - {asyncio.current_task()}:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks, timeout=1)  # A task that swallows its cancellation gets another.
    with ThreadPoolExecutor(1) as waiter:  # The loop must go on, as those threads may be waiting for it.
        await asyncio.get_running_loop().run_in_executor(waiter, threads.shutdown)


def is_from_another_loop(error: BaseException | None) -> bool:
    """Whether asyncio refused an object that belongs to another loop. It has no class for that error."""
    return isinstance(error, RuntimeError) and any(words in str(error) for words in _COMPLAINTS)
